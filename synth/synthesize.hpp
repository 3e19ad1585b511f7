// From a sketch and demonstrations to a policy.
#pragma once

#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"
#include "synth/objective/layout.hpp"
#include "synth/settings.hpp"

namespace pilot {

enum class Stop {
  Fitted,       // only numbers were holes
  Converged,    // many tries in a row found nothing better
  WorkDone,     // the search did as much as it allows itself for data of this size
  Interrupted,  // Settings::interrupted said so
};

struct Synthesis {
  std::string text;
  Model policy;  // compiled from that text, to run on the same table
  Reading reading;
  double score = 0;  // the search's objective, before the last fit
  Stop stop = Stop::Fitted;
  std::vector<std::string> notes;
  std::vector<std::string> features;
  size_t parameters = 0;           // the numbers that were fitted
  size_t observed_parameters = 0;  // those of them in `observe` and `start`

  size_t candidates = 0;
  size_t screened = 0;
  std::array<size_t, 6> tried{};
  std::array<size_t, 6> accepted{};
  size_t kernels = 0;
  double compile_seconds = 0;
  double seconds = 0;
};

// The table must have been loaded for this sketch. The same seed gives the same text on any number
// of threads, unless the run is interrupted.
Synthesis synthesize(const Model& sketch, const Table& table, const Settings& settings = {});

}  // namespace pilot
