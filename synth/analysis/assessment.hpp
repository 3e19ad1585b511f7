// A policy beside its baselines, on the data that it was learned from and on data held out.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/metrics/figures.hpp"
#include "runtime/metrics/visits.hpp"

namespace pilot {

struct Split {
  Table training;
  Table held_out;
};

// The groups are asked about by their places.
Split split(const Table& table, const std::vector<Group>& groups,
            const std::function<bool(size_t)>& is_held_out);

// Holds out about this share of the groups or, if there is only one episode, the end of it.
Split hold_out(const Table& table, double share, uint64_t seed);

struct Fit {
  Figures figures;
  double log_likelihood = 0;  // the total, of outputs and labels

  // Whether there are outputs or labels to score by.
  bool is_scored() const { return !figures.means().empty(); }
};

Fit fit_of(const Model& policy, const Table& table, const Replay& replay);

struct GroupFit {
  std::string name;
  Fit fit;
};

std::vector<GroupFit> fit_by_group(const Model& policy, const Table& table);

// Where a policy does well and where not.
struct Breakdown {
  std::vector<GroupFit> groups;  // empty if there is only one
  std::vector<Switches> switches;
  std::optional<double> step;  // from frame to frame, in seconds
};

Breakdown break_down(const Model& policy, const Table& table);

struct Assessed {
  std::string name;
  size_t parameters = 0;
  Fit training;
  std::optional<Fit> held_out;

  double bic() const;
};

Assessed assess(std::string name, const Model& policy, size_t parameters, const Table& training,
                const Table* held_out);

// "constant switching rates" and "always stay". Both share `parameters`, the observation model's.
std::vector<Assessed> assess_baselines(const Model& policy, size_t parameters,
                                       const Table& training, const Table* held_out);

// What to tell the user if the policy does no better than a baseline. `by_kappa` is for one that
// was not fitted to the total log-likelihood, and lets a better kappa count too.
std::optional<std::string> shortfall(const Assessed& policy, const std::vector<Assessed>& baselines,
                                     bool by_kappa);

}  // namespace pilot
