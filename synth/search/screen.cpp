#include "synth/search/screen.hpp"

#include <algorithm>
#include <cmath>

#include "synth/tune.hpp"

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

}  // namespace

Screen::Screen(Problem& problem, KernelCache& kernels, const Clause& condition, size_t place)
    : problem_(problem), kernel_(cut_kernel(kernels)) {
  problem.weights_at(condition, place, fired_, passed_);
  for (size_t i = 0; i < fired_.size(); ++i) {
    all_fired_ += fired_[i];
    all_passed_ += passed_[i];
    ceiling_ += fit_of(fired_[i], passed_[i]);
  }
  ceiling_ -= fit_of(all_fired_, all_passed_);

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

Hit Screen::split(const Feature* feature) {
  const float* x = problem_.column(feature);
  std::array<float, cut_count> cuts{};
  size_t present = 0;
  for (const uint32_t row : exemplars_) {
    if (!std::isnan(x[row])) cuts[present++] = x[row];
  }
  std::sort(cuts.begin(), cuts.begin() + static_cast<ptrdiff_t>(present));
  const float scatter = present > 0 ? cuts[present * 3 / 4] - cuts[present / 4] : 1;
  // A cut leaves its own frame on the side where most of the others are.
  for (size_t i = 0; i < present / 2; ++i) cuts[i] -= 2e-7F * std::fabs(cuts[i]) + 1e-20F;
  if (feature->is_flag()) cuts.fill(0);

  CutSums sums;
  const std::array<const float*, 3> columns{x, fired_.data(), passed_.data()};
  kernel_({columns.data(), cuts.data(), fired_.size(), sums.data(), nullptr});
  const double lost_fired = sums[2 * cut_count];
  const double lost_passed = sums[2 * cut_count + 1];

  Hit best{.merit = -infinity};
  for (size_t i = 0; i < present; ++i) {
    if (i > 0 && cuts[i] == cuts[i - 1]) continue;
    for (int missing_above = 0; missing_above <= (lost_fired + lost_passed > 0.01 ? 1 : 0);
         ++missing_above) {
      const double fired = sums[2 * i] + missing_above * lost_fired;
      const double passed = sums[2 * i + 1] + missing_above * lost_passed;
      const double merit = fit_of(fired, passed) + fit_of(all_fired_ - fired, all_passed_ - passed);
      if (merit <= best.merit) continue;
      const bool above = fired * all_passed_ > passed * all_fired_;
      const double hits = above ? fired : all_fired_ - fired;
      const double misses = above ? passed : all_passed_ - passed;
      best = {test_token(feature, above, feature->centre + cuts[i] * feature->spread,
                         std::clamp(0.2 * scatter, 1e-3, 0.3) * feature->spread),
              merit, hits / (hits + misses + 1e-9)};
      best.predicate.when_missing =
          lost_fired + lost_passed > 0.01 && above == (missing_above == 1);
    }
  }
  best.merit -= fit_of(all_fired_, all_passed_);
  return best;
}

std::vector<Hit> Screen::best(std::span<const Feature* const> features, const Codebook& book,
                              size_t count, bool by_price) {
  const double share =
      TUNE(SCREEN_SHARE, 0.4);  // a hard split understates what a fitted threshold will gain
  std::vector<Hit> hits;
  double least = 0;
  for (const Feature* feature : features) {
    if (by_price && ceiling_ - share * 0.7 * feature->price < least) break;
    ++screened;
    Hit hit = split(feature);
    if (hit.merit <= least) continue;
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
