#include "synth/objective/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/ties.hpp"
#include "synth/objective/description.hpp"
#include "synth/random.hpp"

namespace pilot {

// One candidate's structure, made ready for any number of runs over the layout. Rules that have
// the same condition share its arrays.
class Scorer::Pass {
 public:
  struct Part {
    Part(Clause whole, Source from, KernelCache& kernels)
        : condition(std::move(whole)), source(from), shape(kernels, condition) {}

    Clause condition;
    Source source;
    Shape shape;
    std::vector<std::shared_ptr<const Floats>> columns;
    bool weighed = false;
    float doubt = 0;
  };

  // One group's arrays for one part.
  struct Arrays {
    float* p;
    float* q;
    float* fired;
    float* passed;
  };

  // The first parts are those of the sets of rules in `apart`.
  Pass(Scorer& scorer, const Candidate& candidate,
       const std::vector<std::vector<size_t>>& apart = {})
      : scorer_(scorer) {
    static std::atomic<uint64_t> passes = 0;
    identity_ = ++passes;
    const Outline& outline = scorer.outline_;
    std::map<size_t, size_t> part_of;
    std::vector<size_t> wanted;
    for (const std::vector<size_t>& rules : apart) {
      for (const size_t rule : rules) part_of[wanted.emplace_back(rule)] = parts.size();
      Clause condition = outline.assemble(rules[0], candidate.sites);
      const Source source = rules.size() == 1 ? source_of(rules[0], condition) : Source();
      add(std::move(condition), source);
    }
    for (const size_t rule : outline.order(candidate, wanted)) {
      if (!part_of.contains(rule)) {
        Clause condition = outline.assemble(rule, candidate.sites);
        size_t& part = part_of[rule] = apart.size();
        const Source source = source_of(rule, condition);
        while (part < parts.size() &&
               (parts[part].source != source || parts[part].condition != condition))
          ++part;
        if (part == parts.size()) add(std::move(condition), source);
      }
      rules_.emplace_back(&outline.model().rules[rule], part_of[rule]);
    }
  }

  // Gives the fit. If parts are weighed, calls `use(group, part, arrays)` on each.
  template <class Use>
  double run(Use use) {
    const std::vector<Layout::Group>& groups = scorer_.layout_.groups;
    std::vector<double> values(groups.size());
    parallel_for(groups.size(), [&](size_t g) { values[g] = run_group(g, use); });
    return std::accumulate(values.begin(), values.end(), 0.0);
  }

  static std::vector<const float*> columns(const Part& part, const Layout::Group& group) {
    std::vector<const float*> pointers(part.columns.size());
    for (size_t i = 0; i < pointers.size(); ++i) {
      if (part.columns[i]) pointers[i] = part.columns[i]->data() + group.begin;
    }
    return pointers;
  }

  std::deque<Part> parts;

 private:
  Source source_of(size_t rule, const Clause& condition) const {
    if (!scorer_.values_.has_uncertain_ages() || !reads_dwell(condition)) return std::nullopt;
    return scorer_.outline_.model().rules[rule].from;
  }

  void add(Clause condition, Source source) {
    Part& part = parts.emplace_back(std::move(condition), source, scorer_.kernels_);
    for (const Token& token : part.condition)
      part.columns.push_back(token.is_test() ? scorer_.column(*token.feature, source) : nullptr);
  }

  template <class Use>
  double run_group(size_t index, Use use) const {
    // A fit comes back to the same group, where only the weighed parts have changed.
    thread_local Floats memory;
    thread_local std::pair<uint64_t, size_t> holder;
    const Layout::Group& group = scorer_.layout_.groups[index];
    const bool warm = std::exchange(holder, {identity_, index}) == std::pair(identity_, index);
    const size_t slots = group.slots();
    memory.resize(std::max(memory.size(), 4 * slots * parts.size()));

    std::vector<Arrays> arrays;
    bool backward = false;
    size_t tokens = 0;
    for (const Part& part : parts) {
      float* base = &memory[4 * slots * arrays.size()];
      const auto [p, q, fired, passed] =
          arrays.emplace_back(Arrays{base, base + slots, base + 2 * slots, base + 3 * slots});
      if (part.weighed || !warm)
        part.shape.probabilities(part.condition, columns(part, group), slots, p, q);
      for (size_t i = 0; part.doubt > 0 && i < slots; ++i) {
        p[i] += part.doubt * (1 - 2 * p[i]);
        q[i] += part.doubt * (1 - 2 * q[i]);
      }
      if (part.weighed) std::fill_n(fired, 2 * slots, 0);
      backward = backward || part.weighed;
      const bool one_group = scorer_.layout_.groups.size() == 1;
      tokens += (part.condition.size() + 1) * (part.weighed ? 4 : one_group ? 0 : 1);
    }
    std::vector<Edge<Pack>> edges;
    const auto packs = [](float* values) { return reinterpret_cast<Pack*>(values); };
    for (const auto& [rule, part] : rules_) {
      const auto [p, q, fired, passed] = arrays[part];
      edges.push_back({static_cast<uint32_t>(rule->from), static_cast<uint32_t>(rule->to), packs(p),
                       packs(q), parts[part].weighed ? packs(fired) : nullptr, packs(passed)});
    }
    const Chain<Pack> chain{scorer_.outline_.model().actions.size(),
                            group.steps,
                            edges,
                            group.restarts,
                            group.emission.data(),
                            impossible_switch};
    scorer_.work +=
        slots * ((edges.size() + chain.actions) * (backward ? 3 : 1) + tokens) / 10 + 500;
    const FlushTiny flush;
    const double value = scorer_.reading_.modes ? free_run(chain, scorer_.tuning_.stray, backward)
                                                : forward_backward(chain, backward) + group.offset;
    for (size_t part = 0; part < parts.size(); ++part) {
      if (parts[part].weighed) use(index, part, arrays[part]);
    }
    return value;
  }

  Scorer& scorer_;
  uint64_t identity_;
  std::vector<std::pair<const Rule*, size_t>> rules_;  // in order, each with its part
};

Scorer::Scorer(const Outline& outline, FeatureValues& values, KernelCache& kernels, Reading reading,
               double switches, const Tuning& tuning)
    : outline_(outline),
      values_(values),
      kernels_(kernels),
      reading_(reading),
      switches_(switches),
      tuning_(tuning),
      layout_(outline.model(), values.table(), values.parameters(), reading, tuning),
      used_(layout_.frames.size()) {
  for (const uint32_t slot : layout_.slots) used_[slot] = true;
}

std::shared_ptr<const Floats> Scorer::column(const Feature& feature, Source source) {
  if (!feature.reads_dwell()) source.reset();
  return columns_.get(mix(feature.hash, source.value_or(SIZE_MAX)), [&] {
    if (source) return standardized(feature, values_.leaving(feature, *source), layout_.frames);
    return standardized(feature, *values_.whole(feature), layout_.frames);
  });
}

double Scorer::length(const std::vector<Clause>& sites) const {
  return description_length(outline_, sites, switches_, reading_.modes, tuning_);
}

void Scorer::fit(Candidate& candidate, const TieTest& is_free, const Effort& effort) {
  Pass pass(*this, candidate);
  std::vector<Clause*> conditions;
  for (Pass::Part& part : pass.parts) {
    conditions.push_back(&part.condition);
    part.weighed = is_free && std::ranges::any_of(part.condition, [&](const Token& token) {
                     return token.tie != 0 && is_free(token.tie);
                   });
  }
  std::vector<Slopes> by_group;
  const auto likelihood = [&](Slopes& slopes) {
    by_group.resize(layout_.groups.size(), slopes);
    const double value = pass.run([&](size_t g, size_t i, const Pass::Arrays& arrays) {
      const Pass::Part& part = pass.parts[i];
      const Layout::Group& group = layout_.groups[g];
      part.shape.log_likelihood(part.condition, Pass::columns(part, group), group.slots(),
                                arrays.fired, arrays.passed, 1e-30F, by_group[g][i]);
    });
    for (const Slopes& own : by_group) {
      for (size_t i = 0; i < own.size(); ++i) {
        for (size_t place = 0; place < own[i].size() && pass.parts[i].weighed; ++place) {
          slopes[i][place].location += own[i][place].location;
          slopes[i][place].log_width += own[i][place].log_width;
          slopes[i][place].firings += own[i][place].firings;
        }
      }
    }
    return value;
  };
  candidate.fit = fit_ties(conditions, is_free, likelihood, tuning_.sharpness, effort);
  for (const Pass::Part& part : pass.parts) {
    for (size_t site = 0; site < candidate.sites.size() && part.weighed; ++site)
      copy_numbers(part.condition, candidate.sites[site]);
  }
  candidate.length = length(candidate.sites);
}

void Scorer::fit_all(Candidate& candidate, const Effort& effort) {
  fit(candidate, [](Tie) { return true; }, effort);
}

std::vector<Weights> Scorer::weights(const Candidate& candidate,
                                     const std::vector<std::vector<size_t>>& rules,
                                     std::span<const uint32_t> frames, double doubt) {
  Pass pass(*this, candidate, rules);
  for (size_t i = 0; i < rules.size(); ++i) {
    pass.parts[i].weighed = true;
    pass.parts[i].doubt = static_cast<float>(doubt);
  }
  const Floats blank(frames.size());
  std::vector<Weights> all(rules.size(), {blank, blank, blank});
  std::vector<std::vector<uint32_t>> rows(layout_.groups.size());
  for (uint32_t row = 0; row < frames.size(); ++row) {
    const auto next = std::ranges::upper_bound(layout_.groups, layout_.slots[frames[row]], {},
                                               &Layout::Group::begin);
    rows[static_cast<size_t>(next - layout_.groups.begin()) - 1].push_back(row);
  }
  pass.run([&](size_t g, size_t part, const Pass::Arrays& arrays) {
    for (const uint32_t row : rows[g]) {
      const size_t i = layout_.slots[frames[row]] - layout_.groups[g].begin;
      all[part].fired[row] = arrays.fired[i];
      all[part].passed[row] = arrays.passed[i];
      all[part].p[row] = arrays.p[i];
    }
  });
  work += 10 * frames.size() * (rules.size() + 1);
  return all;
}

std::vector<float> Scorer::importance(const Candidate& candidate) {
  Pass pass(*this, candidate);
  for (Pass::Part& part : pass.parts) part.weighed = true;
  using Three = std::array<double, 3>;
  const auto each_frame = [&](auto use) {
    pass.run([&](size_t g, size_t part, const Pass::Arrays& own) {
      const Layout::Group& group = layout_.groups[g];
      for (size_t i = 0; i < group.slots(); ++i) {
        if (!used_[group.begin + i]) continue;
        use(g, part, layout_.frames[group.begin + i],
            Three{own.fired[i], own.passed[i], own.fired[i] * own.q[i] + own.passed[i] * own.p[i]});
      }
    });
  };
  std::vector by_group(layout_.groups.size(), std::vector<Three>(pass.parts.size()));
  each_frame([&](size_t g, size_t part, uint32_t, const Three& weights) {
    for (size_t k = 0; k < 3; ++k) by_group[g][part][k] += weights[k];
  });
  std::vector<Three> totals(pass.parts.size());
  for (size_t i = 0; i < 3 * totals.size(); ++i) {
    double total = 1;
    for (const std::vector<Three>& sums : by_group) total += sums[i / 3][i % 3];
    totals[i / 3][i % 3] = 1 / total;
  }
  std::vector<float> shares(frames(), 1.0F / static_cast<float>(frames()));
  each_frame([&](size_t, size_t part, uint32_t frame, const Three& weights) {
    shares[frame] += static_cast<float>(
        std::inner_product(weights.begin(), weights.end(), totals[part].begin(), 0.0));
  });
  work += 4 * frames() * pass.parts.size();
  return shares;
}

double Scorer::firings(const Candidate& candidate) {
  Pass pass(*this, candidate);
  for (Pass::Part& part : pass.parts) part.weighed = true;
  std::vector<double> sums(layout_.groups.size());
  pass.run([&](size_t g, size_t, const Pass::Arrays& own) {
    for (size_t i = 0; i < layout_.groups[g].slots(); ++i)
      sums[g] += used_[layout_.groups[g].begin + i] ? own.fired[i] : 0;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace pilot
