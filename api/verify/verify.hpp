// Whether exported C computes what the engine does.
#pragma once

#include <string>
#include <vector>

#include "api/verify/library.hpp"
#include "lang/ir/model.hpp"
#include "runtime/infer/replay.hpp"
#include "runtime/infer/transition.hpp"

namespace pilot {

// The most by which a probability in double-precision C may differ from the engine's.
inline constexpr double export_tolerance = 1e-9;

struct Agreement {
  size_t frames = 0;
  // In any action's probability, or in that of any switch, whether or not the belief reaches it.
  double largest_difference = 0;
  size_t worst_frame = 0;
  size_t other_actions = 0;  // frames with another likeliest action, ties aside

  bool holds() const { return largest_difference <= export_tolerance && other_actions == 0; }
};

// What the engine makes of a table, in filter mode.
class Reference {
 public:
  Reference(const Model& model, const Table& table);

  Agreement compare(CompiledPolicy& compiled) const;

 private:
  void transitions(size_t frame, bool first, std::vector<double>& matrix) const;

  const Model& model_;
  const Table& given_;
  Table table_;  // with the frames that C is to fill in, and the episodes that it is to start
  Replay replay_;
  Beliefs beliefs_;
  std::vector<std::vector<Edge<double>>> edges_;  // by source
};

struct Verification {
  struct Build {
    bool single = false;
    std::string flags;
    Agreement data;
    Agreement probes;
    std::string fault;  // where double precision disagrees most, if it does
  };
  std::vector<Build> builds;
  size_t comparisons = 0;  // as in Probes
  size_t comparisons_reached = 0;
};

// Builds the policy plainly, fully optimized and in single precision, and runs each build on the
// data and on the probes made from it. Throws UserError if there is no working C compiler.
Verification verify_export(const Model& model, const Table& data, const std::string& name);

}  // namespace pilot
