// What the labels show by themselves, and how much each counts.
#pragma once

#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"
#include "synth/tuning.hpp"

namespace pilot {

inline int8_t label_at(const Table& table, size_t frame) {
  return table.labels.empty() ? unlabelled : table.labels[frame];
}

// Of the frames, those that have no label.
double hidden_share(const Table& table);
bool has_labels(const Table& table);

class LabelCounts {
 public:
  LabelCounts(const Model& model, const Table& table);

  // Whether two frames in a row, going by their labels, may be in these actions.
  bool may_switch(size_t from, size_t to) const;

  double labelled = 0;
  double lone = 0;   // labels that differ from two neighbours that agree
  double pairs = 0;  // likewise, two equal ones in a row

 private:
  size_t index(int8_t label) const;

  size_t actions_;
  std::vector<bool> seen_;  // by pair of labels, with one more for none
};

// How much each frame counts where labels are read as modes.
struct ModeWeights {
  ModeWeights(const Model& model, const Table& table, const Tuning& tuning);

  std::vector<float> by_frame;  // they add up to `runs` times the evidence
  double runs = 0;              // the effective number of independent runs
};

}  // namespace pilot
