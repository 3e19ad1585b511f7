// `pilot eval` and `pilot run` as users call them, and how every command fails.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "lang/syntax/files.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using nlohmann::json;

struct Lamp : Scratch {
  Lamp() {
    write("lamp.pilot", R"(actions OFF, ON
start OFF
episode "day"
input dark
output glow
observe OFF: glow ~ bernoulli(0.25)
observe ON: glow ~ bernoulli(0.75)
rule OFF -> ON when dark > 0 and chance(0.5)
rule ON -> OFF when dark == 0
)");
    write("lamp.csv", "day,dark,glow,state\nmon,0,0,off\nmon,1,1,on\nmon,0,,off\n=1+1,1,0,\n");
  }
};

}  // namespace

TEST_CASE("eval agrees with every expected figure of the real tasks") {
  const std::string list = task_path("expected.json");
  if (list.empty()) return;
  const Scratch folder;
  const json rows = json::parse(read_file(list, 1U << 20U));
  REQUIRE_FALSE(rows.empty());
  for (const json& row : rows) {
    const std::string command = fmt::format(
        "pilot eval '{}' '{}' --json {}", task_path(row["policy"]), task_path(row["data"]),
        row.contains("label") ? "--label " + row["label"].get<std::string>() : "");
    INFO(command);
    json scored = json::parse(shell(folder, command).out);
    for (const char* unlisted :
         {"total_log_likelihood", "overall_kappa", "macro_f1", "groups", "switches"})
      scored.erase(unlisted);
    const json found = scored.flatten();
    const json wanted = row["figures"].flatten();
    for (const auto& [key, value] : wanted.items()) {
      INFO(key);
      CHECK(found.at(key).get<double>() == Approx(value.get<double>()).margin(1e-6).epsilon(0));
    }
    CHECK(found.size() == wanted.size());
  }
}

TEST_CASE("eval gives figures that can be worked out by hand") {
  const Lamp folder;
  const json found =
      json::parse(shell(folder, "pilot eval lamp.pilot lamp.csv --label state --json").out);
  const double near = std::log(0.75);
  const double far = std::log(0.25);
  CHECK(found["frames"] == 4);
  CHECK(found["log_likelihood"] == Approx((near + 2 * std::log(0.5)) / 4));
  CHECK(found["policy_log_likelihood"] == Approx((2 * near + far) / 4));
  CHECK(found["policy_accuracy"] == Approx(2.5 / 3));
  CHECK(found["accuracy"] == Approx(2.0 / 3));  // the tie goes to OFF
  CHECK(found["decoded_accuracy"] == 1);
  CHECK(found["kappa"]["ON"] == 0);
}

TEST_CASE("a figure that is not finite is null, with the frame at fault") {
  const Scratch folder;
  folder.write("p.pilot", "actions A\noutput y\nobserve A: y ~ bernoulli(1)\n");
  folder.write("d.csv", "y\n1\n0\n");
  const Outcome outcome = shell(folder, "pilot eval p.pilot d.csv --json");
  CHECK(outcome.status == 0);
  CHECK(json::parse(outcome.out).at("log_likelihood").is_null());
  CHECK(contains(outcome.err, "d.csv:3"));
}

TEST_CASE("run writes a row a frame, with the deciding rule") {
  const Lamp folder;
  CHECK(shell(folder, "pilot run lamp.pilot lamp.csv --mode viterbi").out ==
        R"csv(episode,frame,action,p_OFF,p_ON,rule
mon,0,OFF,1,0,
mon,1,ON,0,1,OFF -> ON (line 8)
mon,2,OFF,1,0,ON -> OFF (line 9)
"'=1+1",0,OFF,1,0,
)csv");
  const std::string policy = shell(folder, "pilot run lamp.pilot lamp.csv --mode policy").out;
  CHECK(contains(policy, "mon,1,OFF,0.5,0.5,\n"));
  CHECK(contains(shell(folder, "pilot run lamp.pilot lamp.csv").out, "mon,1,ON,0.25"));

  const Outcome blind = shell(folder, "cut -d, -f1,2 lamp.csv | pilot run lamp.pilot -");
  CHECK(blind.out == policy);
  CHECK(contains(blind.err, "no output column `glow`"));
}

TEST_CASE("a fault in the user's files gives status 1 and leaves an old output whole") {
  const Lamp folder;
  folder.write("bad.pilot", "actions A\nrule A -> when\n");
  folder.write("sketch.pilot", "actions A, B\nrule A -> B when ??\n");
  folder.write("narrow.csv", "day,drak,glow\n1,0,0\n");
  folder.write("cell.csv", "day,dark,glow\n1,0,0\n1,dim,0\n");
  folder.write("support.csv", "day,dark,glow\n1,0,0\n1,0,2\n");
  folder.write("old", "kept");
  const std::string data = folder.read("lamp.csv");
  for (const std::string command : {"run", "report"}) {
    for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
             {"bad.pilot lamp.csv -o old", "bad.pilot:2:11: error"},
             {"sketch.pilot lamp.csv -o old", "is a sketch"},
             {"absent.pilot lamp.csv -o old", "absent.pilot"},
             {"lamp.pilot absent.csv -o old", "absent.csv"},
             {"lamp.pilot narrow.csv -o old", "did you mean `drak`"},
             {"lamp.pilot cell.csv -o old", "cell.csv:3:2"},
             {"lamp.pilot support.csv -o old", "support.csv:3"},
             {"lamp.pilot lamp.csv -o nowhere/new", "nowhere"},
             {"lamp.pilot lamp.csv -o ./lamp.csv", "also uses"},
             {"lamp.pilot lamp.csv -o lamp.pilot", "also uses"}}) {
      const Outcome outcome = shell(folder, fmt::format("pilot {} {}", command, arguments));
      CAPTURE(command, arguments, outcome.err);
      CHECK(outcome.status == 1);
      CHECK(contains(outcome.err, message));
      CHECK(outcome.out.empty());
    }
  }
  CHECK(folder.read("old") == "kept");
  CHECK(folder.read("lamp.csv") == data);
  CHECK(shell(folder, "pilot run lamp.pilot lamp.csv > /dev/full").status == 1);
}

TEST_CASE("a wrong call gives status 2") {
  const Lamp folder;
  for (const std::string arguments :
       {"", "evil", "eval", "eval lamp.pilot", "eval lamp.pilot lamp.csv --nope",
        "run lamp.pilot lamp.csv --mode best", "run lamp.pilot lamp.csv -o"}) {
    const Outcome outcome = shell(folder, "pilot " + arguments);
    INFO(arguments);
    CHECK(outcome.status == 2);
    CHECK_FALSE(outcome.err.empty());
  }
}

}  // namespace pilot::test
