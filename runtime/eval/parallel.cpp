#include "runtime/eval/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <numeric>

namespace pilot {

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  if (count == 1) {
    body(0);
  } else {
    tbb::parallel_for(size_t{0}, count, body);
  }
}

void parallel_once(std::once_flag& flag, const std::function<void()>& work) {
  std::call_once(flag, [&] { tbb::this_task_arena::isolate(work); });
}

void parallel_in_order(size_t count, size_t window, const std::function<void(size_t)>& work,
                       const std::function<void(size_t)>& finish) {
  size_t next = 0;
  const auto deal = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  const auto pass = [&](size_t index) {
    work(index);
    return index;
  };
  using enum tbb::filter_mode;
  tbb::parallel_pipeline(window, tbb::make_filter<void, size_t>(serial_in_order, deal) &
                                     tbb::make_filter<size_t, size_t>(parallel, pass) &
                                     tbb::make_filter<size_t, void>(serial_in_order, finish));
}

std::vector<std::span<const Episode>> pieces_of(std::span<const Episode> episodes) {
  std::vector<std::span<const Episode>> pieces;
  for (size_t first = 0, last = 0; last < episodes.size(); ++last) {
    if (last + 1 == episodes.size() ||
        episodes[last].end - episodes[first].begin >= frames_per_piece) {
      pieces.push_back(episodes.subspan(first, last + 1 - first));
      first = last + 1;
    }
  }
  return pieces;
}

double sum_over(std::span<const Episode> episodes,
                const std::function<double(const Episode&)>& body) {
  const auto pieces = pieces_of(episodes);
  std::vector<double> sums(pieces.size());
  parallel_for(pieces.size(), [&](size_t i) {
    for (const Episode& episode : pieces[i]) sums[i] += body(episode);
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void with_threads(size_t threads, const std::function<void()>& work) {
  const auto cores = static_cast<size_t>(tbb::info::default_concurrency());
  tbb::task_arena(static_cast<int>(threads == 0 ? cores : std::min(threads, cores))).execute(work);
}

}  // namespace pilot
