#include "synth/search/panel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/eval/parallel.hpp"
#include "synth/features/sketches.hpp"

namespace pilot {
namespace {

// The middle one of a few values.
double typical(const Series& values) {
  std::array<double, 5> few{};
  for (size_t i = 0; i < few.size(); ++i) few[i] = values[(2 * i + 1) * values.size() / 10];
  const Series sorted = sorted_finite(few);
  return sorted.empty() ? 0 : sorted[sorted.size() / 2];
}

}  // namespace

Draw draw(std::span<const float> importance, size_t count, Random& random) {
  // A row is certain once its share is large enough, and the others make up for what it cannot use.
  const auto rows =
      static_cast<size_t>(std::ranges::count_if(importance, [](float x) { return x > 0; }));
  float boost = rows <= count ? 1e30F : 0;
  for (int round = 0; round < 4 && rows > count; ++round) {
    double certain = 0;
    double rest = 1e-30;
    for (const float share : importance)
      (boost * share >= 1 ? certain : rest) += boost * share >= 1 ? 1 : share;
    boost = std::max(boost, static_cast<float>((static_cast<double>(count) - certain) / rest));
  }
  // At even intervals, which spreads the rows over time better than independent draws.
  Draw drawn;
  double due = random.uniform();
  for (uint32_t row = 0; row < importance.size(); ++row) {
    const float chance = std::min(1.0F, boost * importance[row]);
    due += chance;
    if (due < 1) continue;
    due -= 1;
    drawn.rows.push_back(row);
    drawn.inflation.push_back(1 / chance);
  }
  return drawn;
}

Panel::Panel(Scorer& scorer, FeaturePool& pool, const Features& sketches,
             const Candidate& candidate, std::function<bool()> interrupted, Random& random)
    : scorer_(scorer),
      pool_(pool),
      interrupted_(std::move(interrupted)),
      drawn_(draw(scorer.importance(candidate), scorer.tuning().panel_frames, random)),
      sample_(scorer.values(), drawn_.rows),
      sketches_(shelve(sketches, false)) {
  count_work(sketches_);
}

Shelf Panel::shelve(Features features, bool keep) {
  const size_t count = features.size();
  const size_t blocks = (count + kernel_lanes - 1) / kernel_lanes;
  Shelf shelf{std::move(features), rows(), Series(count), std::vector<Pack>(blocks * rows())};
  parallel_for(blocks, [&](size_t block) {
    if (interrupted_()) return;
    for (size_t i = block * kernel_lanes; i < std::min(count, (block + 1) * kernel_lanes); ++i) {
      const Feature& feature = *shelf.features[i];
      const Series own = keep ? *values(feature) : sample_.compute(feature);
      const double origin = shelf.origins[i] = feature.is_flag() ? 0 : typical(own);
      float* lane = reinterpret_cast<float*>(&shelf.values[block * rows()]) + i % kernel_lanes;
      for (size_t row = 0; row < own.size(); ++row) {
        const auto x = static_cast<float>(own[row] - origin) + 0.0F;
        lane[row * kernel_lanes] =
            std::isnan(x) ? Shelf::missing : std::clamp(x, -Shelf::largest, Shelf::largest);
      }
    }
  });
  return shelf;
}

void Panel::count_work(const Shelf& shelf) {
  for (const Feature* feature : shelf.features)
    scorer_.work += 3 * rows() + 3000 + (feature->recipe->pointwise ? 0 : 3 * scorer_.frames());
}

std::shared_ptr<const Shelf> Panel::mutants(const Feature* feature) {
  return mutants_.get(feature, [&] {
    Shelf shelf =
        shelve(with_function_applied(pool_, feature, scorer_.tuning().shelf_features), false);
    // Once, so that the work does not depend on what the cache has kept.
    const std::lock_guard lock(mutex_);
    if (counted_.insert(feature).second) count_work(shelf);
    return shelf;
  });
}

}  // namespace pilot
