// Rates of switching and their factors, and lengths of time.
#include "lang/ir/derive.hpp"
#include "runtime/data/load.hpp"
#include "tests/lang/programs.hpp"

namespace pilot::test {
namespace {

double chance_of(double expected) { return -std::expm1(-expected); }

}  // namespace

TEST_CASE("a hazard acts for the time since the frame before") {
  const std::string clock = "time \"t\" [ms]\n";
  const std::string rule = "let it = hazard(30 [1/min])\n";
  const Series times{0, 500, 2500};
  check_series(series_of(clock + rule, {times}), {0, chance_of(0.25), chance_of(1)});
  for (const std::string& text : {clock + "every 1 [s]\n" + rule, clock + rule + "every 1 [s]"})
    check_series(series_of(text, {times}), {chance_of(0.5), chance_of(0.25), chance_of(1)});
}

TEST_CASE("a plain hazard is per frame, and keeps its digits at both ends") {
  check_series(series_of("input r\nlet it = hazard(r)", {{2, 1e-30, 0, -1, none, infinity}}),
               {chance_of(2), 1e-30, 0, 0, 0, 1});
  check_values({{"not hazard(100)", std::exp(-100)}, {"hazard(50 [%])", chance_of(0.5)}});
}

TEST_CASE("the factors of a rate") {
  check_values({{"doubling(3, 1)", 8},
                {"halving(20 [m/s], 36 [km/h])", 0.25},
                {"doubling(6 [km], 3)", 4},
                {"doubling(0 / 0, 3)", 1},
                {"times(4, 2 > 1)", 4},
                {"times(4, 2 < 1)", 1}});
  check_programs("input x [m]", {{"let y = hazard(-1)", "0 or above"},
                                 {"let y = hazard(x)", "per unit of time"},
                                 {"let y = hazard(1 [Hz])", "needs a clock"},
                                 {"let y = doubling(x, 1 [s])", "units do not match"},
                                 {"let y = halving(x, 0)", "above 0"},
                                 {"let y = times(2, x > 1 soft 1)", "must be certain"},
                                 {"let y = times(x, true)", "units do not match"}});
}

TEST_CASE("each factor of a rate counts towards a rule's size") {
  const Model model = model_of(R"(input x
let near = x > 1 and x < 2
rule A -> B when hazard(0.1 * doubling(x, 2) * times(3, near) / halving(x, 1) * times(2, true))
rule B -> A when hazard(0.1))");
  CHECK(model.size() == 5);
  CHECK(model.rules[0].comparisons.size() == 2);
}

TEST_CASE("the holes of a rate are fitted above 0") {
  const Model model = model_of(
      "time \"t\"\ninput x\nrule A -> B when hazard(doubling(x, ?) * ? [Hz] * times(?, x > 1))");
  REQUIRE(model.parameters.size() == 3);
  for (const Parameter& parameter : model.parameters) CHECK(is_positive(parameter.role));
}

TEST_CASE("no new built-in takes a name from a program") {
  for (const std::string name : {"std", "ema", "delta", "hazard", "doubling", "halving", "times"})
    check_values({{name + "(" + name + ", 1, 1)", 5}},
                 "let " + name + " = 3\nfn " + name + "(a, b, c) = a + b + c");
}

TEST_CASE("the derivatives of rates and windows equal finite differences") {
  const std::string expression =
      GENERATE("std(abs(x - k), 3)", "ema(x * k * k, 2)", "hazard(k * doubling(x, k))",
               "not hazard(halving(x * k, 2) * times(k, x > 2))");
  INFO(expression);
  Model model = model_of("input x\nlet k = ?\nlet it = " + expression);
  const NodeId value = model.find("it")->node;
  const std::array sum{Weighted{value, model.graph.constant(1)}};
  const NodeId slope = gradient(model.graph, sum, Inputs::Any).at(0);
  const Table table = table_of({{1, 4, none, 0.5, 3, 3, 3, 1}});
  const auto at = [&](NodeId node, double k) {
    return evaluate(model.graph, std::array{node}, table, std::array{k})[0];
  };
  for (size_t t = 0; t < table.frames(); ++t) {
    const double wanted = (at(value, 1.7 + 1e-6)[t] - at(value, 1.7 - 1e-6)[t]) / 2e-6;
    CHECK(at(slope, 1.7)[t] == Approx(wanted).margin(1e-7));
  }
}

TEST_CASE("a time is a number of frames by the program's step, or else by the data's") {
  const std::string clock = "time \"t\" [ms]\ninput x\n";
  const std::vector<Series> columns{{0, 100, 200, 300, 900}, {1, 2, 3, 4, 5}};
  const auto lagged = [&](const std::string& text) {
    const Table table = table_of(columns);
    const Model model = with_step(model_of(clock + text), table);
    return evaluate(model.graph, std::array{model.find("it")->node}, table)[0];
  };
  check_series(lagged("let it = lag(x, 0.26 [s])"), {none, none, none, 1, 2});
  check_series(lagged("let it = lag(x, 0.26 [s])\nevery 130"), {none, none, 1, 2, 3});
  check_series(lagged("every 130\nlet it = lag(x, 1 [ms])"), {none, 1, 2, 3, 4});
  check_programs("input x", {{"let y = mean(x, 2 [s])", "needs a clock"},
                             {"time \"t\"\nlet y = std(x, dt)", "constant above 0"},
                             {"time \"t\"\nlet y = std(x, ? [s])", "no hole"},
                             {"time \"t\" every 1 [ms]\nlet y = ema(x, 1 [h])", "over the limit"}});
}

TEST_CASE("the commands take the step from the data, and export asks for it") {
  const Scratch folder;
  const std::string policy = R"(actions A, B
start A
label "a"
time "t" [s]
input x
rule A -> B when lowest(x, 1.5 [s]) > 0
)";
  folder.write("open.pilot", policy);
  folder.write("stated.pilot", policy + "every 0.5 [s]\n");
  folder.write("d.csv", "t,x,a\n0,0,A\n0.5,1,A\n1,1,A\n1.5,1,B\n");
  for (const std::string command : {"eval", "run", "explain", "simulate"}) {
    const Outcome open = shell(folder, "pilot " + command + " open.pilot d.csv");
    CAPTURE(command, open.err);
    CHECK(open.status == 0);
    CHECK(open.out == shell(folder, "pilot " + command + " stated.pilot d.csv").out);
  }
  CHECK(contains(shell(folder, "pilot export open.pilot -o p.h").err, "`every 0.02 [s]`"));
  CHECK(shell(folder, "pilot export stated.pilot -o p.h --verify d.csv").status == 0);
}

}  // namespace pilot::test
