#include "api/jobs/check.hpp"

#include <fmt/core.h>

#include "api/show/inspection.hpp"

namespace pilot::jobs {

Json to_json(const Checked& checked) {
  const Model& model = checked.model;
  Json object{{"kind", model.is_policy() ? "policy" : "sketch"},
              {"actions", model.actions.size()},
              {"rules", model.rules.size()},
              {"numbers_to_fit", model.parameters.size() - model.sites.size()},
              {"holes_to_search", model.sites.size()},
              {"notes", model.notes},
              {"errors", Json::array()}};
  if (checked.base_sketches) object["base_sketches"] = *checked.base_sketches;
  if (checked.table) object.update(inspection_json(model, *checked.table, checked.inspection));
  return object;
}

std::string to_text(const Checked& checked) {
  const Model& model = checked.model;
  std::string text;
  for (const std::string& note : model.notes) text += note + "\n";
  if (checked.base_sketches) {
    for (const std::string& sketch : *checked.base_sketches) text += sketch + "\n";
    text += fmt::format("{} base sketches from {} features\n", checked.base_sketches->size(),
                        model.features.size());
  }
  text += fmt::format("{}: a {} with {} actions and {} rules", model.program.source->path,
                      model.is_policy() ? "policy" : "sketch", model.actions.size(),
                      model.rules.size());
  if (!model.is_policy()) {
    text += fmt::format("; {} numbers to fit and {} holes to search",
                        model.parameters.size() - model.sites.size(), model.sites.size());
  }
  text += "\n";
  if (checked.table) text += inspection_text(model, *checked.table, checked.inspection);
  return text;
}

}  // namespace pilot::jobs
