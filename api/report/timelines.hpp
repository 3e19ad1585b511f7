// The report's episodes: packed data, and the script that draws a few of them at a time.
#pragma once

#include "api/report/html.hpp"
#include "synth/analysis/explanation.hpp"

namespace pilot {

// It takes at most about `most_bytes`, by showing fewer steps and, at worst, fewer episodes.
Html timelines(const Model& policy, const Table& table, const Explanation& seen, size_t most_bytes);

}  // namespace pilot
