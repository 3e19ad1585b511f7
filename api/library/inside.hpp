// Between the public header's types and the jobs'.
#pragma once

#include <deque>

#include "api/jobs/synth.hpp"
#include "api/show/json.hpp"
#include "pilot/pilot.hpp"

#pragma GCC visibility push(hidden)

namespace pilot::inline v1 {

[[noreturn]] void rethrow(const UserError& error);

// The engine's own error types stay inside the library.
template <class Work>
auto guarded(Work work) {
  try {
    return work();
  } catch (const UserError& error) {
    rethrow(error);
  } catch (const jobs::UsageError& error) {
    rethrow(UserError(error.what()));
  }
}

// One call's data, as the jobs take it, and its warnings. It views the caller's numbers.
class Call {
 public:
  // With no model, any column may be needed.
  Call(const Data& data, const Model* model);
  Call(const std::optional<Data>& data, const Model* model);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  std::optional<Recordings> recordings;
  std::string label;
  std::vector<std::string> warnings;
  const Warn warn = [this](const std::string& warning) { warnings.push_back(warning); };

 private:
  void take(const Data& data, const Model* model);

  std::deque<std::vector<int32_t>> codes_;
};

struct Inside {
  static JsonValue json(jobs::Json object);
};

// With no `repair`, the model is a sketch.
Studied study_of(const Model& model, const Data& data, const std::string& repair,
                 const StudyOptions& options);

ReportPage page_of(const Report& report, const std::vector<std::string>& warnings);

Findings findings_of(const auto& result, const Call& call) {
  return {Inside::json(to_json(result)), to_text(result), call.warnings};
}

}  // namespace pilot::inline v1

#pragma GCC visibility pop
