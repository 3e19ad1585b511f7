// Structural EM for the `??` in `observe` lines. The posterior says which frames each action has;
// on those each option is fitted, and the best ones give the next posterior. The score is the
// log-likelihood less the description length, as for rules.
#pragma once

#include <map>

#include "synth/fit/baum_welch.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/observe/draft.hpp"
#include "synth/observe/families.hpp"
#include "synth/settings.hpp"

namespace pilot {

// Whether the site is a law, or a number that only laws read.
bool is_in_laws(const Model& sketch, const Site& site);

class LawSearch {
 public:
  using Choices = std::map<size_t, Option>;  // by site
  struct Result {
    Choices answers;
    Model model;
    Hmm hmm;
    double score = -infinity;
    bool misfits = true;
  };

  // It looks at `part`, and what it finds can run on `whole`.
  LawSearch(Lowering& lowering, const Table& whole, const Table& part, const Settings& settings,
            Tally& tally);

  Result run() const;
  // Goes on from what another search found on fewer frames.
  Result revise(Result found) const;

  // The steps of those.
  const Model& sketch() const { return sketch_; }
  Choices plainest() const;
  Result fitted(Choices answers, const ByAction* weights, size_t rounds = fit_tuning.rounds) const;
  Choices chosen(Choices answers, const ByAction& weights) const;

 private:
  // The copies of one hole, or the laws of one output. Each action's can be scored on its own.
  struct Group {
    std::vector<size_t> sites;
    std::optional<Families> families;
    std::vector<Option> features;
  };

  Model compiled(const Choices& answers) const;
  void choose(const Group& group, const ByAction& weights, Choices& answers) const;
  Result climb(Result best) const;
  Choices spread(const Choices& answers, const ByAction& weights) const;
  Result named(Result result) const;

  const Model sketch_;
  const Table& table_;
  const Settings& settings_;
  Tally& tally_;
  Draft draft_;
  std::vector<Group> groups_;
};

}  // namespace pilot
