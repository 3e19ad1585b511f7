// The interpreter under evaluate(), for callers that run one formula many times.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/memory.hpp"

namespace pilot {

// With the parameters' values put in, whatever depends on them alone folds into constants.
Formula bound(const Graph& graph, std::span<const NodeId> roots,
              std::span<const double> parameters);

// The needed nodes as instructions over block-sized slots, which are reused to stay in cache.
struct Schedule {
  struct Step {
    Node node;  // its arguments are slots
    NodeId slot = 0;
    void (*quick)(const double*, double*, size_t) = nullptr;
  };

  Schedule() = default;
  // `quick` allows the exponentials of vectors.hpp, where no comparison or rounding reads them.
  explicit Schedule(const Formula& formula, bool quick = false);

  std::vector<Step> steps;
  std::vector<std::pair<NodeId, double>> constants;
  std::vector<NodeId> roots;
  NodeId slots = 0;
  bool pointwise = true;
};

class Machine {
 public:
  static constexpr size_t block = 256;

  // Both must outlive it.
  Machine(const Schedule& schedule, const View& table);

  // The roots on at most a block of frames: the next of an episode, or any if all is pointwise.
  std::span<const double* const> compute(size_t at, size_t lanes, bool starts = false);
  // Lets one machine take turns among episodes, each with what is remembered of it.
  void swap_memories(std::vector<Memory>& other) { memories_.swap(other); }

 private:
  const Schedule& schedule_;
  const View& table_;
  struct alignas(64) Slot {
    std::array<double, block> lanes;
  };
  std::vector<Slot> storage_;
  std::vector<const double*> values_;
  std::vector<const double*> roots_;
  std::vector<Memory> memories_;
};

}  // namespace pilot
