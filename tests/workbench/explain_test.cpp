// `pilot explain`, against counts made by hand and a driver whose rules are known.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using nlohmann::json;

struct Door : Scratch {
  Door() {
    write("door.pilot", R"(actions SHUT, OPEN, STUCK
start SHUT
label "state"
episode "day"
input gap [m]
input who
let near = gap < 250 [cm]
rule SHUT -> OPEN when near and not who == "cat" and chance(0.5)
rule OPEN -> SHUT when gap > 100
rule OPEN -> SHUT when true
rule OPEN -> STUCK when missing(gap)
)");
    write("door.csv", R"(day,gap,who,state
a,9,man,shut
a,3,man,shut
a,2,man,shut
a,1,man,open
a,1,man,shut
b,1,cat,shut
b,2,man,open
)");
  }

  json explained(const std::string& options = "") const {
    return json::parse(shell(*this, "pilot explain door.pilot door.csv --json " + options).out);
  }
};

}  // namespace

TEST_CASE("explain counts firings, and what each rule adds") {
  const json found = Door().explained();
  const json& rule = found["rules"][0];
  CHECK(
      rule["sentence"] ==
      R"(In SHUT, switch to OPEN with a chance of 50 % a frame while near holds and who is not "cat".)");
  CHECK(rule["tried"] == 6);
  CHECK(rule["fired"] == 2);
  CHECK(rule["predicted"] == 1.5);
  CHECK(rule["gain"] == Approx(3 * std::log(0.5) - 2 * std::log(1.0 / 3) - 4 * std::log(2.0 / 3)));
  const json& gap = rule["numbers"].back();
  CHECK(gap == json{{"kind", "certain_threshold"},
                    {"of", "gap"},
                    {"value", 250},
                    {"low", 200},
                    {"high", 300},
                    {"best", nullptr},
                    {"outside", false},
                    {"unit", "cm"}});
  CHECK(found["actions"]["SHUT"]["frames"] == 5);
  CHECK(found["actions"]["SHUT"]["visits"] == 3);
}

TEST_CASE("explain finds unreachable actions and rules that never fire") {
  const Door door;
  CHECK(door.explained()["findings"] ==
        json{"STUCK is unreachable: no rules lead to it from the start.",
             "OPEN -> SHUT (line 9) never fires in this data.",
             "OPEN -> STUCK (line 11) can never fire: an earlier rule always does."});
  const std::string text = shell(door, "pilot explain door.pilot door.csv").out;
  CHECK(contains(text, "In OPEN, switch to SHUT when gap is above 100 m."));
  CHECK(contains(text, "Fired on 2 of 6 frames"));
  CHECK(contains(text, "STUCK is unreachable"));
}

TEST_CASE("explain shows one frame's values") {
  const Door door;
  const json found = door.explained("--episode b --frame 0");
  CHECK(found == door.explained("--frame 5"));
  CHECK(found["place"] == "door.csv:7");
  CHECK(found["rule"].is_null());
  CHECK(found["values"] == json{{"gap", 1}, {"who", "cat"}, {"near", 1}});
  CHECK(found["rules"][0]["comparisons"][0]["right"] == 250);
  CHECK(contains(shell(door, "pilot explain door.pilot door.csv --frame 5").out,
                 "gap < 250 [cm]: 100 against 250 cm, p = 1"));
  CHECK(shell(door, "pilot explain door.pilot door.csv --frame 7").status == 1);
  CHECK(shell(door, "pilot explain door.pilot door.csv --episode c --frame 0").status == 1);
  CHECK(shell(door, "pilot explain door.pilot door.csv --episode b").status == 2);
}

TEST_CASE("explain names the rule that run names") {
  const Scratch folder;
  const std::string truth = "'" + source_path("examples/stop/truth.pilot") + "' d.csv";
  std::istringstream rows(
      shell(folder, "generate_stop 2 > d.csv && pilot run " + truth + " | grep line").out);
  size_t checked = 0;
  for (std::string row; std::getline(rows, row); ++checked) {
    const json found =
        json::parse(shell(folder, fmt::format("pilot explain {} --json --episode {} --frame {}",
                                              truth, row[0], std::stoi(row.substr(2))))
                        .out);
    CHECK(row.ends_with(fmt::format("(line {})", found["rule"]["line"].get<int>())));
  }
  CHECK(checked > 4);
}

TEST_CASE("the interval of a threshold that splits the data cleanly is about its gap") {
  const Scratch folder;
  folder.write("p.pilot",
               "actions A, B\nstart A\nlabel \"l\"\ninput x\nrule A -> B when x > 15 soft "
               "0.5\nrule B -> A when true\n");
  std::string csv = "x,l\n";
  for (int i = 0; i < 30; ++i) csv += "10,A\n20,B\n0,A\n";
  folder.write("d.csv", csv);
  const json numbers =
      json::parse(shell(folder, "pilot explain p.pilot d.csv --json").out)["rules"][0]["numbers"];
  CHECK(numbers[0]["low"].get<double>() == Approx(10).margin(0.3));
  CHECK(numbers[0]["high"].get<double>() == Approx(20).margin(0.3));
  CHECK(numbers[1]["low"] == 0);
}

TEST_CASE("explain puts a rate into words, and gives its numbers intervals") {
  const Scratch folder;
  folder.write("p.pilot", R"(actions A, B, C
start A
label "a"
time "t" [s]
input v [km/h]
input next
rule A -> B when hazard(3.5 [1/min] * doubling(clamp(v, 0, 130) - 50, 85 [km/h]) * times(4, next == "left"))
rule B -> A when hazard(2 [Hz])
rule C -> A when v > 1 and hazard(0.1 * halving(v + 2, 5) * doubling(delta(v), 3))
)");
  std::string csv = "t,v,next,a\n";
  for (int t = 0; t < 200; ++t)
    csv += fmt::format("{},{},{},{}\n", t, t % 7 * 20, t % 3 == 0 ? "left" : "on", "AAABA"[t % 5]);
  folder.write("d.csv", csv);
  const json rules = json::parse(shell(folder, "pilot explain p.pilot d.csv --json").out)["rules"];
  CHECK(rules[0]["sentence"] ==
        "In A, switch to B about 3.5 times a minute at v 50 km/h, doubling with each 85 km/h more "
        "(from 0 to 130 km/h), 4 times as often where next is \"left\".");
  CHECK(rules[1]["sentence"] == "In B, switch to A about 2 times a second.");
  CHECK_FALSE(rules[1].contains("gain"));
  CHECK(rules[2]["sentence"] ==
        "In C, switch to A about 0.1 times a frame at v -2 km/h and delta(v) 0, halving with each "
        "5 km/h more v, doubling with each 3 more delta(v), while v is above 1 km/h.");
  std::vector<std::string> kinds;
  for (const json& number : rules[0]["numbers"]) {
    kinds.push_back(number["kind"]);
    CHECK((number["low"] > 0 || number["high"].is_number()));
  }
  CHECK(kinds == std::vector<std::string>{"rate", "doubling", "multiplier"});
}

TEST_CASE("intervals narrow with the square root of the data") {
  const Scratch folder;
  const auto threshold = [&](int trips) {
    const std::string call = fmt::format("generate_stop {} | pilot explain '{}' - --json", trips,
                                         source_path("examples/stop/truth.pilot"));
    return json::parse(shell(folder, call).out)["rules"][1]["numbers"][0];
  };
  const auto width = [](const json& number) {
    return number["high"].get<double>() - number["low"].get<double>();
  };
  const json few = threshold(60);
  CHECK(few["of"] == "speed - limit");
  CHECK(few["unit"] == "km/h");
  CHECK(few["low"] < -3);
  CHECK(few["high"] > -3);
  CHECK(width(few) / width(threshold(540)) == Approx(3).epsilon(0.3));
}

TEST_CASE("a rule with dwell is explained at the ages where it was tried") {
  const Scratch folder;
  folder.write("p.pilot", R"(actions A, B
start A
label "a"
rule A -> B when dwell(9) > 3.5
rule B -> A when hazard(0.5 * power(dwell(9), 1))
)");
  std::string csv = "t,a\n";
  for (int t = 1; t < 280; ++t) csv += fmt::format("{},{}\n", t, "AAAABAAAABBAAAABBB"[t % 18]);
  folder.write("d.csv", csv);
  const json rules = json::parse(shell(folder, "pilot explain p.pilot d.csv --json").out)["rules"];
  CHECK(rules[0]["fired"].get<double>() == Approx(47));
  CHECK(rules[0]["predicted"].get<double>() == Approx(47));
  CHECK((rules[0]["numbers"][0]["low"] == 3 && rules[0]["numbers"][0]["high"] == 4));
  CHECK(rules[1]["numbers"][1]["kind"] == "exponent");
  for (const std::string mode : {"filter", "viterbi"})
    CHECK(contains(shell(folder, "pilot run p.pilot d.csv --mode " + mode).out, ",3,B,0,1,A -> B"));
  CHECK(shell(folder, "pilot report p.pilot d.csv -o r.html").status == 0);
}

}  // namespace pilot::test
