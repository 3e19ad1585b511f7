// Columns in memory give the table that their CSV gives.
#include <fmt/core.h>

#include <cstring>
#include <random>

#include "tests/input/reading.hpp"

namespace pilot::test {
namespace {

using Kind = SheetColumn::Kind;

std::string error_of(const std::string& program, const Sheet& sheet,
                     const LoadOptions& options = {}) {
  try {
    load(compile(parse(program)), std::vector{sheet}, options);
  } catch (const UserError& error) {
    return error.what();
  }
  return {};
}

TEST_CASE("a sheet gives the same table as its CSV, to the bit") {
  const std::string program = R"(actions A = 1, B = 5
label "mode" missing 9
episode "who", "trial"
group "who"
time "t" [ms]
input x missing "-1"
input y
input road
rule A -> B when x > y and road == "urban")";
  std::mt19937 random(1);
  const std::vector<std::string> people{"al", "bo"};
  const std::vector<std::string> roads{"rural", " urban", "NA"};
  Series t;
  Series x;
  Series y;
  Series mode;
  Series trial;
  std::vector<int32_t> who;
  std::vector<int32_t> road;
  std::string text = "T,x,Y,mode,trial,who,road\n";
  for (int row = 0, step = 0; row < 10'000; ++row) {
    if (row % 2 == 0) step += random() % 50 == 0 ? 4 : 1;
    t.push_back(1704067200 + step / 100.0);
    x.push_back(static_cast<int>(random() % 5) - 1);
    y.push_back(random() % 9 == 0 ? -none : std::normal_distribution()(random));
    mode.push_back(std::array{1.0, 5.0, 9.0, none}[random() % 4]);
    trial.push_back(std::floor(row / 3000.0));
    who.push_back(row % 2);
    road.push_back(static_cast<int>(random() % 4) - 1);
    const auto cell = [](double value) {
      return std::isnan(value) ? "" : fmt::format("{}", value);
    };
    text += fmt::format("2024-01-01 00:00:{:05.2f},{},{},{},{:.1f},{},{}\n", step / 100.0, x.back(),
                        cell(y.back()), cell(mode.back()), trial.back(), people[who.back()],
                        road.back() < 0 ? "" : roads[road.back()]);
  }
  const Loaded file = load_text(program, text);
  INFO(file.error);
  const Sheet sheet{"d",
                    {{"T", Kind::Dates, t},
                     {"x", Kind::Numbers, x},
                     {"Y", Kind::Numbers, y},
                     {"mode", Kind::Numbers, mode},
                     {"trial", Kind::Numbers, trial},
                     {"who", Kind::Texts, {}, who, people},
                     {"road", Kind::Texts, {}, road, roads}}};
  const Table table = load(file.model, std::vector{sheet});
  REQUIRE(table.frames() == file.table.frames());
  CHECK(table.frames() > table.rows());
  for (size_t i = 0; i < table.columns.size(); ++i)
    CHECK(std::memcmp(table.columns[i].data(), file.table.columns[i].data(), 8 * table.frames()) ==
          0);
  CHECK((table.labels == file.table.labels && table.lines == file.table.lines &&
         table.order == file.table.order));
  CHECK(std::ranges::equal(table.episodes, file.table.episodes,
                           [](const Episode& a, const Episode& b) {
                             return a.name == b.name && a.end == b.end && a.group == b.group;
                           }));
  CHECK(table.place(table.frame_of_row(7)) == "d row 7");
}

TEST_CASE("a fault in a sheet names its row") {
  const std::string program = "actions A, B\nlabel \"l\"\n";
  const Series labels{0, 1, 2};
  CHECK(error_of(program, {"d", {{"l", Kind::Numbers, labels}}})
            .starts_with("d row 2: error: `2` in column `l`"));
  CHECK(error_of(program, {"d", {{"z", Kind::Numbers, labels}}})
            .starts_with("d: error: there is no column `l`"));
  CHECK(contains(error_of(program, {"d", {{"l", Kind::Numbers, labels}, {"x"}}}),
                 "differ in length"));
}

TEST_CASE("bare sheets are an episode each, with labels by position") {
  const Model model =
      compile(parse("actions A = 7, B = 0\nlabel \"l\" missing 1\nepisode \"e\"\ngroup \"g\"\n"));
  const Series labels{1, -1, 0};
  const std::vector<Sheet> sheets{{"a", {{"x", Kind::Numbers, labels}}},
                                  {"b", {{"at", Kind::Numbers, labels}}}};
  const Table table = load(model, sheets, {.bare_labels = "at"});
  CHECK(table.labels == std::vector<int8_t>{-1, -1, -1, 1, -1, 0});
  CHECK(table.episodes.at(1).name == "b");
}

}  // namespace
}  // namespace pilot::test
