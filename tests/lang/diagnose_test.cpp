// All of a program's faults are found in one go, and none that only follows from another.
#include "lang/check/diagnose.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

const std::vector<std::string> sound{
    "actions A, B",
    "time \"t\" [s]",
    "unit pt",
    "input x [m]",
    "input size [pt]",
    "input road",
    "output y",
    "objects cars(gap [m] from \"{}_gap\")",
    "member lead of cars from \"lead\"",
    "let near = least(c in cars, c.gap).gap < 5 [m]",
    "fn twice(v) = ? * v",
    "let speed = twice(x) / dt",
    "observe A: y ~ normal(0, 1)",
    "observe B: y ~ normal(?, 1)",
    "rule A -> B when speed > 2 [m/s] and near",
    "rule B -> A when mean(size, 2 [s]) > 3 [pt] or road == \"urban\"",
};

std::string joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

std::vector<size_t> faulty_lines(const std::string& text) {
  std::vector<size_t> lines;
  for (const Diagnostic& fault : diagnose({"p", text}).faults) lines.push_back(fault.line);
  return lines;
}

}  // namespace

TEST_CASE("diagnose: each broken statement is one fault, whatever needed it") {
  REQUIRE(faulty_lines(joined(sound)).empty());
  std::mt19937 random(1);
  for (size_t round = 0; round < 200; ++round) {
    std::vector<std::string> lines = sound;
    std::vector<size_t> broken;
    for (size_t i = 0; i < lines.size(); ++i) {
      if (round < lines.size() ? i != round : random() % 5 != 0) continue;
      if (random() % 2 == 0) {
        lines[i] += " $";
      } else {
        lines[i].insert(2, 1, lines[i][1]);
      }
      broken.push_back(i + 1);
    }
    INFO(joined(lines));
    CHECK(faulty_lines(joined(lines)) == broken);
  }
}

TEST_CASE("diagnose: faults of syntax, units and names come together") {
  std::vector<std::string> lines = sound;
  lines[3] = "input x [metres]";
  lines[9] = "let near = (least(c in cars, c.gap).gap < 5 [m]";
  lines[12] = "observe A: y ~ normal(0 [m], 1 [s])";
  lines[14] = "rule A -> C when speed > 2 [m/s] and raod == \"urban\" and maen(size, 3) > 1";
  CHECK(faulty_lines(joined(lines)) == std::vector<size_t>{4, 11, 13, 15, 15, 15});
  const Diagnostic misspelt = diagnose({"p", joined(lines)}).faults[4];
  CHECK(misspelt.cause == "unknown name `raod`; did you mean `road`?");
  CHECK(lines[14].substr(misspelt.column - 1, misspelt.end_column - misspelt.column) == "raod");
}

TEST_CASE("diagnose: a text that is all faults ends at a hundred") {
  CHECK(faulty_lines(joined(std::vector<std::string>(5000, "1, 2, 3"))).size() == 100);
}

TEST_CASE("diagnose: check lists the program's faults and the absent columns, also as JSON") {
  const Scratch folder;
  folder.write("s.pilot",
               "actions A, B\ninput u\ninput v\ninput w\nrule A -> B when u > v + w\nrule B -> A "
               "when z > 1\n");
  folder.write("d.csv", "u,other\n1,2\n");
  const Outcome outcome = shell(folder, "pilot check s.pilot d.csv --json");
  CHECK(outcome.status == 1);
  const auto errors = nlohmann::json::parse(outcome.out).at("errors");
  REQUIRE(errors.size() == 3);
  CHECK(errors[0]["file"] == "s.pilot");
  CHECK(errors[0]["line"] == 6);
  CHECK(errors[0]["column"] == 18);
  CHECK(errors[2]["file"] == "d.csv");
  CHECK(errors[2]["line"] == 1);
  for (const auto& error : errors) CHECK(contains(outcome.err, error["text"]));
}

}  // namespace pilot::test
