// The numbers that steer the search, each with its reason. Lengths are in nats.
#pragma once

#include <cstddef>

namespace pilot {

struct Tuning {
  // The prior over policies.
  // That a part of a condition is a connective: most rules have one or two predicates.
  double join = 0.25;
  // How many uses of old features weigh as much as a new one: rules tend to read the same things.
  double novelty = 2;
  // What a compound feature lends to the same formula of a like column, as a share of one use.
  double analogy = 0.5;
  // How many rules into an action weigh as much as a condition of a rule's own.
  double independence = 2.5;
  // For each test that reads a new column. The best of many noise columns gains about its own
  // length, and this makes that 12 times too little.
  double significance = 2.5;
  // For each name and function, and each switch in the data. In much data anything is significant,
  // and this keeps out what is too slight to be worth reading.
  double reading_cost = 2e-4;
  // The size at which each test costs four such words. The cost grows with the square.
  size_t handful = 22;
  // The weight of a threshold's digits, which is 1 by Laplace's approximation.
  double sharpness = 1;
  // And in the last fit, which is by likelihood but must keep a width above 0.
  double final_sharpness = 0.05;
  // How many switches that training never showed are expected in as much data again.
  double unseen_switches = 0.01;

  // Labels as modes.
  // Observations for each effective run. A run shows its mode many times over, but far from once
  // on each frame.
  double evidence = 11;
  // The probability that a label is beyond any policy, so that one odd run does not bend the rules.
  double stray = 0.05;
  // A frame weighs its run's length and its action's frames to minus this power: long runs repeat
  // themselves, and kappa counts rare actions.
  double balance = 0.4;
  // From this many runs on, modes must remove a third of what the kappa of switches lacks.
  double timed_runs = 1500;

  // What a person can still read.
  size_t predicates = 6;  // in a condition, and again as many factors
  size_t feature_nodes = 11;
  size_t longest_window = 512;
  // Up to this many, all sources may share a rule, and not only those whose switch occurs.
  size_t sources = 8;

  // Proposing, whose cost must not grow with the data.
  size_t panel_frames = 8192;
  size_t shelf_features = 3000;
  // Mutants that get an exact score.
  size_t shortlist = 6;
  // EM's weights understate a gain, so proposals are also ranked by this share of their length.
  double optimism = 0.5;
  // The least probability of a rule that is being weighed, as a share of the usual rate.
  double doubt = 0.1;

  // When to stop.
  size_t evaluations = 20;  // of a fit
  double tolerance = 0.05;  // the least gain that counts, and the most that rounding a number loses
  size_t patience = 120;    // trials in a row that find nothing
  double work = 6e9;        // in Scorer::work, which keeps a run on small data within seconds

  // The share of trials that anneal, and their first temperature: about one predicate's length.
  double annealing = 0.5;
  double temperature = 6;

  // What follows from those.
  size_t lane_steps(bool modes) const { return modes ? 2 * longest_window : longest_window / 2; }
  size_t fitted_rows() const { return panel_frames / 4; }
  size_t screened_rows() const { return panel_frames / 8; }
  size_t first_fit_frames() const { return 3 * panel_frames; }
};

}  // namespace pilot
