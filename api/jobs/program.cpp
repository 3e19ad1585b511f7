#include "api/jobs/program.hpp"

#include <algorithm>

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

std::string standalone_text(const Model& model) {
  const Source& source = *model.program.source;
  const bool uses_files =
      std::ranges::any_of(parse(source.text).statements, [](const Statement& statement) {
        return statement.keyword == Keyword::Use && statement.head.column;
      });
  return uses_files ? print(model.program) : source.text;
}

}  // namespace pilot::jobs
