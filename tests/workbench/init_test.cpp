// `pilot init`: what it makes of each kind of column, and that its sketches run.
#include <fmt/core.h>

#include <random>

#include "benchmarks/support/hidden.hpp"
#include "synth/starter/headers.hpp"
#include "tests/workbench/starting.hpp"

namespace pilot::test {

TEST_CASE(
    "init leaves the features and functions to their defaults, and says what the first frame's "
    "action is") {
  const auto sketch = [](size_t episodes) {
    std::string csv = "episode,x,y\n";
    for (size_t i = 0; i < 4 * episodes; ++i)
      csv += fmt::format("{},{},{}\n", i / 4, std::sin(double(i)), i % 4 == 0 ? "INIT" : "RUN");
    return start(csv, {.label = "y"}).starter.sketch;
  };
  CHECK(contains(sketch(6), "\nstart INIT = 1\n"));
  CHECK(contains(sketch(2), "\nstart ?\n"));
  CHECK_FALSE(contains(sketch(6), "\nfunctions"));
  CHECK_FALSE(contains(sketch(6), "\nfeatures"));
}

TEST_CASE("a header gives a name and a unit") {
  for (const auto& [header, name, unit] :
       std::vector<std::array<std::string, 3>>{{"speed(km/h)", "speed", "km/h"},
                                               {"Lateral Accel. [m/s²]", "lateral_accel", "m/s^2"},
                                               {"acc (m/s2)", "acc", "m/s^2"},
                                               {"Höhe (Meters)", "hohe", "m"},
                                               {"yaw_deg_per_s", "yaw_deg_per_s", "deg/s"},
                                               {"Air (°C)", "air", "degC"},
                                               {"flow (L/min)", "flow", "L/min"},
                                               {"speed_m_s", "speed_m_s", "m/s"},
                                               {"steps_per_s", "steps_per_s", ""},
                                               {"gapMm", "gapMm", "mm"},
                                               {"delta_s", "delta_s", ""},
                                               {"headway_s", "headway_s", "s"},
                                               {"Gaze X [DACS px]", "gaze_x", "px"},
                                               {"pulse (bpm)", "pulse", "bpm"},
                                               {"temp (C)", "temp", "degC"},
                                               {"wheel (left)", "wheel_left", ""},
                                               {"x(1)", "x_1", ""}}) {
    INFO(header);
    CHECK(starter::read_header(header).name == name);
    CHECK(starter::read_header(header).unit == unit);
  }
}

TEST_CASE("any header becomes a safe name, and any label an action") {
  const std::array labels{"turn left", "Turn-Left", "if", "左", "2nd", R"("a ""b""")", "TURN LEFT"};
  const Started made =
      start(csv_of("if,2x,速度,a b,a-b,\"say \"\"hi\"\" \\\",\"two\nlines\",pulse (bpm),what", 70,
                   [&](int i) {
                     return fmt::format("{0},{0},{0},{0},{0},{0},{0},{0},{1}", i * 37 % 101,
                                        labels[i / 10]);
                   }),
            {.label = "WHAT"});
  CHECK(made.features() == "if_;column_2x;column;a_b;a_b_2;say_hi;two_lines;pulse;");
  CHECK(made.model.actions.size() == 6);
  CHECK(made.table.labels[60] == made.table.labels[0]);
  CHECK(std::ranges::count(made.table.labels, unlabelled) == 0);
}

TEST_CASE("numbers and truth values as labels") {
  const auto actions = [](std::vector<std::string> cells) {
    const auto row = [&](int i) {
      return fmt::format("{},{}", i * 7 % 10, cells[i % cells.size()]);
    };
    std::string names;
    for (const Action& action : start(csv_of("x,y", 30, row), {.label = "y"}).model.actions)
      names += action.name + " ";
    return names;
  };
  CHECK(actions({"10", "-1", "2.0", "2", "NA"}) == "MINUS_1 Y_2 Y_10 ");
  CHECK(actions({"True", "false"}) == "FALSE TRUE ");
  CHECK(actions({"None", "go", "3"}) == "Y_3 NONE GO ");
  CHECK_THROWS_AS(actions({"same"}), UserError);
}

TEST_CASE("what would mislead is left out, and the notes say why") {
  const Started made =
      start(csv_of("n,car_id,stamp,gravity,blank,remark,copy,gap,time_to_go,road,side", 100,
                   [](int i) {
                     return fmt::format("{},{},{},9.81,,text {},{},{},{},{},{}", i + 1,
                                        800 + i * 3 % 7, 1700000000 + i / 10, i, i / 7 % 2,
                                        i == 5 ? -999 : i * 37 % 101, i * 13 % 17,
                                        std::array{"urban", "rural", "fast"}[i % 3], side(i));
                   }),
            {.label = "side"});
  CHECK(made.features() == R"(gap;time_to_go;road == "fast";road == "rural";road == "urban";)");
  for (const char* note :
       {"`n`: left out, as it is a counter", "`car_id`: left out, as it is an id",
        "`stamp`: taken as the clock", "`gravity`: left out, as it is constant",
        "`blank`: left out, as it is empty", "`remark`: left out",
        "`copy`: left out, as it repeats the labels", "-999 is taken"}) {
    INFO(note);
    CHECK(made.says(note));
  }
}

TEST_CASE("episodes and the clock are noticed") {
  const auto with = [](const std::string& header, auto cells) {
    return start(
        csv_of(header + ",x,side", 120,
               [&](int i) { return fmt::format("{},{},{}", cells(i), i * 37 % 101, side(i)); }),
        {.label = "side"});
  };
  const Started nested = with("Subject,Trial No,t_ms", [](int i) {
    return fmt::format("{},{},{}", i / 60, i / 20 % 3, i % 20 * 50);
  });
  CHECK(nested.table.episodes.size() == 6);
  CHECK(nested.model.columns[*nested.model.clock].unit.text() == "ms");
  CHECK(nested.features() == "x;");

  const Started unnamed =
      with("bird,time", [](int i) { return fmt::format("b{},{}", i / 40, i % 40); });
  CHECK(unnamed.table.episodes.size() == 3);

  const Started dated =
      with("when", [](int i) { return fmt::format("2024-01-31T10:{:02}:{:02}", i / 60, i % 60); });
  CHECK(median_step(dated.model, dated.table) == 1);

  const Started shuffled = with("time", [](int i) { return i * 53 % 120; });
  CHECK_FALSE(shuffled.model.clock);
  CHECK(shuffled.says("it goes back"));
}

TEST_CASE("a column of names that never come back marks episodes, and odd units are declared") {
  const Started found = start(
      csv_of("house,air (°C),flow (L/min),side", 120,
             [](int i) { return fmt::format("GH-{},{},{},{}", i / 20, i % 11, i % 13, side(i)); }),
      {.label = "side"});
  CHECK(found.table.episodes.size() == 6);
  CHECK(contains(found.starter.sketch, "unit L, degC"));
}

TEST_CASE("with no labels, the column that moves in steps becomes the output") {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  const std::string csv = csv_of("noise,wave,steps,flag", 900, [&](int i) {
    const int level = i / 25 % 3;
    const double hiss = noise(random);
    return fmt::format("{},{},{},{}", hiss, std::sin(i / 30.0), 10 * level + noise(random),
                       i / 90 % 2);
  });
  const Started made = start(csv);
  REQUIRE(made.model.outputs.size() == 1);
  CHECK(made.model.outputs[0].name == "steps");
  REQUIRE(made.model.actions.size() == 3);
  CHECK(contains(made.starter.sketch, "observe *: steps ~ ??\n"));

  CHECK(start(csv, {.observe = {"flag"}, .actions = 5}).model.actions.size() == 5);
  CHECK(start("a\n1\n3\n").model.actions.size() == 2);
}

TEST_CASE("init counts the actions by held-out fit") {
  using enum bench::HiddenKind;
  for (const auto& [kind, actions] :
       {std::pair{Levels, 2U}, {Levels, 5U}, {Spreads, 3U}, {Cycle, 4U}}) {
    CAPTURE(bench::hidden_kinds[static_cast<size_t>(kind)]);
    const std::string csv = bench::csv_of(bench::plant_hidden(1, kind, actions, 1500));
    CHECK(start(csv, {.observe = {"y"}}).model.actions.size() == actions);
  }
}

TEST_CASE("neither a wild cell nor a clamp is counted as an action") {
  Random random(3);
  const std::string csv = csv_of("y", 1500, [&](int i) {
    const double y = std::min(4 * (i / 40 % 2) + random.gaussian(), 4.8);
    return fmt::format("{:.3f}", i == 77 ? 9999 : y);
  });
  CHECK(start(csv, {.observe = {"y"}}).model.actions.size() == 2);
}

TEST_CASE("a column of text is observed as categories") {
  const auto row = [](int i) { return fmt::format("{},{}", i * 37 % 101, side(i)); };
  CHECK(contains(start(csv_of("x,side", 200, row), {.observe = {"side"}}).starter.sketch,
                 R"(side ~ categorical("left" = ?, "right" = ?))"));
}

TEST_CASE("init's sketch goes through synth as it is, with labels and without") {
  const Scratch folder;
  REQUIRE(shell(folder, "generate_stop 6 > all.csv && cut -d, -f1-7 all.csv > bare.csv").status ==
          0);
  for (const std::string call :
       {"pilot init all.csv --label action > s.pilot", "cat bare.csv | pilot init - > s.pilot"}) {
    const Outcome outcome = shell(folder, call +
                                              " && pilot fmt --check s.pilot && pilot synth "
                                              "s.pilot all.csv -o p.pilot --time-limit 2");
    CAPTURE(call, outcome.err);
    CHECK(outcome.status == 0);
    CHECK(contains(folder.read("p.pilot"), "\nrule "));
  }
}

TEST_CASE("init gives an ignored column no part, not even that of the clock") {
  const Scratch folder;
  folder.write("d.csv", "time,x,rater,side\n0.1,1,4,l\n0.2,5,2,r\n0.3,3,7,l\n");
  const Outcome outcome = shell(folder, "pilot init d.csv --label side --ignore time rater");
  CHECK(contains(outcome.out, "\ninput x\n"));
  CHECK_FALSE(contains(outcome.out + outcome.err, "rater"));
  CHECK_FALSE(contains(outcome.out, "\ntime "));
  CHECK(contains(shell(folder, "pilot init d.csv --label side --ignore side").err, "both used"));
}

TEST_CASE("init refuses what it cannot use, and keeps an edited sketch") {
  const Scratch folder;
  folder.write("d.csv", "x,side\n1,l\n5,r\n3,l\n");
  folder.write("words.csv", "a,b\nx,y\nz,w\n");
  folder.write("mixed.csv", "x\n1\n5\nlow\n");
  folder.write("mine.pilot", "edited");
  CHECK(contains(shell(folder, "pilot init d.csv --label sid").err, "did you mean `side`"));
  CHECK(contains(shell(folder, "pilot init mixed.csv --observe x").err, "neither numbers nor"));
  CHECK(shell(folder, "pilot init words.csv").status == 1);
  CHECK(shell(folder, "pilot init d.csv --actions 1").status == 2);
  CHECK(shell(folder, "pilot init d.csv -o d.csv --force").status == 1);
  CHECK(shell(folder, "pilot init d.csv -o mine.pilot").status == 1);
  CHECK(folder.read("mine.pilot") == "edited");
  CHECK(shell(folder, "pilot init d.csv -o mine.pilot --force").status == 0);
}

}  // namespace pilot::test
