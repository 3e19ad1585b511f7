#include "api/jobs/uses.hpp"

#include "runtime/data/csv/text.hpp"

namespace pilot::jobs {

std::map<size_t, Use> uses(const Model& model, const std::vector<std::string>& headers,
                           const std::string& label, bool only_runs) {
  const Unit second = Unit::parse("s", {});
  std::map<std::string, Use> by_key;
  const auto use_of = [&](const std::string& header) -> Use& {
    return by_key[csv::header_key(header)];
  };
  for (const Column& column : model.columns) {
    if (only_runs && (column.spare || !column.read)) continue;
    if (column.role == Column::Role::Time) {
      use_of(column.header).second.reset();
    } else {
      use_of(column.header).second =
          column.unit.same_dimension(second) ? second.in(column.unit) : 1;
    }
  }
  if (!label.empty()) use_of(label);
  if (model.label && !only_runs) use_of(model.label->header);
  if (model.group && !only_runs) use_of(model.group->header).names = true;
  for (const Column& column : model.episode) use_of(column.header).names = true;

  std::map<size_t, Use> found;
  for (size_t i = 0; i < headers.size(); ++i) {
    if (const auto use = by_key.find(csv::header_key(headers[i])); use != by_key.end())
      found[i] = use->second;
  }
  return found;
}

SheetColumn unread_column(std::string header, size_t rows) {
  return {.header = std::move(header), .numbers = {&missing_value, rows, 0}};
}

}  // namespace pilot::jobs
