// Rows into episodes: whose each is, the gaps in its clock, and its lost samples.
#include <fmt/core.h>

#include <random>

#include "runtime/eval/evaluate.hpp"
#include "tests/input/reading.hpp"

namespace pilot::test {
namespace {

using Names = std::vector<std::string>;

// Such as "a 3": each episode's name and frames.
Names episodes_of(const Loaded& loaded) {
  INFO(loaded.error);
  REQUIRE(loaded.error.empty());
  Names all;
  for (const Episode& episode : loaded.table.episodes)
    all.push_back(fmt::format("{} {}", episode.name, episode.frames()));
  return all;
}

// Column t holds the times, and x counts the rows.
Loaded timed(const std::string& more, const Series& times) {
  std::string text = "t,x\n";
  for (size_t i = 0; i < times.size(); ++i) text += fmt::format("{},{}\n", times[i], i);
  return load_text("time \"t\" [s]\ninput x\n" + more, text);
}

Loaded dated(const Names& cells) {
  std::string text = "t\tx\n";
  for (const std::string& cell : cells) text += cell + "\t0\n";
  return load_text("time \"t\" [s]\ngaps over 1e12", text);
}

Series uneven_times(unsigned seed, double least, double most) {
  std::mt19937 random(seed);
  Series times{0};
  while (times.size() < 500)
    times.push_back(times.back() + least + (most - least) * (random() % 100) / 99);
  return times;
}

const std::string to_learn = "rule A -> B when x > ?\n";

TEST_CASE("an episode for each combination of several columns") {
  const std::string program = "actions A, B\nepisode \"who\", \"trial\"\ninput x\n";
  CHECK(print(parse(program)) == program);
  CHECK(episodes_of(load_text(program, "trial,who,x\n1,al,0\n1.0,al,0\n1,bo,0\n2,bo,0\n")) ==
        Names{"al:1 2", "bo:1 1", "bo:2 1"});
  CHECK(episodes_of(load_text(program, "who,trial,x\na:b,c,0\na,b:c,0\n")) ==
        Names{"a:b:c 1", "a:b:c (2) 1"});
}

TEST_CASE("interleaved rows are sorted into their episodes, and keep their lines") {
  const bool clocked = GENERATE(false, true);
  std::mt19937 random(1);
  std::string text = "who,t,x\n";
  std::array<int, 7> counts{};
  constexpr size_t rows = 60'000;
  for (size_t row = 0; row < rows; ++row) {
    const size_t who = random() % counts.size();
    text += fmt::format("{0},{1},{0}\n", who, counts[who]++);
  }
  const Loaded loaded = load_text(
      std::string("episode \"who\"\ninput x\ninput n from \"t\"\n") + (clocked ? "time \"t\"" : ""),
      text);
  REQUIRE(episodes_of(loaded).size() == counts.size());
  Series who;
  Series place;
  for (const Episode& episode : loaded.table.episodes) {
    who.resize(episode.end, std::stod(episode.name));
    while (place.size() < episode.end)
      place.push_back(static_cast<double>(place.size() - episode.begin));
  }
  CHECK((loaded["x"] == who && loaded["n"] == place));
  size_t in_order = 0;
  for (size_t row = 0; row < loaded.table.rows(); ++row)
    in_order += loaded.table.lines[loaded.table.frame_of_row(row)] == row + 2 ? 1 : 0;
  CHECK(in_order == rows);
}

TEST_CASE(
    "a name that comes back after a block of rows starts an episode, unless its clock goes on") {
  std::string text = "trial,t,all\n";
  for (int i = 0; i < 30; ++i)
    text += fmt::format("{},{},{}\n", i / 10 % 2, i % 10, i / 20 * 10 + i % 10);
  const Names apart{"0 10", "1 10", "0 (2) 10"};
  CHECK(episodes_of(load_text("episode \"trial\"", text)) == apart);
  CHECK(episodes_of(load_text("episode \"trial\"\ntime \"t\"", text)) == apart);
  CHECK(episodes_of(load_text("episode \"trial\"\ntime \"all\"", text)) == Names{"0 20", "1 10"});
  check_error(load_text("episode \"e\"\ntime \"t\"", "e,t\na,1\nb,1\na,2\nb,2\na,0\n"), "d.csv:6:2",
              "backwards");
}

TEST_CASE("episodes that are mostly one frame long are an error") {
  std::string text = "id,x\n";
  for (int i = 0; i < 20; ++i) text += fmt::format("{},0\n", i);
  check_error(load_text("episode \"id\"", text), "d.csv:2", "a name of their own in `id`");
}

TEST_CASE("a short gap is missing frames, and a long one ends the episode") {
  const Loaded loaded = timed("every 1", {0, 1, 2, 5, 6, 7, 100, 101});
  CHECK(episodes_of(loaded) == Names{"d 8", "d (2) 2"});
  CHECK(loaded["time"] == Series{0, 1, 2, 3, 4, 5, 6, 7, 100, 101});
  CHECK(same(loaded["x"], {0, 1, 2, none, none, 3, 4, 5, 6, 7}));
  CHECK(loaded.table.rows() == 8);
  CHECK(loaded.table.place(5).ends_with("d.csv:5"));
  REQUIRE(loaded.warnings.size() == 2);
  CHECK(contains(loaded.warnings[0], "d.csv:5: column `t` has 1 short gap"));
  CHECK(contains(loaded.warnings[1], "d.csv:8: column `t` has 1 long gap"));
  CHECK(same(timed("", {0, 1, 2, 5, 6, 7, 100, 101})["x"], loaded["x"]));
  CHECK(episodes_of(timed("every 1", {0, 1, 31, 32, 63, 64})) == Names{"d 33", "d (2) 2"});
  // Rows with no time fill their own places.
  CHECK(episodes_of(timed("every 1", {0, 1, none, none, 4, 5})) == Names{"d 6"});
}

TEST_CASE("the pieces of a recording are one group") {
  const std::string text = "t\n0\n1\n2\n100\n101\n";
  CHECK(load_files("time \"t\"", {{"a.csv", text}, {"b.csv", text}}).table.groups().size() == 2);
  CHECK(load_files("time \"t\"", {{"a.csv", text}}).table.groups().size() == 2);
}

TEST_CASE("a clock whose steps are an output has no gaps") {
  CHECK(episodes_of(timed("output wait = dt", {0, 1, 2, 5, 6, 7, 100, 101})) == Names{"d 8"});
}

TEST_CASE("an uneven clock is left alone, but for its real gaps") {
  Series times = uneven_times(1, 8, 24);
  for (size_t i = 300; i < times.size(); ++i) times[i] += i < 400 ? 90 : 9000;
  const Loaded loaded = timed(to_learn, times);
  CHECK(episodes_of(loaded) == Names{"d 400", "d (2) 100"});
  const Pace pace = loaded.table.pace.value();
  const std::string policy = fmt::format("every {}\ngaps over {}", pace.every, pace.gap.value());
  CHECK(episodes_of(timed(policy, uneven_times(2, 7, 11))) == Names{"d 500"});
  CHECK(episodes_of(timed(policy, uneven_times(3, 20, 32))) == Names{"d 500"});
  check_error(timed(policy, uneven_times(4, 200, 300)), "d.csv", "median step");
  // A policy that takes its clock to be even is told what to write.
  const Loaded even = timed("every 15", uneven_times(1, 8, 24));
  CHECK(contains(even.warnings.at(0), "add `gaps over"));
  // Its clock shows that it is not, for a while.
  Series stumbling{0, 1, 2.5, 7.5};
  while (stumbling.size() < 120) stumbling.push_back(stumbling.back() + 1);
  stumbling.push_back(stumbling.back() + 3);
  CHECK(episodes_of(timed("every 1", stumbling)) == Names{"d 123"});
}

TEST_CASE("episodes at different steps are refused, unless the clock is said to be uneven") {
  std::string text = "e,t,x\n";
  for (int i = 0; i < 90; ++i) text += fmt::format("{},{},0\n", i / 30, i % 30 * (i < 60 ? 1 : 4));
  const std::string head = "episode \"e\"\ntime \"t\"\ninput x\n";
  check_error(load_text(head + to_learn, text), "d.csv", "the median step of episode `2` is 4 [s]");
  check_error(load_text(head + "every 1", text), "d.csv", "add `gaps over 24 [s]`");
  CHECK(episodes_of(load_text(head + "gaps over 24\n" + to_learn, text)) ==
        Names{"0 30", "1 30", "2 30"});
}

TEST_CASE("repeated stamps are a step apart") {
  const int per_stamp = GENERATE(2, 3, 10);
  const int first = GENERATE(0, 1);
  Series times;
  for (int i = first; i < 3000; ++i) times.push_back(std::floor(1.0 * i / per_stamp));
  const Loaded loaded = timed("let step = dt\n" + to_learn, times);
  CHECK(episodes_of(loaded) == Names{fmt::format("d {}", times.size())});
  const Series steps =
      evaluate(loaded.model.graph, std::array{loaded.model.find("step")->node}, loaded.table)[0];
  const auto [least, most] = std::minmax_element(steps.begin() + 2, steps.end());
  CHECK(*least == Approx(1.0 / per_stamp).epsilon(0.005));
  CHECK(*most == Approx(1.0 / per_stamp).epsilon(0.005));
  CHECK(same(timed("every 1", {0, 1, 1, 3, 4, 7})["x"], {0, 1, 2, 3, 4, none, none, 5}));
  check_error(timed("", {5, 5, 5}), "d.csv", "never advances");
}

TEST_CASE("dates that can be read in only one way") {
  const std::string cell = GENERATE(
      as<std::string>(), "22.12.2026 22:00:00", "12/22/2026 10:00:00 PM", "22/12/2026 22:00",
      "22-Dec-2026 22:00:00", "22-DEC-26 10:00 pm", "22 December 2026 22:00",
      "Dec 22, 2026, 10:00:00\u202FPM", "2026/12/22 22:00:00", "22-12-2026 23:00+01:00");
  INFO(cell);
  CHECK(dated({cell})["time"] == Series{1797976800});
  CHECK(dated({"1.2.1970", "2.2.1970 12:30 AM"})["time"] == Series{31 * 86400, 32 * 86400 + 1800});
  for (const char* wrong :
       {"31/31/2026", "22/12/26", "30.2.2026", "22-Dex-2026", "1.2.2026 13:00 PM"})
    check_error(dated({wrong}), "d.csv:2:1", "a date like");
}

TEST_CASE("a length of time may be written as a stopwatch or pandas writes it") {
  CHECK(dated({"00:59.5", "01:00.0"})["time"] == Series{59.5, 60});
  CHECK(dated({"0 days 23:59:59.500000", "1 days 00:00:00"})["time"] == Series{86399.5, 86400});
}

TEST_CASE("the other dates show whether the day or the month is first") {
  constexpr double day = 86400;
  CHECK(dated({"01/02/1970", "02/02/1970", "13/02/1970"})["time"] ==
        Series{31 * day, 32 * day, 43 * day});
  CHECK(dated({"01/02/1970", "01/13/1970", "02/01/1970"})["time"] ==
        Series{day, 12 * day, 31 * day});
  CHECK(load_files("time \"t\"",
                   {{"a.csv", "t,x\n01/02/1970,0\n"}, {"b.csv", "t,x\n13/02/1970,0\n"}})["time"] ==
        Series{31 * day, 43 * day});
  check_error(dated({"01/01/1970", "01/02/1970"}), "d.csv:3:1", "its day or its month first");
  check_error(dated({"13/01/1970", "02/13/1970"}), "d.csv:3:1", "the month first here");
}

TEST_CASE("a time of day may pass midnight") {
  CHECK(dated({"23:59:59", "00:00:00", "12:00:00", "23:00:00", "0:00:01"})["time"] ==
        Series{86399, 86400, 129600, 169200, 172801});
  check_error(dated({"10:00:00", "09:59:59"}), "d.csv:3:1", "backwards");
  CHECK(episodes_of(load_text("episode \"e\"\ntime \"t\"",
                              "e,t\na,23:59:59\nb,23:59:59\na,00:00:00\nb,00:00:00\n")) ==
        Names{"a 2", "b 2"});
}

TEST_CASE("empty rows among frames are lost samples") {
  const std::string xy = "input x\ninput y\n";
  CHECK(same(load_text(xy, "x\ty\n\t\n1\t1\n\t\n2\t1\n\t\n")["x"], {none, 1, none, 2, none}));
  // Where a logger would have filled other columns in, those at the ends are a spreadsheet's.
  CHECK(same(load_text(xy, "x,y,z\n,,\n1,1,a\n,,\n2,1,a\n,,\n")["x"], {1, none, 2}));
  CHECK(episodes_of(load_text(xy + "episode \"e\"", "e,x,y\na,1,1\n,,\na,1,1\n,,\nb,1,1\n")) ==
        Names{"a 3", "b 1"});
  const Loaded loaded =
      load_text(xy + "time \"t\" every 1", "t,x,y\n0,1,1\n,,\n1,2,1\n2,3,1\n,,\n5,4,1\n6,5,1\n");
  CHECK(same(loaded["x"], {1, 2, 3, none, none, 4, 5}));
  CHECK(loaded["time"] == Series{0, 1, 2, 3, 4, 5, 6});
  CHECK(loaded.table.rows() == 6);
}

}  // namespace
}  // namespace pilot::test
