// What cells mean: numbers, text, labels, episodes and times.
#include "tests/input/reading.hpp"

namespace pilot::test {
namespace {

using Labels = std::vector<int8_t>;

Loaded column_of(const std::string& program, const std::vector<std::string>& cells) {
  std::string text = "n\tx\n";
  for (const std::string& cell : cells) text += "0\t" + cell + '\n';
  return load_text(program, text);
}

Loaded numbers(const std::vector<std::string>& cells) { return column_of("input x", cells); }

TEST_CASE("words for missing and for truth") {
  const Series missing =
      numbers({"", "NA", "nan", "NULL", "n/a", "#N/A", "None", "-nan", "."})["x"];
  CHECK(same(missing, Series(9, none)));
  CHECK(numbers({"true", "FALSE", "-inf", "1e999"})["x"] == Series{1, 0, -HUGE_VAL, HUGE_VAL});
  CHECK(same(column_of("input x missing \"?\", \"lost\", \"00\"", {"?", "Lost", "00", "0"})["x"],
             {none, none, none, 0}));
}

TEST_CASE("numbers are read to the nearest double") {
  CHECK(numbers({"1700000000.01", "0.1", "5e-324", "9007199254740993"})["x"] ==
        Series{1700000000.01, 0.1, 5e-324, 9007199254740992.0});
}

TEST_CASE("text in a number column is an error") {
  const std::string cell = GENERATE(as<std::string>(), "12abc", "1 2", "--1", "+-1", "1e", "0x10",
                                    "5%", "(3)", "3-", "#DIV/0!", "-", "..", "1,", "\uFF11");
  check_error(numbers({"1", cell}), "d.csv:3:2", "`" + cell + "` in column `x` is not a number");
}

TEST_CASE("a message shows a cell as plain text") {
  check_error(numbers({"1", "\x1B[31m"}), "d.csv:3:2", "`\\x1B[31m`");
  CHECK(numbers({"1", std::string(5000, 'a')}).error.size() < 300);
}

TEST_CASE("thousands separators are refused") {
  const std::string cell = GENERATE(as<std::string>(), "1,234.5", "1.234,5", "1 234",
                                    "1\u00A0234,5", "1,234,567", "1'234");
  check_error(numbers({"1", cell}), "d.csv:3:2", "thousands separators");
}

TEST_CASE("three digits after a mark are decimals only where the other numbers agree") {
  CHECK(numbers({"1.234", "2"})["x"] == Series{1.234, 2});
  CHECK(numbers({"1,234", "0,125"})["x"] == Series{1.234, 0.125});
  CHECK(load_text("input x", "x;y\n1,234;2,5\n")["x"] == Series{1.234});
  CHECK(load_text("input x", "x;y\n1,234;1\n2,234;1\n3,234;1\n")["x"][0] == 1.234);
  CHECK(load_text("input x", "x;y\n1.234;2,5\n1.5;1\n")["x"] == Series{1.234, 1.5});
  check_error(numbers({"2.5", "1,234"}), "d.csv:3:2", "decimals or thousands");
  check_error(numbers({"999", "1,234"}), "d.csv:3:2", "decimals or thousands");
  check_error(numbers({"1.234", "2,5"}), "d.csv:2:2", "decimal commas");
  check_error(load_text("input x", "x,y\n\"1,234\",2.5\n"), "d.csv:2:1", "decimal points");
  check_error(load_text("input x", "x;y\n1.234;2,5\n"), "d.csv:2:1", "decimal commas");
}

TEST_CASE("a column that is compared with text") {
  const std::string program =
      "input x missing \"?\"\nrule A -> B when x == \"caf\u00E9\" or x == \"NA\"";
  const Loaded loaded = column_of(program, {"cafe\u0301", "NA", "None", "", "?", "Caf\u00E9"});
  const auto& texts = loaded.model.columns[0].texts;
  const double cafe = texts[0] == "NA" ? 1 : 0;
  CHECK(same(loaded["x"], {cafe, 1 - cafe, -1, none, none, -1}));
  REQUIRE(loaded.warnings.size() == 1);
  CHECK(contains(loaded.warnings[0], "d.csv:7:2"));
  check_error(column_of(program, {"caf\xE9"}), "d.csv:2:2", "UTF-8");
}

TEST_CASE("labels by name and position") {
  CHECK(column_of("label \"x\" missing 7, \"?\"", {"A", "b", "1", "0.0", "", "NA", "7.0", "?"})
            .table.labels == Labels{0, 1, 1, 0, -1, -1, -1, -1});
  CHECK(column_of("actions NA, B\nlabel \"x\"", {"na", "B"}).table.labels == Labels{0, 1});
  for (const char* cell : {"2", "-1", "0.5", "C"}) {
    check_error(column_of("label \"x\"", {"A", cell}), "d.csv:3:2", "stands for no action");
  }
  check_error(column_of("actions LEFT, RIGHT\nlabel \"x\"", {"rihgt"}), "d.csv:2:2", "`RIGHT`?");
}

TEST_CASE("labels by code") {
  const std::string program = "actions A = 1 | 5, B = \"turn left\"\nlabel \"x\"";
  CHECK(column_of(program, {"1", "5.0", "Turn Left"}).table.labels == Labels{0, 0, 1});
  check_error(column_of(program, {"0"}), "d.csv:2:2", "stands for no action");
}

TEST_CASE("a change in the episode column starts an episode") {
  const Loaded loaded =
      column_of("episode \"x\"", {"1", "1.0", "b", "90071992547409921", "90071992547409922"});
  std::vector<std::string> names;
  names.reserve(loaded.table.episodes.size());
  for (const Episode& episode : loaded.table.episodes) names.push_back(episode.name);
  CHECK(names == std::vector<std::string>{"1", "b", "90071992547409921", "90071992547409922"});
  CHECK(loaded.table.episodes[0].frames() == 2);
  check_error(column_of("episode \"x\"", {"1", ""}), "d.csv:3:2", "fill it in");
}

TEST_CASE("dates become the clock's unit") {
  CHECK(column_of("time \"x\" [s]\ngaps over 1e12",
                  {"1970-01-02", "2024-02-29T12:00", "2024-02-29 12:00:00.25"})["time"] ==
        Series{86400, 1709208000, 1709208000.25});
  CHECK(column_of("time \"x\" [ms]\ngaps over 1e12",
                  {"1970-01-01T01:00:00.125+01:00", "1970-01-01T00:00:01Z",
                   "1970-01-01T00:00:00-0030"})["time"] == Series{125, 1000, 1800000});
  CHECK(column_of("time \"x\" [s]", {"9:00:01,5"})["time"] == Series{32401.5});
  for (const char* cell : {"2023-02-29", "01/02/2024", "12:30", "2024-01-01T25:00"}) {
    check_error(column_of("time \"x\" [s]", {cell}), "d.csv:2:2", "a date like");
  }
  check_error(column_of("time \"x\" [s]", {"5", "2024-01-01"}), "d.csv:3:2", "a number above");
  check_error(column_of("time \"x\" [s]", {"2024-01-01T00:00", "2024-01-02T00:00Z"}), "d.csv:3:2",
              "time zone");
  check_error(numbers({"2024-01-01"}), "d.csv:2:2", "only the `time` column");
}

TEST_CASE("time runs forwards within an episode") {
  check_error(column_of("time \"x\" [s]", {"1", "2", "NA", "1.5"}), "d.csv:5:2", "backwards");
  const Loaded loaded =
      load_text("time \"t\" [s]\nepisode \"e\"", "e,t\na,4\na,5\na,6\nb,0\nb,1\n");
  CHECK(loaded["time"] == Series{4, 5, 6, 0, 1});
  CHECK(median_step(loaded.model, loaded.table) == 1);
}

TEST_CASE("the median step must be near `every`") {
  const auto stepping = [](const std::string& step) {
    return column_of("time \"x\" [ms]\nevery 0.03 [s]", {"0", step});
  };
  CHECK(stepping("45").error.empty());
  CHECK(stepping("20").error.empty());
  check_error(stepping("46"), "d.csv", "is 46 [ms], but the program says `every 30 [ms]`");
  check_error(stepping("19"), "d.csv", "median step");
}

}  // namespace
}  // namespace pilot::test
