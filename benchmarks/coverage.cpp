// How often 95 % intervals cover the truth, on synthetic people. Usage: bench_coverage [TRIALS]
#include "benchmarks/support/coverage.hpp"

#include <fmt/core.h>

#include <numeric>

int main(int argc, char** argv) {
  using pilot::bench::Study;
  const size_t trials = argc > 1 ? std::stoul(argv[1]) : 400;
  const std::vector<std::pair<const char*, Study>> studies{
      {"20 people, alike", {20, 300}},
      {"20 people who differ", {20, 300, 1, 0.8}},
      {"12 who differ, uneven", {12, 300, 1, 0.8, true}},
      {"5 who differ", {5, 600, 1, 0.8}},
      {"5 alike", {5, 600}},
      {"1 person, correlated", {1, 4000, 0, 0.8}},
      {"2 people, correlated", {2, 2000, 0, 0.8}},
      {"12 who differ, no labels", {12, 300, 1, 0.8, false, true, true}},
      {"20 who differ, no `group`", {20, 300, 1, 0.8, false, false}}};
  fmt::print("{:<28}{:>6}   by number, as they stand in the policy\n", "study", "all");
  for (const auto& [name, study] : studies) {
    const auto shares = pilot::bench::coverage(study, trials, 300'000 / study.frames);
    fmt::print("{:<28}{:>6.1f} ", name,
               100 * std::reduce(shares.begin(), shares.end()) / double(shares.size()));
    for (const double share : shares) fmt::print("{:>6.1f}", 100 * share);
    fmt::print("\n");
  }
}
