#include "synth/features/sketches.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "lang/check/statements.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot {
namespace {

using Features = std::vector<const Feature*>;

// Calls `use` on argument lists with `feature` at each place and partners at the others.
void each_argument_list(const Function& function, const Feature* feature,
                        std::span<const Feature* const> partners, auto use) {
  constexpr size_t most_lists = 400;
  if (function.arity == 0) return;
  size_t lists = 1;
  for (size_t i = 1; i < function.arity; ++i) lists = std::min(lists * partners.size(), most_lists);
  for (size_t place = 0; place < function.arity; ++place) {
    for (size_t list = 0; list < lists; ++list) {
      Features arguments;
      for (size_t i = 0, rest = list; i < function.arity; ++i) {
        arguments.push_back(i == place ? feature : partners[rest % partners.size()]);
        if (i != place) rest /= partners.size();
      }
      use(std::move(arguments));
    }
  }
}

void sort_and_merge(Features& features) {
  std::erase(features, nullptr);
  std::ranges::sort(features, {}, [](const Feature* f) { return std::pair(f->price, f->hash); });
  std::unordered_set<uint64_t> seen;
  std::erase_if(features, [&](const Feature* f) { return !seen.insert(f->fingerprint).second; });
}

// Adds functions of the seeds, cheapest seeds first, until there are enough.
void grow(FeaturePool& pool, const Features& seeds, const Features& partners, bool over_time,
          size_t most, Features& all) {
  constexpr size_t batch = 16;
  for (size_t begin = 0; begin < seeds.size() && all.size() < most; begin += batch) {
    std::vector<Features> made(std::min(batch, seeds.size() - begin));
    parallel_for(made.size(), [&](size_t i) {
      made[i] = applications(pool, seeds[begin + i], partners, over_time);
    });
    for (const Features& some : made) all.insert(all.end(), some.begin(), some.end());
  }
}

}  // namespace

Features applications(FeaturePool& pool, const Feature* feature,
                      std::span<const Feature* const> partners, bool over_time) {
  Features made;
  for (const Function& function : pool.functions()) {
    if (function.frames > 0 && !(over_time && std::has_single_bit(function.frames))) continue;
    each_argument_list(function, feature, partners, [&](Features arguments) {
      const Feature* result = pool.apply(function, std::move(arguments));
      if (result != nullptr && std::ranges::count(made, result) == 0) made.push_back(result);
    });
  }
  return made;
}

Features base_sketches(FeaturePool& pool, bool deep, size_t most) {
  Features all = pool.given();
  for (const Function& function : pool.functions()) {
    if (function.arity == 0) all.push_back(pool.apply(function, {}));
  }
  grow(pool, pool.given(), pool.given(), true, 8 * most, all);
  sort_and_merge(all);
  if (deep) {
    Features seeds = all;
    std::erase_if(seeds, [](const Feature* f) { return f->function == nullptr; });
    grow(pool, seeds, {}, false, 2 * most, all);
    grow(pool, seeds, pool.given(), false, 3 * most, all);
    sort_and_merge(all);
  }
  all.resize(std::min(all.size(), std::max(most, pool.given().size())));
  return all;
}

std::vector<std::string> list_base_sketches(const Program& sketch) {
  const auto lowering = check(sketch);
  const Table no_data;
  FeaturePool pool(*lowering, no_data, {});
  std::vector<std::string> lines;
  for (const Feature* feature : base_sketches(pool, false, 1'000'000)) {
    const Expr threshold{.kind = Expr::Kind::Fit, .unit = {feature->type().unit.text()}};
    lines.push_back(
        print(feature->is_flag() ? feature->expr() : call_expr(">", {feature->expr(), threshold})));
  }
  return lines;
}

}  // namespace pilot
