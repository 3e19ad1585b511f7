#include "synth/objective/emission.hpp"

#include <numeric>

namespace pilot {
namespace {

// By action.
struct LabelCounts {
  LabelCounts(const Model& model, const Table& table)
      : frames(model.actions.size()), runs(model.actions.size()) {
    for (const Episode& episode : table.episodes) {
      int8_t last = unlabelled;
      for (size_t t = episode.begin; t < episode.end; ++t) {
        const int8_t label = label_at(table, t);
        if (label == unlabelled) continue;
        frames[static_cast<uint8_t>(label)] += 1;
        if (std::exchange(last, label) != label) runs[static_cast<uint8_t>(label)] += 1;
      }
    }
  }

  Series frames;
  Series runs;
};

}  // namespace

// A run of frames is one piece of evidence, however long.
std::vector<double> free_run_costs(const Model& model, const Table& table, double weight) {
  if (!model.evidence.empty()) return {};
  const LabelCounts counts(model, table);
  Series costs(model.actions.size());
  for (size_t a = 0; a < costs.size(); ++a)
    costs[a] = weight * counts.runs[a] / std::max(counts.frames[a], 1.0);
  return costs;
}

double free_run_weight(const Model& model, const Table& table, double cost) {
  const LabelCounts counts(model, table);
  const double frames = std::reduce(counts.frames.begin(), counts.frames.end());
  const double runs = std::reduce(counts.runs.begin(), counts.runs.end());
  double blind_cost = 1e-9;
  for (size_t a = 0; a < counts.runs.size(); ++a)
    blind_cost += counts.runs[a] * (1 - counts.frames[a] / std::max(frames, 1.0));
  const double skill = std::max(0.0, 1 - cost / blind_cost);
  return 1 + 32 * skill * skill * runs / (runs + 150);
}

}  // namespace pilot
