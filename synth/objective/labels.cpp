#include "synth/objective/labels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pilot {
namespace {

// Whether the labels leave an action on this frame, and are back in it after one or two.
bool is_lone(const Table& table, const Episode& episode, size_t t, size_t frames = 1) {
  const std::vector<int8_t>& labels = table.labels;
  return t > episode.begin && t + frames < episode.end && labels[t - 1] != unlabelled &&
         labels[t - 1] != labels[t] && labels[t] == labels[t + frames - 1] &&
         labels[t - 1] == labels[t + frames];
}

}  // namespace

double hidden_share(const Table& table) {
  if (table.labels.empty()) return 1;
  return static_cast<double>(std::ranges::count(table.labels, unlabelled)) /
         static_cast<double>(table.frames());
}

bool has_labels(const Table& table) {
  return std::ranges::any_of(table.labels, [](int8_t label) { return label != unlabelled; });
}

LabelCounts::LabelCounts(const Model& model, const Table& table)
    : actions_(model.actions.size()), seen_((actions_ + 1) * (actions_ + 1)) {
  for (const Episode& episode : table.episodes) {
    int8_t before = model.start ? static_cast<int8_t>(*model.start) : unlabelled;
    for (size_t t = episode.begin; t < episode.end; before = label_at(table, t++)) {
      const int8_t label = label_at(table, t);
      if (model.start || t > episode.begin)
        seen_[index(before) * (actions_ + 1) + index(label)] = true;
      if (label == unlabelled) continue;
      labelled += 1;
      lone += is_lone(table, episode, t) ? 1 : 0;
      pairs += is_lone(table, episode, t, 2) ? 1 : 0;
    }
  }
}

size_t LabelCounts::index(int8_t label) const {
  return label == unlabelled ? actions_ : static_cast<uint8_t>(label);
}

bool LabelCounts::may_switch(size_t from, size_t to) const {
  const size_t none = actions_;
  const auto seen = [&](size_t a, size_t b) { return seen_[a * (none + 1) + b]; };
  return seen(from, to) || seen(from, none) || seen(none, to) || seen(none, none);
}

ModeWeights::ModeWeights(const Model& model, const Table& table, const Tuning& tuning)
    : by_frame(table.frames()) {
  // A run goes on through lone and missing labels.
  struct Run {
    size_t action = 0;
    std::vector<uint32_t> frames;
    double weight = 0;
  };
  std::vector<Run> all;
  Series frames(model.actions.size());
  for (const Episode& episode : table.episodes) {
    const size_t earlier = all.size();
    for (size_t t = episode.begin; t < episode.end; ++t) {
      if (label_at(table, t) == unlabelled) continue;
      const auto action = static_cast<uint8_t>(table.labels[t]);
      if (all.size() == earlier || (all.back().action != action && !is_lone(table, episode, t)))
        all.push_back({action});
      all.back().frames.push_back(static_cast<uint32_t>(t));
      frames[action] += 1;
    }
  }
  // The frames of a long run repeat one another. Each action's total is set apart from that.
  Series totals(frames.size());
  for (Run& run : all)
    totals[run.action] += run.weight =
        std::pow(static_cast<double>(run.frames.size()), 1 - tuning.balance);
  Series shares(frames.size());
  std::ranges::transform(frames, shares.begin(),
                         [&](double n) { return n > 0 ? std::pow(n, 1 - tuning.balance) : 0; });
  const double whole = std::reduce(shares.begin(), shares.end());
  // Kish's formula, with each run weighing what it costs a policy that knows only the shares.
  double loss = 0;
  double squares = 1e-30;
  for (const Run& run : all) {
    const double share = shares[run.action] / whole;
    const double weight = share * run.weight / totals[run.action];
    for (const uint32_t t : run.frames)
      by_frame[t] = static_cast<float>(weight / static_cast<double>(run.frames.size()));
    loss -= weight * std::log(share);
    squares += std::pow(weight * std::log(share), 2);
  }
  runs = loss * loss / squares;
  for (float& weight : by_frame) weight *= static_cast<float>(tuning.evidence * runs);
}

}  // namespace pilot
