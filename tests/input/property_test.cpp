// Random tables, written in random dialects, read back exactly.
#include <fmt/core.h>

#include <random>

#include "tests/input/reading.hpp"

namespace pilot::test {
namespace {

const std::string program = "label \"mode\"\nepisode \"trial\"\ninput x\ninput y";

class Writer {
 public:
  Writer(unsigned seed, size_t rows) : random_(seed) {
    separator_ = pick({",", ", ", ";", "\t", " ", "   "});
    line_end_ = pick({"\n", "\r\n", "\r"});
    commas_ = separator_[0] != ',' && chance(2);
    quote_all_ = chance(4);
    trailing_ = chance(4);
    const bool row_names = chance(4);
    std::ranges::shuffle(order_, random_);

    text = pick({"", "\xEF\xBB\xBF"});
    if (chance(3)) add_line(pick({"Session 4, second try", "# x, y; \"z", "Gaze data"}));
    add_row("", {pick({"x", "X"}), "y", pick({"mode", "M\u00F6de"}), "trial", "note"});
    for (size_t row = 0; row < rows; ++row) {
      if (chance(20)) add_line(pick({"", "  "}));
      if (row == 0 || chance(50)) starts.push_back(row);
      lines.push_back(line_);
      labels.push_back(static_cast<int8_t>(random_() % 2));
      add_row(row_names ? std::to_string(row + 1) : "",
              {number(x), number(y), labels.back() == 0 ? pick({"A", "0"}) : pick({"b", "1.0"}),
               std::to_string(starts.size()),
               pick({"ok", "a, b; c", "say \"hi\"", "two\nlines", "\"\n\"", "\u65E5\u672C"})});
    }
    if (chance(2)) text.resize(text.size() - line_end_.size());
  }

  std::string text;
  Series x;
  Series y;
  std::vector<int8_t> labels;
  std::vector<uint32_t> lines;
  std::vector<size_t> starts;

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string number(Series& series) {
    if (chance(10)) {
      series.push_back(none);
      return pick({"NA", "NaN", "null"});
    }
    const double scale = std::pow(10, static_cast<int>(random_() % 25) - 12);
    const double value = std::normal_distribution<double>(0, scale)(random_);
    series.push_back(chance(4) ? std::round(value) : value);
    std::string cell = fmt::format("{}", series.back());
    if (commas_) std::ranges::replace(cell, '.', ',');
    return cell;
  }

  void add_row(const std::string& name, const std::vector<std::string>& cells) {
    std::string row = name.empty() ? "" : '"' + name + '"' + separator_;
    for (const size_t field : order_) {
      const bool quoted = quote_all_ || cells[field].find_first_of(" \n\"") != std::string::npos;
      if (quoted) row += '"';
      for (const char c : cells[field]) row.append(c == '"' ? 2 : 1, c);
      if (quoted) row += '"';
      if (trailing_ || field != order_.back()) row += separator_;
    }
    add_line(row);
  }

  void add_line(const std::string& line) {
    text += line + line_end_;
    line_ += 1 + std::ranges::count(line, '\n');
  }

  std::mt19937 random_;
  std::string separator_;
  std::string line_end_;
  bool commas_ = false;
  bool quote_all_ = false;
  bool trailing_ = false;
  std::vector<size_t> order_{0, 1, 2, 3, 4};
  uint32_t line_ = 1;
};

void check_round_trip(unsigned seed, size_t rows) {
  const Writer written(seed, rows);
  INFO("seed " << seed << '\n' << written.text.substr(0, 600));
  const Loaded loaded = load_text(program, written.text);
  REQUIRE(same(loaded["x"], written.x));
  REQUIRE(same(loaded["y"], written.y));
  REQUIRE((loaded.table.labels == written.labels));
  REQUIRE((loaded.table.lines == written.lines));
  REQUIRE(std::ranges::equal(loaded.table.episodes, written.starts, {}, &Episode::begin));
}

TEST_CASE("small tables read back exactly in any dialect") {
  for (unsigned seed = 0; seed < 1000; ++seed) check_round_trip(seed, 1 + seed % 12);
}

TEST_CASE("tables of many blocks read back exactly in any dialect") {
  for (unsigned seed = 0; seed < 12; ++seed) check_round_trip(seed, 15'000);
}

TEST_CASE("short numbers are read just as strtod reads them") {
  std::mt19937 random(1);
  const auto digits = [&](size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random() % 10);
    return text;
  };
  std::string text = "x\n";
  Series expected;
  for (int i = 0; i < 50'000; ++i) {
    std::string cell = (random() % 2 == 0 ? "-" : "") + digits(1 + random() % 10);
    if (random() % 4 != 0) cell += '.' + digits(random() % 11);
    expected.push_back(std::strtod(cell.c_str(), nullptr));
    text += cell + '\n';
  }
  CHECK(same(load_text("input x", text)["x"], expected));
}

TEST_CASE("the first fault in the data is the one reported") {
  std::mt19937 random(1);
  for (int round = 0; round < 5; ++round) {
    constexpr size_t rows = 150'000;
    const size_t first = random() % rows;
    std::string text = "x,y\n";
    for (size_t row = 0; row < rows; ++row) {
      text += row >= first && (row - first) % 1000 == 0 ? "1.25,bad\n" : "1.25,2.5\n";
    }
    check_error(load_files("input x\ninput y", {{"a.csv", text}, {"b.csv", ""}}),
                fmt::format("a.csv:{}:2", first + 2), "`bad`");
  }
}

}  // namespace
}  // namespace pilot::test
