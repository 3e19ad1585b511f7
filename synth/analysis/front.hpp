// The trade of size against fit: ever smaller versions of a policy.
#pragma once

#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

struct FrontMember {
  size_t size = 0;            // comparisons
  double log_likelihood = 0;  // the total, of outputs and labels
  std::string text;
  std::optional<double> kappa;  // if the policy is one of modes, which are judged by that
};

// Smallest first, and each but the last fits better than the one before. Each comes from the next
// larger by removing what is missed least. The last has all the policy's comparisons. All have
// their rules fitted to the whole table, and keep the policy's observation model. `modes` is how
// its labels were read, if that is known.
std::vector<FrontMember> front(const Model& policy, const Table& table,
                               std::optional<bool> modes = {});

}  // namespace pilot
