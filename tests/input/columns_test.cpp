// Which columns data must have, their levels and lost samples, and what `pilot check` says of them.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "runtime/data/inspect.hpp"
#include "tests/input/reading.hpp"

namespace pilot::test {
namespace {

// A gaze that rests and jumps by about 60, and is lost twice.
std::string gaze(const std::string& lost) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  std::string text = "x,y\n";
  double x = 900;
  for (int t = 0; t < 1500; ++t) {
    x += t % 50 < 6 ? (t % 100 < 50 ? 1 : -1) * (60 + 5 * noise(random)) : 0.5 * noise(random);
    text += t % 700 >= 620 && t % 700 < 640
                ? lost + "\n"
                : fmt::format("{:.2f},{:.2f}\n", x, 500 + 0.5 * noise(random));
  }
  return text;
}

std::vector<WildValue> wild_in(const std::string& program, const std::string& text) {
  const Loaded loaded = load_text(program, text);
  REQUIRE(loaded.error.empty());
  return inspect(loaded.model, loaded.table).wild;
}

TEST_CASE("an input that nothing reads may be absent, or hold anything") {
  const std::string program = "input x\ninput road\nrule A -> B when x > 1\n";
  for (const char* text :
       {"x\n1\n", "x,road\n1,urban\n", "x,road,road\n1,2,3\n", "x;road\n1;1,234\n"}) {
    const Loaded loaded = load_text(program, text);
    CHECK(loaded["x"] == Series{1});
    CHECK(loaded.warnings.empty());
  }
  CHECK(load_text(program, "x,road\n1,2\n", {.spare_columns = false})["road"].empty());
  check_error(load_text(program, "road\n1\n"), "d.csv:1:1", "no column `x`");
  check_error(load_text(program + "rule B -> A when ??", "x,road\n1,urban\n"), "d.csv:2:2",
              "is not a number");
}

TEST_CASE("a compared text that never occurs, and a level never seen, draw a warning") {
  const std::string rule = "\nrule A -> B when prev(r) == \"crop\"";
  CHECK(load_text("input r" + rule, "r\ncrop\nfen\n").warnings.empty());
  CHECK(load_text("input r levels \"fen\", \"bog\", \"crop\"" + rule, "r\ncrop\nfen\n")
            .warnings.empty());
  const auto warning = [](const std::string& program, const std::string& text) {
    const Loaded loaded = load_text(program, text);
    REQUIRE(loaded.warnings.size() == 1);
    return loaded.warnings[0];
  };
  CHECK(contains(warning("input r" + rule, "r\nfield\n"), "`crop` never occurs in column `r`"));
  CHECK(contains(warning("input r levels \"crop\"" + rule, "r\ncrop\nNA\nmoor\n"),
                 "d.csv:4:1: column `r` holds `moor`"));
  CHECK(
      contains(warning("input r missing -1 levels 2, 5\nrule A -> B when r == 2", "r\n2\n-1\n7\n"),
               "holds `7`,"));
  CHECK(contains(compile_error("actions A\ninput r levels 1, \"a\""), "all numbers, or all texts"));
}

TEST_CASE("wild values are found, and tails, modes and rests are not") {
  const std::string xy = "input x\ninput y\n";
  CHECK(wild_in(xy, gaze("NA,NA")).empty());
  const auto stuck = wild_in(xy, gaze("1e8,1e8"));
  REQUIRE(stuck.size() == 2);
  CHECK((stuck[0].value == 1e8 && stuck[0].rows == 40 && stuck[0].frame == 620));
  const auto pair = wild_in(xy, gaze("0,0"));
  REQUIRE(pair.size() == 1);
  CHECK((pair[0].partner == 1U && pair[0].rows == 40));
  CHECK(wild_in(xy + "missing x, y when x == 0 and y == 0", gaze("0,0")).empty());
  CHECK(wild_in("input x missing 1e8", gaze("1e8,1e8")).empty());

  std::mt19937 random(2);
  std::string text = "tail,vx,vy,flag\n";
  for (int t = 0; t < 5000; ++t) {
    const double speed = std::max(std::sin(t / 40.0), 0.0);
    text += fmt::format("{},{},{},{}\n", std::lognormal_distribution(0.0, 1.5)(random), speed,
                        -2 * speed, t == 7 ? 1 : 0);
  }
  CHECK(wild_in("input tail\ninput vx\ninput vy\ninput flag", text).empty());
}

TEST_CASE("synth takes a tracker's code as a lost sample") {
  const Scratch folder;
  folder.write("s.pilot", R"(actions FIX, SAC
input x
input y
output step = hypot(delta(x), delta(y))
observe FIX: step ~ gamma(?(1), ?)
observe SAC: step ~ gamma(?(50), ?)
rule * -> * when chance(?)
)");
  const auto laws = [&](const std::string& lost) {
    folder.write("d.csv", gaze(lost));
    const Outcome outcome =
        shell(folder, "pilot synth s.pilot d.csv -o p.pilot >&2 && grep observe p.pilot");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  };
  const std::string clean = laws(".,.");
  CHECK(laws("1e8,1e8") == clean);
  CHECK(laws("0,0") == clean);
  CHECK(contains(folder.read("p.pilot"), "missing x, y when x == 0 and y == 0\noutput"));
}

TEST_CASE("every command counts rows, and explain tells a frame that fills a gap") {
  const Scratch folder;
  folder.write("p.pilot",
               "actions A, B\ntime \"t\" every 1\noutput y\nobserve *: y ~ normal(0, 1)\n"
               "rule * -> * when chance(0.1)\n");
  folder.write("d.csv", "t,y\n0,0\n1,1\n2,0\n5,1\n6,0\n");
  const auto json = [&](const std::string& command) {
    return nlohmann::json::parse(shell(folder, "pilot " + command + " p.pilot d.csv --json").out);
  };
  for (const char* command : {"check", "eval", "explain", "simulate --figures"})
    CHECK(json(command)["frames"] == 5);
  CHECK(contains(shell(folder, "pilot explain p.pilot d.csv").out, "5 frames in 1 episode"));
  CHECK(json("explain --frame 3")["filled"] == true);
  CHECK(json("explain --frame 5")["filled"] == false);
  CHECK(contains(shell(folder, "pilot explain p.pilot d.csv --frame 3").out,
                 "(missing, in the gap before d.csv:5)"));
}

TEST_CASE("check shows ranges, episodes, steps and gaps, and points at a wild value") {
  const Scratch folder;
  folder.write("s.pilot",
               "actions A, B\ntime \"t\"\ninput speed [km/h] missing -1\nrule * -> * when ??\n");
  std::string text = "t,speed\n";
  for (int t = 0; t < 40; ++t) {
    if (t != 10) text += fmt::format("{},{}\n", t < 30 ? t : t + 500, t == 5 ? -1 : 50 + t);
  }
  folder.write("d.csv", text);
  const std::string shown = shell(folder, "pilot check s.pilot d.csv").out;
  INFO(shown);
  for (const char* part : {"1  50 to 89 [km/h]", "Episodes: 2, of 10 to 30", "Steps: 1 [s]",
                           "1 short, filled with 1 frame, and 1 long", "The data fits: 39 frames"})
    CHECK(contains(shown, part));

  folder.write("d.csv", text + "540,11110111114\n");
  const std::string wild = shell(folder, "pilot check s.pilot d.csv").out;
  CHECK(contains(wild, "`speed` is 11110111114 [km/h] at d.csv:41"));
  CHECK_FALSE(contains(wild, "The data fits"));
  const auto json = nlohmann::json::parse(shell(folder, "pilot check s.pilot d.csv --json").out);
  CHECK(json["frames"] == 40);
  CHECK(json["columns"][1]["missing"] == 1);
  CHECK(json["columns"][1]["least"] == 50);
  CHECK(json["gaps"]["long"] == 1);
  CHECK(json["wild"][0]["place"] == "d.csv:41");
}

}  // namespace
}  // namespace pilot::test
