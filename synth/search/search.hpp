// Structural EM in an iterated local search. Improving one hole at a time soon locks a proxy in,
// since the weights come to agree with it, so part of the best candidate is reset and found anew.
#pragma once

#include "synth/search/beam.hpp"

namespace pilot {

class Search {
 public:
  // `on_round` takes the best candidate now and then, while no other thread is at work.
  Search(SearchContext context, Features sketches, std::function<void(const Candidate&)> on_round);

  // Improves the holes in turn, until none changes.
  void climb(Candidate& candidate);
  // Perturbs and climbs until that stops paying, which it tells, or it has done `work`. `climbed`
  // is the work that `best` has taken.
  bool explore(Candidate& best, double climbed, double work);
  // Starts afresh, from a policy of chances.
  void restart(Candidate& candidate);

 private:
  using Sites = std::vector<size_t>;

  struct Brief {
    bool by_target = true;          // whether all the rules into an action are a hole too
    const Feature* tabu = nullptr;  // keeps a sweep after a reset from retracing the last one
    size_t at_once = 1;             // holes; on little data one does not keep two threads busy
  };

  const Rule& rule_of(size_t site) const;
  Sites sites_where(const std::function<bool(size_t)>& test) const;
  // Whether it has a rule, or the data may hold its switch.
  bool is_active(const Candidate& candidate, size_t site) const;
  Effort effort() const;
  void draw_panel(const Candidate& candidate);
  std::vector<Hole> holes(const Candidate& candidate, const Sites& sites, bool by_target,
                          Random& random) const;
  bool improve(Candidate& candidate, const Hole& hole, const Brief& brief, Random& random) const;
  void drop_idle_chances(Candidate& candidate, const Sites& sites) const;
  Sites sweep(Candidate& candidate, const Sites& sites, const Brief& brief, Random& random) const;
  void reset(Candidate& candidate, const Sites& sites, double rate, Random& random) const;
  void reset_and_climb(Candidate& candidate, bool all, Random& random) const;
  void anneal_and_climb(Candidate& candidate, const Clause& others, Random& random) const;

  SearchContext context_;
  Scorer& scorer_;
  const Tuning& tuning_;
  const Outline& outline_;
  const Model& model_;
  Features sketches_;
  std::function<void(const Candidate&)> on_round_;
  Random random_;
  std::unique_ptr<Panel> panel_;
  Sites open_;                  // the sites of rules whose switch the data may hold
  std::vector<Sites> targets_;  // for each action, the sites that may share a rule into it
  double rate_ = 0;             // of switching, for each pair of actions
};

}  // namespace pilot
