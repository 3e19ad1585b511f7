// What a caller can ask of a synthesis, and what it tells about its own work.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "jit/kernel.hpp"
#include "synth/tuning.hpp"

namespace pilot {

enum Mutation : uint8_t {
  AddPredicate,
  RemovePredicate,
  SwapConnective,
  ApplyFunction,
  RemoveFunction,
  Reset
};

inline constexpr std::array<std::string_view, 6> mutation_names{
    "add_predicate",  "remove_predicate", "swap_connective",
    "apply_function", "remove_function",  "reset"};

struct Progress {
  std::string_view stage;
  size_t candidates = 0;
  size_t size = 0;
};

struct Settings {
  uint64_t seed = 0;
  size_t max_size = SIZE_MAX;  // comparisons in the whole policy
  std::optional<bool> modes;   // whether labels are read as modes; by default the data decides

  // Asked often, from any thread. Once it says yes, the best so far is the result.
  std::function<bool()> interrupted = [] { return false; };
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  // Now and then in a long run: the best so far, as a policy and as a sketch that goes on from it.
  std::function<void(const std::string& policy, const std::string& sketch)> checkpoint;

  // For measuring what each part earns.
  Tuning tuning;
  std::array<bool, 6> mutations{true, true, true, true, true, true};
  bool cache_kernels = true;
  Compiler compiler = jit_compiler();
};

struct Tally {
  std::atomic<size_t> candidates = 0;  // conditions that were fitted and scored
  std::atomic<size_t> screened = 0;    // features whose best threshold was looked for
  std::array<std::atomic<size_t>, 6> tried{};
  std::array<std::atomic<size_t>, 6> accepted{};  // on the way to a condition that was taken up
};

}  // namespace pilot
