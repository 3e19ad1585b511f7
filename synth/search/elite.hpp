// The best few drafts that differ widely. A fresh idea starts out behind the best, which has been
// polished for long, so it needs a place of its own in which to catch up.
#pragma once

#include "synth/objective/draft.hpp"
#include "synth/random.hpp"

namespace pilot {

class Elite {
 public:
  // A draft more than `margin` nats behind the best is not kept.
  Elite(Draft first, double margin) : margin_(margin) { members_.push_back(std::move(first)); }

  const Draft& best() const { return members_.front(); }
  // The best half of the time.
  const Draft& pick(Random& random) const;
  void offer(Draft draft);

 private:
  double margin_;
  std::vector<Draft> members_;  // best first
};

}  // namespace pilot
