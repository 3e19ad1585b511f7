// A model's laws under constant chances of switching from every action to every other. That leaves
// the rules out, and so is cheap, and has fewer poor optima than a sketch that forbids switches.
#pragma once

#include <functional>

#include "synth/fit/laws.hpp"

namespace pilot {

struct Hmm {
  std::vector<double> values;  // of the model's parameters; only those of the laws are fitted
  std::vector<Series> moves;   // the chances from each action to each
  Series first;                // and of an episode's first action

  // What follows from those.
  double fit = -infinity;        // the log-likelihood
  Series by_frame;               // its parts, each given the frames before
  ByAction weights;              // the posterior
  std::vector<Series> switches;  // expected, as `moves`

  double frames_in(size_t action) const;
};

class BaumWelch {
 public:
  BaumWelch(const Laws& laws, std::function<bool()> interrupted)
      : laws_(laws), interrupted_(std::move(interrupted)) {}

  const Laws& laws() const { return laws_; }
  bool interrupted() const { return interrupted_(); }

  // With these numbers, and actions that last.
  Hmm from_values(std::vector<double> values) const;
  // With these numbers, chances and all, for a model that is_plain_chain().
  Hmm from_chain(std::vector<double> values) const;
  // With the laws fitted to these weights, from these numbers.
  Hmm from_weights(std::vector<double> values, ByAction weights) const;
  // Brings what follows up to date, for the actions that have weights.
  void expect(Hmm& hmm) const;
  // At most this many rounds of EM. It gives up once it is too slow to reach the target.
  void improve(Hmm& hmm, size_t rounds, double target = -infinity,
               std::optional<double> least_gain = {}) const;

 private:
  void set_chances(Hmm& hmm) const;

  const Laws& laws_;
  std::function<bool()> interrupted_;
};

// Whether the model is itself such a chain: each pair of actions has one rule, which is a hole for
// a chance.
bool is_plain_chain(const Model& model);
// The numbers, with each such hole and those of `start` set to what the posterior says.
std::vector<double> with_chances(const Model& model, const Table& table, const Hmm& hmm);

}  // namespace pilot
