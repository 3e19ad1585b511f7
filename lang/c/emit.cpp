#include "lang/c/emit.hpp"

#include <filesystem>

#include "lang/c/templates.hpp"
#include "lang/c/writer.hpp"

namespace pilot {
namespace {

std::string header(const Model& policy, const COptions& options, c::Expander& out) {
  if (policy.needs_step) {
    throw UserError(*policy.needs_step,
                    "C has no data to count this time's frames by; below the `time` statement, add "
                    "the step from frame to frame as a line such as `every 0.02 [s]`");
  }
  const c::Sections sections(policy);
  const c::Plan plan(sections, options.single);
  c::write_functions(plan, c::write_declarations(plan, out), out);
  const std::string opening = out.expand(c::templates::opening);
  std::string functions = out.expand(c::templates::stages);
  functions += out.expand(sections.aged() ? c::templates::aged_belief : c::templates::plain_belief);
  functions += out.expand(c::templates::calls);
  return opening + out.helpers() + functions;
}

}  // namespace

std::string c_name(const std::string& path) {
  std::string name = c::identifier(std::filesystem::path(path).stem().string());
  // C keeps names that start with `_` for itself, and C++ those that hold two in a row.
  name.erase(0, name.find_first_not_of('_'));
  name.erase(name.find_last_not_of('_') + 1);
  if (name.empty()) return "policy";
  return name[0] <= '9' ? "policy_" + name : name;
}

std::string emit_c(const Model& model, const COptions& options) {
  c::Expander out(options.name, options.single);
  return header(model, options, out);
}

std::string emit_c_library(const Model& model, const COptions& options) {
  c::Expander out(options.name, options.single);
  const std::string body = header(model, options, out);
  return out.expand(c::templates::library_opening) + body +
         out.expand(c::templates::library_functions);
}

}  // namespace pilot
