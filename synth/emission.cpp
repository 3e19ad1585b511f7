#include "synth/emission.hpp"

namespace pilot {

std::vector<double> free_run_costs(const Model& model, const Table& table) {
  if (!model.evidence.empty()) return {};
  std::vector<double> frames(model.actions.size());
  std::vector<double> runs(model.actions.size());
  for (const Episode& episode : table.episodes) {
    int8_t last = unlabelled;
    for (size_t t = episode.begin; t < episode.end; ++t) {
      const int8_t label = label_at(table, t);
      if (label == unlabelled) continue;
      frames[static_cast<uint8_t>(label)] += 1;
      if (std::exchange(last, label) != label) runs[static_cast<uint8_t>(label)] += 1;
    }
  }
  // A run of frames is one piece of evidence, however long: missing a whole run costs a few nats.
  constexpr double missed_run = 4;
  for (size_t a = 0; a < runs.size(); ++a)
    runs[a] = missed_run * runs[a] / std::max(frames[a], 1.0);
  return runs;
}

}  // namespace pilot
