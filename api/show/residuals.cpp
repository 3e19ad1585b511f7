#include "api/show/residuals.hpp"

#include <fmt/core.h>

#include "api/show/text_table.hpp"

namespace pilot::jobs {

Json residuals_json(const Model& policy, std::span<const Residuals> all) {
  Json list = Json::array();
  for (const Residuals& one : all) {
    Json& entry = list.emplace_back(Json{{"output", policy.outputs[one.output].name},
                                         {"action", policy.actions[one.action].name},
                                         {"frames", one.frames},
                                         {"within_50", one.within_50()},
                                         {"within_95", one.within_95()}});
    if (one.bias) entry["bias"] = *one.bias;
    if (one.rms) entry["rms"] = *one.rms;
    if (one.autocorrelation) entry["autocorrelation"] = *one.autocorrelation;
    entry["ranks"] = one.ranks;
  }
  return list;
}

std::string residuals_text(const Model& policy, std::span<const Residuals> all) {
  TextRows rows{{"residuals", "action", "frames", "bias", "RMS", "within 50 %", "within 95 %",
                 "autocorrelation"}};
  for (const Residuals& one : all) {
    rows.push_back({policy.outputs[one.output].name, policy.actions[one.action].name,
                    std::to_string(one.frames), one.bias ? fmt::format("{:.3g}", *one.bias) : "-",
                    one.rms ? fmt::format("{:.4g}", *one.rms) : "-",
                    fmt::format("{:.1f} %", 100 * one.within_50()),
                    fmt::format("{:.1f} %", 100 * one.within_95()),
                    one.autocorrelation ? fmt::format("{:.2f}", *one.autocorrelation) : "-"});
  }
  return all.empty() ? "" : table_text(rows, 2);
}

}  // namespace pilot::jobs
