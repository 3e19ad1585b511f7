// A policy beside its baselines, on the data that it was learned from and on data held out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/metrics/figures.hpp"

namespace pilot {

struct Split {
  Table training;
  Table held_out;
};

// Holds out about this share of the groups or, if there is only one episode, the end of it.
Split hold_out(const Table& table, double share, uint64_t seed);

struct Fit {
  Figures figures;
  double log_likelihood = 0;  // the total, of outputs and labels
};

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
