// How a file is laid out. The last rows of a sample show what its data looks like; the header is a
// line of about their width that has names where they have numbers.
#include "runtime/data/csv/layout.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <tuple>

#include "lang/ir/unit.hpp"
#include "runtime/data/csv/split.hpp"
#include "runtime/data/csv/text.hpp"
#include "runtime/data/csv/values.hpp"

namespace pilot::csv {
namespace {

constexpr size_t sampled_rows = 400;
constexpr size_t sampled_comments = 20'000;
constexpr size_t examined_rows = 16;

bool is_value(std::string_view cell) {
  double number = 0;
  return read_number(cell, number) ? !std::isnan(number) : read_instant(cell).has_value();
}

bool is_name(std::string_view cell) { return !is_missing(cell) && !is_value(cell); }

using Cells = std::vector<std::string>;

// Up to the last cell that is not empty.
size_t filled(const Cells& cells) {
  size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

// A row that is not empty.
struct Row {
  std::string_view text;  // with its line end
  size_t line = 0;
  size_t next_line = 0;
  size_t width = 0;
  bool comment = false;
  bool first_quoted = false;
};

// The start of a file, as one separator would split it.
class Sample {
 public:
  Sample(std::string_view head, char separator, std::span<const std::string> wanted)
      : head_(head), separator_(separator), wanted_(wanted) {
    Splitter splitter(head, separator);
    for (size_t counted = 0; counted < sampled_rows && rows_.size() < sampled_comments;) {
      const std::string_view rest = splitter.rest();
      const bool comment = rest.starts_with('#');
      if (!splitter.next(!is_remark(rest))) break;
      size_t empty = 0;
      while (empty < splitter.size() && splitter.cell(empty).empty()) ++empty;
      if (empty == splitter.size()) continue;
      rows_.push_back({rest.substr(0, rest.size() - splitter.rest().size()), splitter.line(),
                       splitter.lines_passed(), splitter.size(), comment, splitter.quoted(0)});
      counted += comment ? 0 : 1;
    }
    study_last_rows();
    choose_header();
  }

  bool empty() const { return rows_.empty(); }

  // How well the separator explains the file; nothing if it finds no table of several columns.
  std::optional<std::tuple<bool, size_t, double>> merit() const {
    if (empty()) return std::nullopt;
    const bool row_names = header_ + 1 < rows_.size() && rows_[header_ + 1].first_quoted;
    const bool several = width_ > 1 && (header_cells(header_).size() > 1 || row_names);
    if (several && score_.stands_out) return std::tuple(true, score_.matched, share_of_values_);
    if (splits_first_row()) return std::tuple(false, 0, 0);
    return std::nullopt;
  }

  bool is_certain() const {
    return header_ == 0 && score_.matched > 1 && score_.stands_out &&
           score_.matched == wanted_.size();
  }

  bool has_header_of(const Sample& other) const {
    return std::get<bool>(*merit()) && !other.empty() &&
           rows_[header_].line == other.rows_[other.header_].line;
  }

  Layout layout() const {
    Layout layout;
    layout.separator = separator_;
    layout.headers = header_cells(header_);
    layout.header_line = rows_[header_].line;
    layout.body_line = rows_[header_].next_line;
    layout.body_offset = rows_[header_].text.end() - head_.begin();
    if (score_.matched == 0) check_has_names(layout);

    std::vector<Cells> body;
    for (size_t i = header_ + 1; i < rows_.size() && body.size() < examined_rows; ++i) {
      if (!rows_[i].comment || rows_[i].width >= layout.headers.size()) body.push_back(cells(i));
    }
    layout.hash_cells =
        2 * std::ranges::count_if(body, [](const Cells& row) { return row[0].starts_with('#'); }) >
        std::ssize(body);
    if (!body.empty()) {
      line_up(layout, body, rows_[header_ + 1]);
      check_no_units(layout, body[0], rows_[header_ + 1].line);
      note_marks(layout, body);
    }
    layout.least_fields = filled(layout.headers);
    return layout;
  }

 private:
  // Of a row as the header. Earlier members count first.
  struct Score {
    bool stands_out = false;  // it is plausible, and as wide as the data
    size_t matched = 0;
    size_t names = 0;
    bool no_comment = false;
    bool tops_rows = false;  // no empty line follows

    auto operator<=>(const Score&) const = default;
  };

  // For files where no header stands out, such as those with only text or with no rows.
  bool splits_first_row() const {
    const auto first = std::ranges::find(rows_, false, &Row::comment);
    if (first == rows_.end() || first->width == 1) return false;
    if (separator_ == ' ') return width_ == 0 || first->width == width_;
    // A title may hold a comma though the table below has one column.
    const size_t second = first - rows_.begin() + 1;
    return width_ != 1 || second + 1 >= rows_.size() || !is_name(cells(second)[0]);
  }

  // Quotes in a remark need not pair up. `#,name` and `#id,name` are headers, or data.
  static bool is_remark(std::string_view text) {
    return text.starts_with("# ") || text.starts_with("##");
  }

  Cells cells(size_t row) const {
    Splitter splitter(rows_[row].text, separator_);
    splitter.next(!is_remark(rows_[row].text));
    Cells result;
    result.reserve(splitter.size());
    for (size_t i = 0; i < splitter.size(); ++i) result.emplace_back(splitter.cell(i));
    return result;
  }

  // NumPy and gnuplot write the header as a comment.
  Cells header_cells(size_t row) const {
    Cells names = cells(row);
    if (separator_ == ' ' && names.size() > 1 && names[0] == "#") names.erase(names.begin());
    return names;
  }

  void study_last_rows() {
    std::vector<size_t> last;
    for (size_t i = rows_.size(); i > 1 && last.size() < examined_rows / 2; --i) {
      if (!rows_[i - 1].comment) last.push_back(i - 1);
    }
    // The last row may be cut short.
    const auto width = [&](size_t i) { return i < last.size() ? rows_[last[i]].width : 0; };
    width_ = width(1) != 0 && width(1) == width(2) ? width(1) : width(0);
    numeric_.resize(width_);
    double bytes = 0;
    for (const size_t row : last) {
      bytes += static_cast<double>(rows_[row].text.size());
      if (rows_[row].width != width_) continue;
      const Cells values = cells(row);
      for (size_t i = 0; i < width_; ++i) {
        if (!is_value(values[i])) continue;
        numeric_[i] = true;
        share_of_values_ += static_cast<double>(values[i].size());
      }
    }
    if (bytes > 0) share_of_values_ /= bytes;
  }

  void choose_header() {
    for (size_t i = 0; i < rows_.size(); ++i) {
      const Cells names = header_cells(i);
      Score score{.matched = matches(names), .no_comment = !rows_[i].comment};
      if (score.matched > 0 || contrasts(names)) {
        score.stands_out = fits(names);
        score.names = std::ranges::count_if(std::set(names.begin(), names.end()), is_name);
        score.tops_rows = i + 1 < rows_.size() && rows_[i + 1].line == rows_[i].next_line;
      }
      if (i == 0 || score > score_) std::tie(header_, score_) = std::pair(i, score);
      // Rows of numbers are never skipped as a title.
      if (is_data(i)) break;
    }
  }

  bool is_data(size_t row) const {
    return !rows_[row].comment && rows_[row].width == width_ &&
           2 * static_cast<size_t>(std::ranges::count_if(cells(row), is_value)) > width_;
  }

  bool fits(const Cells& names) const {
    return filled(names) <= width_ && width_ <= names.size() + 1;
  }

  bool contrasts(const Cells& names) const {
    for (size_t i = 0; i < std::min(names.size(), width_); ++i) {
      const bool numeric = numeric_[i] || (width_ > names.size() && numeric_[i + 1]);
      if (numeric && is_name(names[i])) return true;
    }
    return false;
  }

  size_t matches(const Cells& names) const {
    std::set<std::string> found;
    for (size_t i = 0; i < names.size() && !wanted_.empty(); ++i) {
      std::string key = header_key(names[i]);
      if (std::ranges::binary_search(wanted_, key)) found.insert(std::move(key));
    }
    return found.size();
  }

  // pandas names columns 0, 1, 2 and so on.
  static void check_has_names(const Layout& layout) {
    const Cells& names = layout.headers;
    const size_t first = names[0].empty() ? 1 : 0;
    bool counts = true;
    for (size_t i = first; i < names.size(); ++i) counts &= names[i] == std::to_string(i - first);
    if (counts || std::ranges::any_of(names, is_name)) return;
    throw Fault{layout.header_line, 0, "there is no header; add a line that names the columns"};
  }

  // Without quotes, the extra field may as well come from a decimal comma or from tabs that align.
  static bool has_row_names(const std::vector<Cells>& body, bool quoted) {
    std::set<std::string_view> seen;
    double last = -1;
    for (const Cells& row : body) {
      if (row[0].empty() || !seen.insert(row[0]).second) return false;
      if (quoted) continue;
      if (row.size() > 1 && row[1].empty()) return false;
      if (double number = 0; read_number(row[0], number)) {
        if (!(number > last) || row[0].find_first_of(".,") != std::string::npos) return false;
        last = number;
      }
    }
    return true;
  }

  // A field more than the header is a trailing separator, or one of R's row names.
  void line_up(Layout& layout, const std::vector<Cells>& body, const Row& first) const {
    const size_t named = filled(layout.headers);
    const auto most = [&](const auto& test) {
      return 2 * std::ranges::count_if(body, test) > std::ssize(body);
    };
    if (most([&](const Cells& row) {
          return row.size() == layout.headers.size() + 1 && !row[named].empty();
        })) {
      if (!has_row_names(body, first.first_quoted)) return;
      layout.doubtful_row_names = !first.first_quoted && !is_name(body[0][0]);
      layout.headers.emplace(layout.headers.begin());
      layout.trailing_separator = layout.headers.back().empty();
    } else {
      layout.trailing_separator = most([&](const Cells& row) { return row.size() > named; });
    }
    // Under one name, `1,5` then `2,5` may be row names and values as well as decimals.
    bool numbered = separator_ != ',' && layout.headers.size() == 1 && body.size() > 1;
    for (size_t i = 0; i < body.size(); ++i) {
      numbered &= body[i][0].starts_with(std::to_string(i + 1) + ',') && !first.first_quoted;
    }
    if (numbered) {
      throw Fault{first.line, 0,
                  shown(body[0][0]) +
                      " could have a decimal comma or a row name; use decimal "
                      "points, or name both columns"};
    }
  }

  void check_no_units(const Layout& layout, const Cells& row, size_t line) const {
    if (std::ranges::any_of(row, is_value)) return;
    for (size_t i = 0; i < std::min({row.size(), width_, layout.headers.size()}); ++i) {
      if (!numeric_[i] || !is_name(row[i])) continue;
      if (row[i].starts_with('[') || row[i].starts_with('(') || Unit::try_parse(row[i])) {
        throw Fault{line, i,
                    shown(row[i]) +
                        " looks like a row of units under the header; delete the row, "
                        "and give the units in the program"};
      }
    }
  }

  void note_marks(Layout& layout, const std::vector<Cells>& body) const {
    if (head_.find(separator_ == ',' ? '"' : ',') == std::string_view::npos) return;
    for (size_t field = 0; field < layout.headers.size(); ++field) {
      size_t doubtful_commas = 0;
      for (const Cells& row : body) {
        double number = 0;
        if (field >= row.size() || !read_number(row[field], number)) continue;
        Marks marks;
        marks.note(row[field], 0, 0);
        layout.marks.add(marks);
        doubtful_commas += marks.doubts_commas() ? 1 : 0;
      }
      // Semicolons go with decimal commas, and a whole column of them has three decimals.
      if (separator_ == ';' && width_ > 1 && body.size() > 2 && doubtful_commas == body.size()) {
        layout.marks.trust_commas();
      }
    }
  }

  std::string_view head_;
  char separator_;
  std::span<const std::string> wanted_;
  std::vector<Row> rows_;
  size_t width_ = 0;            // of the rows of data
  std::vector<bool> numeric_;   // by field of those rows
  double share_of_values_ = 0;  // of their bytes
  size_t header_ = 0;
  Score score_;
};

}  // namespace

Layout find_layout(std::string_view head, std::span<const std::string> wanted) {
  std::optional<Sample> best;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    if (head.find(separator) == std::string_view::npos) continue;
    if (best && best->is_certain()) break;
    Sample sample(head, separator, wanted);
    // Spaces also stand within names, dates and numbers, and beside other separators.
    if (separator == ' ' && best && best->has_header_of(sample)) break;
    if (sample.merit() > (best ? best->merit() : std::nullopt)) best = std::move(sample);
  }
  if (!best) {
    // One column, whose commas are decimal unless they end its rows.
    const bool trailing = head.substr(0, head.find_last_not_of("\r\n") + 1).ends_with(',');
    best.emplace(head, trailing ? ',' : ';', wanted);
  }
  if (best->empty()) throw Fault{0, 0, "the file is empty"};
  return best->layout();
}

}  // namespace pilot::csv
