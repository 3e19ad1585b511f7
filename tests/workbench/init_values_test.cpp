// `init` judges columns by their values, on synthetic recordings.
#include <cmath>
#include <functional>

#include "synth/random.hpp"
#include "tests/workbench/starting.hpp"

namespace pilot::test {
namespace {

using Cell = std::function<std::string(int)>;
using Columns = std::vector<std::pair<std::string, Cell>>;

constexpr int rows = 1200;

Cell numbers(const std::function<double(int)>& value) {
  return [=](int i) { return fmt::format("{}", std::round(value(i) * 1000) / 1000); };
}

double noise(int i, int seed = 0) { return Random(mix(i, seed)).gaussian(); }

// An agent whose runs have uneven lengths, with the age of each frame.
struct Agent {
  std::vector<int> actions{0};
  std::vector<int> ages{0};

  Agent() {
    Random random(1);
    while (actions.size() < rows) {
      const bool switches = ages.back() > 3 && random.uniform() < 0.1;
      actions.push_back(switches ? 1 - actions.back() : actions.back());
      ages.push_back(switches ? 0 : ages.back() + 1);
    }
  }
  int at(int i) const { return actions[std::clamp(i, 0, rows - 1)]; }
};

const Agent& agent() {
  static const Agent only;
  return only;
}

// With an input `x` and the label `act`. `place` gives the frame that stands in each row.
Started start_with(const Columns& columns, StarterOptions options = {},
                   const std::function<int(int)>& place = std::identity()) {
  std::string header;
  for (const auto& [name, cell] : columns) header += name + ",";
  options.label = "act";
  return start(csv_of(header + "x,act", rows,
                      [&](int row) {
                        const int i = place(row);
                        std::string line;
                        for (const auto& [name, cell] : columns) line += cell(i) + ",";
                        return line +
                               fmt::format("{:.3f},{}", noise(i), agent().at(i) == 0 ? "A" : "B");
                      }),
               options);
}

Cell blocks(int length, int count = rows) {
  return [=](int i) { return std::to_string(i / length % count); };
}

TEST_CASE("a marker that is there or not is no constant") {
  const auto row = [](int i) { return fmt::format("{},7,{}", i % 11 < 3 ? "alert" : "", side(i)); };
  const Started started = start(csv_of("marker,seven,a", 200, row), {.label = "a"});
  CHECK(contains(started.features(), "marker == \"alert\";"));
  CHECK(started.says("`seven`: left out, as it is constant"));
}

TEST_CASE("counters, ids and timestamps are no features, whatever they are called") {
  const Started made =
      start_with({{"gaze_timestamp", numbers([](int i) { return 834.5 + i / 200.0; })},
                  {"Computer timestamp [μs]", numbers([](int i) { return 9e9 + i * 5000; })},
                  {"tiempo", numbers([](int i) { return i / 8.0; })},
                  {"world_index", blocks(7)},
                  {"n", numbers([](int i) { return 5512 + i; })},
                  {"seq", blocks(1, 256)},
                  {"lead_id", blocks(50, 7)},
                  {"clock", numbers([](int i) { return std::cos(i / 40.0); })},
                  {"distance", numbers([](int i) { return i + i * i / 900.0; })},
                  {"time_to_go", numbers([](int i) { return 30 - i % 300 / 10.0; })}});
  CHECK(made.features() == "clock;distance;time_to_go;x;");
  CHECK(made.has("time \"Computer timestamp [μs]\" [μs]\n"));
}

TEST_CASE("a clock gets only a unit that the data shows") {
  const auto line = [](const std::string& header, double first, double step) {
    const std::string sketch =
        start_with({{header, numbers([=](int i) { return first + i * step; })}}).starter.sketch;
    const size_t begin = sketch.find("\ntime ") + header.size() + 8;
    return sketch.substr(begin,
                         std::min(sketch.find("  #", begin), sketch.find('\n', begin)) - begin);
  };
  CHECK(line("time", 15, 16) == " [tick]");
  CHECK(line("time", 0, 0.02).empty());
  CHECK(line("time", 1.7e12, 16) == " [ms]");
  CHECK(line("t_s", 0, 2) == " [s]");
  CHECK(line("millis", 0, 20) == " [ms]");
}

TEST_CASE("a policy on a clock of ticks says nothing in seconds") {
  const Scratch folder;
  folder.write("d.csv", csv_of("time,x,act", rows, [](int i) {
                 return fmt::format("{},{},{}", 16 * i, noise(i), agent().at(i));
               }));
  const Outcome outcome =
      shell(folder,
            "pilot init d.csv --label act -o s.pilot && pilot synth s.pilot d.csv "
            "-o p.pilot >/dev/null && pilot explain p.pilot d.csv && cat p.pilot");
  CAPTURE(outcome.out, outcome.err);
  CHECK(contains(outcome.out, "every 16 [tick]"));
  CHECK_FALSE(contains(outcome.out, "/s]"));
  CHECK_FALSE(contains(outcome.out, "/min]"));
}

TEST_CASE("subjects, trials and events are told apart") {
  const Cell restarts = numbers([](int i) { return i % 50 / 10.0; });
  const Started nested =
      start_with({{"subject", blocks(100)},
                  {"trial", [](int i) { return i % 200 < 50 || i % 200 >= 100 ? "1" : "2"; }}});
  CHECK(nested.has("episode \"subject\", \"trial\"\ngroup \"subject\"\n"));
  CHECK(nested.table.episodes.size() == 18);

  const Started events =
      start_with({{"driver", blocks(300)},
                  {"light", blocks(150, 2)},
                  {"happening", numbers([](int i) { return 8000 + i / 50 * 37 % 101; })},
                  {"time(s)", restarts},
                  {"since(s)", numbers([](int i) { return i % 50 / 10.0 - i / 50 % 3; })}});
  CHECK(events.has("episode \"driver\", \"happening\"\ngroup \"driver\"\ntime \"time(s)\" [s]\n"));
  CHECK(events.features() == "light;since;x;");

  const Started flag =
      start_with({{"run", blocks(30, 2)}, {"time", numbers([](int i) { return i / 10.0; })}});
  CHECK(flag.table.episodes.size() == 1);
  CHECK(flag.features() == "run;x;");
}

TEST_CASE("rows that take turns are sorted out, but only where they are different agents'") {
  const std::string header = GENERATE("ID", "Vogel");
  const Started made = start_with({{header, blocks(1, 3)}, {"time", blocks(3)}});
  CHECK(made.table.episodes.size() == 3);
  CHECK(made.model.clock);

  const Cell even = numbers([](int i) { return i / 10.0; });
  CHECK(start_with({{"road", blocks(1, 3)}, {"time", even}}).table.episodes.size() == 1);
  const Cell pupil = numbers([](int i) { return std::round(3000 + 20 * noise(i, 1)); });
  CHECK(start_with({{"pupil", pupil}, {"time", blocks(2)}}).table.episodes.size() == 1);
}

TEST_CASE("no context is made the episode to explain rows that are out of order") {
  const Columns columns{{"road", [](int i) { return fmt::format("r{}", i / 50 % 3); }},
                        {"time", numbers([](int i) { return i / 10.0; })}};
  const std::function<int(int)> swapped = [](int i) { return i == 49 ? 50 : i == 50 ? 49 : i; };
  const std::function<int(int)> by_road = [](int i) {
    return i % 400 / 50 * 150 + i / 400 * 50 + i % 50;
  };
  for (const auto& place : {swapped, by_road}) {
    const Started made = start_with(columns, {}, place);
    CHECK_FALSE(made.has("episode"));
    CHECK(made.says("`time`: left out, as it is a timestamp, but no clock: it goes back"));
    CHECK(contains(made.features(), "road"));
  }
}

TEST_CASE("the options --episode, --group and --time overrule the guesses") {
  const Columns columns{{"a", blocks(600)},
                        {"b", blocks(200, 3)},
                        {"trial", blocks(100)},
                        {"time", numbers([](int i) { return i / 10.0; })},
                        {"k", numbers([](int i) { return i % 200 * 4; })}};
  const Started made = start_with(columns, {.episode = {"a", "b"}, .group = "a", .time = "k"});
  CHECK(made.has("episode \"a\", \"b\"\ngroup \"a\"\n"));
  CHECK(made.has("time \"k\""));
  CHECK(made.table.episodes.size() == 6);
  CHECK_THROWS_AS(start_with(columns, {.episode = {"a"}, .time = "k"}), UserError);
  CHECK_THROWS_AS(start_with(columns, {.time = "act"}), UserError);
}

TEST_CASE("what was made from the labels is left out, and can be put back") {
  const Agent& a = agent();
  const auto first = [&](int i) { return i - a.ages[i]; };
  const Started made =
      start_with({{"c1", numbers([&](int i) { return a.at(i + (noise(i / 40, 2) > 0 ? 1 : -1)); })},
                  {"c2", numbers([&](int i) { return noise(i, 3) > 1.8 ? 1 - a.at(i) : a.at(i); })},
                  {"c3", [&](int i) { return a.at(i + 1) == 0 ? "A" : "B"; }},
                  {"c4", numbers([&](int i) { return a.at(i - 3); })},
                  {"c5", numbers([&](int i) { return a.ages[i] / 10.0; })},
                  {"c6", numbers([&](int i) { return noise(first(i), 4); })},
                  {"saw", blocks(1, 37)},
                  {"flag", numbers([](int i) { return noise(i / 9, 5) > 0 ? 1 : 0; })},
                  // The agent follows it within a frame or two.
                  {"light", numbers([&](int i) { return a.at(i + i / 100 % 3); })}});
  CHECK(made.features() == "saw;flag;light;x;");
  CHECK(made.says("`c3`: left out, as it repeats the labels of 1 frame later; to put it back"));
  CHECK(made.says("`c5`: left out, as it is a timer"));
  std::string edited = made.starter.sketch;
  edited.erase(edited.find("# input c3"), 2);
  CHECK(compile(parse(edited)).find("c3") != nullptr);
}

TEST_CASE("a stuck code is a lost sample, and a value at rest is not") {
  const auto lost = [](int i) { return i % 200 < 12; };
  const auto stuck = [&](double code, double level, int seed) {
    return numbers(
        [=](int i) { return lost(i) ? code : level + 30 * std::sin(i / 25.0) + noise(i, seed); });
  };
  const Started made = start_with(
      {{"a", stuck(1e8, 500, 1)},
       {"b", stuck(-1, 40, 2)},
       {"pupil", stuck(0, 3000, 3)},
       {"gaze_x", stuck(0, 40, 4)},
       {"gaze_y", stuck(0, 50, 5)},
       {"c", [&](int i) { return lost(i) ? "n.a." : fmt::format("{}", noise(i, 6)); }},
       {"sonar", numbers([](int i) { return std::min(5.0, 4 + noise(i, 7)); })},
       {"brake", stuck(0, 90, 8)},
       {"hand_x", numbers([](int i) { return std::max(0.0, std::sin(i / 30.0)); })},
       {"hand_y", numbers([](int i) { return std::max(0.0, 2 * std::sin(i / 30.0)); })}});
  for (const char* line :
       {"input a missing 100000000\n", "input b missing -1\n", "input pupil missing 0\n",
        "input gaze_x\n", "missing gaze_x, gaze_y when gaze_x == 0 and gaze_y == 0\n",
        "input c missing \"n.a.\"\n", "input sonar\n", "input brake\n", "input hand_x\n"}) {
    CAPTURE(line, made.starter.sketch);
    CHECK(made.has(line));
  }
  CHECK_FALSE(made.has("missing hand"));
}

TEST_CASE("each point has its own lost samples, whatever its axes are called") {
  const auto axis = [](int start, int seed) {
    return numbers([=](int i) {
      return (i + start) % 200 < 12 ? 0 : 50 + 30 * std::sin(i / 25.0) + noise(i, seed);
    });
  };
  const Started made = start_with({{"x1", axis(0, 1)},
                                   {"x2", axis(50, 2)},
                                   {"y1", axis(0, 3)},
                                   {"y2", axis(50, 4)},
                                   {"across", axis(100, 5)},
                                   {"down", axis(100, 6)}});
  for (const char* pair : {"x1, y1", "x2, y2", "across, down"})
    CHECK(made.has(fmt::format("missing {} when", pair)));
}

TEST_CASE("numbers that cannot be read are named, and a row of units is no frame") {
  const Started made =
      start_with({{"sum", [](int i) {
                     return fmt::format("{:.1f}{}", std::fabs(noise(i)), i % 2 == 0 ? "-" : "");
                   }}});
  CHECK(made.says("`sum`: left out, as among its numbers, `"));
  const auto row = [](int i) { return fmt::format("{},{},{}", i / 10.0, noise(i), side(i)); };
  CHECK_THROWS_AS(start(csv_of("time,x,act\ns,m,", 100, row), {.label = "act"}), UserError);
}

TEST_CASE("codes and texts get their levels, and quantities do not") {
  const auto level = [](int i, size_t count) { return Random(i / 4).below(count); };
  const Started made = start_with(
      {{"few", [&](int i) { return std::to_string(10 * level(i, 3)); }},
       {"many", [&](int i) { return std::to_string(level(i, 40)); }},
       {"text", [&](int i) { return fmt::format("t{}", level(i, 200)); }},
       {"degrees", numbers([](int i) { return std::round(20 + 9 * std::sin(i / 50.0)); })}});
  CHECK(made.has("input few levels 0, 10, 20\n"));
  CHECK(made.has("input many levels 0, 1, 2,"));
  CHECK(made.has("input text levels \"t"));
  CHECK(made.has("input degrees\n"));
}

TEST_CASE("a sheet gives the sketch that its CSV does") {
  Series times(rows);
  Series xs(rows);
  Series codes(rows);
  std::vector<int32_t> who(rows);
  std::string csv = "when,animal,x,habitat,act\n";
  for (int i = 0; i < rows; ++i) {
    times[i] = 1'704'067'200 + std::floor(i / 2.0);
    xs[i] = i % 90 == 0 ? missing_value : i % 70 == 0 ? -999 : noise(i);
    codes[i] = i / 17 % 5;
    who[i] = i % 2;
    csv += fmt::format("2024-01-01 00:{:02}:{:02},{},{},{},{}\n", i / 120, i / 2 % 60,
                       i % 2 == 0 ? "fox" : "owl", xs[i], codes[i], agent().at(i) == 0 ? "A" : "B");
  }
  using enum SheetColumn::Kind;
  const std::vector<int32_t> labels(agent().actions.begin(), agent().actions.end());
  const std::vector<Sheet> sheets{{"frame",
                                   {{"when", Dates, times},
                                    {"animal", Texts, {}, who, {"fox", "owl"}},
                                    {"x", Numbers, xs},
                                    {"habitat", Numbers, codes},
                                    {"act", Texts, {}, labels, {"A", "B"}}}}};
  const Starter expected = start(csv, {.label = "act"}).starter;
  CHECK(contains(expected.sketch, "episode \"animal\""));
  CHECK(starter_sketch(sheets, {.label = "act"}).sketch == expected.sketch);
  CHECK(starter_sketch(sheets, {.label = "act"}).notes == expected.notes);
}

}  // namespace
}  // namespace pilot::test
