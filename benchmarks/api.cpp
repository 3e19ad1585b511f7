// bench_api: times the C++ interface on synthetic recordings in memory, small and large.
#include <fmt/core.h>

#include <chrono>
#include <pilot/pilot.hpp>

#include "benchmarks/support/planted.hpp"

using namespace pilot;

namespace {

std::vector<Recording> recordings_of(const Table& table) {
  std::vector<Recording> recordings;
  for (const Episode& episode : table.episodes) {
    Recording& recording = recordings.emplace_back();
    for (size_t c = 0; c < table.columns.size(); ++c) {
      const double* values = table.columns[c].data();
      recording.numbers[c + 1 == table.columns.size() ? "y" : fmt::format("c{}", c)].assign(
          values + episode.begin, values + episode.end);
    }
  }
  return recordings;
}

template <class Work>
auto timed(Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  fmt::print(" {:.4f} |",
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return result;
}

}  // namespace

int main() try {
  fmt::print("| Frames | `Sketch::parse`, s | `synthesize` | `evaluate` | `run` | `c_header` |\n");
  fmt::print("|---|---|---|---|---|---|\n");
  for (const size_t frames : {1000, 600'000}) {
    const bench::Planted planted = bench::plant(2, {.actions = 3, .columns = 14, .frames = frames});
    const Data data = recordings_of(planted.training);
    fmt::print("| {} |", frames);
    const Sketch sketch = timed([&] { return Sketch::parse(planted.sketch); });
    const Policy policy = timed([&] { return sketch.synthesize(data).policy; });
    timed([&] { return policy.evaluate(data); });
    timed([&] { return policy.run(data); });
    timed([&] { return policy.c_header("policy"); });
    fmt::print("\n");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
