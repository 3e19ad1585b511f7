#include "synth/search/problem.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/metrics/figures.hpp"
#include "synth/fit/tuning.hpp"

namespace pilot {
namespace {

constexpr float negligible = 2e-3F;

}  // namespace

Problem::Problem(Scorer& scorer, const Draft& draft, size_t site,
                 const std::vector<RuleWeights>& weights, size_t most_rows, Random& random)
    : scorer_(scorer) {
  const std::vector<Row> rows = choose_rows(weights, most_rows, random);
  for (const Row& row : rows) frames_.push_back(scorer.layout().frames[row.slot]);
  sample_.emplace(scorer.values(), frames_);
  fired.resize(padded(rows.size()));
  passed.resize(padded(rows.size()));
  find_context(draft, site, rows);
  double passes = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    switches_ += fired[i];
    passes += passed[i];
    if (fired[i] > 0 && passed[i] > 0) {
      entropy_ += fired[i] * std::log1p(double{passed[i]} / fired[i]) +
                  passed[i] * std::log1p(double{fired[i]} / passed[i]);
    }
  }
  switches_ = std::min(switches_, passes);
  scorer.work += 8 * weights.size() * weights[0].p.size() + 30 * rows.size();
}

std::vector<Problem::Row> Problem::choose_rows(const std::vector<RuleWeights>& weights,
                                               size_t most_rows, Random& random) {
  std::vector<Row> rows;
  std::vector<float> surprise;
  std::array<double, 3> totals{1e-9, 1e-9, 1e-9};
  for (uint32_t use = 0; use < weights.size(); ++use) {
    const auto& [yes, no, p] = weights[use];
    for (uint32_t slot = 0; slot < p.size(); ++slot) {
      if (!(yes[slot] + no[slot] > negligible)) continue;
      rows.push_back({use, slot});
      fired.push_back(yes[slot]);
      passed.push_back(no[slot]);
      surprise.push_back(yes[slot] * (1 - p[slot]) + no[slot] * p[slot]);
      totals = {totals[0] + yes[slot], totals[1] + no[slot], totals[2] + surprise.back()};
    }
  }
  if (rows.size() <= most_rows) return rows;

  std::vector<float> importance(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    importance[i] = static_cast<float>(fired[i] / totals[0] + 2 * passed[i] / totals[1] +
                                       surprise[i] / totals[2]);
  }
  auto boost = static_cast<float>(most_rows) / 4;
  for (int round = 0; round < 3; ++round) {
    float expected = 0;
    for (const float share : importance) expected += std::min(1.0F, boost * share);
    boost *= static_cast<float>(most_rows) / expected;
  }
  size_t kept = 0;
  double signal = 1e-9;
  double noise = 1e-9;
  for (size_t i = 0; i < rows.size(); ++i) {
    const float chance = std::min(1.0F, boost * importance[i]);
    if (random.uniform() >= chance) continue;
    signal += surprise[i] / chance;
    noise += surprise[i] / chance / chance;
    rows[kept] = rows[i];
    fired[kept] = fired[i] / chance;
    passed[kept++] = passed[i] / chance;
  }
  rows.resize(kept);
  // A sample holds less evidence than its weights add up to, and must not buy rules with it.
  for (Floats* side : {&fired, &passed}) {
    *side = Floats(side->begin(), side->begin() + static_cast<ptrdiff_t>(kept));
    for (float& weight : *side) weight *= static_cast<float>(signal / noise);
  }
  return rows;
}

void Problem::find_context(const Draft& draft, size_t site, const std::vector<Row>& rows) {
  const Outline& outline = scorer_.outline();
  const std::vector<size_t>& rules = outline.rules_of(site);
  const auto bare = [&](size_t rule) {
    return outline.model().rules[rule].skeleton.kind == Skeleton::Kind::Site;
  };
  if (std::ranges::all_of(rules, bare)) return;

  Floats floor(fired.size());
  Floats gate(fired.size());
  std::vector<Clause> sites = draft.sites;
  for (size_t use = 0; use < rules.size(); ++use) {
    sites[site] = {constant_token(true)};
    auto [high, not_high] = probabilities(outline.assemble(rules[use], sites).condition);
    sites[site] = {constant_token(false)};
    auto [low, not_low] = probabilities(outline.assemble(rules[use], sites).condition);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].use != use) continue;
      if (high[i] < low[i]) {  // under a `not`, the hole makes the rule pass
        std::swap(high[i], not_high[i]);
        std::swap(low[i], not_low[i]);
        std::swap(fired[i], passed[i]);
      }
      floor[i] = std::log((low[i] + 1e-20F) / (not_low[i] + 1e-20F));
      gate[i] = std::log((std::max(high[i] - low[i], 0.0F) + 1e-20F) / (not_high[i] + 1e-20F));
    }
  }
  if (std::ranges::any_of(std::span(floor).first(rows.size()), [](float z) { return z > -25; }))
    columns_[&floor_] = floor;
  if (std::ranges::any_of(std::span(gate).first(rows.size()), [](float z) { return z < 25; }))
    columns_[&gate_] = gate;
}

Clause Problem::in_context(Clause condition) const {
  for (const auto& [feature, connective] :
       {std::pair{&gate_, Token::Kind::And}, {&floor_, Token::Kind::Or}}) {
    if (columns_.contains(feature))
      condition.insert(condition.end(), {{Token::Kind::Flag, true, false, feature}, {connective}});
  }
  return condition;
}

const float* Problem::column(const Feature* feature) {
  const auto [place, fresh] = columns_.try_emplace(feature);
  if (fresh) {
    place->second = sample_->standardized(*feature);
    scorer_.work += 2 * rows() + 300;
  }
  return place->second.data();
}

std::vector<const float*> Problem::columns(const Clause& condition) {
  std::vector<const float*> all(condition.size());
  for (size_t i = 0; i < all.size(); ++i)
    all[i] = condition[i].feature == nullptr ? nullptr : column(condition[i].feature);
  return all;
}

std::pair<Floats, Floats> Problem::probabilities(const Clause& condition) {
  std::pair<Floats, Floats> both{Floats(rows()), Floats(rows())};
  Shape(scorer_.kernels(), condition)
      .probabilities(condition, columns(condition), rows(), both.first.data(), both.second.data());
  return both;
}

double Problem::fit(Clause& condition, std::span<const Token> fixed) {
  Clause whole = in_context(condition);
  const Shape shape(scorer_.kernels(), whole);
  const std::vector<const float*> inputs = columns(whole);
  std::vector<FreeToken> free;
  for (Token& token : whole) {
    if (is_free(token, fixed)) free.push_back({&token, switches_});
  }
  std::vector<Slope> by_token(whole.size());
  size_t calls = 0;
  const double value =
      tune(free,
           [&](std::span<Slope> slopes) {
             ++calls;
             const double sum = shape.log_likelihood(whole, inputs, rows(), fired.data(),
                                                     passed.data(), impossible_switch, by_token);
             for (size_t i = 0; i < free.size(); ++i)
               slopes[i] = by_token[static_cast<size_t>(free[i].token - whole.data())];
             return sum;
           },
           {.evaluations = 15 + 8 * free.size(), .tolerance = 0.05});
  std::copy_n(whole.begin(), condition.size(), condition.begin());
  scorer_.work += calls * (rows() * (whole.size() + 2) / 4 + 500) + 3000;
  return -value;
}

void Problem::weights_at(Clause condition, size_t place, Floats& to_fire, Floats& to_pass) {
  condition[place] = constant_token(true);
  const auto [high, not_high] = probabilities(in_context(condition));
  condition[place] = constant_token(false);
  const auto [low, not_low] = probabilities(in_context(condition));
  to_fire.resize(rows());
  to_pass.resize(rows());
  for (size_t i = 0; i < rows(); ++i) {
    const float reach = std::max(high[i] - low[i], 0.0F);
    to_fire[i] = fired[i] * reach / (high[i] + 1e-9F);
    to_pass[i] = passed[i] * reach / (not_low[i] + 1e-9F);
  }
}

}  // namespace pilot
