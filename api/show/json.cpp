#include "api/show/json.hpp"

namespace pilot::jobs {

Json to_json(const UserError& error) {
  const auto known = [](size_t place) { return place == 0 ? Json() : Json(place); };
  Json object;
  for (const Diagnostic& fault : error.diagnostics()) {
    object["errors"].push_back({{"cause", fault.cause},
                                {"file", fault.file.empty() ? Json() : Json(fault.file)},
                                {"line", known(fault.line)},
                                {"column", known(fault.column)},
                                {"end_line", known(fault.end_line)},
                                {"end_column", known(fault.end_column)},
                                {"text", fault.text}});
  }
  return object;
}

Json to_json(const Fit& fit) {
  const Figures& figures = fit.figures;
  Json object{{"frames", figures.frames}};
  for (const auto& [name, value] : figures.means()) object[name] = value;
  for (const auto& [action, value] : figures.kappa) object["kappa"][action] = value;
  if (figures.overall_kappa) object["overall_kappa"] = *figures.overall_kappa;
  if (figures.macro_f1) object["macro_f1"] = *figures.macro_f1;
  if (figures.one_step_ahead) object["one_step_ahead"] = true;
  if (fit.is_scored()) object["total_log_likelihood"] = fit.log_likelihood;
  return object;
}

Json to_json(const Model& model, const Breakdown& result) {
  Json object = Json::object();
  for (const auto& [name, fit] : result.groups) {
    Json group{{"name", name}};
    group.update(to_json(fit));
    object["groups"].push_back(std::move(group));
  }
  for (const auto& [from, to, count, delays] : result.switches) {
    Json entry{{"from", model.actions[from].name},
               {"to", model.actions[to].name},
               {"count", count},
               {"caught", delays.size()},
               {"median_delay_frames", quantile_of(delays, 0.5)}};
    if (result.step) entry["median_delay_seconds"] = quantile_of(delays, 0.5) * *result.step;
    object["switches"].push_back(std::move(entry));
  }
  return object;
}

std::string json_text(const Json& object) {
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json pooled_json(const Pooled& figure) {
  return {{"value", figure.value}, {"low", figure.low}, {"high", figure.high}};
}

}  // namespace pilot::jobs
