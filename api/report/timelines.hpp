// The data behind the report's episodes, which the scripts in web/ draw.
#pragma once

#include "api/report/html.hpp"
#include "api/report/study.hpp"

namespace pilot {

struct Timelines {
  Html data;   // JSON, for a script element
  Html notes;  // on all that was left out
};

// Actions are never thinned. Values are if they must be, and at worst the last frames are left out.
Timelines packed_timelines(const Study& study, size_t most_bytes);

}  // namespace pilot
