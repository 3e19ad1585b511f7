#include "synth/objective/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/tuning.hpp"

namespace pilot {

// One draft's structure made ready for any number of runs over the layout.
class Scorer::Pass {
 public:
  struct Active {
    Active(size_t index, Assembled parts, KernelCache& cache)
        : rule(index), assembled(std::move(parts)), shape(cache, assembled.condition) {}

    size_t rule;
    Assembled assembled;
    Shape shape;
    std::vector<std::shared_ptr<const Floats>> columns;
    bool weighed = false;
    float doubt = 0;
  };

  // One group's arrays for one rule.
  struct Arrays {
    float* p;
    float* q;
    float* fired;
    float* passed;
  };

  Pass(Scorer& scorer, const Draft& draft, std::span<const size_t> weighed) : scorer_(scorer) {
    static std::atomic<uint64_t> passes = 0;
    identity_ = ++passes;
    for (const size_t rule : draft.order) {
      Assembled assembled = scorer.outline_.assemble(rule, draft.sites);
      const bool wanted = std::ranges::count(weighed, rule) > 0;
      if (is_constant(assembled.condition, false) && !wanted) continue;
      Active& active = rules.emplace_back(rule, std::move(assembled), scorer.kernels_);
      active.weighed = wanted;
      for (const Token& token : active.assembled.condition) {
        active.columns.push_back(token.feature == nullptr ? nullptr : scorer.column(token.feature));
      }
    }
  }

  // Runs one group. Then `use(chain, group, arrays)` may go on with the chain.
  template <class Use>
  double run(size_t index, bool backward, Use use) const {
    // A fit comes back to the same group, where only the weighed rules have changed.
    thread_local Floats memory;
    thread_local std::pair<uint64_t, size_t> holder;
    const Layout::Group& group = scorer_.layout_.groups[index];
    const bool warm = std::exchange(holder, {identity_, index}) == std::pair(identity_, index);
    const size_t slots = group.slots();
    memory.resize(std::max(memory.size(), 4 * slots * rules.size()));

    std::vector<Arrays> arrays;
    std::vector<Edge<Pack>> edges;
    for (const Active& active : rules) {
      float* base = &memory[4 * slots * arrays.size()];
      const auto [p, q, fired, passed] =
          arrays.emplace_back(Arrays{base, base + slots, base + 2 * slots, base + 3 * slots});
      if (active.weighed || !warm)
        active.shape.probabilities(active.assembled.condition, columns(active, group), slots, p, q);
      for (size_t i = 0; active.doubt > 0 && i < slots; ++i) {
        p[i] += active.doubt * (1 - 2 * p[i]);
        q[i] += active.doubt * (1 - 2 * q[i]);
      }
      const Rule& rule = scorer_.outline_.model().rules[active.rule];
      const auto packs = [&](float* values) { return reinterpret_cast<Pack*>(values); };
      edges.push_back({static_cast<uint32_t>(rule.from), static_cast<uint32_t>(rule.to), packs(p),
                       packs(q), active.weighed ? packs(fired) : nullptr, packs(passed)});
    }
    const Chain<Pack> chain{scorer_.outline_.model().actions.size(),
                            group.steps,
                            edges,
                            group.restarts,
                            group.emission.data(),
                            impossible_switch};
    scorer_.work += slots * (rules.size() + chain.actions) * (group.labels.empty() ? 1 : 2) /
                        (backward ? 3 : 6) +
                    500;
    const FlushTiny flush;
    const double value = forward_backward(chain, backward);
    return value + use(chain, group, arrays);
  }

  double agreement(const Chain<Pack>& chain, const Layout::Group& group, bool backward) const {
    return group.labels.empty()
               ? 0
               : free_run(chain, {group.labels.data(), scorer_.layout_.free_run_costs}, backward);
  }

  static std::vector<const float*> columns(const Active& active, const Layout::Group& group) {
    std::vector<const float*> pointers(active.columns.size());
    for (size_t i = 0; i < pointers.size(); ++i) {
      if (active.columns[i]) pointers[i] = active.columns[i]->data() + group.begin;
    }
    return pointers;
  }

  std::deque<Active> rules;

 private:
  Scorer& scorer_;
  uint64_t identity_;
};

Scorer::Scorer(const Outline& outline, KernelCache& kernels, const Table& table,
               std::vector<double> parameters, double free_run_weight)
    : outline_(outline),
      kernels_(kernels),
      values_(table, parameters),
      layout_(outline.model(), table, parameters, free_run_weight),
      columns_(std::max<size_t>(32'000'000, 200 * table.frames())),
      firings_(outline.model().rules.size(), static_cast<double>(table.frames()) / 200),
      free_run_weight_(free_run_weight) {}

std::shared_ptr<const Floats> Scorer::column(const Feature* feature) {
  return columns_.get(feature, [&] {
    Floats all(layout_.frames.size());
    parallel_for(layout_.groups.size(), [&](size_t g) {
      const Layout::Group& group = layout_.groups[g];
      Sample sample(values_, std::span(layout_.frames).subspan(group.begin, group.slots()));
      std::ranges::copy(sample.standardized(*feature), all.data() + group.begin);
    });
    return all;
  });
}

Codebook Scorer::codebook(const Draft& draft, size_t without, double* price) const {
  const auto features = static_cast<double>(outline_.model().features.size());
  Codebook book(per_number_, std::log(std::max(features, 1.0)));
  double total = 0;
  for (size_t site = 0; site < draft.sites.size(); ++site) {
    if (site != without) total += book.charge(draft.sites[site]);
  }
  if (price != nullptr) *price = total;
  return book;
}

void Scorer::fit(Draft& draft, std::span<const size_t> sites, const Effort& effort) {
  std::vector<Token> fixed;
  for (size_t site = 0; site < draft.sites.size(); ++site) {
    if (std::ranges::count(sites, site) == 0)
      fixed.insert(fixed.end(), draft.sites[site].begin(), draft.sites[site].end());
  }
  std::vector<FreeToken> free;
  std::map<std::pair<size_t, size_t>, size_t> free_index;
  std::vector<size_t> weighed;
  for (const size_t site : sites) {
    const std::vector<size_t>& rules = outline_.rules_of(site);
    for (size_t place = 0; place < draft.sites[site].size() && !rules.empty(); ++place) {
      if (!is_free(draft.sites[site][place], fixed)) continue;
      free_index[{site, place}] = free.size();
      free.push_back({&draft.sites[site][place], firings_[rules[0]]});
      weighed.insert(weighed.end(), rules.begin(), rules.end());
    }
  }

  Pass pass(*this, draft, weighed);
  struct Link {
    size_t rule, place, free;
    double sign;
  };
  std::vector<Link> links;
  for (size_t r = 0; r < pass.rules.size(); ++r) {
    const auto& [condition, origins] = pass.rules[r].assembled;
    for (size_t place = 0; place < origins.size(); ++place) {
      const auto found = free_index.find({origins[place].site, origins[place].place});
      if (found == free_index.end()) continue;
      links.push_back(
          {r, place, found->second,
           origins[place].negated && condition[place].kind == Token::Kind::Chance ? -1.0 : 1.0});
    }
  }

  const size_t groups = layout_.groups.size();
  std::vector<double> values(groups);
  std::vector<Slope> parts(groups * links.size());
  const TokenLikelihood likelihood = [&](std::span<Slope> slopes) {
    for (const Link& link : links) {
      Token& token = pass.rules[link.rule].assembled.condition[link.place];
      token.threshold = link.sign * free[link.free].token->threshold;
      token.width = free[link.free].token->width;
    }
    parallel_for(groups, [&](size_t g) {
      values[g] =
          pass.run(g, !free.empty(), [&](const auto& chain, const auto& group, const auto& arrays) {
            const double agreement = pass.agreement(chain, group, !free.empty());
            std::array<Slope, 2 * most_leaves> own;
            for (size_t i = 0; i < links.size(); ++i) {
              const size_t r = links[i].rule;
              if (i == 0 || r != links[i - 1].rule) {
                const Pass::Active& active = pass.rules[r];
                active.shape.log_likelihood(active.assembled.condition,
                                            Pass::columns(active, group), group.slots(),
                                            arrays[r].fired, arrays[r].passed, 1e-30F, own);
              }
              parts[g * links.size() + i] = own[links[i].place];
            }
            work += group.slots() * links.size();
            return agreement;
          });
    });
    for (size_t i = 0; i < parts.size(); ++i) {
      const Link& link = links[i % links.size()];
      slopes[link.free].threshold += link.sign * parts[i].threshold;
      slopes[link.free].log_width += parts[i].log_width;
    }
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  draft.log_likelihood = tune(free, likelihood, effort);
  double price = 0;
  codebook(draft, SIZE_MAX, &price);
  draft.score = draft.log_likelihood - price;
}

void Scorer::fit_all(Draft& draft, const Effort& effort) {
  std::vector<size_t> all(draft.sites.size());
  std::iota(all.begin(), all.end(), 0);
  fit(draft, all, effort);
}

std::vector<RuleWeights> Scorer::weights(const Draft& draft, size_t site, double doubt,
                                         bool free_run) {
  const std::vector<size_t>& wanted = outline_.rules_of(site);
  Pass pass(*this, draft, wanted);
  const std::vector<Rule>& rules = outline_.model().rules;
  for (Pass::Active& active : pass.rules) {
    const auto same_source = [&](size_t rule) {
      return rules[rule].from == rules[active.rule].from;
    };
    if (std::ranges::any_of(wanted, same_source)) active.doubt = static_cast<float>(doubt);
  }
  std::vector<RuleWeights> all(wanted.size(),
                               {Floats(layout_.frames.size()), Floats(layout_.frames.size()),
                                Floats(layout_.frames.size())});
  parallel_for(layout_.groups.size(), [&](size_t g) {
    pass.run(g, true,
             [&](const auto& chain, const Layout::Group& group,
                 const std::vector<Pass::Arrays>& arrays) {
               const auto each_slot = [&](auto use) {
                 for (size_t r = 0; r < arrays.size(); ++r) {
                   if (!pass.rules[r].weighed) continue;
                   RuleWeights& out = all[static_cast<size_t>(
                       std::ranges::find(wanted, pass.rules[r].rule) - wanted.begin())];
                   std::copy_n(arrays[r].p, group.slots(), &out.p[group.begin]);
                   for (size_t i = 0; i < group.slots(); ++i) {
                     if (layout_.used[group.begin + i])
                       use(arrays[r], i, out.fired[group.begin + i], out.passed[group.begin + i]);
                   }
                 }
               };
               each_slot([](const Pass::Arrays& own, size_t i, float& fired, float& passed) {
                 fired = std::exchange(own.fired[i], 0);
                 passed = std::exchange(own.passed[i], 0);
               });
               if (group.labels.empty() || !free_run) return 0.0;
               // What the rules' own belief would gain by firing, or by passing, counts as such a
               // frame.
               pass.agreement(chain, group, true);
               each_slot([](const Pass::Arrays& own, size_t i, float& fired, float& passed) {
                 const float gain = (own.fired[i] / std::max(own.p[i], 1e-30F) -
                                     own.passed[i] / std::max(own.q[i], 1e-30F)) *
                                    0.3;
                 (gain > 0 ? fired : passed) += std::fabs(gain);
               });
               return 0.0;
             });
  });
  return all;
}

void Scorer::calibrate(const Draft& draft) {
  Pass pass(*this, draft, draft.order);
  for (double& count : firings_) count = 0;
  for (size_t g = 0; g < layout_.groups.size(); ++g) {
    pass.run(g, true,
             [&](const auto&, const Layout::Group& group, const std::vector<Pass::Arrays>& arrays) {
               for (size_t r = 0; r < arrays.size(); ++r) {
                 for (size_t i = 0; i < group.slots(); ++i) {
                   if (layout_.used[group.begin + i])
                     firings_[pass.rules[r].rule] += arrays[r].fired[i];
                 }
               }
               return 0.0;
             });
  }
  switches_ = std::accumulate(firings_.begin(), firings_.end(), 0.0);
  // More data pins a number down to more digits. The last term keeps out what is real but too
  // slight to be worth reading and, on much data, what only the free run's luck would pay for.
  const auto frames = static_cast<double>(values_.table().frames());
  per_number_ = 0.5 * std::log(1 + switches_ / 10) +
                1e-5 * (frames + (free_run_weight_ - 1) * std::max(frames - 25'000, 0.0));
}

}  // namespace pilot
