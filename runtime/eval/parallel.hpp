// Parallel loops whose results do not depend on the number of threads.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/data/table.hpp"

namespace pilot {

// Work smaller than this many frames is not worth handing to another thread.
inline constexpr size_t frames_per_piece = 4096;

// While it waits, the thread takes up any other work, so it must hold no lock.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

// std::call_once, for work that has parallel loops in it. It takes up no other work meanwhile,
// which might wait for the same flag.
void parallel_once(std::once_flag& flag, const std::function<void()>& work);

// Calls `work` on each index in parallel, and then `finish` in order, one at a time. The work on an
// index starts only once the index `window` below it is finished, and so may build on that.
void parallel_in_order(size_t count, size_t window, const std::function<void(size_t)>& work,
                       const std::function<void(size_t)>& finish);

// Runs of whole episodes, each but the last of at least frames_per_piece frames.
std::vector<std::span<const Episode>> pieces_of(std::span<const Episode> episodes);

// Calls `body` on each episode, and adds up the results in a fixed order.
double sum_over(std::span<const Episode> episodes,
                const std::function<double(const Episode&)>& body);

// Runs `work` on at most this many threads; 0 is one for each core.
void with_threads(size_t threads, const std::function<void()>& work);

}  // namespace pilot
