// `group`: whose each episode is.
#include <fmt/core.h>

#include "synth/analysis/assessment.hpp"
#include "tests/input/reading.hpp"

namespace pilot::test {
namespace {

const std::string grouped = "episode \"trip\"\ngroup \"who\"\ninput x\n";

std::vector<std::string> sizes(const Table& table) {
  std::vector<std::string> all;
  for (const Group& group : table.groups())
    all.push_back(fmt::format("{} {}", group.name, group.episodes.size()));
  return all;
}

}  // namespace

TEST_CASE("a group is the same in every file, and an episode is not") {
  const Files files{{"a.csv", "who,trip,x\n7,1,0\nbo,2,0\n7.0,3,0\n"},
                    {"b.csv", "who,trip,x\nbo,1,0\nbo,1,0\n"}};
  CHECK(sizes(load_files(grouped, files).table) == std::vector<std::string>{"7 2", "bo 2"});
  CHECK(sizes(load_files("episode \"trip\"\ninput x\n", files).table) ==
        std::vector<std::string>{"a:1 1", "a:2 1", "a:3 1", "b:1 1"});
}

TEST_CASE("an episode has one group, and names it on every row") {
  check_error(load_text(grouped, "who,trip,x\nal,1,0\nbo,1,0\n"), "d.csv:3:1",
              "the group changes from `al` to `bo` within episode `1`");
  check_error(load_text(grouped, "who,trip,x\nal,1,0\n,1,0\n"), "d.csv:3:1", "names no group");
  CHECK(contains(load_text(grouped, "trip,x\n1,0\n").error, "there is no column `who`"));
  CHECK(load_text(grouped, "trip,x\n1,0\n", {.groups = false}).error.empty());
}

TEST_CASE("group is a statement, and still a name") {
  const std::string text = "actions A, B\ngroup \"a b\"\ninput group\nrule A -> B when group > 1\n";
  CHECK(print(parse(text)) == text);
  CHECK(compile_error(text).empty());
  CHECK_FALSE(compile_error(text + "group \"c\"\n").empty());
}

TEST_CASE("groups last across the blocks of a long file, and are held out whole") {
  std::string csv = "who,trip,x\n";
  for (int t = 0; t < 300'000; ++t) csv += fmt::format("{0},{1},{0}\n", t / 3000 % 10, t / 3000);
  const Table table = load_text(grouped, csv).table;
  REQUIRE(table.episodes.size() == 100);
  for (const Episode& episode : table.episodes)
    CHECK(std::stod(episode.group) == table.columns[0][episode.begin]);
  const Split split = hold_out(table, 0.2, 3);
  CHECK(split.held_out.episodes.size() == 20);
  CHECK(split.held_out.groups().size() == 2);
  CHECK(split.training.groups().size() == 8);
  CHECK_THROWS_AS(hold_out(table.subset(table.groups()[0].episodes), 0.2, 3), UserError);
}

}  // namespace pilot::test
