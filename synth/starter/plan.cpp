// Each column is judged in turn, and loading the data confirms the episodes and the clock.
#include "synth/starter/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/data/csv/text.hpp"
#include "runtime/data/csv/values.hpp"
#include "runtime/data/load.hpp"
#include "runtime/eval/parallel.hpp"
#include "synth/starter/clocks.hpp"
#include "synth/starter/count.hpp"
#include "synth/starter/judge.hpp"
#include "synth/starter/leaks.hpp"
#include "synth/starter/levels.hpp"
#include "synth/starter/lost.hpp"

namespace pilot::starter {
namespace {

using Job = Header::Job;
using Kind = ColumnSurvey::Kind;
using Use = Field::Use;

constexpr size_t several_episodes = 5;  // enough to tell how one starts
constexpr size_t most_guessed_outputs = 3;

std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(c));
  return text;
}

class Planner {
 public:
  Planner(const Recordings& recordings, const StarterOptions& options)
      : recordings_(recordings), options_(options) {
    Survey found = survey(recordings);
    file_ends_ = std::move(found.file_ends);
    // An input of either name would hide the language's own.
    std::set<std::string> taken{"dt", "dwell"};
    for (ColumnSurvey& column : found.columns) {
      Field& field = plan_.fields.emplace_back(Field{std::move(column)});
      field.says = read_header(field.header);
      field.says.name = unique_name(field.says.name, "column", taken);
    }
    each_of({Use::Input}, std::mem_fn(&Field::describe));
    if (std::ranges::all_of(plan_.fields, [](const Field& field) { return field.present == 0; }))
      throw UserError("the data has no rows");
  }

  Plan run() && {
    follow_options();
    refuse_row_of_units();
    for (Field* field : used_as({Use::Input})) leave_out(*field, why_unreadable(*field));
    find_frames();
    each_of({Use::Input, Use::Output}, mark_lost_codes);
    plan_.lost_points = mark_lost_points(used_as({Use::Input, Use::Output}), order_);
    each_of({Use::Input}, [&](Field& field) { judge(field); });
    if (plan_.label == nullptr && options_.observe.empty()) guess_outputs();
    for (Field& field : plan_.fields) field.cells = Series();

    const Table table = load_frames();
    if (plan_.label != nullptr) {
      choose_start(table);
    } else {
      invent_actions();
      if (table.episodes.size() >= several_episodes) plan_.start = "?";
    }
    return std::move(plan_);
  }

 private:
  Fields used_as(std::initializer_list<Use> uses) {
    Fields found;
    for (Field& field : plan_.fields) {
      if (std::ranges::count(uses, field.use) > 0) found.push_back(&field);
    }
    return found;
  }

  void each_of(std::initializer_list<Use> uses, auto work) {
    const Fields fields = used_as(uses);
    parallel_for(fields.size(), [&](size_t i) { work(*fields[i]); });
  }

  static void leave_out(Field& field, std::string reason, Use use = Use::LeftOut) {
    if (reason.empty()) return;
    field.use = use;
    field.reason = std::move(reason);
  }

  Field& named(const std::string& header, Use use) {
    auto found = std::ranges::find(plan_.fields, header, &Field::header);
    if (found == plan_.fields.end()) {
      found = std::ranges::find(plan_.fields, csv::header_key(header),
                                [](const Field& field) { return csv::header_key(field.header); });
    }
    if (found == plan_.fields.end())
      found = std::ranges::find(plan_.fields, header, [](const Field& f) { return f.says.name; });
    if (found == plan_.fields.end()) {
      std::vector<std::string> known;
      for (const Field& field : plan_.fields) known.push_back(field.header);
      throw UserError("there is no column " + csv::shown(header) + suggestion(header, known));
    }
    if (found->use != Use::Input && found->use != use) {
      throw UserError(
          fmt::format("column {} is {}", csv::shown(found->header),
                      use == Use::Ignored ? "both used and ignored" : "given two uses"));
    }
    found->use = use;
    return *found;
  }

  void follow_options() {
    if (!options_.label.empty()) take_label(named(options_.label, Use::Label));
    for (const std::string& header : options_.observe) check_output(named(header, Use::Output));
    for (const std::string& header : options_.episode)
      plan_.framing.episode.push_back(&named(header, Use::Frame));
    if (!options_.group.empty()) plan_.framing.group = &named(options_.group, Use::Frame);
    if (!options_.time.empty()) plan_.framing.clock = &named(options_.time, Use::Frame);
    for (const std::string& header : options_.ignore) named(header, Use::Ignored);
  }

  // Text in the first row alone of several columns is no code for a lost sample. Loading says what
  // is wrong with it.
  void refuse_row_of_units() {
    std::string text = "actions A, B\nrule * -> * when ??\n";
    size_t count = 0;
    for (const Field* field : used_as({Use::Input, Use::Output, Use::Frame})) {
      if (field->is_number() && field->texts.size() == 1 && std::isnan(field->cells[0]) &&
          field->present + file_ends_.size() == field->cells.size())
        text += fmt::format("input c{} from {}\n", count++, quote(field->header));
    }
    if (count > 1) load(compile(parse(text)), recordings_);
  }

  void take_label(Field& field) {
    plan_.label = &field;
    mark_lost_codes(field);
    std::map<double, std::string> numbers;
    for (const double value : field.kind == Kind::Text ? Series() : field.values)
      numbers[value] = field.spellings[value];
    std::vector<std::string> texts;
    std::set<std::string> seen;
    for (const std::string& cell : field.texts) {
      if (double number = 0; csv::read_number(cell, number) && std::isfinite(number)) {
        numbers.emplace(number, cell);
      } else if (seen.insert(csv::caseless(cell)).second) {
        texts.push_back(cell);
      }
    }
    const size_t count = numbers.size() + texts.size();
    if (count < 2 || count > limits::actions) {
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

  static void check_output(const Field& field) {
    std::string fault = why_unreadable(field);
    const bool categories = field.kind == Kind::Text && field.values.size() <= few_values &&
                            field.spellings.size() <= field.values.size() / 2;
    if (!field.is_number() && !categories)
      fault = "it holds neither numbers nor a few kinds of text";
    if (!fault.empty())
      throw UserError(fmt::format("cannot observe {}: {}", csv::shown(field.header), fault));
  }

  void find_frames() {
    Framing& framing = plan_.framing;
    order_ = find_framing(framing, used_as({Use::Input}), file_ends_);
    // A condition that differs from one trial to the next marks them, and is still worth reading.
    for (Field* key : framing.episode) {
      const bool named = key->says.job == Job::Subject || key->says.job == Job::Episode;
      if (named || key->kind == Kind::Date ||
          2 * key->values.size() > std::min(order_.episodes.size(), Field::most_texts))
        key->use = Use::Frame;
    }
    if (framing.group != nullptr) framing.group->use = Use::Frame;
    if (framing.clock == nullptr) return;
    framing.clock->use = Use::Frame;
    framing.clock->says.unit = clock_unit(*framing.clock);
    plan_.step = Trend(*framing.clock, order_).usual;
  }

  void judge(Field& field) const {
    const std::string leak = plan_.label != nullptr && field.values.size() > 1
                                 ? how_it_leaks(field, *plan_.label, order_)
                                 : "";
    leave_out(field, why_misleading(field, order_, plan_.framing.clock));
    if (field.use == Use::Input || field.values.size() > few_values)
      leave_out(field, leak, Use::Leak);
    if (field.use != Use::Input) return;
    if (plan_.label == nullptr && field.says.job == Job::Label && field.whole &&
        field.values.size() <= limits::actions)
      return leave_out(field, "it looks like recorded actions, which --label would learn from",
                       Use::Leak);
    mark_lost_zero(field);
    field.is_category = field.is_number() && holds_codes(field, order_);
  }

  void guess_outputs() {
    std::vector<std::pair<double, Field*>> ranked;
    for (Field* field : used_as({Use::Input})) {
      if (!field->is_number()) continue;
      // A flag or a setting steps too, but is more often a cause than an effect.
      ranked.emplace_back(field->says.job == Job::Control     ? 4
                          : field->values.size() > few_values ? 2
                                                              : 0,
                          field);
    }
    if (ranked.empty())
      throw UserError("no column of numbers could show the action; name the labels with --label");
    parallel_for(ranked.size(),
                 [&](size_t i) { ranked[i].first += steppiness(ranked[i].second->cells, order_); });
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
    const auto controls = static_cast<size_t>(
        std::ranges::count_if(ranked, [](const auto& entry) { return entry.first >= 4; }));
    ranked.resize(std::clamp<size_t>(controls, 1, most_guessed_outputs));
    for (const auto& [score, field] : ranked) field->use = Use::Output;
    plan_.outputs_guessed = true;
  }

  // A clock that was only guessed must not keep the sketch from running.
  Table load_frames() {
    const auto read = [&] { return load(compile(parse(frame_statements(plan_))), recordings_); };
    if (plan_.framing.clock == nullptr || !options_.time.empty()) return read();
    try {
      return read();
    } catch (const UserError& error) {
      Field& clock = *std::exchange(plan_.framing.clock, nullptr);
      leave_out(clock, "it is a timestamp, but no clock: " + error.diagnostics()[0].cause);
      return read();
    }
  }

  // The labels show the first frame's action, and not the one before it that `start A` names.
  void choose_start(const Table& table) {
    std::set<int8_t> firsts;
    for (const Episode& episode : table.episodes) firsts.insert(table.labels[episode.begin]);
    const bool alike = firsts.size() == 1 && *firsts.begin() != unlabelled &&
                       table.episodes.size() >= several_episodes;
    plan_.start = alike ? plan_.actions[*firsts.begin()] + " = 1" : "?";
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
    plan_.actions_counted = options_.actions == 0;
    with_actions(plan_.actions_counted ? count_actions([this](size_t n) { return with_actions(n); },
                                                       load(compile(with_actions(2)), recordings_))
                                       : options_.actions);
  }

  const Recordings& recordings_;
  const StarterOptions& options_;
  std::vector<size_t> file_ends_;
  Order order_;
  Plan plan_;
};

}  // namespace

Plan plan(const Recordings& recordings, const StarterOptions& options) {
  return Planner(recordings, options).run();
}

}  // namespace pilot::starter
