#include "cli/json.hpp"

namespace pilot {

Json to_json(const Figures& figures) {
  Json object{{"frames", figures.frames}};
  for (const auto& [name, value] : figures.means()) object[name] = value;
  for (const auto& [action, value] : figures.kappa) object["kappa"][action] = value;
  if (figures.overall_kappa) object["overall_kappa"] = *figures.overall_kappa;
  if (figures.one_step_ahead) object["one_step_ahead"] = true;
  return object;
}

void deliver_json(const Json& object) {
  cli::deliver("", object.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace pilot
