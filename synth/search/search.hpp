// The search over whole drafts. Improving one hole at a time soon locks a proxy in, since the
// posterior bends to agree with it, so the best draft is shaken in many ways and improved again.
#pragma once

#include "synth/search/anneal.hpp"
#include "synth/search/proposer.hpp"

namespace pilot {

class Search {
 public:
  // `on_round` takes the best draft after each pass or batch of trials, while no other thread is at
  // work.
  Search(SearchContext context, std::function<void(const Draft&)> on_round);

  // Improves each hole in turn, until nothing changes or the passes are used up.
  Draft climb(Draft draft, size_t passes);

  // Climbs, then shakes and improves until that stops paying, which it tells, or the work is used
  // up.
  bool explore(Draft& best, double work);

 private:
  enum class Reach { Near, Far };
  struct Trial;

  static constexpr double worthwhile = 0.05;  // nats
  // Below this many frames, passes are cheap enough to spend on long shots.
  static constexpr size_t little_data = 8000;

  Brief brief(Reach reach, Random& random) const;
  double margin() const;
  Effort effort(size_t evaluations) const;
  std::vector<size_t> sites_where(const std::function<bool(const Rule&)>& test) const;
  bool improve(Draft& draft, size_t site, Brief brief, Random& random) const;
  bool sweep(Draft& draft, std::vector<size_t> sites, const Brief& brief, Random& random) const;
  void tidy(Draft& draft) const;
  void blunt(Draft& draft) const;
  void climb(Draft& draft, size_t passes, Random& random,
             const std::function<void(const Draft&)>& on_pass) const;
  void loosen(Draft& draft, std::span<const size_t> sites) const;
  void reorder(Draft& draft, size_t from, Random& random) const;
  void move_to_an_end(Draft& draft, size_t rule, Random& random) const;
  Draft shaken(Draft draft, bool restart, std::vector<Clause>& near_misses, Random& random) const;
  void run_trial(Trial& trial, size_t number, Random& random) const;
  bool merge(Draft& best, const Draft& other) const;

  SearchContext context_;
  Scorer& scorer_;
  const Model& model_;
  std::function<void(const Draft&)> on_round_;
  std::vector<size_t> open_;  // the sites that some rule reads
  double rate_ = 0;           // of switching, for each pair of actions
  uint64_t rounds_ = 0;
};

// The draft with one comparison fewer that loses least; none if it has none that may go.
std::optional<Draft> pruned(Scorer& scorer, const Draft& draft);

}  // namespace pilot
