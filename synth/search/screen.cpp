#include "synth/search/screen.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lang/ir/term.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot {
namespace {

constexpr size_t cuts = Screen::cuts;
constexpr size_t lanes = kernel_lanes;
constexpr double whole_share = 0xFFFF;

using Reals = Pack::Lanes;
using Ints = int __attribute__((vector_size(sizeof(Reals))));
using Counts = uint32_t __attribute__((vector_size(sizeof(Reals))));

// The log-likelihood of these weights at their own rate.
double fit_of(double fired, double passed) {
  if (fired < 1e-6 || passed < 1e-6) return 0;
  return -fired * std::log1p(passed / fired) - passed * std::log1p(fired / passed);
}

// fit_of() both sides of a split, given the weights on one side and their totals.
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

// Sixteen features, split at each cut with the missing frames below it, and again with them above.
struct Splits {
  std::array<Pack, 2 * cuts> fired;
  std::array<Pack, 2 * cuts> passed;
  std::array<Pack, 2 * cuts> fits;
  std::array<Pack, cuts + 1> thresholds;
  Pack scatter;
  bool has_missing = false;
};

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

// Calls `use(values, first feature, count)` on each block, a few in each piece of work.
template <class Use>
void each_block(const Shelf& shelf, Use use) {
  constexpr size_t at_once = 16;
  const size_t count = shelf.features.size();
  const size_t blocks = (count + lanes - 1) / lanes;
  parallel_for((blocks + at_once - 1) / at_once, [&](size_t piece) {
    const FlushTiny flush;
    for (size_t b = piece * at_once; b < std::min(blocks, (piece + 1) * at_once); ++b)
      use(&shelf.values[b * shelf.size() / blocks], b * lanes, std::min(lanes, count - b * lanes));
  });
}

}  // namespace

Screen::Screen(Scorer& scorer, const Problem& problem, const Weights& weights, Random& random)
    : scorer_(scorer), judge_(scorer.kernels().get("judge", judging)) {
  const size_t count = problem.rows().size();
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
    rows_.residuals.push_back(yes - (yes + no) * weights.p[i]);
    rows_.variances.push_back((yes + no) * weights.p[i] * (1 - weights.p[i]));
    reached[0].push_back(all_fired_ += yes);
    reached[1].push_back(all_passed_ += no);
    ceiling_ += fit_of(yes, no);
  }
  ceiling_ -= fit_of(all_fired_, all_passed_);
  scorer.work += 30 * count;
  if (fit_of(all_fired_, all_passed_) == 0) {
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

std::vector<Hit> Screen::splits(const Shelf& shelf) const {
  if (rows_.places.empty()) return {};
  std::vector<Hit> hits(shelf.features.size());
  const std::array totals{static_cast<float>(all_fired_), static_cast<float>(all_passed_)};
  const auto unsplit = static_cast<float>(fit_of(all_fired_, all_passed_));
  each_block(shelf, [&](const Pack* block, size_t first, size_t count) {
    Splits found;
    count_above(block, rows_, static_cast<float>(all_fired_ / whole_share),
                static_cast<float>(all_passed_ / whole_share), found);
    const size_t options = found.has_missing ? 2 * cuts : cuts;
    const auto floats = [](auto& packs) { return reinterpret_cast<float*>(packs.data()); };
    const std::array arrays{floats(found.fired), floats(found.passed), floats(found.fits)};
    judge_({arrays.data(), totals.data(), options * lanes, nullptr, &arrays[2]});
    for (size_t l = 0; l < count; ++l) {
      size_t best = 0;
      for (size_t c = 1; c < options; ++c)
        best = found.fits[c].lanes[l] > found.fits[best].lanes[l] ? c : best;
      const float yes = found.fired[best].lanes[l];
      const float no = found.passed[best].lanes[l];
      const bool above = yes * totals[1] > no * totals[0];
      const float high = yes / (yes + no + 1e-9F);
      const float low = (totals[0] - yes) / (totals[0] - yes + totals[1] - no + 1e-9F);
      const bool has_missing =
          found.has_missing && (found.fired[0].lanes[l] != found.fired[cuts].lanes[l] ||
                                found.passed[0].lanes[l] != found.passed[cuts].lanes[l]);
      hits[first + l] = {shelf.features[first + l],
                         found.fits[best].lanes[l] - unsplit,
                         shelf.origins[first + l] + found.thresholds[best % cuts].lanes[l],
                         found.scatter.lanes[l],
                         above,
                         has_missing && above == (best >= cuts),
                         above ? high : low,
                         above ? low : high};
    }
  });
  scorer_.work += hits.size() * (rows_.places.size() / 4 + 60);
  return hits;
}

std::vector<Hit> Screen::trends(const Shelf& shelf) const {
  if (rows_.places.empty()) return {};
  std::vector<Hit> hits(shelf.features.size());
  const float residual = std::reduce(rows_.residuals.begin(), rows_.residuals.end());
  const float variance = std::reduce(rows_.variances.begin(), rows_.variances.end()) + 1e-9F;
  each_block(shelf, [&](const Pack* block, size_t first, size_t count) {
    Moments m;
    add_moments(block, rows_, m);
    for (size_t l = 0; l < count; ++l) {
      const float mean = m.first.lanes[l] / variance;
      const float score = m.score.lanes[l] - residual * mean;
      const float slope =
          score / (std::max(m.second.lanes[l] - m.first.lanes[l] * mean, 0.0F) + 0.05F);
      hits[first + l] = {shelf.features[first + l], score * slope / 2,
                         std::clamp(slope, -4.0F, 4.0F) * m.scale.lanes[l]};
    }
  });
  scorer_.work += hits.size() * (rows_.places.size() / 8 + 30);
  return hits;
}

}  // namespace pilot
