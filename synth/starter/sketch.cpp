// Puts a plan into words: the sketch with its comments, and the notes for the terminal.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>

#include "lang/syntax/syntax.hpp"
#include "runtime/data/csv/text.hpp"
#include "runtime/data/load.hpp"
#include "synth/starter/plan.hpp"

namespace pilot {
namespace starter {
namespace {

using Use = Field::Use;

std::string missing_clause(const Field& field) {
  return field.missing_code.empty() || (field.kind == Field::Kind::Text && field.use != Use::Label)
             ? ""
             : " missing " + field.missing_code;
}

std::string unit_clause(const Field& field) {
  const bool has_unit = !field.says.unit.empty() && field.kind != Field::Kind::Text;
  return has_unit ? " [" + field.says.unit + "]" : "";
}

// Which texts a column holds must be known before it is read, so they cannot wait for the search.
std::string observation(const Field& field) {
  std::vector<std::string> weights;
  for (const std::string& text : field.values) weights.push_back(quote(text) + " = ?");
  return fmt::format("observe *: {} ~ {}\n", field.says.name,
                     field.kind == Field::Kind::Text
                         ? fmt::format("categorical({})", fmt::join(weights, ", "))
                         : "??");
}

void add_features(const Field& field, std::vector<std::string>& features) {
  if (field.kind != Field::Kind::Text) {
    features.push_back(field.says.name);
    return;
  }
  // Of two values, one says all.
  for (size_t i = field.values.size() == 2 ? 1 : 0; i < field.values.size(); ++i)
    features.push_back(field.says.name + " == " + quote(field.values[i]));
}

std::vector<std::string> notes_on(const Plan& plan) {
  std::vector<std::string> notes;
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  const auto note = [&](const Field& field, const std::string& remark) {
    auto group = std::ranges::find(groups, remark, [](const auto& entry) { return entry.first; });
    if (group == groups.end()) group = groups.insert(group, {remark, {}});
    group->second.push_back(csv::shown(field.header));
  };
  for (const Field& field : plan.fields) {
    if (field.use == Use::LeftOut) note(field, "left out, as " + field.reason);
    if (field.use == Use::Episode) note(field, "taken to mark episodes");
    if (field.use == Use::Clock) note(field, "taken as the clock, in [" + field.says.unit + "]");
    if (field.use == Use::Output && plan.outputs_guessed)
      note(field, "guessed to show which action is on; --observe chooses otherwise");
    if (field.use == Use::Input && field.says.job == Header::Job::Control)
      note(field, "kept for the rules to read; if the action causes it, use --observe");
    if (field.use < Use::LeftOut && !missing_clause(field).empty())
      note(field, field.missing_code + " is taken to mean no value");
  }
  if (plan.actions_counted) {
    notes.push_back(fmt::format(
        "{} actions, as more predict held-out frames little better; --actions chooses otherwise",
        plan.actions.size()));
  }
  constexpr size_t listed = 6;
  for (auto& [remark, headers] : groups) {
    const std::string more =
        headers.size() > listed ? fmt::format(" and {} more", headers.size() - listed) : "";
    headers.resize(std::min(headers.size(), listed));
    notes.push_back(fmt::format("{}{}: {}", fmt::join(headers, ", "), more, remark));
  }
  return notes;
}

}  // namespace

std::string sketch_of(const Plan& plan) {
  std::string inputs;
  std::string outputs;
  std::string left_out;
  std::vector<std::string> features;
  for (const Field& field : plan.fields) {
    if (field.use == Use::Input) {
      inputs += declaration(field) + "\n";
      add_features(field, features);
    } else if (field.use == Use::Output) {
      outputs += declaration(field) + "\n" + observation(field);
    } else if (field.use == Use::LeftOut) {
      left_out += fmt::format("#   {}: {}\n", csv::shown(field.header), field.reason);
    }
  }
  std::string text =
      "# A starter sketch. It runs as it is; each `?` and `??` is for `pilot synth` "
      "to fill.\n";
  if (plan.find(Use::Label) == nullptr)
    text += "# With no labels, the actions are named after the levels of an output. Rename them.\n";
  text += frame_statements(plan) + (plan.start.empty() ? "" : "start " + plan.start + "\n");
  if (!inputs.empty()) {
    text +=
        "\n# What rules may read. With units, as in `input gap [m]`, the search tries only "
        "what makes sense.\n" +
        inputs;
  }
  if (!left_out.empty()) text += "\n# Left out of the features:\n" + left_out;
  if (!outputs.empty()) {
    text +=
        "\n# How each action shows. `??` searches for a distribution, such as `normal(?, ?)`.\n" +
        outputs;
  }
  if (!features.empty()) {
    text += fmt::format(R"(
# What the search builds on. Add what you think matters, such as `a / b` or `mean(a, 10)`.
# It tries arithmetic, differences and windows by itself; a `functions` line would choose others.
# Add `dwell(100)` if it matters how long an action has lasted, as it does for a glance.
features {}
)",
                        fmt::join(features, ", "));
  }
  return text + fmt::format(R"(
# Search for a rule for every switch. Above it, `rule {} -> {} when false` would forbid one.
rule * -> * when {}
)",
                            plan.actions.back(), plan.actions[0],
                            features.empty() ? "chance(?)" : "??");
}

std::string declaration(const Field& field) {
  return (field.use == Use::Output ? "output " : "input ") + field.says.name + unit_clause(field) +
         (field.header == field.says.name ? "" : " from " + quote(field.header)) +
         missing_clause(field);
}

std::string frame_statements(const Plan& plan) {
  std::vector<std::string> actions = plan.actions;
  for (size_t a = 0; a < plan.codes.size(); ++a) actions[a] += " = " + plan.codes[a];
  if (actions.empty()) actions = {"ANY"};
  std::string text = fmt::format("actions {}\n", fmt::join(actions, ", "));
  if (const Field* label = plan.find(Use::Label))
    text += "label " + quote(label->header) + missing_clause(*label) + "\n";
  if (const Field* episode = plan.find(Use::Episode))
    text += "episode " + quote(episode->header) + "\n";
  if (const Field* clock = plan.find(Use::Clock))
    text += "time " + quote(clock->header) + unit_clause(*clock) + "\n";
  std::set<std::string> units;
  for (const Field& field : plan.fields) {
    if (!field.says.new_unit.empty() && field.use <= Use::Output) units.insert(field.says.new_unit);
  }
  return units.empty() ? text : fmt::format("{}unit {}\n", text, fmt::join(units, ", "));
}

}  // namespace starter

Starter starter_sketch(std::span<const std::string> paths, const StarterOptions& options) {
  // The data is read more than once, so what comes through a pipe is kept in a nameless file.
  std::vector<std::string> files = data_files(paths);
  std::vector<std::unique_ptr<FILE, int (*)(FILE*)>> copies;
  for (std::string& file : files) {
    if (std::error_code absent; file != "-" && !std::filesystem::is_fifo(file, absent)) continue;
    std::ifstream pipe(file == "-" ? "/dev/stdin" : file, std::ios::binary);
    if (!copies.emplace_back(std::tmpfile(), std::fclose))
      throw UserError("cannot make a temporary file");
    file = fmt::format("/dev/fd/{}", fileno(copies.back().get()));
    if (!(std::ofstream(file, std::ios::binary) << pipe.rdbuf() << std::flush))
      throw UserError("the piped data is empty, or does not fit in a temporary file");
  }
  const starter::Plan plan = starter::plan(files, options);
  return {print(parse(starter::sketch_of(plan))), starter::notes_on(plan)};
}

}  // namespace pilot
