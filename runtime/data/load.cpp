// Builds a table from files: finds each file's columns, and joins its blocks of frames.
#include "runtime/data/load.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <set>

#include "runtime/data/csv/binding.hpp"
#include "runtime/data/csv/clock.hpp"
#include "runtime/data/csv/frames.hpp"
#include "runtime/data/csv/scan.hpp"
#include "runtime/data/csv/source.hpp"
#include "runtime/data/csv/text.hpp"

namespace pilot {
namespace {

using csv::Fault;

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

// Filling a long column through small pages takes a sixth of the time to load it.
template <class Value>
void reserve_column(std::vector<Value>& column, size_t size) {
  column.reserve(size);
#ifdef MADV_HUGEPAGE
  constexpr size_t page = size_t{2} << 20U;
  void* start = column.data();
  size_t bytes = size * sizeof(Value);
  if (std::align(page, 4 * page, start, bytes)) madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

// What is known about a file while its blocks are merged.
struct File {
  std::string name;
  std::string title;  // names its episodes
  csv::Plan plan;
  std::optional<size_t> clock_slot;
  // Whether a row of empty cells could be a frame: nothing in a row but measurements.
  bool only_measurements = false;

  size_t frames = 0;
  std::vector<csv::Marks> marks;  // by slot
  std::optional<size_t> gap_line;
  std::string episode;
  std::string group;
  std::string_view clock_form;
  double time = no_value;
};

// The files that one message is about.
struct SomeFiles {
  size_t files = 0;
  std::string first;

  void add(const std::string& file) {
    if (files++ == 0) first = file;
  }
  std::string subject() const {
    if (files == 1) return first + " has";
    return fmt::format("{} and {} more file{} have", first, files - 1, files == 2 ? "" : "s");
  }
};

class Loader {
 public:
  Loader(const Model& model, std::vector<std::string> paths, const LoadOptions& options)
      : model_(model), paths_(std::move(paths)), options_(options) {
    if (options.labels)
      label_ = options.label.empty() && model.label ? model.label->header : options.label;
    for (const Column& column : model.columns) names_.push_back(column.header);
    if (model.label) names_.push_back(model.label->header);
    for (const Column& column : model.episode) names_.push_back(column.header);
    if (model.group) names_.push_back(model.group->header);
    // A label asked for in another letter case is not a second name.
    const auto is_label = [&](const auto& name) {
      return csv::header_key(name) == csv::header_key(label_);
    };
    if (!options.label.empty() && model.label && is_label(model.label->header)) {
      std::erase(names_, model.label->header);
    }
    if (!label_.empty()) names_.push_back(label_);
    for (const std::string& path : paths_) ++stems_[stem(path)];
    table_.columns.resize(model.columns.size());
  }

  Table load() && {
    if (paths_.empty()) throw UserError("no data was given");
    std::set<std::string> keys;
    for (const std::string& name : names_) keys.insert(csv::header_key(name));
    csv::scan(paths_, std::vector(keys.begin(), keys.end()),
              [&](size_t index, const csv::Layout& layout) { return open(index, layout); });
    if (table_.episodes.empty()) throw UserError(rowless_.subject() + " a header but no rows");
    settle_labels();
    if (rowless_.files > 0) warnings_.push_back(rowless_.subject() + " a header but no rows");
    if (row_named_.files > 0) {
      warnings_.push_back(
          row_named_.subject() +
          " one more field in each row than in the header; the first is taken as a row name");
    }
    if (outputless_.files > 0) {
      warnings_.push_back(fmt::format("{} no output column {}; absent outputs count as missing{}",
                                      outputless_.subject(), fmt::join(absent_outputs_, ", "),
                                      output_suggestion_));
    }
    if (objectless_.files > 0) {
      warnings_.push_back(fmt::format("{} no columns for {}; absent objects count as missing",
                                      objectless_.subject(), fmt::join(absent_objects_, ", ")));
    }
    for (const std::string& warning : warnings_) options_.warn(warning);
    csv::check_pace(model_, table_, options_.warn);
    return std::move(table_);
  }

 private:
  static std::string stem(const std::string& path) {
    return std::filesystem::path(csv::file_name(path)).stem().string();
  }

  csv::Parse open(size_t index, const csv::Layout& layout) {
    const auto file = std::make_shared<File>();
    file->name = csv::file_name(paths_[index]);
    file->title = stems_.at(stem(paths_[index])) == 1 ? stem(paths_[index]) : file->name;
    bind(*file, layout);
    file->marks.resize(file->plan.slots.size());
    return [this, file, &layout](csv::Rows& rows) -> csv::Merge {
      return [this, file, &layout,
              frames = read_frames(model_, file->plan, rows)](const csv::Position& position) {
        merge(*file, frames, position);
        if (position.ends_file) close(*file, layout);
      };
    };
  }

  void bind(File& file, const csv::Layout& layout) {
    const csv::Binding binding(layout, names_);
    std::set<size_t> measurements;
    const auto has_header = [&](const std::string& name) { return binding.find(name).has_value(); };
    bool lacks_output = false;
    bool lacks_object = false;
    for (size_t i = 0; i < model_.columns.size(); ++i) {
      const Column& column = model_.columns[i];
      if (!column.read) continue;
      if (const auto field = binding.find(column.header)) {
        if (i == model_.clock) file.clock_slot = file.plan.slots.size();
        file.plan.slots.push_back({i, *field});
        measurements.insert(*field);
      } else if (options_.outputs_optional && column.role == Column::Role::Output) {
        lacks_output = true;
        absent_outputs_.insert(csv::shown(column.header));
        if (output_suggestion_.empty()) output_suggestion_ = binding.nearest(column.header);
      } else if (const auto object = unlogged_object(model_, column, has_header)) {
        lacks_object = true;
        absent_objects_.insert(csv::shown(*object));
      } else {
        throw binding.absent(column.header);
      }
    }
    if (lacks_output) outputless_.add(file.name);
    if (lacks_object) objectless_.add(file.name);
    file.only_measurements = layout.least_fields == 1 ||
                             (!file.clock_slot && measurements.size() == layout.least_fields);
    const auto required = [&](const Column& column) {
      const auto field = binding.find(column.header);
      if (!field) throw binding.absent(column.header);
      return field;
    };
    if (!model_.episode.empty()) file.plan.episode = required(model_.episode[0]);
    if (model_.group && options_.groups) file.plan.group = required(*model_.group);
    if (label_.empty()) return;
    file.plan.label = binding.find(label_);
    if (file.plan.label) return;
    if (binding.has_misspelling(label_)) throw binding.absent(label_);
    if (unlabelled_.files == 0) no_label_ = binding.absent(label_);
    unlabelled_.add(file.name);
  }

  // Some files may lack labels. All may, if a finished policy has outputs to be judged by.
  void settle_labels() {
    if (unlabelled_.files == 0) return;
    if (unlabelled_.files == paths_.size()) {
      if (!options_.label.empty() || !model_.is_policy() || model_.evidence.empty()) {
        throw UserError(no_label_.place(unlabelled_.first, 1), no_label_.cause);
      }
      table_.labels = {};
    }
    warnings_.push_back(fmt::format("{} no label column {}; the frames there are unlabelled",
                                    unlabelled_.subject(), csv::shown(label_)));
  }

  void merge(File& file, const csv::Frames& frames, const csv::Position& position) {
    for (size_t slot = 0; slot < file.marks.size(); ++slot) {
      file.marks[slot].add(frames.marks[slot], position.first_line);
    }
    for (const auto& [column, remark] : frames.remarks) {
      if (!remarked_.insert(column).second) continue;
      warnings_.push_back(remark.place(file.name, position.first_line) + ": " + remark.cause);
    }
    if (frames.first_gap && !file.gap_line) file.gap_line = position.first_line + *frames.first_gap;
    if (frames.lines.empty()) return;
    if (position.first_line + frames.lines.back() > std::numeric_limits<uint32_t>::max()) {
      throw UserError(file.name, "the file has more lines than the limit of 4,294,967,295");
    }
    const size_t begin = table_.frames();
    append(file, frames, position);
    check_gap(file);
    add_episodes(file, frames, begin);
    if (file.plan.group) add_groups(file, frames, begin);
    if (file.clock_slot) check_clock(file, frames, begin);
    file.frames += frames.lines.size();
  }

  void append(const File& file, const csv::Frames& frames, const csv::Position& position) {
    const size_t begin = table_.frames();
    const size_t end = begin + frames.lines.size();
    // Room that is never written costs no memory, and saves copying as the columns grow.
    const auto grow = [&](auto& series, auto filling) {
      const auto expected = static_cast<size_t>(1.1 * static_cast<double>(end) / position.progress);
      if (series.capacity() < end) reserve_column(series, std::max(expected, begin + begin / 2));
      series.resize(end, filling);
      return series.data() + begin;
    };
    for (size_t i = 0; i < model_.columns.size(); ++i) {
      if (model_.columns[i].read) grow(table_.columns[i], no_value);
    }
    const size_t slots = file.plan.slots.size();
    for (size_t slot = 0; slot < slots; ++slot) {
      double* values = &table_.columns[file.plan.slots[slot].column][begin];
      for (size_t t = 0; t < end - begin; ++t) values[t] = frames.values[t * slots + slot];
    }
    if (!label_.empty()) std::ranges::copy(frames.labels, grow(table_.labels, unlabelled));
    std::ranges::transform(frames.lines, grow(table_.lines, 0U), [&](uint32_t line) {
      return static_cast<uint32_t>(position.first_line + line);
    });
  }

  void check_gap(const File& file) const {
    if (file.only_measurements && file.gap_line && *file.gap_line < table_.lines.back()) {
      throw UserError(Fault{}.place(file.name, *file.gap_line),
                      "this empty row could be a frame of missing values or no frame at all; write "
                      "NA in it, or delete it");
    }
  }

  void add_episodes(File& file, const csv::Frames& frames, size_t begin) {
    const auto start = [&](std::string name, size_t frame) {
      if (const size_t count = ++episode_names_[name]; count > 1)
        name += fmt::format(" ({})", count);
      if (!table_.episodes.empty()) table_.episodes.back().end = frame;
      table_.episodes.push_back({std::move(name), file.name, frame, frame});
    };
    if (file.frames == 0 && !file.plan.episode) start(file.title, begin);
    for (const auto& [frame, name] : frames.episodes) {
      if (name == file.episode) continue;
      file.episode = name;
      start(paths_.size() == 1 ? name : file.title + ':' + name, begin + frame);
    }
    table_.episodes.back().end = begin + frames.lines.size();
  }

  // Unlike an episode, a group is the same one in every file that names it.
  void add_groups(File& file, const csv::Frames& frames, size_t begin) {
    auto episode = std::ranges::upper_bound(table_.episodes, begin, {}, &Episode::end);
    const auto assign_before = [&](size_t frame) {
      for (; episode != table_.episodes.end() && episode->end <= frame; ++episode)
        episode->group = file.group;
    };
    for (const auto& [frame, name] : frames.groups) {
      assign_before(begin + frame);
      if (name != file.group && episode->begin < begin + frame) {
        throw UserError(
            Fault{0, *file.plan.group, {}}.place(file.name, table_.lines[begin + frame]),
            fmt::format("the group changes from {} to {} within episode {}; an episode belongs to "
                        "one group, so `episode` must name a column that changes here too",
                        csv::shown(file.group), csv::shown(name), csv::shown(episode->name)));
      }
      file.group = name;
    }
    assign_before(table_.frames());
  }

  void check_clock(File& file, const csv::Frames& frames, size_t begin) const {
    const auto fail = [&](size_t frame, const std::string& cause) {
      const Fault at{0, file.plan.slots[*file.clock_slot].field, {}};
      throw UserError(at.place(file.name, table_.lines[frame]),
                      "column " + csv::shown(model_.columns[*model_.clock].header) + cause);
    };
    for (const auto& [frame, form] : frames.clock_forms) {
      if (file.clock_form.empty()) file.clock_form = form;
      if (form == file.clock_form) continue;
      fail(begin + frame, fmt::format(" holds {} here, but {} above", form, file.clock_form));
    }
    const Series& clock = table_.columns[*model_.clock];
    auto episode = std::ranges::upper_bound(table_.episodes, begin, {}, &Episode::end);
    for (size_t t = begin; t < clock.size(); ++t) {
      if (t == episode->end) ++episode;
      if (t == episode->begin) file.time = no_value;
      if (clock[t] < file.time) {
        fail(t, fmt::format(" goes backwards, by {:g}; sort the rows or, if a new trial starts "
                            "here, name its column with `episode`",
                            file.time - clock[t]));
      }
      if (!std::isnan(clock[t])) file.time = clock[t];
    }
  }

  void close(const File& file, const csv::Layout& layout) {
    if (file.frames == 0) rowless_.add(file.name);
    if (layout.doubtful_row_names) row_named_.add(file.name);
    if (const auto fault = csv::Marks::ambiguity(file.marks, layout.marks)) {
      throw UserError(
          fault->place(file.name, 0),
          fmt::format("in column {}, {}", csv::shown(layout.headers[fault->field]), fault->cause));
    }
  }

  const Model& model_;
  const std::vector<std::string> paths_;
  const LoadOptions& options_;
  std::string label_;               // its header; empty if none is read
  std::vector<std::string> names_;  // every header that the program knows
  std::map<std::string, size_t> stems_;

  // Written as files are opened.
  SomeFiles unlabelled_;
  Fault no_label_;
  SomeFiles outputless_;
  std::set<std::string> absent_outputs_;
  std::string output_suggestion_;
  SomeFiles objectless_;
  std::set<std::string> absent_objects_;

  // Written as blocks are merged.
  Table table_;
  SomeFiles rowless_;
  SomeFiles row_named_;
  std::map<std::string, size_t> episode_names_;
  std::set<size_t> remarked_;
  std::vector<std::string> warnings_;
};

}  // namespace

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

Table load_paths(const Model& model, std::span<const std::string> paths,
                 const LoadOptions& options) {
  return Loader(model, data_files(paths), options).load();
}

}  // namespace pilot
