#include "api/jobs/fmt.hpp"

namespace pilot::jobs {

Formatted format(const Program& program) {
  std::string text = print(program);
  const bool changed = text != program.source->text;
  return {std::move(text), changed};
}

}  // namespace pilot::jobs
