// A policy run over recorded frames: its rules' probabilities, and the belief about the action.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"
#include "runtime/infer/transition.hpp"

namespace pilot {

// A value on each frame. Copies share their numbers, and a constant has only one, so that a `*`
// costs no more memory than a single rule.
class Track {
 public:
  explicit Track(Series values) : values_(std::make_shared<const Series>(std::move(values))) {}

  bool is_constant() const { return values_->size() == 1; }
  const double* data() const { return values_->data(); }
  double operator[](size_t frame) const { return (*values_)[is_constant() ? 0 : frame]; }

 private:
  std::shared_ptr<const Series> values_;
};

struct Replay {
  // A rule that reads `dwell` has a probability at each age, which inference takes from `aged`.
  // Its tracks show one age a frame, or the mean over a belief; see averaged().
  std::vector<Track> fires;      // by rule: its condition's probability
  std::vector<Track> passes;     // by rule: the complement
  std::vector<Series> evidence;  // by action: the outputs' log-density; empty with no `observe`
  std::vector<double> first;     // Model::first, as probabilities

  std::vector<bool> reads_dwell;  // by rule
  Formula aged;  // the probability and complement of each that does, at the rule's place times 2
  std::vector<Track> aged_columns;

  bool reads_any_dwell() const;
  // Gives a rule one probability on all frames.
  void hold(size_t rule, double p);
};

// Throws UserError at an output that no action's family can produce.
void check_outputs(const Model& model, const Table& table);

// Checks the outputs first. The tracks are at these ages, by frame, or else at an age of 1.
Replay replay(const Model& model, const Table& table, std::span<const double> parameters = {},
              std::span<const double> ages = {});

// By action: the rules out of it. They point into the replay.
std::vector<std::vector<Edge<double>>> edges_of(const Model& model, const Replay& replay);

// The probabilities of Model::first.
std::vector<double> first_probabilities(const Model& model, std::span<const double> parameters);

enum class Mode {
  Policy,   // the rules alone
  Filter,   // weighing the outputs up to each frame
  Smooth,   // weighing the whole episode's outputs
  Viterbi,  // the likeliest path, as ones and zeros
};

// Where the outputs are impossible under every action in reach, the belief ignores them, and the
// log-likelihood is minus infinity.
struct Beliefs {
  size_t actions = 0;
  std::vector<double> p;  // frame by frame
  Series log_likelihood;  // of each frame's outputs given the earlier ones; Filter and Smooth only

  std::span<const double> at(size_t frame) const { return {&p[frame * actions], actions}; }
  // Ties go to the action declared first.
  size_t likeliest(size_t frame) const;
};

// Labels are never read.
Beliefs infer(const Model& model, const Table& table, const Replay& replay, Mode mode);

// The probability that learning grants a switch which the rules make impossible.
inline constexpr double impossible_switch = 1e-12;

// What is known of the frames before the present one.
enum class Given { Nothing, Outputs, OutputsAndLabels };

// The replay, with the tracks of each rule that reads `dwell` averaged over the belief about the
// age where the rule is tried. Where it cannot be tried, they stay as they are.
Replay averaged(const Model& model, const Table& table, Replay replay, Given given);

// What most likely happened, given all that was recorded: the outputs and the labels.
struct Hindsight {
  // Expected numbers of frames.
  struct Count {
    double tried = 0;
    double fired = 0;
    double predicted = 0;  // how often its probabilities say that it should have fired

    void operator+=(const Count& other) {
      tried += other.tried;
      fired += other.fired;
      predicted += other.predicted;
    }
  };
  // By frame: how many of a statement's rules are expected to have been tried and fired, or passed.
  struct Trials {
    std::vector<float> fired;
    std::vector<float> passed;
    std::vector<Count> by_age;  // the same over all frames, by age from 1, if a rule reads `dwell`
  };

  Beliefs beliefs;
  std::vector<Count> counts;   // by rule
  std::vector<Trials> trials;  // by statement; empty for one whose rules hold no comparison
  std::vector<float> left;     // as the beliefs: the probability that a rule led out of the action
  size_t impossible_switches = 0;  // labelled frames that the rules cannot reach
};

Hindsight hindsight(const Model& model, const Table& table, const Replay& replay);

// The rule most likely to have led from one action to another on a frame; none if the action
// stayed because no rule fired.
std::optional<size_t> deciding_rule(const Model& model, const Replay& replay, size_t frame,
                                    size_t from, size_t to);

// From the action before a frame to its own, which may be the same.
struct LabelledStep {
  size_t frame = 0;
  size_t from = 0;
  size_t to = 0;
};

// Those that the rules make impossible. The replay must be averaged.
std::vector<LabelledStep> forbidden_steps(const Model& model, const Table& table,
                                          const Replay& replay);

}  // namespace pilot
