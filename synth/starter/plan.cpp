// Headers and a survey suggest each column's use, and reading the data confirms it.
#include "synth/starter/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/data/csv/text.hpp"
#include "runtime/data/csv/values.hpp"
#include "runtime/data/load.hpp"
#include "synth/starter/count.hpp"
#include "synth/starter/levels.hpp"

namespace pilot::starter {
namespace {

using Job = Header::Job;
using Kind = ColumnSurvey::Kind;
using Use = Field::Use;

constexpr size_t few_values = 12;
constexpr size_t several_episodes = 5;  // enough to tell how one starts
constexpr size_t most_guessed_outputs = 3;
// The columns that are read again to be judged; a number takes 8 bytes a frame.
constexpr size_t most_inspected = 32;

std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(c));
  return text;
}

bool is_number(const std::string& cell, double& number) {
  return csv::read_number(cell, number) && std::isfinite(number);
}

std::string why_unreadable(const Field& field) {
  if (field.repeated) return "it stands twice in a file";
  if (!field.everywhere) return "some files lack it";
  return field.present == 0 ? "it is empty" : "";
}

bool is_timestamp(const Field& field) {
  return field.kind == Kind::Date || field.says.job == Job::Clock ||
         (field.rises && field.least > 1e9);
}

std::string why_misleading(const Field& field) {
  const Job job = field.says.job;
  const bool discrete = field.whole || field.kind == Kind::Text;
  if (field.values.size() == 1) return "it is constant";
  if (is_timestamp(field)) return "it is a timestamp";
  if (discrete && (job == Job::Identifier || job == Job::Episode)) return "it is an id";
  const auto rows = static_cast<double>(field.present);
  const bool counts = field.constant_step && field.least >= 0 && field.least <= 1 &&
                      field.greatest - field.least < rows;
  if (field.whole && (counts || (job == Job::Counter && field.runs > field.present / 2)))
    return "it is a row number";
  if (job == Job::Label && discrete && field.values.size() <= limits::actions)
    return "it looks like recorded actions, which --label would learn from";
  if (field.kind != Kind::Text) return "";
  if (field.numbers > field.present / 2) {
    return fmt::format("its numbers are mixed with text ({} of {} cells), to list after `missing`",
                       field.present - field.numbers, field.present);
  }
  const bool readable = std::ranges::all_of(field.values, csv::is_utf8);
  return !readable                          ? "its text is not UTF-8"
         : field.values.size() > few_values ? "it holds many different texts"
                                            : "";
}

// A clock that counts from 1970 shows its unit by its size.
std::string clock_unit(const Field& field) {
  if (!field.says.unit.empty()) return field.says.unit;
  if (field.says.name == "millis") return "ms";
  return field.least > 1e17 ? "ns" : field.least > 1e14 ? "us" : field.least > 1e11 ? "ms" : "s";
}

// Whether each value goes with one label, and each label with one value.
bool repeats_labels(const Series& values, const std::vector<int8_t>& labels) {
  std::map<int8_t, double> value_of;
  std::set<double> seen;
  for (size_t t = 0; t < labels.size(); ++t) {
    if (labels[t] == unlabelled || std::isnan(values[t])) continue;
    const auto [entry, fresh] = value_of.try_emplace(labels[t], values[t]);
    if (fresh ? !seen.insert(values[t]).second : entry->second != values[t]) return false;
  }
  return value_of.size() > 1;
}

class Planner {
 public:
  Planner(std::span<const std::string> paths, const StarterOptions& options)
      : paths_(paths), options_(options) {
    std::set<std::string> taken;
    for (ColumnSurvey& column : survey(paths_)) {
      Field& field = plan_.fields.emplace_back(Field{std::move(column)});
      field.says = read_header(field.header);
      field.says.name = unique_name(field.says.name, "column", taken);
      if (field.least == -999 || field.least == -9999 || field.least == -99999)
        field.missing_code = fmt::format("{}", field.least);
    }
    if (std::ranges::all_of(plan_.fields, [](const Field& field) { return field.present == 0; }))
      throw UserError("the data has no rows");
  }

  Plan run() && {
    if (!options_.label.empty()) take_label(named(options_.label));
    for (const std::string& header : options_.observe) take_output(named(header));
    for (const std::string& header : options_.ignore) ignore(named(header));
    for (Field& field : plan_.fields) {
      if (field.use != Use::Input) continue;
      const std::string unreadable = why_unreadable(field);
      field.reason = unreadable.empty() ? why_misleading(field) : unreadable;
      if (!field.reason.empty()) field.use = Use::LeftOut;
    }
    choose_inspected();
    read_with_best_clock();
    if (options_.label.empty()) {
      invent_actions();
    } else {
      learn_from_labels();
    }
    return std::move(plan_);
  }

 private:
  Field& named(const std::string& header) {
    auto found = std::ranges::find(plan_.fields, header, &Field::header);
    if (found == plan_.fields.end()) {
      found = std::ranges::find(plan_.fields, csv::header_key(header),
                                [](const Field& field) { return csv::header_key(field.header); });
    }
    if (found == plan_.fields.end()) {
      found = std::ranges::find(plan_.fields, header, [](const Field& f) { return f.says.name; });
    }
    if (found != plan_.fields.end()) return *found;
    std::vector<std::string> known;
    for (const Field& field : plan_.fields) known.push_back(field.header);
    throw UserError("there is no column " + csv::shown(header) + suggestion(header, known));
  }

  void take_label(Field& field) {
    field.use = Use::Label;
    std::map<double, std::string> numbers;
    std::vector<std::string> texts;
    std::set<std::string> seen;
    for (const std::string& cell : field.values) {
      if (double number = 0; is_number(cell, number)) {
        if (field.missing_code.empty() || number != field.least) numbers.emplace(number, cell);
      } else if (seen.insert(csv::caseless(cell)).second) {
        texts.push_back(cell);
      }
    }
    const size_t count = numbers.size() + texts.size();
    if (count < 2 || field.values.size() > limits::actions) {
      throw UserError(fmt::format(
          "column {} holds {}, but labels need from 2 to {} values", csv::shown(field.header),
          count < 2 ? "one value or none" : "too many values", limits::actions));
    }
    std::set<std::string> taken;
    const std::string stem = upper_case(field.says.name);
    const auto add = [&](const std::string& cell, std::string code) {
      const std::string word = (cell.starts_with('-') ? "minus " : "") + cell;
      plan_.actions.push_back(unique_name(upper_case(snake_case(word)), stem, taken));
      plan_.codes.push_back(std::move(code));
    };
    for (const auto& [number, cell] : numbers) {
      const std::string code = fmt::format("{}", number);
      add(std::isalpha(static_cast<unsigned char>(cell[0])) != 0 ? cell : code, code);
    }
    for (const std::string& text : texts) add(text, quote(text));
    if (std::ranges::equal(plan_.actions, texts, {}, csv::caseless, csv::caseless))
      plan_.codes.clear();
  }

  static void take_output(Field& field) {
    std::string fault = why_unreadable(field);
    const bool categories = field.kind == Kind::Text && why_misleading(field).empty();
    if (field.kind != Kind::Number && !categories)
      fault = "it holds neither numbers nor a few kinds of text";
    if (field.use == Use::Label) fault = "it holds the labels";
    if (!fault.empty())
      throw UserError(fmt::format("cannot observe {}: {}", csv::shown(field.header), fault));
    field.use = Use::Output;
  }

  static void ignore(Field& field) {
    if (field.use == Use::Label || field.use == Use::Output)
      throw UserError(fmt::format("column {} is both used and ignored", csv::shown(field.header)));
    field.use = Use::Ignored;
  }

  std::vector<Field*> fields_where(auto wanted) {
    std::vector<Field*> found;
    for (Field& field : plan_.fields) {
      if (wanted(field)) found.push_back(&field);
    }
    return found;
  }

  // With labels: the inputs that might repeat them. Without: the candidates for outputs.
  void choose_inspected() {
    const bool labelled = !options_.label.empty();
    inspected_ = fields_where([&](const Field& field) {
      if (labelled) return field.use == Use::Input && field.values.size() <= plan_.actions.size();
      return options_.observe.empty() && field.use == Use::Input && field.kind == Kind::Number;
    });
    if (labelled || !options_.observe.empty()) return;
    if (inspected_.empty()) {
      throw UserError("no column of numbers could show the action; name the labels with --label");
    }
    std::ranges::stable_partition(inspected_,
                                  [](const Field* f) { return f->says.job == Job::Control; });
    inspected_.resize(std::min(inspected_.size(), most_inspected));
  }

  void read() {
    std::string text = frame_statements(plan_);
    for (const Field* field : inspected_) {
      text += declaration(*field) + "\n";
      for (size_t i = 0; field->kind == Kind::Text && i < field->values.size(); ++i) {
        text += fmt::format("features {} == {}\n", field->says.name, quote(field->values[i]));
      }
    }
    model_ = compile(parse(text));
    table_ = load(model_, paths_);
  }

  const Series& values_of(const Field& field) {
    const auto is_it = [&](const Column& column) { return column.header == field.header; };
    Series& values =
        table_.columns[std::ranges::find_if(model_.columns, is_it) - model_.columns.begin()];
    if (!field.missing_code.empty()) std::ranges::replace(values, field.least, missing_value);
    return values;
  }

  bool reads_with(Field* episode, Field* clock) {
    const Plan before = plan_;
    if (episode != nullptr) episode->use = Use::Episode;
    if (clock != nullptr) {
      clock->use = Use::Clock;
      clock->says.unit = clock_unit(*clock);
    }
    try {
      read();
      if (clock == nullptr || median_step(model_, table_) > 0) return true;
    } catch (const UserError&) {
      if (episode == nullptr && clock == nullptr) throw;
    }
    std::ranges::copy(before.fields, plan_.fields.begin());
    return false;
  }

  // Where time starts again and again, a column of any name that changes just there marks episodes.
  void read_with_best_clock() {
    const auto groups = [&](const Field& field) {
      return (field.use == Use::LeftOut || field.use == Use::Input) &&
             why_unreadable(field).empty() && field.missing == 0 && field.runs > paths_.size() &&
             field.runs <= field.present / 2 && (field.whole || field.kind != Kind::Number);
    };
    const auto runs = [](const Field* field) { return field->runs; };
    auto named_so =
        fields_where([&](const Field& f) { return groups(f) && f.says.job == Job::Episode; });
    // Failing a name that says so: names or ids, several, none of which ever comes back.
    if (named_so.empty()) {
      named_so = fields_where([&](const Field& f) {
        return groups(f) && f.runs >= 5 && f.runs == f.values.size() && f.says.job != Job::Label &&
               (f.kind == Kind::Text || f.says.job == Job::Identifier);
      });
    }
    Field* episode = named_so.empty() ? nullptr : std::ranges::max(named_so, {}, runs);
    const auto clocks = fields_where([](const Field& field) {
      return field.use == Use::LeftOut && why_unreadable(field).empty() && is_timestamp(field) &&
             field.kind != Kind::Text && field.runs > field.present / 2;
    });
    if (!clocks.empty()) {
      Field* clock = std::ranges::max(clocks, {}, [](const Field* field) {
        return std::pair(field->says.job == Job::Clock, field->runs);
      });
      if (reads_with(episode, clock)) return;
      auto others = fields_where([&](const Field& field) {
        return groups(field) && field.says.job != Job::Label && &field != episode;
      });
      std::ranges::stable_sort(others, {}, runs);
      others.resize(std::min<size_t>(others.size(), clock->rises ? 0 : 3));
      for (Field* other : others) {
        const std::vector<Field*> all = inspected_;
        std::erase(inspected_, other);
        if (reads_with(other, clock)) return;
        inspected_ = all;
      }
      clock->reason = "it is a timestamp, but does not advance in step with the rows";
    }
    if (!reads_with(episode, nullptr)) read();
  }

  void learn_from_labels() {
    for (Field* field : inspected_) {
      if (!repeats_labels(values_of(*field), table_.labels)) continue;
      field->use = Use::LeftOut;
      field->reason = "it repeats the labels";
    }
    std::set<int8_t> firsts;
    for (const Episode& episode : table_.episodes) firsts.insert(table_.labels[episode.begin]);
    // The labels show the first frame's action, and not the one before it that `start A` names.
    const bool alike = firsts.size() == 1 && *firsts.begin() != unlabelled &&
                       table_.episodes.size() >= several_episodes;
    plan_.start = alike ? plan_.actions[*firsts.begin()] + " = 1" : "?";
  }

  void guess_outputs() {
    std::vector<std::pair<double, Field*>> ranked;
    for (Field* field : inspected_) {
      // A flag or a setting steps too, but is more often a cause than an effect.
      const double kind = field->says.job == Job::Control     ? 4
                          : field->values.size() > few_values ? 2
                                                              : 0;
      ranked.emplace_back(kind + steppiness(values_of(*field), table_.episodes), field);
    }
    if (ranked.empty()) throw UserError("no column of numbers could show the action");
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
    const auto controls = static_cast<size_t>(
        std::ranges::count_if(ranked, [](const auto& entry) { return entry.first >= 4; }));
    ranked.resize(std::clamp<size_t>(controls, 1, most_guessed_outputs));
    for (const auto& [score, field] : ranked) field->use = Use::Output;
    plan_.outputs_guessed = true;
  }

  // Names that many actions, and gives the sketch without its rules.
  Program with_actions(size_t count) {
    plan_.actions.clear();
    if (count == 2) plan_.actions = {"LOW", "HIGH"};
    if (count == 3) plan_.actions = {"LOW", "MIDDLE", "HIGH"};
    for (size_t i = plan_.actions.size(); i < count; ++i)
      plan_.actions.push_back(fmt::format("LEVEL_{}", i + 1));
    std::string text = sketch_of(plan_);
    return parse(text.erase(text.rfind("\nrule ")));
  }

  void invent_actions() {
    if (options_.observe.empty()) guess_outputs();
    size_t count = options_.actions;
    if (count == 0) {
      table_ = load(compile(with_actions(2)), paths_);
      count = count_actions([this](size_t n) { return with_actions(n); }, table_);
      plan_.actions_counted = true;
    }
    with_actions(count);
    if (table_.episodes.size() >= several_episodes) plan_.start = "?";
  }

  std::span<const std::string> paths_;
  const StarterOptions& options_;
  Plan plan_;
  std::vector<Field*> inspected_;
  Model model_;
  Table table_;
};

}  // namespace

const Field* Plan::find(Field::Use use) const {
  const auto found = std::ranges::find(fields, use, &Field::use);
  return found == fields.end() ? nullptr : &*found;
}

Plan plan(std::span<const std::string> files, const StarterOptions& options) {
  return Planner(files, options).run();
}

}  // namespace pilot::starter
