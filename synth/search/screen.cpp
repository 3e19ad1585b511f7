#include "synth/search/screen.hpp"

#include <algorithm>
#include <cmath>

#include "lang/ir/term.hpp"

namespace pilot {
namespace {

// The log-likelihood of these weights at their own rate.
float fit_of(double fired, double passed) {
  const auto yes = static_cast<float>(fired);
  const auto no = static_cast<float>(passed);
  if (yes < 1e-5F || no < 1e-5F) return 0;
  const float share = 1 / (yes + no);
  return yes * std::log(yes * share) + no * std::log(no * share);
}

// The weight of firing and of passing on the frames above each cut, then on the missing ones.
KernelSource counting() {
  KernelSource source;
  const auto leaf = [&](Op op, size_t i) { return Term{&source.graph, source.graph.leaf(op, i)}; };
  const Term x = leaf(Op::Column, 0);
  for (size_t cut = 0; cut <= cut_count; ++cut) {
    const Term counts = cut < cut_count ? leaf(Op::Param, cut) < x : x(Op::IsMissing);
    for (const size_t weight : {1, 2})
      source.sums.push_back(counts.pick(leaf(Op::Column, weight), 0.0).id);
  }
  return source;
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

}  // namespace

Screen::Screen(Problem& problem, KernelCache& kernels, const Clause& condition, size_t place)
    : problem_(problem),
      count_(kernels.get("count", counting)),
      judge_(kernels.get("judge", judging)) {
  problem.weights_at(condition, place, fired_, passed_);
  for (size_t i = 0; i < fired_.size(); ++i) {
    all_fired_ += fired_[i];
    all_passed_ += passed_[i];
    ceiling_ += fit_of(fired_[i], passed_[i]);
  }
  unsplit_ = fit_of(all_fired_, all_passed_);
  ceiling_ -= unsplit_;

  const Floats& rarer = all_fired_ <= all_passed_ ? fired_ : passed_;
  const double gap = std::min(all_fired_, all_passed_) / cut_count;
  double sum = 0;
  size_t next = 0;
  for (uint32_t row = 0; row < rarer.size(); ++row) {
    sum += rarer[row];
    while (next < cut_count && sum > (static_cast<double>(next) + 0.5) * gap)
      exemplars_[next++] = row;
  }
}

std::optional<Hit> Screen::split(const Feature* feature, double least) {
  const float* x = problem_.column(feature);
  std::array<float, cut_count> values{};
  for (size_t i = 0; i < cut_count && !feature->is_flag(); ++i) values[i] = x[exemplars_[i]];
  // A cut leaves its own frame on the side where most of the others are.
  std::array<int, cut_count> balance{};
  for (const float other : values) {
    for (size_t i = 0; i < cut_count; ++i)
      balance[i] += static_cast<int>(other > values[i]) - static_cast<int>(other < values[i]);
  }
  std::array<float, cut_count> cuts = values;
  for (size_t i = 0; i < cut_count; ++i) {
    const bool low = balance[i] + static_cast<int>(i % 2) > 0;
    cuts[i] -= static_cast<float>(low) * (2e-7F * std::fabs(cuts[i]) + 1e-20F);
  }
  std::array<double, 2 * cut_count + 2> sums;
  const std::array<const float*, 3> columns{x, fired_.data(), passed_.data()};
  count_({columns.data(), cuts.data(), fired_.size(), sums.data(), nullptr});

  // Each cut twice, if need be: with the missing frames below it, and above.
  const bool has_missing = sums[2 * cut_count] + sums[2 * cut_count + 1] > 0.01;
  const size_t splits = has_missing ? 2 * cut_count : cut_count;
  std::array<std::array<float, 2 * kernel_lanes>, 3> table{};
  auto& [fired, passed, gains] = table;
  for (size_t i = 0; i < cut_count; ++i) {
    fired[i] = static_cast<float>(sums[2 * i]);
    passed[i] = static_cast<float>(sums[2 * i + 1]);
    fired[cut_count + i] = fired[i] + static_cast<float>(sums[2 * cut_count]);
    passed[cut_count + i] = passed[i] + static_cast<float>(sums[2 * cut_count + 1]);
  }
  const std::array totals{static_cast<float>(all_fired_), static_cast<float>(all_passed_)};
  const std::array rows{fired.data(), passed.data(), gains.data()};
  judge_({rows.data(), totals.data(), padded(splits), nullptr, &rows[2]});
  float most = gains[0];
  for (size_t i = 1; i < splits; ++i) most = std::max(most, gains[i]);
  if (!(most - unsplit_ > least)) return std::nullopt;

  const auto best = static_cast<size_t>(std::ranges::find(gains, most) - gains.begin());
  const bool above = fired[best] * all_passed_ > passed[best] * all_fired_;
  const double hits = above ? fired[best] : all_fired_ - fired[best];
  const double misses = above ? passed[best] : all_passed_ - passed[best];
  const float cut = std::isnan(cuts[best % cut_count]) ? 5 : cuts[best % cut_count];
  for (float& value : values) value = std::isnan(value) ? cut : value;
  std::ranges::sort(values);
  const double scatter = values[cut_count * 3 / 4] - values[cut_count / 4];
  Hit hit{test_token(feature, above, feature->centre + cut * feature->spread,
                     std::clamp(0.2 * scatter, 1e-3, 0.3) * feature->spread),
          most - unsplit_, hits / (hits + misses + 1e-9)};
  hit.predicate.when_missing = has_missing && above == (best >= cut_count);
  return hit;
}

std::vector<Hit> Screen::best(std::span<const Feature* const> features, const Codebook& book,
                              size_t count, bool by_price) {
  constexpr double share = 0.4;  // a hard split understates what a fitted threshold will gain
  std::vector<Hit> hits;
  double least = -2;
  for (const Feature* feature : features) {
    if (by_price && ceiling_ - share * 0.7 * feature->price < least) break;
    ++screened;
    const auto found = split(feature, least + (by_price ? share * 0.5 * feature->price : 0));
    if (!found) continue;
    Hit hit = *found;
    hit.merit -= share * book.price(feature);
    const auto same = [&](const Hit& other) { return other.predicate.feature == feature; };
    if (hit.merit <= least || std::ranges::any_of(hits, same)) continue;
    hits.insert(std::ranges::upper_bound(hits, hit.merit, std::greater(), &Hit::merit), hit);
    if (hits.size() > count) hits.pop_back();
    if (hits.size() == count) least = hits.back().merit;
  }
  return hits;
}

}  // namespace pilot
