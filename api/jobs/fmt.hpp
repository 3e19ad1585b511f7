// A program in the standard layout.
#pragma once

#include "api/jobs/job.hpp"

namespace pilot::jobs {

struct Formatted {
  std::string text;
  bool changed = false;
};

Formatted format(const Program& program);

}  // namespace pilot::jobs
