#include "synth/search/screen.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lang/ir/term.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot {

constexpr size_t cuts = Screen::cuts;

// Sixteen features, split at each cut with the missing frames below it, and again with them above.
struct Splits {
  std::array<Pack, 2 * cuts> fired;
  std::array<Pack, 2 * cuts> passed;
  std::array<Pack, 2 * cuts> fits;
  std::array<Pack, cuts + 1> thresholds;
  Pack scatter;
  bool has_missing = false;
};

namespace {

constexpr size_t lanes = kernel_lanes;
constexpr double whole_share = 0xFFFF;
constexpr float trials = 20;  // for each firing that a rate expects

using Reals = Pack::Lanes;
using Ints = int __attribute__((vector_size(sizeof(Reals))));
using Counts = uint32_t __attribute__((vector_size(sizeof(Reals))));

// Firing::fit() of both sides of a split, given the weights on one side and their totals.
KernelSource judging() {
  KernelSource source;
  const auto leaf = [&](Op op, size_t i) { return Term{&source.graph, source.graph.leaf(op, i)}; };
  const auto side = [](Term yes, Term no) {
    yes = (1e-6 < yes).pick(yes, 1e-6);
    no = (1e-6 < no).pick(no, 1e-6);
    return yes * (yes / (yes + no))(Op::Log) + no * (no / (yes + no))(Op::Log);
  };
  const Term yes = leaf(Op::Column, 0);
  const Term no = leaf(Op::Column, 1);
  source.stores = {(side(yes, no) + side(leaf(Op::Param, 0) - yes, leaf(Op::Param, 1) - no)).id};
  return source;
}

// All ones where a is below b. By the sign of the difference, which every width of vector does
// well.
Ints below(Reals a, Reals b) { return reinterpret_cast<Ints>(a - b) >> 31; }
Reals pick(Ints mask, Reals yes, Reals no) {
  return reinterpret_cast<Reals>((reinterpret_cast<Ints>(yes) & mask) |
                                 (reinterpret_cast<Ints>(no) & ~mask));
}
Reals all(float value) { return Reals{} + value; }
Reals magnitude(Reals x) { return reinterpret_cast<Reals>(reinterpret_cast<Ints>(x) & 0x7FFFFFFF); }
Ints is_missing(Reals x) { return below(x, all(Shelf::missing / 2)); }

FOR_EACH_WIDTH void count_above(const Pack* block, const Screen::Rows& rows, float fired_unit,
                                float passed_unit, Splits& out) {
  // A cut leaves its own frame on the side where most of the others are.
  Reals scatter{};
  for (size_t c = 0; c < cuts; ++c) {
    const Reals own = block[rows.exemplars[c]].lanes;
    Ints balance = Ints{} - static_cast<int>(c % 2);
    for (const uint32_t row : rows.exemplars) {
      const Reals other = block[row].lanes;
      balance += below(own, other) - below(other, own);
      const Reals distance = magnitude(other - own);
      scatter += pick(below(distance, all(Shelf::largest / 2)), distance, Reals{});
    }
    out.thresholds[c] = own - pick(balance >> 31, 2e-7F * magnitude(own) + 1e-30F, Reals{});
  }
  out.thresholds[cuts] = Pack(Shelf::missing / 2);
  out.scatter = scatter / static_cast<float>(cuts * cuts);

  Counts sums[cuts + 1] = {};
  for (size_t i = 0; i < rows.places.size(); ++i) {
    const Reals x = block[rows.places[i]].lanes;
    __builtin_prefetch(&block[rows.places[std::min(i + 24, rows.places.size() - 1)]]);
#pragma GCC unroll 13
    for (size_t c = 0; c <= cuts; ++c)
      sums[c] += reinterpret_cast<Counts>(below(out.thresholds[c].lanes, x)) & rows.counts[i];
  }

  const Counts missing = rows.total - sums[cuts];
  out.has_missing = false;
  for (size_t l = 0; l < lanes; ++l) out.has_missing |= missing[l] != 0;
  for (size_t c = 0; c < (out.has_missing ? 2 * cuts : cuts); ++c) {
    const Ints nothing = is_missing(out.thresholds[c % cuts].lanes);
    const Counts sum =
        (c < cuts ? sums[c] : sums[c - cuts] + missing) & ~reinterpret_cast<Counts>(nothing);
    out.fired[c] = fired_unit * __builtin_convertvector(reinterpret_cast<Ints>(sum >> 16U), Reals);
    out.passed[c] =
        passed_unit * __builtin_convertvector(reinterpret_cast<Ints>(sum & 0xFFFFU), Reals);
  }
}

// Sums over sixteen features, each kept within the range of a few rows and scaled to it.
struct Moments {
  Pack scale;
  Pack score;
  Pack first;
  Pack second;
};

FOR_EACH_WIDTH void add_moments(const Pack* block, const Screen::Rows& rows, Moments& out) {
  Reals low = all(Shelf::largest);
  Reals high = -low;
  for (size_t i = 0; i < 2 * cuts; ++i) {
    const Reals x =
        block[i < cuts ? rows.exemplars[i] : rows.places[(i - cuts) * rows.places.size() / cuts]]
            .lanes;
    low = pick(below(x, low) & ~is_missing(x), x, low);
    high = pick(below(high, x), x, high);
  }
  const Reals scale = pick(below(low + 1e-30F, high), 1 / (high - low), Reals{});
  const Reals middle = low / 2 + high / 2;
  Reals score{};
  Reals first{};
  Reals second{};
  for (size_t i = 0; i < rows.places.size(); ++i) {
    const Reals x = block[rows.places[i]].lanes;
    __builtin_prefetch(&block[rows.places[std::min(i + 24, rows.places.size() - 1)]]);
    const Reals kept =
        pick(is_missing(x), middle, pick(below(x, low), low, pick(below(high, x), high, x)));
    const Reals z = (kept - middle) * scale;
    score += rows.residuals[i] * z;
    first += rows.variances[i] * z;
    second += rows.variances[i] * z * z;
  }
  out = {scale, score, first, second};
}

}  // namespace

Screen::Screen(Scorer& scorer, const Problem& problem, Weights weights, bool of_rate,
               Random& random)
    : scorer_(scorer),
      problem_(problem),
      of_rate_(of_rate),
      judge_(scorer.kernels().get("judge", judging)) {
  const size_t count = problem.rows().size();
  // A factor is judged by the firings against those that the rate expects. Among many more trials
  // than firings, the same binomial split is Poisson's.
  for (size_t i = 0; i < count && of_rate; ++i)
    weights.passed[i] = trials * (weights.fired[i] + weights.passed[i]) * weights.p[i];
  const auto fired =
      static_cast<float>(1e-9 + std::reduce(weights.fired.begin(), weights.fired.end()));
  const auto passed =
      static_cast<float>(1e-9 + std::reduce(weights.passed.begin(), weights.passed.end()));
  std::vector<float> importance(count);
  for (size_t i = 0; i < count; ++i) {
    importance[i] = weights.fired[i] / fired + weights.passed[i] / passed;
    if (importance[i] < 1 / whole_share) importance[i] = 0;
  }
  const Draw drawn = draw(importance, scorer.tuning().screened_rows(), random);
  std::array<std::vector<double>, 2> reached;  // by each row, of firing and of passing
  for (size_t k = 0; k < drawn.rows.size(); ++k) {
    const size_t i = drawn.rows[k];
    const float yes = drawn.inflation[k] * weights.fired[i];
    const float no = drawn.inflation[k] * weights.passed[i];
    rows_.places.push_back(problem.rows()[i]);
    rows_.residuals.push_back(yes - no / trials);
    rows_.variances.push_back(no / trials * (1 - weights.p[i]));
    reached[0].push_back(all_fired_ += yes);
    reached[1].push_back(all_passed_ += no);
    ceiling_ += Firing{yes, no}.fit();
  }
  unsplit_ = static_cast<float>(Firing{all_fired_, all_passed_}.fit());
  ceiling_ -= unsplit_;
  scorer.work += 30 * count;
  weights_ = std::move(weights);
  if (unsplit_ == 0) {
    rows_ = {};
    return;
  }

  for (size_t k = 0; k < rows_.places.size(); ++k) {
    const uint32_t now = static_cast<uint32_t>(whole_share * (reached[0][k] / all_fired_)) << 16U |
                         static_cast<uint32_t>(whole_share * (reached[1][k] / all_passed_));
    rows_.counts.push_back(now - std::exchange(rows_.total, now));
  }
  const std::vector<double>& rarer = reached[all_fired_ <= all_passed_ ? 0 : 1];
  for (size_t c = 0; c < cuts; ++c) {
    const double due = (static_cast<double>(c) + random.uniform()) / cuts * rarer.back();
    rows_.exemplars[c] =
        rows_.places[static_cast<size_t>(std::ranges::lower_bound(rarer, due) - rarer.begin())];
  }
}

Hit Screen::split(const Splits& found, size_t lane) const {
  size_t best = 0;
  for (size_t c = 1; c < (found.has_missing && !of_rate_ ? 2 * cuts : cuts); ++c)
    best = found.fits[c].lanes[lane] > found.fits[best].lanes[lane] ? c : best;
  const auto fired = static_cast<float>(all_fired_);
  const auto passed = static_cast<float>(all_passed_);
  const float yes = found.fired[best].lanes[lane];
  const float no = found.passed[best].lanes[lane];
  const bool above = yes * passed > no * fired;
  const float high = yes / (yes + no + 1e-9F);
  const float low = (fired - yes) / (fired - yes + passed - no + 1e-9F);
  const bool has_missing =
      found.has_missing && (found.fired[0].lanes[lane] != found.fired[cuts].lanes[lane] ||
                            found.passed[0].lanes[lane] != found.passed[cuts].lanes[lane]);
  return {.gain = found.fits[best].lanes[lane] - unsplit_,
          .cut = found.thresholds[best % cuts].lanes[lane],
          .scatter = found.scatter.lanes[lane],
          .above = above,
          .when_missing = has_missing && above == (best >= cuts),
          .inside = above ? high : low,
          .outside = above ? low : high,
          .share = above ? no / passed : 1 - no / passed};
}

std::vector<Hit> Screen::hits(const Shelf& shelf) const {
  if (rows_.places.empty()) return {};
  std::vector<Hit> hits(shelf.features.size());
  const std::array totals{static_cast<float>(all_fired_), static_cast<float>(all_passed_)};
  const float residual = std::reduce(rows_.residuals.begin(), rows_.residuals.end());
  const float variance = std::reduce(rows_.variances.begin(), rows_.variances.end()) + 1e-9F;
  // A step has a threshold to describe, which a trend has not.
  const auto step_length = static_cast<float>(std::log1p(all_fired_) / 2);
  const auto screen_block = [&](size_t first) {
    const Pack* block = &shelf.values[first / lanes * shelf.rows];
    Splits found;
    count_above(block, rows_, static_cast<float>(all_fired_ / whole_share),
                static_cast<float>(all_passed_ / whole_share), found);
    const auto floats = [](auto& packs) { return reinterpret_cast<float*>(packs.data()); };
    const std::array arrays{floats(found.fired), floats(found.passed), floats(found.fits)};
    judge_({arrays.data(), totals.data(), (found.has_missing ? 2 : 1) * cuts * lanes, nullptr,
            &arrays[2]});
    Moments m;
    if (of_rate_) add_moments(block, rows_, m);
    for (size_t l = 0; l < std::min(lanes, hits.size() - first); ++l) {
      Hit& hit = hits[first + l] = split(found, l);
      hit.feature = shelf.features[first + l];
      hit.cut += shelf.origins[first + l];
      if (hit.feature->is_power()) hit.gain = 0;
      if (!of_rate_) continue;
      const float mean = m.first.lanes[l] / variance;
      const float score = m.score.lanes[l] - residual * mean;
      const float slope =
          score / (std::max(m.second.lanes[l] - m.first.lanes[l] * mean, 0.0F) + 0.05F);
      hit.gain -= step_length;
      // The rates of modes only smooth, and a step in one would learn single runs.
      const bool may_step = !hit.feature->is_flag() && !scorer_.reading().modes;
      if (may_step && score * slope / 2 < hit.gain) continue;
      hit.gain = score * slope / 2;
      hit.slope = std::clamp(slope, -4.0F, 4.0F) * m.scale.lanes[l];
    }
  };
  constexpr size_t at_once = 16 * lanes;
  parallel_for((hits.size() + at_once - 1) / at_once, [&](size_t piece) {
    const FlushTiny flush;
    for (size_t i = piece * at_once; i < std::min(hits.size(), (piece + 1) * at_once); i += lanes)
      screen_block(i);
  });
  scorer_.work += hits.size() * (rows_.places.size() / 8 + 30) * (of_rate_ ? 3 : 2);
  return hits;
}

std::vector<Hit> Screen::sets(FeaturePool& pool, const Panel& panel, const Feature* from) const {
  const Tuning& tuning = scorer_.tuning();
  const double price = scorer_.reading().modes ? tuning.evidence : 1;
  std::vector<Hit> hits;
  for (const Category& category : pool.categories()) {
    if (rows_.places.empty() || (from != nullptr && from->category != &category)) continue;
    std::vector<Firing> by_level(category.levels.size() + 1);
    for (size_t i = 0; i < problem_.rows().size(); ++i) {
      Firing& own = by_level[category.by_frame[panel.frames()[problem_.rows()[i]]]];
      own = {own.fired + weights_.fired[i], own.passed + weights_.passed[i]};
    }
    scorer_.work += 3 * problem_.rows().size() + 200 * by_level.size();
    const auto [set, inside, outside, gain] =
        best_partition(category, by_level, from != nullptr ? from->levels : LevelSet(), price);
    if (set.empty() || gain < tuning.optimism * price * category.length(set.size())) continue;
    const bool above = inside.rate() > outside.rate();
    const double times = (inside.fired + 0.5) / (inside.passed + 0.5 * trials) /
                         ((outside.fired + 0.5) / (outside.passed + 0.5 * trials));
    hits.push_back({.feature = pool.among(category, set),
                    .gain = static_cast<float>(gain),
                    .above = above,
                    .inside = static_cast<float>((above ? inside : outside).rate()),
                    .slope = of_rate_ ? std::log(times) / (2 * Shelf::largest) : 0});
  }
  return hits;
}

}  // namespace pilot
