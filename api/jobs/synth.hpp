// Fills a sketch's holes, or repairs a policy, and says how good the result is.
#pragma once

#include <optional>

#include "api/jobs/job.hpp"
#include "api/report/page.hpp"
#include "synth/analysis/folds.hpp"
#include "synth/analysis/front.hpp"

namespace pilot::jobs {

struct SynthOptions {
  std::string label;
  std::string repair;   // "numbers", "rules" or "all" starts from a policy
  std::string read_as;  // "switches" or "modes"; by default the data decides
  size_t seed = 0;
  size_t max_size = SIZE_MAX;
  double time_limit = infinity;  // in seconds
  bool validate = false;         // hold out a fifth of the groups
  std::optional<size_t> folds;
  bool scores = true;      // false: only the policy is wanted
  bool front = false;      // find it even if time is short, or nothing was searched
  bool breakdown = false;  // by group and by switch
  // Also make the report, with this title.
  std::optional<std::string> report;
};

// How a caller follows a synthesis. Any may be empty.
struct SynthHooks {
  std::function<void()> loaded;  // the data is sound, and the search begins
  // As in Settings.
  std::function<bool()> interrupted;
  std::function<void(const Progress&)> progress;
  std::function<void(const std::string& policy, const std::string& sketch)> checkpoint;
  std::function<void(const Synthesis&)> found;  // the policy is final, and scoring begins
};

struct Summary {
  Model sketch;
  std::optional<Model> repaired;  // the policy that the sketch was made from
  Synthesis synthesis;
  Assessed policy;
  std::vector<Assessed> baselines;  // empty if time ran out, as is the front
  std::vector<FrontMember> front;
  Breakdown breakdown;  // of the training data
  std::optional<CrossValidation> folds;
  Report report;
  bool interrupted = false;           // by the caller, not by the time limit
  std::vector<std::string> warnings;  // those that are about the policy
};

Summary synthesize(const Model& given, const Recordings& data, const SynthOptions& options,
                   const SynthHooks& hooks, const Warn& warn);

Json to_json(const Summary& summary);
std::string to_text(const Summary& summary);

}  // namespace pilot::jobs
