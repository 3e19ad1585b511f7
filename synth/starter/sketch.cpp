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
#include "synth/starter/clocks.hpp"
#include "synth/starter/plan.hpp"

namespace pilot {
namespace starter {
namespace {

using Use = Field::Use;

std::string listed(const auto& items, auto show) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + show(item);
  return text;
}

std::string missing_codes(const Field& field) {
  std::vector<std::string> codes;
  for (const double code : field.lost_codes) codes.push_back(fmt::format("{}", code));
  if (field.is_number() && field.use != Use::Label)
    std::ranges::transform(field.texts, std::back_inserter(codes), quote);
  return fmt::format("{}", fmt::join(codes, ", "));
}

std::string clause(std::string_view word, const std::string& text) {
  return text.empty() ? "" : fmt::format(" {} {}", word, text);
}

// In an order that does not depend on that of the rows.
std::string levels_of(const Field& field) {
  if (field.use == Use::Output) return {};
  if (field.is_category) return fmt::format("{}", fmt::join(field.values, ", "));
  if (field.kind != Field::Kind::Text) return {};
  return listed(std::set(field.texts.begin(), field.texts.end()), quote);
}

std::string declaration(const Field& field) {
  const bool has_unit = !field.says.unit.empty() && field.kind != Field::Kind::Text;
  return (field.use == Use::Output ? "output " : "input ") + field.says.name +
         (has_unit ? " [" + field.says.unit + "]" : "") +
         clause("from", field.header == field.says.name ? "" : quote(field.header)) +
         clause("missing", missing_codes(field)) + clause("levels", levels_of(field));
}

// Which texts a column holds must be known before it is read, so they cannot wait for the search.
std::string observation(const Field& field) {
  const auto weight = [](const std::string& text) { return quote(text) + " = ?"; };
  return fmt::format("observe *: {} ~ {}\n", field.says.name,
                     field.is_number() ? "??" : "categorical(" + listed(field.texts, weight) + ")");
}

// The language reads a clock with no unit as seconds, which only steps of a fraction make likely.
bool counts_ticks(const Plan& plan) {
  return plan.framing.clock->says.unit.empty() && plan.step >= 1;
}

std::string clock_statement(const Plan& plan) {
  const Field& clock = *plan.framing.clock;
  const std::string time = "time " + quote(clock.header);
  if (!clock.says.unit.empty()) return time + " [" + clock.says.unit + "]\n";
  return time + (counts_ticks(plan)
                     ? " [tick]  # The data does not show its unit. Write it here.\n"
                     : "  # The data does not show its unit. Add it, unless it is seconds.\n");
}

std::vector<std::string> notes_on(const Plan& plan, const StarterOptions& options) {
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  const auto note = [&](const Field& field, const std::string& remark) {
    auto group = std::ranges::find(groups, remark, [](const auto& entry) { return entry.first; });
    if (group == groups.end()) group = groups.insert(group, {remark, {}});
    group->second.push_back(csv::shown(field.header));
  };
  const auto& [episode, group, clock] = plan.framing;
  for (const Field* key : options.episode.empty() ? episode : Fields())
    note(*key, "taken to mark episodes; --episode chooses otherwise");
  if (group != nullptr && options.group.empty())
    note(*group, "taken to say whose each episode is; --group chooses otherwise");
  if (clock != nullptr && clock->says.unit.empty()) {
    note(*clock,
         "taken as the clock; the data does not show its unit, so write that in the sketch");
  } else if (clock != nullptr && options.time.empty()) {
    note(*clock, "taken as the clock, in [" + clock->says.unit + "]; --time chooses otherwise");
  }
  for (const Field& field : plan.fields) {
    if (field.use == Use::LeftOut) note(field, "left out, as " + field.reason);
    if (field.use == Use::Leak)
      note(field, "left out, as " + field.reason +
                      "; to put it back, remove the `#` before its `input` line");
    if (field.use == Use::Output && plan.outputs_guessed)
      note(field, "guessed to show which action is on; --observe chooses otherwise");
    if (field.use == Use::Input && field.says.job == Header::Job::Control)
      note(field, "kept for the rules to read; if the action causes it, use --observe");
    if (field.use <= Use::Label && !missing_codes(field).empty())
      note(field, missing_codes(field) + " is taken to mean no value");
  }
  for (const auto& [x, y] : plan.lost_points) {
    for (const Field* axis : {x, y}) {
      if (x->use <= Use::Output && y->use <= Use::Output)
        note(*axis, "0,0 is taken to mean a lost sample");
    }
  }
  std::vector<std::string> notes;
  if (plan.actions_counted) {
    notes.push_back(fmt::format(
        "{} actions, as more predict held-out frames little better; --actions chooses otherwise",
        plan.actions.size()));
  }
  constexpr size_t most = 6;
  for (auto& [remark, headers] : groups) {
    const std::string more =
        headers.size() > most ? fmt::format(" and {} more", headers.size() - most) : "";
    headers.resize(std::min(headers.size(), most));
    notes.push_back(fmt::format("{}{}: {}", fmt::join(headers, ", "), more, remark));
  }
  return notes;
}

std::vector<std::string> warnings_on(const Plan& plan) {
  std::vector<std::string> warnings;
  for (const Field& field : plan.fields) {
    const bool is_lost_clock = field.use == Use::LeftOut && plan.framing.clock == nullptr &&
                               field.runs > 1 && is_surely_time(field);
    if (field.use == Use::Leak || is_lost_clock)
      warnings.push_back(csv::shown(field.header) + " is left out, as " + field.reason);
  }
  return warnings;
}

std::string section(std::string_view comment, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n# {}\n{}", comment, lines);
}

}  // namespace

std::string sketch_of(const Plan& plan) {
  std::string inputs;
  std::string outputs;
  std::string laws;
  std::string leaks;
  std::string left_out;
  std::string lost;
  for (const Field& field : plan.fields) {
    if (field.use == Use::Input) inputs += declaration(field) + "\n";
    if (field.use == Use::Output) outputs += declaration(field) + "\n";
    if (field.use == Use::Output) laws += observation(field);
    if (field.use == Use::Leak)
      leaks += fmt::format("# {}  # {}\n", declaration(field), field.reason);
    if (field.use == Use::LeftOut)
      left_out += fmt::format("#   {}: {}\n", csv::shown(field.header), field.reason);
  }
  // An input that a test of an output made missing would give that output away.
  for (const auto& [x, y] : plan.lost_points) {
    if (x->use > Use::Output || y->use > Use::Output) continue;
    lost += fmt::format("missing {2} when {0} == 0 and {1} == 0\n", x->says.name, y->says.name,
                        x->use == y->use ? x->says.name + ", " + y->says.name
                                         : (x->use == Use::Output ? x : y)->says.name);
  }
  return "# A starter sketch. It runs as it is; each `?` and `??` is for `pilot synth` to fill.\n" +
         std::string(plan.label != nullptr ? ""
                                           : "# With no labels, the actions are named after the "
                                             "levels of an output. Rename them.\n") +
         frame_statements(plan) + (plan.start.empty() ? "" : "start " + plan.start + "\n") +
         section(
             "What rules may read. With units, as in `input gap [m]`, the search tries only what "
             "makes sense.",
             inputs) +
         section(
             "Left out, since a rule would read the answer from it. Remove a `#` to put one back.",
             leaks) +
         section("Left out:", left_out) +
         section("How each action shows. `??` searches for a distribution, such as `normal(?, ?)`.",
                 outputs + laws) +
         section("Where a point is lost.", lost) +
         fmt::format(R"(
# The search builds on every input, on each `let` that you add, such as `let ttc = gap / speed`,
# and on how long an action has lasted. It tries arithmetic, differences and windows by itself.
# It finds a rule for every switch. Above that, `rule {} -> {} when false` would forbid one.
rule * -> * when {}
)",
                     plan.actions.back(), plan.actions[0],
                     inputs.empty() && plan.label == nullptr ? "chance(?)" : "??");
}

std::string frame_statements(const Plan& plan) {
  std::vector<std::string> actions = plan.actions;
  for (size_t a = 0; a < plan.codes.size(); ++a) actions[a] += " = " + plan.codes[a];
  if (actions.empty()) actions = {"ANY"};
  std::string text = fmt::format("actions {}\n", fmt::join(actions, ", "));
  const auto& [episode, group, clock] = plan.framing;
  const auto header = [](const Field* field) { return quote(field->header); };
  if (plan.label != nullptr)
    text += "label " + header(plan.label) + clause("missing", missing_codes(*plan.label)) + "\n";
  if (!episode.empty()) text += "episode " + listed(episode, header) + "\n";
  if (group != nullptr) text += "group " + header(group) + "\n";
  std::set<std::string> units;
  for (const Field& field : plan.fields) {
    if (!field.says.new_unit.empty() && (field.use <= Use::Output || field.use == Use::Leak))
      units.insert(field.says.new_unit);
  }
  if (clock != nullptr && counts_ticks(plan)) units.insert("tick");
  if (!units.empty()) text += fmt::format("unit {}\n", fmt::join(units, ", "));
  return text + (clock != nullptr ? clock_statement(plan) : "");
}

}  // namespace starter

Starter starter_sketch(const Recordings& recordings, const StarterOptions& options) {
  // The data is read more than once, so what comes through a pipe is kept in a nameless file.
  const auto* paths = std::get_if<std::vector<std::string>>(&recordings);
  std::vector<std::string> files =
      paths != nullptr ? data_files(*paths) : std::vector<std::string>();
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
  const Recordings kept = std::move(files);
  const starter::Plan plan = starter::plan(paths != nullptr ? kept : recordings, options);
  return {print(parse(starter::sketch_of(plan))), starter::notes_on(plan, options),
          starter::warnings_on(plan)};
}

}  // namespace pilot
