// Turns a block of rows into frames, by what a program says its columns mean.
#include "runtime/data/csv/frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/data/csv/short_number.hpp"
#include "runtime/data/csv/text.hpp"
#include "runtime/data/table.hpp"

namespace pilot::csv {
namespace {

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

// The position of the text that has the same key as the cell.
std::optional<size_t> find_by(std::string (*key)(std::string_view),
                              const std::vector<std::string>& texts, std::string_view cell) {
  const std::string wanted = key(cell);
  for (size_t i = 0; i < texts.size(); ++i) {
    if (key(texts[i]) == wanted) return i;
  }
  return std::nullopt;
}

// Columns of text hold few different cells, so each is worked out once.
template <class Value>
class Meanings {
 public:
  template <class WorkOut>
  Value of(std::string_view cell, const WorkOut& work_out) {
    if (last_ == nullptr || last_->first != cell) {
      auto found = known_.find(cell);
      if (found == known_.end()) found = known_.emplace(cell, work_out()).first;
      last_ = &*found;
    }
    return last_->second;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, Value, Hash, std::equal_to<>> known_;
  const std::pair<const std::string, Value>* last_ = nullptr;
};

template <class Rows>
class FrameReader {
 public:
  FrameReader(const Model& model, const Plan& plan, Rows& rows)
      : model_(model), plan_(plan), rows_(rows) {
    for (const Plan::Slot& slot : plan.slots) {
      readers_.push_back(
          {slot, takes_numbers(model.columns[slot.column]) && slot.column != model.clock});
    }
    const Unit second = *Unit::try_parse("s");
    if (model.clock && model.columns[*model.clock].unit.same_dimension(second)) {
      per_second_ = second.in(model.columns[*model.clock].unit);
    }
  }

  Frames read() && {
    const size_t slots = plan_.slots.size();
    size_t used = 0;
    for (; rows_.next(); used += slots) {
      if (frames_.values.size() < used + slots)
        frames_.values.resize(used + slots * rows_.expected());
      read_values(frames_.values.data() + used);
      if (plan_.label) {
        const std::string_view cell = rows_.cell(*plan_.label);
        frames_.labels.push_back(labels_.of(cell, [&] { return label(cell); }));
      }
      if (!rows_.is_empty()) {
        note_names(plan_.episode, frames_.episodes,
                   "could go on with the episode above or start one");
        if (plan_.group) note_names({&*plan_.group, 1}, frames_.groups, "names no group");
      } else if (!plan_.only_measurements) {
        frames_.empty.push_back(frames_.lines.size());
      }
      frames_.lines.push_back(static_cast<uint32_t>(rows_.line()));
    }
    frames_.values.resize(used);
    for (const Reader& reader : readers_)
      frames_.marks.push_back(model_.columns[reader.column].spare ? Marks() : reader.marks);
    return std::move(frames_);
  }

 private:
  struct Reader : Plan::Slot {
    bool plain = false;  // whatever reads as a number is that number
    Marks marks;
    Meanings<double> texts;
    size_t strangers = 0;
    bool misspelt = false;
  };

  [[gnu::flatten]] void read_values(double* values) {
    for (Reader& reader : readers_) {
      const std::string_view cell = rows_.cell(reader.field);
      if (!reader.plain || !read(reader, cell, *values)) *values = unusual_value(reader, cell);
      ++values;
    }
  }

  bool read(Reader& reader, std::string_view cell, double& number) {
    if (!read_cell_number(cell, number)) return false;
    reader.marks.note(cell, rows_.line(), reader.field);
    return true;
  }

  [[gnu::noinline]] double unusual_value(Reader& reader, std::string_view cell) {
    const size_t index = reader.column;
    const size_t field = reader.field;
    const Column& column = model_.columns[index];
    if (!column.texts.empty()) return reader.texts.of(cell, [&] { return text(reader, cell); });
    if (has(column.missing_texts, cell)) return missing_value;
    if (index == model_.clock) return time(reader, cell);
    double number = 0;
    if (read(reader, cell, number)) return number;
    if (column.spare || find_by(caseless, column.missing_texts, cell)) return missing_value;
    throw no_number(field, why_no_number(cell));
  }

  Fault no_number(size_t field, const std::string& why) {
    Fault fault = rows_.fault(field, why);
    const bool first = frames_.lines.empty() && !rows_.has_number();
    if (first) fault.cause += "; if the row holds units or more names, delete it";
    return fault;
  }

  static bool is_coded_missing(const Column& column, std::string_view cell) {
    double number = 0;
    return find_by(caseless, column.missing_texts, cell) ||
           (read_number(cell, number) && has(column.missing_numbers, number));
  }

  void check_utf8(size_t field, std::string_view cell) {
    if (!is_utf8(cell)) throw rows_.fault(field, why_no_number(cell));
  }

  double text(Reader& reader, std::string_view cell) {
    const Column& column = model_.columns[reader.column];
    const auto& [exact, alike] = *reader.vocabulary;
    if (find_by(composed, column.missing_texts, cell)) return missing_value;
    if (const auto same = exact.find(composed(cell)); same != exact.end())
      return static_cast<double>(same->second);
    if (is_missing(cell) || is_coded_missing(column, cell)) return missing_value;
    if (column.spare) return -1;
    check_utf8(reader.field, cell);
    Frames::Stranger stranger{reader.column, rows_.line(), reader.field, std::string(cell)};
    if (const auto near = alike.find(caseless(cell)); near != alike.end() && !reader.misspelt) {
      stranger.alike = near->second;
      reader.misspelt = true;
    }
    if (reader.strangers++ < strangers_kept || stranger.alike)
      frames_.strangers.push_back(std::move(stranger));
    return -1;
  }

  double time(Reader& reader, std::string_view cell) {
    const Column& column = model_.columns[*model_.clock];
    const size_t field = reader.field;
    Frames::ClockForm form{"a number"};
    double number = 0;
    if (read(reader, cell, number)) {
      if (std::isnan(number) || has(column.missing_numbers, number)) return missing_value;
    } else if (const auto instant = read_instant(cell)) {
      if (!per_second_) throw rows_.fault(field, "is a date, so `time` needs a unit such as [s]");
      number = static_cast<double>(instant->seconds * *per_second_);
      form.order = instant->order;
      form.if_day_first = static_cast<double>(instant->if_day_first) * *per_second_;
      form.name = instant->form == Instant::Form::Zoned   ? "a date with a time zone"
                  : instant->form == Instant::Form::Local ? "a date with no time zone"
                                                          : time_of_day;
    } else if (is_coded_missing(column, cell)) {
      return missing_value;
    } else {
      throw no_number(field, "is neither a plain number nor a date like 2024-01-31T14:05:09.25");
    }
    auto& forms = frames_.clock_forms;
    if (forms.empty() || forms.back().value != form) forms.push_back({frames_.lines.size(), form});
    return number;
  }

  int8_t label(std::string_view cell) {
    const auto& actions = model_.actions;
    if (plan_.label_positions && cell == "-1") return unlabelled;
    const bool coded =
        !plan_.label_positions && std::ranges::any_of(actions, [](const Action& action) {
          return !action.number_codes.empty() || !action.text_codes.empty();
        });
    const auto only = [&](const auto& stands_for) -> std::optional<int8_t> {
      if (std::ranges::count_if(actions, stands_for) != 1) return std::nullopt;
      return static_cast<int8_t>(std::ranges::find_if(actions, stands_for) - actions.begin());
    };
    const auto named = [&](std::string (*key)(std::string_view)) {
      return only([&](const Action& action) {
        return coded ? find_by(key, action.text_codes, cell).has_value()
                     : key(action.name) == key(cell);
      });
    };
    if (const auto action = named(composed)) return *action;
    if (model_.label && !plan_.label_positions && is_coded_missing(*model_.label, cell))
      return unlabelled;
    if (const auto action = named(caseless)) return *action;
    if (is_missing(cell)) return unlabelled;
    if (double number = 0; read_number(cell, number)) {
      const auto action = only([&](const Action& each) {
        return coded ? has(each.number_codes, number)
                     : static_cast<double>(&each - actions.data()) == number;
      });
      if (action) return *action;
    }
    check_utf8(*plan_.label, cell);
    throw rows_.fault(*plan_.label, "stands for no action" + label_advice(cell, coded));
  }

  std::string label_advice(std::string_view cell, bool coded) const {
    std::vector<std::string> known;
    for (const Action& action : model_.actions) {
      if (!coded) known.push_back(action.name);
      known.insert(known.end(), action.text_codes.begin(), action.text_codes.end());
    }
    std::string near = suggestion(cell, known);
    if (!near.empty()) return near;
    return fmt::format("{}; give it to one in `actions`, or list it after `missing` in `label`",
                       coded ? ""
                             : fmt::format(" (a label is a name, or a position from 0 to {})",
                                           model_.actions.size() - 1));
  }

  // Compared as text, since long ids do not fit a double; but 3.0 is 3.
  static std::string_view name_in(std::string_view cell) {
    const size_t mark = cell.find_first_not_of("-0123456789");
    const bool whole = mark > 0 && mark < cell.size() - 1 &&
                       (cell[mark] == '.' || cell[mark] == ',') &&
                       cell.find_first_not_of('0', mark + 1) == std::string_view::npos;
    return whole ? cell.substr(0, mark) : cell;
  }

  void note_names(std::span<const size_t> fields, std::vector<Frames::Change<std::string>>& names,
                  const char* if_empty) {
    if (fields.empty()) return;
    if (fields.size() == 1 && !names.empty() && names.back().value == rows_.cell(fields[0])) return;
    key_.clear();
    for (const size_t field : fields) {
      const std::string_view cell = rows_.cell(field);
      if (cell.empty()) throw rows_.fault(field, fmt::format("{}; fill it in", if_empty));
      if (!key_.empty()) key_ += key_separator;
      key_ += name_in(cell);
    }
    if (!names.empty() && names.back().value == key_) return;
    for (const size_t field : fields) check_utf8(field, rows_.cell(field));
    names.push_back({frames_.lines.size(), composed(key_)});
  }

  const Model& model_;
  const Plan& plan_;
  Rows& rows_;
  Frames frames_;
  std::vector<Reader> readers_;
  Meanings<int8_t> labels_;
  std::optional<double> per_second_;
  std::string key_;
};

}  // namespace

Vocabulary::Vocabulary(const Column& column) {
  for (size_t code = 0; code < column.texts.size(); ++code) {
    exact.emplace(composed(column.texts[code]), code);
    alike.emplace(caseless(column.texts[code]), code);
  }
}

bool takes_numbers(const Column& column) {
  return column.texts.empty() &&
         std::ranges::none_of(column.missing_texts, [](const std::string& code) {
           double number = 0;
           return read_number(code, number) && !std::isnan(number);
         });
}

Frames read_frames(const Model& model, const Plan& plan, Rows& rows) {
  rows.keep_empty();
  Frames frames = FrameReader(model, plan, rows).read();
  frames.first_blank = rows.first_blank();
  return frames;
}

Frames read_frames(const Model& model, const Plan& plan, SheetRows& rows) {
  return FrameReader(model, plan, rows).read();
}

}  // namespace pilot::csv
