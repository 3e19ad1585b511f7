// What each column of some data files holds: tallied block by block, and joined in order.
#include "runtime/data/survey.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <deque>
#include <map>
#include <memory>

#include "runtime/data/csv/scan.hpp"
#include "runtime/data/csv/short_number.hpp"
#include "runtime/data/csv/text.hpp"
#include "runtime/data/load.hpp"

namespace pilot {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Range {
  double least = infinity;
  double greatest = -infinity;

  // NaN changes nothing.
  void add(double value) { add({value, value}); }
  void add(Range other) {
    least = other.least < least ? other.least : least;
    greatest = other.greatest > greatest ? other.greatest : greatest;
  }
};

// A present cell.
struct Value {
  uint64_t identity = 0;  // a number's bits, or a hash of text
  double number = std::numeric_limits<double>::quiet_NaN();
};

// Of consecutive cells of a column.
struct Tally {
  size_t present = 0;
  size_t missing = 0;
  size_t numbers = 0;
  size_t dates = 0;
  size_t nones = 0;  // `None`: missing among numbers, and a word among words
  size_t runs = 0;
  bool whole = true;
  Range range;
  Range steps;
  std::optional<Value> first;
  std::optional<Value> last;
  std::vector<uint64_t> identities;  // of `values`
  std::vector<std::string> values;

  void add(std::string_view cell, bool wants_values) {
    Value value;
    if (csv::read_cell_number(cell, value.number)) {
      if (std::isnan(value.number)) {
        ++missing;
        if (csv::is_missing(cell) || csv::caseless(cell) != "none") return;
        ++nones;
        if (wants_values) remember(none_identity, cell);
        return;
      }
      ++numbers;
    } else if (const auto instant = csv::read_instant(cell)) {
      value.number = static_cast<double>(instant->seconds);
      ++dates;
    } else {
      value = {std::hash<std::string_view>()(cell)};
    }
    if (!std::isnan(value.number)) value.identity = std::bit_cast<uint64_t>(value.number + 0.0);
    ++present;
    if (!first) first = value;
    if (!follow(value)) return;
    ++runs;
    range.add(value.number);
    whole = whole && (value.number == std::floor(value.number) || std::isnan(value.number));
    if (wants_values) remember(value.identity, cell);
  }

  void join(const Tally& later) {
    present += later.present;
    missing += later.missing;
    numbers += later.numbers;
    dates += later.dates;
    nones += later.nones;
    runs += later.runs;
    if (later.first && !follow(*later.first)) --runs;
    if (later.last) last = later.last;
    whole = whole && later.whole;
    range.add(later.range);
    steps.add(later.steps);
    for (size_t i = 0; i < later.values.size(); ++i) remember(later.identities[i], later.values[i]);
  }

  // Whether the value starts a run.
  bool follow(Value value) {
    const bool changes = !last || last->identity != value.identity;
    if (last) steps.add(value.number - last->number);
    last = value;
    return changes;
  }

  // One more than is reported, in case `None` has to go.
  bool full() const { return values.size() > ColumnSurvey::most_values; }

  void remember(uint64_t identity, std::string_view cell) {
    if (full() || std::ranges::find(identities, identity) != identities.end()) return;
    identities.push_back(identity);
    values.emplace_back(cell);
  }

  static constexpr uint64_t none_identity = ~uint64_t{0};
};

struct Entry {
  std::string header;
  size_t files = 0;
  bool repeated = false;
  Tally tally;
  std::atomic<bool> full = false;  // tells the parsers that no more values are wanted

  ColumnSurvey finish(size_t all_files) {
    using Kind = ColumnSurvey::Kind;
    ColumnSurvey column{.header = header,
                        .kind = tally.numbers == tally.present ? Kind::Number
                                : tally.dates == tally.present ? Kind::Date
                                                               : Kind::Text,
                        .everywhere = files == all_files,
                        .repeated = repeated,
                        .present = tally.present,
                        .missing = tally.missing,
                        .numbers = tally.numbers,
                        .runs = tally.runs};
    const bool text = column.kind == Kind::Text;
    for (size_t i = 0; i < tally.values.size(); ++i) {
      const bool counts = text || tally.identities[i] != Tally::none_identity;
      if (counts && column.values.size() < ColumnSurvey::most_values) {
        column.values.push_back(tally.values[i]);
      }
    }
    if (text) {
      column.present += tally.nones;
      column.missing -= tally.nones;
    }
    if (tally.numbers + tally.dates == 0) return column;
    column.least = tally.range.least;
    column.greatest = tally.range.greatest;
    column.whole = tally.whole;
    const Range steps = tally.steps;
    column.rises = !text && steps.least >= 0 && steps.greatest > 0;
    // Steps between large numbers are rounded.
    const double rounding = 4 * std::numeric_limits<double>::epsilon() *
                            std::max(std::abs(column.least), std::abs(column.greatest));
    column.constant_step = column.rises && steps.least > 0 && std::isfinite(rounding) &&
                           steps.greatest - steps.least <= 1e-6 * steps.least + rounding;
    return column;
  }
};

class Surveyor {
 public:
  csv::Parse open(const csv::Layout& layout) {
    const auto fields = std::make_shared<Fields>(bind(layout));
    return [fields](csv::Rows& rows) -> csv::Merge {
      std::vector<Tally> tallies(fields->size());
      while (rows.next()) {
        for (size_t i = 0; i < tallies.size(); ++i) {
          const auto [field, entry] = (*fields)[i];
          tallies[i].add(rows.cell(field), !entry->full.load(std::memory_order_relaxed));
        }
      }
      return [fields, tallies = std::move(tallies)](const csv::Position& position) {
        for (size_t i = 0; i < tallies.size(); ++i) {
          Entry& entry = *(*fields)[i].second;
          entry.tally.join(tallies[i]);
          if (entry.tally.full() && !entry.full) entry.full = true;
          if (position.ends_file) entry.tally.last.reset();
        }
      };
    };
  }

  std::vector<ColumnSurvey> finish(size_t files) {
    std::vector<ColumnSurvey> columns;
    columns.reserve(entries_.size());
    for (Entry& entry : entries_) columns.push_back(entry.finish(files));
    return columns;
  }

 private:
  using Fields = std::vector<std::pair<size_t, Entry*>>;

  // Headers are one column if load() would take one for the other.
  Fields bind(const csv::Layout& layout) {
    std::map<std::string, size_t> alike;
    for (const std::string& header : layout.headers) ++alike[csv::header_key(header)];
    Fields fields;
    std::map<std::string_view, Entry*> seen;
    for (size_t field = 0; field < layout.headers.size(); ++field) {
      const std::string& header = layout.headers[field];
      if (header.empty()) continue;
      if (!csv::is_utf8(header)) {
        throw csv::Fault{layout.header_line, field,
                         csv::shown(header) + ' ' + csv::why_no_number(header)};
      }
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
};

}  // namespace

std::vector<ColumnSurvey> survey(std::span<const std::string> paths) {
  const std::vector<std::string> files = data_files(paths);
  Surveyor surveyor;
  csv::scan(files, {},
            [&](size_t /*file*/, const csv::Layout& layout) { return surveyor.open(layout); });
  return surveyor.finish(files.size());
}

}  // namespace pilot
