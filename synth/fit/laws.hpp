// A law is how one output is distributed under one action. Given each frame's weights on the
// actions, the laws' numbers are a weighted regression, which Fisher scoring solves in a few steps,
// whatever the scale or the centre of what they read.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "synth/fit/domain.hpp"

namespace pilot {

// For each action, a value on every frame. An action that is not in use has none.
using ByAction = std::vector<Series>;

// How the frames of one action pull on its laws.
struct Scores {
  std::vector<uint32_t> frames;   // those with some weight
  std::vector<Series> slopes;     // by number: of the log-density; 0 where there is none
  std::vector<Series> residuals;  // by output: its value less the law's mean
  std::vector<bool> normal;       // likewise: whether the law says that those are normal
};

// `normal(?(3), ?)` as `normal(?, ?)`.
std::string without_starts(std::string text);

class Laws {
 public:
  // Anchors are measured at `values`. With `only`, the laws of other outputs are not fitted.
  Laws(const Model& model, const Table& table, std::span<const double> values,
       std::optional<size_t> only = {});

  const Model& model() const { return model_; }
  const Table& table() const { return table_; }
  const Domain& domain(size_t parameter) const { return domains_[parameter]; }
  // The values of the first output that is fitted.
  const Series& first_output() const { return outputs_[laws_[0].output]; }
  // The holes of an action's laws that no other action reads.
  const std::vector<size_t>& own(size_t action) const { return own_[action]; }
  // Whether two actions' laws are written the same, but for their starts, and so can change places.
  bool alike(size_t a, size_t b) const { return forms_[a] == forms_[b]; }

  // The outputs' log-density, for the actions that have weights.
  ByAction densities(std::span<const double> values, const ByAction& weights) const;
  // One step, which nearly always gains. Gives whether the numbers were within their bounds before
  // it; if not, it may have to lose.
  bool step(std::vector<double>& values, const ByAction& weights) const;
  // Steps that do gain, until little is left. Gives each action's weighted log-density.
  std::vector<double> fit(std::vector<double>& values, const ByAction& weights) const;
  Scores scores(size_t action, std::span<const double> values, const Series& weights) const;

 private:
  struct Law {
    size_t action = 0;
    size_t output = 0;
    std::vector<size_t> parameters;
    // The residual, the log-density, its slope by each parameter, and then the entries.
    Formula formula;
    // Where each stands in a matrix whose square is a frame's Fisher information: row, parameter.
    std::vector<std::pair<size_t, size_t>> entries;
    std::vector<size_t> columns;  // those that it reads
    bool pointwise = true;
  };
  // Laws that share holes, and so are fitted together.
  struct Block {
    std::vector<size_t> laws;
    std::vector<size_t> parameters;
  };
  struct Survey;

  void add_law(size_t action, size_t output, Formula formula);
  std::vector<Series> on_frames(const Law& law, size_t roots, std::span<const uint32_t> frames,
                                std::span<const double> values) const;
  Survey survey(const Block& block, std::span<const double> values, const ByAction& weights) const;
  void move(const Block& block, const Survey& from, double share, std::span<double> values) const;

  const Model& model_;
  const Table& table_;
  std::vector<Domain> domains_;
  std::vector<Series> columns_;  // all that no hole affects, computed once
  Formula evidence_;
  std::vector<Series> outputs_;
  std::vector<Law> laws_;
  std::vector<Block> blocks_;
  std::vector<std::vector<size_t>> own_;
  std::vector<std::string> forms_;
};

}  // namespace pilot
