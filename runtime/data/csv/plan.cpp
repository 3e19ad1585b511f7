#include "runtime/data/csv/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/data/csv/text.hpp"

namespace pilot::csv {
namespace {

// The name of the object that the column is a field of, if data with such headers does not log it:
// it has none of that object's columns, but has this field of another.
std::optional<std::string> unlogged_object(
    const Model& model, const Column& column,
    const std::function<bool(const std::string&)>& has_header) {
  const size_t dot = column.name.find('.');
  if (dot == std::string::npos) return std::nullopt;
  const auto any_logged = [&](auto is_wanted) {
    return std::ranges::any_of(model.columns, [&](const Column& other) {
      return is_wanted(other.name) && has_header(other.header);
    });
  };
  const std::string_view name = column.name;
  if (any_logged(
          [&](const std::string& other) { return other.starts_with(name.substr(0, dot + 1)); }) ||
      !any_logged([&](const std::string& other) { return other.ends_with(name.substr(dot)); }))
    return std::nullopt;
  return column.name.substr(0, dot);
}

// A header that stands twice is no fault where nothing needs it.
std::optional<size_t> field_of(const Binding& binding, const Column& column) {
  try {
    return binding.find(column.header);
  } catch (const Fault&) {
    if (column.read && !column.spare) throw;
    return std::nullopt;
  }
}

Fault all_absent(const Binding& binding, const std::vector<std::string>& headers) {
  constexpr size_t most_listed = 100;
  Fault fault = binding.absent(headers[0]);
  std::set<std::string> listed{headers[0]};
  for (const std::string& header : headers) {
    if (listed.size() < most_listed && listed.insert(header).second)
      fault.more.push_back(binding.absent(header).cause);
  }
  return fault;
}

}  // namespace

std::string SomeFiles::subject() const {
  if (files == 1) return first + " has";
  return fmt::format("{} and {} more file{} have", first, files - 1, files == 2 ? "" : "s");
}

Planner::Planner(const Model& model, const LoadOptions& options)
    : model_(model), options_(options) {
  if (options.labels) {
    label_ = options.bare_labels.value_or(options.label.empty() && model.label ? model.label->header
                                                                               : options.label);
  }
  for (const Column& column : model.columns) names_.push_back(column.header);
  for (const Column& column : model.episode) names_.push_back(column.header);
  if (model.group) names_.push_back(model.group->header);
  // A label asked for in another letter case is not a second name.
  if (model.label && header_key(model.label->header) != header_key(label_))
    names_.push_back(model.label->header);
  if (!label_.empty()) names_.push_back(label_);
  for (size_t i = 0; i < model.columns.size(); ++i) {
    if (!model.columns[i].texts.empty()) vocabularies_.emplace(i, model.columns[i]);
  }
}

std::vector<std::string> Planner::wanted() const {
  std::set<std::string> keys;
  for (const std::string& name : names_) keys.insert(header_key(name));
  return {keys.begin(), keys.end()};
}

Plan Planner::plan(const std::string& file, const Layout& layout) {
  const Binding binding(layout, names_);
  const auto has_header = [&](const std::string& name) { return binding.find(name).has_value(); };
  Plan plan;
  std::vector<std::string> absent;
  std::set<size_t> measurements;
  bool lacks_output = false;
  bool lacks_object = false;
  for (size_t i = 0; i < model_.columns.size(); ++i) {
    const Column& column = model_.columns[i];
    if (!column.read) continue;
    if (const auto field = field_of(binding, column)) {
      if (i == model_.clock) plan.clock = field;
      measurements.insert(*field);
      const Vocabulary* vocabulary = column.texts.empty() ? nullptr : &vocabularies_.at(i);
      if (loads(column)) plan.slots.push_back({i, *field, vocabulary});
    } else if (column.spare) {
      continue;
    } else if (options_.outputs_optional && column.role == Column::Role::Output) {
      lacks_output = true;
      absent_outputs_.insert(shown(column.header));
      if (output_suggestion_.empty()) output_suggestion_ = binding.nearest(column.header);
    } else if (const auto object = unlogged_object(model_, column, has_header)) {
      lacks_object = true;
      absent_objects_.insert(shown(*object));
    } else {
      absent.push_back(column.header);
    }
  }
  const auto required = [&](const Column& column) {
    const auto field = binding.find(column.header);
    if (!field) absent.push_back(column.header);
    return field.value_or(0);
  };
  if (!options_.bare_labels) {
    for (const Column& column : model_.episode) plan.episode.push_back(required(column));
    if (model_.group && options_.groups) plan.group = required(*model_.group);
  }
  if (!absent.empty()) {
    const bool lacks_labels = !label_.empty() && !options_.bare_labels && !has_header(label_);
    if (lacks_labels && unlabelled_.files == files_ && needs_labels()) absent.push_back(label_);
    throw all_absent(binding, absent);
  }
  plan.only_measurements = !plan.clock && plan.episode.empty() && !plan.group &&
                           measurements.size() == layout.least_fields;
  plan_label(file, binding, plan);
  ++files_;
  if (lacks_output) outputless_.add(file);
  if (lacks_object) objectless_.add(file);
  if (layout.doubtful_row_names) row_named_.add(file);
  return plan;
}

void Planner::plan_label(const std::string& file, const Binding& binding, Plan& plan) {
  if (label_.empty()) return;
  plan.label = binding.find(label_);
  plan.label_positions = options_.bare_labels.has_value();
  if (plan.label || options_.bare_labels) return;
  if (binding.has_misspelling(label_)) throw binding.absent(label_);
  if (unlabelled_.files == 0) no_label_ = binding.absent(label_);
  unlabelled_.add(file);
}

// Some files may lack labels. All may, if a finished policy has outputs to be judged by.
bool Planner::needs_labels() const {
  return !options_.label.empty() || !model_.is_policy() || model_.evidence.empty();
}

void Planner::finish(bool sheets) const {
  const Warn& warn = options_.warn;
  if (unlabelled_.files == files_ && needs_labels()) {
    throw UserError(sheets ? unlabelled_.first : no_label_.place(unlabelled_.first, 1),
                    no_label_.cause);
  }
  if (unlabelled_.files > 0) {
    warn(fmt::format("{} no label column {}; the frames there are unlabelled",
                     unlabelled_.subject(), shown(label_)));
  }
  if (row_named_.files > 0) {
    warn(row_named_.subject() +
         " one more field in each row than in the header; the first is taken as a row name");
  }
  if (outputless_.files > 0) {
    warn(fmt::format("{} no output column {}; absent outputs count as missing{}",
                     outputless_.subject(), fmt::join(absent_outputs_, ", "), output_suggestion_));
  }
  if (objectless_.files > 0) {
    warn(fmt::format("{} no columns for {}; absent objects count as missing", objectless_.subject(),
                     fmt::join(absent_objects_, ", ")));
  }
}

}  // namespace pilot::csv
