// Files and sheets differ only in how their cells are read.
#include "runtime/data/load.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>

#include "runtime/data/csv/source.hpp"
#include "runtime/data/episodes.hpp"

namespace pilot {
namespace {

std::string stem(const std::string& path) {
  return std::filesystem::path(csv::file_name(path)).stem().string();
}

void read(const Model& model, std::span<const std::string> files, csv::Planner& planner,
          Gatherer& gatherer) {
  std::map<std::string, size_t> stems;
  for (const std::string& path : files) ++stems[stem(path)];
  csv::scan(files, planner.wanted(), [&](size_t index, const csv::Layout& layout) -> csv::Parse {
    const std::string name = csv::file_name(files[index]);
    const std::string title = stems.at(stem(files[index])) == 1 ? stem(files[index]) : name;
    const auto origin = std::make_shared<Origin>(Origin{name, title, planner.plan(name, layout)});
    return [&, origin](csv::Rows& rows) -> csv::Merge {
      return [&, origin, frames = read_frames(model, origin->plan, rows)](const csv::Position& at) {
        if (at.starts_file) gatherer.open(*origin);
        gatherer.add(frames, at);
        if (!at.ends_file) return;
        gatherer.check_marks(layout);
        gatherer.close();
      };
    };
  });
}

// To the microsecond, which is all that a double holds of a date, and rounded as a file's would be.
void to_unit(const Unit& unit, std::span<double> seconds) {
  const double per_second = Unit::try_parse("s")->in(unit);
  for (double& time : seconds) {
    if (!std::isfinite(time)) continue;
    const double whole = std::floor(time);
    time =
        static_cast<double>((whole + std::floor((time - whole) * 1e6 + 0.5) / 1e6L) * per_second);
  }
}

// `done` and `all` count the rows of all sheets.
void read(const Model& model, const Sheet& sheet, csv::Planner& planner, Gatherer& gatherer,
          size_t& done, size_t all) {
  csv::SheetRows rows(sheet);
  csv::Layout layout{.least_fields = sheet.columns.size()};
  for (const SheetColumn& column : sheet.columns) layout.headers.push_back(column.header);
  Origin origin{.name = sheet.name, .title = sheet.name, .sheet = true};
  size_t first_line = 1;
  try {
    origin.plan = planner.plan(sheet.name, layout);
    // Numbers that are wanted as numbers, and a clock's dates, go straight into the table.
    std::vector<csv::Plan::Slot> copied;
    std::erase_if(origin.plan.slots, [&](const csv::Plan::Slot& slot) {
      const SheetColumn::Kind kind = sheet.columns[slot.field].kind;
      const bool plain = (kind == SheetColumn::Kind::Numbers ||
                          (kind == SheetColumn::Kind::Dates && slot.column == model.clock)) &&
                         csv::takes_numbers(model.columns[slot.column]);
      if (plain) copied.push_back(slot);
      return plain;
    });
    gatherer.open(origin);
    constexpr size_t block = 4096;
    for (size_t begin = 0; begin < rows.size(); begin += block) {
      const size_t count = std::min(block, rows.size() - begin);
      rows.select(begin, begin + count);
      first_line = begin + 2;
      done += count;
      const size_t at =
          gatherer.add(read_frames(model, origin.plan, rows),
                       {.first_line = first_line,
                        .progress = static_cast<double>(done) / static_cast<double>(all)});
      for (const csv::Plan::Slot& slot : copied) {
        const std::span cells(&gatherer.column(slot.column)[at], count);
        sheet.columns[slot.field].numbers.copy(begin, cells);
        if (sheet.columns[slot.field].kind == SheetColumn::Kind::Dates)
          to_unit(model.columns[slot.column].unit, cells);
        for (double& x : cells) x = std::isnan(x) ? missing_value : x;
      }
    }
  } catch (const csv::Fault& fault) {
    throw fault.at(origin.place(first_line + fault.line, fault.field));
  }
  gatherer.check_marks(layout);
  gatherer.close();
}

void read(const Model& model, std::span<const Sheet> sheets, csv::Planner& planner,
          Gatherer& gatherer) {
  size_t all = 0;
  for (const Sheet& sheet : sheets) all += sheet.columns.empty() ? 0 : sheet.columns[0].rows();
  size_t done = 0;
  for (const Sheet& sheet : sheets) read(model, sheet, planner, gatherer, done, all);
}

template <class Source>
Table load_all(const Model& model, const std::vector<Source>& sources, const LoadOptions& options) {
  if (sources.empty()) throw UserError("no data was given");
  csv::Planner planner(model, options);
  Gatherer gatherer(model, planner, options.warn, sources.size() > 1);
  read(model, std::span(sources), planner, gatherer);
  Gathered rows = gatherer.take();
  gatherer.finish();
  planner.finish(std::is_same_v<Source, Sheet>);
  Sorter sorter(model, gatherer, options.warn);
  Table table = sorter.sort(std::move(rows));
  sorter.report();
  return table;
}

}  // namespace

Table load_paths(const Model& model, std::span<const std::string> paths,
                 const LoadOptions& options) {
  return load_all(model, data_files(paths), options);
}

Table load(const Model& model, const Recordings& recordings, const LoadOptions& options) {
  const auto* sheets = std::get_if<std::vector<Sheet>>(&recordings);
  return sheets != nullptr ? load_all(model, *sheets, options)
                           : load_paths(model, std::get<0>(recordings), options);
}

}  // namespace pilot
