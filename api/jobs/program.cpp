#include "api/jobs/program.hpp"

#include "lang/check/diagnose.hpp"
#include "lang/syntax/files.hpp"

namespace pilot::jobs {

Source read_source(const std::string& path) {
  return {path, read_file(path, limits::source_bytes)};
}

Model sketch_from(const Source& source) {
  auto [faults, model] = diagnose(source);
  if (!faults.empty()) throw UserError(std::move(faults));
  return std::move(*model);
}

Model policy_from(const Source& source) {
  Model model = sketch_from(source);
  if (!model.is_policy()) return compile_policy(model.program);  // which names the first hole
  return model;
}

}  // namespace pilot::jobs
