// The cells of each column are read block by block, and joined in order.
#include "runtime/data/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <memory>
#include <unordered_map>

#include "lang/ir/graph.hpp"
#include "runtime/data/csv/scan.hpp"
#include "runtime/data/csv/sheet_rows.hpp"
#include "runtime/data/csv/short_number.hpp"
#include "runtime/data/csv/text.hpp"
#include "runtime/data/load.hpp"

namespace pilot {
namespace {

constexpr size_t most_spellings = 65;

// Numbers for texts, in order of appearance.
struct Dictionary {
  std::vector<std::string> texts;
  std::unordered_map<std::string, double> codes;

  double code(const std::string& text, size_t most = SIZE_MAX) {
    if (const auto known = codes.find(text); known != codes.end()) return known->second;
    if (texts.size() >= most)
      return static_cast<double>(most + (std::hash<std::string>()(text) >> 12U));
    texts.push_back(text);
    return codes[text] = static_cast<double>(texts.size() - 1);
  }
};

// Consecutive cells of a column.
struct Cells {
  Series values;
  std::vector<bool> is_text;  // then the value is its code
  Dictionary dictionary;
  std::map<double, std::string> spellings;
  size_t numbers = 0;
  size_t dates = 0;
  bool day_first = false;
  std::vector<std::pair<size_t, double>> if_day_first;  // what to add then, and where

  void put(double value, bool text = false) {
    values.push_back(value + 0.0);
    is_text.push_back(text);
  }

  void add(std::string_view cell, bool spell) {
    double number = 0;
    const bool is_number = csv::read_cell_number(cell, number);
    if (is_number && !std::isnan(number)) {
      ++numbers;
    } else if (is_number && (csv::is_missing(cell) || csv::caseless(cell) != "none")) {
      return put(missing_value);  // `None` is missing among numbers, but a word among words
    } else if (const auto instant = csv::read_instant(cell)) {
      ++dates;
      number = static_cast<double>(instant->seconds);
      day_first = day_first || instant->order == csv::Instant::Order::DayFirst;
      if (instant->if_day_first != 0)
        if_day_first.emplace_back(values.size(), instant->if_day_first);
    } else {
      return put(dictionary.code(std::string(cell)), true);
    }
    if (spell && spellings.size() < most_spellings) spellings.try_emplace(number, cell);
    put(number);
  }

  void pad(size_t rows) {
    values.resize(rows, missing_value);
    is_text.resize(rows);
  }

  void join(const Cells& later) {
    Series codes;
    for (const std::string& text : later.dictionary.texts)
      codes.push_back(dictionary.code(csv::is_utf8(text) ? csv::composed(text) : text,
                                      ColumnSurvey::most_texts));
    const size_t begin = values.size();
    values.insert(values.end(), later.values.begin(), later.values.end());
    is_text.resize(values.size());
    for (size_t i = 0; i < later.values.size() && !codes.empty(); ++i) {
      if (!later.is_text[i]) continue;
      values[begin + i] = codes[static_cast<size_t>(later.values[i])];
      is_text[begin + i] = true;
    }
    if (spellings.size() < most_spellings)
      spellings.insert(later.spellings.begin(), later.spellings.end());
    numbers += later.numbers;
    dates += later.dates;
    day_first = day_first || later.day_first;
    for (const auto& [row, shift] : later.if_day_first)
      if_day_first.emplace_back(begin + row, shift);
  }
};

struct Entry {
  std::string header;
  size_t files = 0;
  bool repeated = false;
  Cells cells;
  std::atomic<bool> spelt = false;  // tells the parsers that no more spellings are wanted

  void join(const Cells& later, size_t first_row) {
    cells.pad(first_row);
    cells.join(later);
    if (cells.spellings.size() >= most_spellings && !spelt) spelt = true;
  }

  ColumnSurvey finish(size_t all_files, size_t rows) {
    using Kind = ColumnSurvey::Kind;
    cells.pad(rows);
    for (const auto& [row, shift] : cells.if_day_first)
      cells.values[row] += cells.day_first ? shift : 0;
    ColumnSurvey column{.header = header,
                        .kind = cells.dates > 0 ? Kind::Date : Kind::Number,
                        .everywhere = files == all_files,
                        .repeated = repeated,
                        .cells = std::move(cells.values),
                        .texts = cells.dictionary.texts,
                        .spellings = std::move(cells.spellings)};
    std::erase_if(column.texts, [](const auto& text) { return csv::caseless(text) == "none"; });
    const bool strays = column.texts.size() <= 4 && column.spellings.size() > 12;
    if (!(column.texts.empty() || strays) || (cells.dates > 0 && cells.numbers > 0))
      column.kind = Kind::Text;
    for (size_t row = 0; row < rows; ++row) {
      double& cell = column.cells[row];
      if (column.kind != Kind::Text) {
        if (cells.is_text[row]) cell = missing_value;
      } else if (!cells.is_text[row] && !std::isnan(cell)) {
        const auto known = column.spellings.find(cell);
        cell = cells.dictionary.code(
            known == column.spellings.end() ? fmt::format("{}", cell) : known->second,
            ColumnSurvey::most_texts);
      }
    }
    if (column.kind == Kind::Text) column.texts = std::move(cells.dictionary.texts);
    return column;
  }
};

class Surveyor {
 public:
  csv::Parse open(const csv::Layout& layout) {
    const auto fields = std::make_shared<Fields>(bind(layout.headers, layout.header_line));
    return [this, fields](csv::Rows& rows) -> csv::Merge {
      return [this, fields, block = read(*fields, rows)](const csv::Position& position) {
        join(*fields, block, position.ends_file);
      };
    };
  }

  void add(const Sheet& sheet) try {
    std::vector<std::string> headers;
    for (const SheetColumn& column : sheet.columns) headers.push_back(column.header);
    const Fields fields = bind(headers, 0);
    csv::SheetRows rows(sheet);
    rows.select(0, rows.size());
    join(fields, read(fields, rows), true);
  } catch (const csv::Fault&) {
    throw UserError(sheet.name, "a column's name is not UTF-8");
  }

  Survey finish() {
    Survey found{.file_ends = file_ends_};
    for (Entry& entry : entries_) found.columns.push_back(entry.finish(file_ends_.size(), rows_));
    return found;
  }

 private:
  using Fields = std::vector<std::pair<size_t, Entry*>>;

  static std::vector<Cells> read(const Fields& fields, auto& rows) {
    std::vector<Cells> block(fields.size());
    while (rows.next()) {
      for (size_t i = 0; i < block.size(); ++i) {
        const auto [field, entry] = fields[i];
        if (block[i].values.empty()) block[i].values.reserve(rows.expected());
        block[i].add(rows.cell(field), !entry->spelt.load(std::memory_order_relaxed));
      }
    }
    return block;
  }

  void join(const Fields& fields, const std::vector<Cells>& block, bool ends_file) {
    for (size_t i = 0; i < block.size(); ++i) fields[i].second->join(block[i], rows_);
    rows_ += block.empty() ? 0 : block[0].values.size();
    if (ends_file) file_ends_.push_back(rows_);
  }

  // Headers are one column if load() would take one for the other.
  Fields bind(const std::vector<std::string>& headers, size_t line) {
    std::map<std::string, size_t> alike;
    for (const std::string& header : headers) ++alike[csv::header_key(header)];
    Fields fields;
    std::map<std::string_view, Entry*> seen;
    for (size_t field = 0; field < headers.size(); ++field) {
      const std::string& header = headers[field];
      if (header.empty()) continue;
      if (!csv::is_utf8(header))
        throw csv::Fault{line, field, csv::shown(header) + ' ' + csv::why_no_number(header)};
      if (seen.contains(header)) {
        seen[header]->repeated = true;
        continue;
      }
      const std::string key = csv::header_key(header);
      Entry*& entry = by_header_[header];
      if (entry == nullptr && alike[key] == 1) entry = by_key_[key];
      if (entry == nullptr) (entry = by_key_[key] = &entries_.emplace_back())->header = header;
      ++entry->files;
      seen[header] = entry;
      fields.emplace_back(field, entry);
    }
    return fields;
  }

  std::deque<Entry> entries_;
  std::map<std::string, Entry*> by_header_;
  std::map<std::string, Entry*> by_key_;
  size_t rows_ = 0;
  std::vector<size_t> file_ends_;
};

}  // namespace

Survey survey(const Recordings& recordings) {
  Surveyor surveyor;
  if (const auto* sheets = std::get_if<std::vector<Sheet>>(&recordings)) {
    for (const Sheet& sheet : *sheets) surveyor.add(sheet);
  } else {
    csv::scan(data_files(std::get<std::vector<std::string>>(recordings)), {},
              [&](size_t /*file*/, const csv::Layout& layout) { return surveyor.open(layout); });
  }
  return surveyor.finish();
}

}  // namespace pilot
