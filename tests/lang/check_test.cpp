// Which programs are accepted, what the others are told, and what rules and holes expand to.
#include <fmt/core.h>

#include "lang/edit/reopen.hpp"
#include "tests/lang/programs.hpp"

namespace pilot::test {
namespace {

std::string pairs_of(const std::string& rules) {
  const Model model = model_of("input x\n" + rules);
  std::string pairs;
  for (const Rule& rule : model.rules)
    pairs += model.actions[rule.from].name + model.actions[rule.to].name + " ";
  return pairs;
}

std::string repeated(size_t count, const std::string& pattern) {
  std::string text;
  for (size_t i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(pattern), i, i - 1);
  return text;
}

// AddressSanitizer reserves terabytes of address space, so it has to keep the cap itself.
std::string within_memory_cap(const std::string& command) {
  return "if ldd \"$(command -v pilot)\" | grep -q asan; then export "
         "ASAN_OPTIONS=hard_rss_limit_mb=1000; else ulimit -v 600000; fi; ulimit -t 20; " +
         command;
}

}  // namespace

TEST_CASE("what is nested up to the limit still parses once it is printed") {
  for (const char* level : {"- ", "not "}) {
    std::string text = "let x = ";
    for (size_t i = 1; i < limits::nesting; ++i) text += level;
    const Program program = parse(text + "y\n");
    CHECK(parse(print(program)).statements == program.statements);
  }
}

TEST_CASE("an error shows its place, the line, a caret and the nearest name") {
  const std::string message = compile_error("actions A, B\ninput speed\nrule A -> B when sped > 1");
  CHECK(message.starts_with("<text>:3:18: error: unknown name `sped`; did you mean `speed`?"));
  CHECK(contains(message, "rule A -> B when sped > 1\n"));
  CHECK(contains(message, "  ^"));
}

TEST_CASE("declarations") {
  CHECK(contains(compile_error("input x"), "needs an `actions`"));
  CHECK(contains(compile_error("actions A, A"), "stands twice"));
  CHECK(contains(compile_error("actions A = 1, B = 2 | 1.0"), "stands twice"));
  check_programs("input x", {{"let y = z\nlet z = 1", "used before it is declared"},
                             {"rule A -> B when z > 1\nfeatures z\nlet z = x", ""},
                             {"observe *: y ~ normal(0, 1)\noutput y", ""},
                             {"input x", "already declared"},
                             {"actions D", "only one"},
                             {"start A\nstart B", "only one"},
                             {"start D", "unknown action"},
                             {"start A = 0.5, B = 0.2", "add up to 0.7"},
                             {"start A = 0.5, B = 0.5", ""},
                             {"let when = 1", "expected a name"},
                             {"input rule\nlet start = rule\nlet from = start", ""},
                             {"fn f(a) = f(a)", "cannot call itself"},
                             {"fn f(a, a) = 1", "stands twice"},
                             {"fn f(a) = a\nlet y = f(1, 2)", "takes 1 argument"},
                             {"let y = sqr(x)", "did you mean `sqrt`"},
                             {"functions +, nope", "unknown function"},
                             {"let y = dt", "needs a `time`"},
                             {"time \"t\" [m]", "unit of time"},
                             {"time \"t\" [s]\nevery 0", "above 0"},
                             {"every 1", "needs a `time`"},
                             {"use signl", "did you mean `signal`"},
                             {"use signal\nlet y = rate(x)", "needs a `time`"}});
}

TEST_CASE("numbers, conditions and text do not mix") {
  check_programs("input x\ninput road",
                 {{"rule A -> B when x", "expected a condition"},
                  {"let y = (x > 1) + 1", "expected a number"},
                  {"let y = 1 < x < 2", "error"},
                  {"let y = if x > 1 soft 1 then 1 else 0", "must be certain"},
                  {"let y = held(chance(0.5))", "must be certain"},
                  {"let y = x == 1 soft 1", "cannot be soft"},
                  {"let y = x > 1 soft 0", "above 0"},
                  {"let y = chance(1.5)", "between 0 and 1"},
                  {"let y = x^0.5", "whole number"},
                  {"let y = x^x", "whole number"},
                  {"let y = mean(x, 0)", "whole number"},
                  {"let y = lag(x, -1)", "whole number"},
                  {"let n = 2 * 3\nlet y = lag(x, n)", ""},
                  {"let y = road > \"a\"", "text can only be compared"},
                  {"let y = x + 1 == \"a\"", "text can only be compared"},
                  {"let y = road == \"a\" and road > 1", "compared with text"},
                  {"features x > 1, road == \"a\", x * 2", ""},
                  {"features x > 1 soft 1", "must be certain"}});
}

TEST_CASE("units and bare numbers") {
  check_programs("input d [m]\ninput v [km/h]\ninput a [deg]\ninput p [px]\ninput n",
                 {{"let y = d + v", "units do not match"},
                  {"let y = d > n", "units do not match"},
                  {"let y = a > n", "units do not match"},
                  {"let y = p > d", "units do not match"},
                  {"let y = d > 1 soft 1 [s]", "units do not match"},
                  {"let y = if n > 0 then d else v", "units do not match"},
                  {"let y = prev(d, v)", "units do not match"},
                  {"let y = sin(n)", "units do not match"},
                  {"let y = exp(d)", "units do not match"},
                  {"let y = atan(a)", "units do not match"},
                  {"let y = chance(d)", "units do not match"},
                  {"let y = atan(n) > a and sqrt(d * d) > d and sin(a) > n", ""},
                  {"let y = v > 50 soft 2 + 1", ""},
                  {"let y = d / v > 4", "give it a unit"},
                  {"let y = d / v > 4 [s] soft 1", "give it a unit"},
                  {"let y = min(d / v, 4)", "give it a unit"},
                  {"let y = d / v > 0", ""},
                  {"let y = d / v > 4 [s]", ""},
                  {"let y = d * d > 4", ""},
                  {"let y = 2 * d / v > 4 [s]", ""},
                  {"input c [ppm]", "unknown unit `ppm`"},
                  {"unit ppm\ninput c [ppm/s]\nlet y = c * 1 [min] > 3 [ppm]", ""},
                  {"unit ppm\ninput c [ppm]\nlet y = c > n", "units do not match"},
                  {"fn f(x [s]) = x\nlet y = f(d)", "units do not match"},
                  {"fn f(x) = x + d\nlet y = f(d)", ""},
                  {"fn f(x) = x + d\nlet y = f(v)", "in this call of `f`"}});
}

TEST_CASE("only an output's past may be read") {
  const std::string leak = "give the answer away";
  check_programs(
      "use signal\nlabel \"l\"\ninput x\noutput y from \"Y\"\noutput step = delta(x)\ninput z",
      {{"rule A -> B when y > 0", leak},
       {"rule A -> B when missing(y)", leak},
       {"rule A -> B when mean(y, 3) > 0", leak},
       {"rule A -> B when held(y > 0) > 2", leak},
       {"rule A -> B when delta(y) > 0", leak},
       {"rule A -> B when prev(z, y) > 0", leak},
       {R"(rule A -> B when ??(y > 0))", leak},
       {"rule A -> B when x > 0", leak},
       {"rule A -> B when step > 0", leak},
       {"let w = 2 * y\nrule A -> B when w > 0", leak},
       {"fn f(a) = a + y\nrule A -> B when f(z) > 0", leak},
       {"features y", leak},
       {"observe *: y ~ normal(y, 1)", leak},
       {"observe *: y ~ normal(step, 1)", leak},
       {"observe *: step ~ normal(x, 1)", leak},
       {"input w from \"Y\"", leak},
       {"input w from \" l \"", leak},
       {"input w from \"x\"", leak},
       {"time \"Y\" [s]\nrule A -> B when dt > 1", leak},
       {"time \"l\" [s]\nrule A -> B when dt > 1", leak},
       {"time \"t\" [s]\noutput wait = dt\nrule A -> B when dt > 1", leak},
       {"time \"t\" [s]\noutput speed = delta(x) / dt\nrule A -> B when dt > 1", ""},
       {"rule A -> B when prev(y) > lag(x, 2) and mean(prev(step), 3) > delta(prev(y))", ""},
       {"let w = 2 * y\nobserve *: y ~ normal(prev(w, 0), 1)", ""}});
  CHECK(model_of("output y\nrule A -> B when prev(y) > 0").reads_past_outputs());
  CHECK_FALSE(model_of("output y\nobserve *: y ~ normal(prev(y), 1)").reads_past_outputs());
}

TEST_CASE("observations") {
  check_programs("input x\noutput y [m]",
                 {{"observe A, B: y ~ normal(0, 1)", "is not under C"},
                  {"observe *: y ~ normal(0, 1)\nobserve A: y ~ normal(0, 1)", "already observed"},
                  {"observe *: x ~ normal(0, 1)", "not an output"},
                  {"observe *: y ~ norml(0, 1)", "did you mean `normal`"},
                  {"observe *: y ~ normal(0)", "takes 2 arguments"},
                  {"observe *: y ~ normal(0, 0)", "above 0"},
                  {"observe *: y ~ normal(0 [s], 1)", "units do not match"},
                  {"observe *: y ~ student_t(0, 1, -1)", "above 0"},
                  {"observe *: y ~ von_mises(0, 1)", "[rad] or [deg]"},
                  {"observe *: y ~ bernoulli(2)", "between 0 and 1"}});
}

TEST_CASE("a star stands for the pairs that no earlier rule covers") {
  CHECK(pairs_of("rule * -> * when x > 0") == "AB AC BA BC CA CB ");
  CHECK(pairs_of("rule A -> C when x > 1\nrule A -> * when x > 0") == "AC AB ");
  CHECK(pairs_of("rule C -> * when false\nrule * -> A when x > 0") == "BA ");
  CHECK(pairs_of("rule A -> * when x > 0\nrule A -> B when x > 1") == "AB AC AB ");
  CHECK(pairs_of("rule A -> A when x > 0\nrule A -> B when true") == "AA AB ");
  CHECK(contains(model_of("rule A -> C when true\nrule * -> C when true").notes.at(0), "A -> C"));
  check_programs("", {{"rule * -> * when ??\nrule A -> B when false", "too late"},
                      {"rule * -> * when ??\nrule A -> * when false", "too late"},
                      {"rule * -> B when true\nrule A -> B when false", "too late"},
                      {"rule A -> B when true\nrule A -> * when false", ""},
                      {"rule A -> D when true", "unknown action"}});
}

TEST_CASE("holes are copied for each pair or action, and shared through a name") {
  const auto numbers = [](const std::string& text) {
    return model_of("input x [m]\noutput y\n" + text).parameters.size();
  };
  CHECK(numbers("rule A -> B when x > ?") == 2);
  CHECK(numbers("rule A -> B when x > ?(2) [km] soft 1") == 1);
  CHECK(numbers("rule * -> * when chance(?)") == 6);
  CHECK(numbers("let p = ?\nrule * -> * when chance(p)") == 1);
  CHECK(numbers("fn f(a) = a > ? soft 1\nrule * -> * when f(x) and f(2 * x)") == 1);
  CHECK(numbers("rule A -> B when chance(if x > ? then 0.1 else 0.2)") == 1);
  CHECK(numbers("observe *: y ~ normal(?, ?)") == 6);
  CHECK(numbers("observe A, B: y ~ normal(?, 1)\nobserve C: y ~ normal(0, 1)") == 2);
  CHECK(numbers("start ?") == 3);
  CHECK(model_of("rule A -> B when chance(?(0.2))").parameters[0].start == 0.2);

  const Model open = model_of(R"(input x
rule A -> B when ??(x > 1) and x < 3
rule A -> C when ?? > ?
rule B -> A when x + ?? < 1 soft 1
rule B -> C when chance(if ?? then 0.1 else 0.2))");
  std::vector<Site::Kind> kinds(open.sites.size());
  std::ranges::transform(open.sites, kinds.begin(), &Site::kind);
  using enum Site::Kind;
  CHECK(kinds == std::vector{Condition, Above, Number, Certain});
  CHECK(print(*open.sites[0].start) == "x > 1");

  check_programs("input x [m]", {{"rule A -> B when x == ?", "cannot hold a hole"},
                                 {"let k = ?\nrule A -> B when x != k", "cannot hold a hole"},
                                 {"rule A -> B when x^? > 1", "cannot be a hole"},
                                 {"rule A -> B when mean(x, ?) > 1", "cannot be a hole"},
                                 {"rule A -> B when x > ? [s]", "units do not match"},
                                 {"rule A -> B when x > ?(x)", "must be a number"},
                                 {"rule A -> B when chance(?(2))", "between 0 and 1"},
                                 {"rule A -> B when ?", "expected a condition"},
                                 {"output y = x * ?", "cannot hold a hole"}});
  CHECK_THROWS_WITH(compile_policy(parse("actions A, B\nrule A -> B when ??")),
                    Catch::Matchers::Predicate<std::string>(
                        [](const std::string& text) { return contains(text, "is a sketch"); }));
}

TEST_CASE("the default features are the inputs and numeric lets that owe nothing to an output") {
  const Model model = model_of(R"(input x
output y
let twice = 2 * x
let last = prev(y)
let high = x > 1
rule A -> B when ??)");
  CHECK(model.features ==
        std::vector{name_expr("x"), name_expr("twice"), call_expr("dwell", {number_expr(100)})});
  CHECK(model.functions == std::vector<std::string>{"+", "-", "*", "/", "abs", "min", "max",
                                                    "delta", "lag", "mean", "std", "highest",
                                                    "lowest"});
}

TEST_CASE("objects are checked") {
  check_programs("objects cars(x [m] from \"{}_x\")\nmember a of cars from \"a\"",
                 {{"let y = a.z", "no field `z`"},
                  {"let y = a + 1", "name one of its fields"},
                  {"let y = cars.x", "only an object has fields"},
                  {"let y = least(a, 1)", "as in `c in cars`"},
                  {"member b of a", "no set of `objects`"},
                  {"member b of cars (z = 1)", "no field `z`"},
                  {"member b of cars (x = 1 [s])", "units do not match"},
                  {"let y = least(c in cars, c.x, chance(0.5))", "must be certain"}});
}

TEST_CASE("use brings in a file, relative to the file that names it") {
  const Scratch folder;
  folder.write("lib/base.pilot", "let k = 3\nfn f(a) = a + 1\n");
  folder.write("lib/more.pilot", "use \"base.pilot\"\nfn g(a) = k * f(a)\nrule A -> B when true\n");
  const Model model = compile(parse_file(folder.write("main.pilot", R"(actions A, B
use "lib/more.pilot"
use "lib/base.pilot"
fn f(a) = 100
let it = g(1) + f(1))")));
  CHECK(model.graph.constant_value(model.find("it")->node) == 106);
  CHECK(model.rules.empty());
  const Model alone = compile(parse(print(model.program)));
  CHECK(alone.graph.constant_value(alone.find("it")->node) == 106);

  folder.write("a.pilot", "actions A\nuse \"b.pilot\"");
  folder.write("b.pilot", "use \"./a.pilot\"");
  CHECK(contains(shell(folder, "pilot check a.pilot").err, "cycle"));
  CHECK(contains(compile_error("actions A\nuse \"absent.pilot\""), "there is no file"));
}

TEST_CASE("the printer keeps comments and meaning, and is idempotent") {
  const std::string text = R"(# top


actions   A=1|2,   # first
   B="a \"#\" b"
time "t"[ms] every 20
input x[ m ] from "X" missing -1,"?"   # in metres
output y=x-prev(x)
let z=-(x-(x-1))/(2*3)^2- -1
let w=(if x>0 then 1 else 2)+(-2)^2
rule A->B when (prev(x)>?(1)[m] soft 2 # inside
  or ??(true))
  # between
  and not(chance(.5) or false) # last
)";
  const std::string once = print(parse(text));
  CHECK(print(parse(once)) == once);
  for (const char* comment : {"# top", "# first", "# in metres", "# inside", "# between", "# last"})
    CHECK(contains(once, comment));
  const auto code = [](Program program) {
    std::erase_if(program.statements, [](const auto& s) { return s.keyword == Keyword::None; });
    return program.statements;
  };
  CHECK(code(parse(once)) == code(parse(text)));
  CHECK(contains(once, "let z = -(x - (x - 1)) / (2 * 3)^2 - -1\n"));
}

TEST_CASE("a policy reopens as a sketch that starts from it") {
  const Program policy = parse("actions A, B\ninput x [m]\nrule A -> B when x > -2 [km] soft 1\n");
  CHECK(contains(print(reopen(policy, Reopen::Numbers)), "x > ?(-2) [km] soft ?(1)"));
  CHECK(contains(print(reopen(policy, Reopen::Rules)), R"(??(x > -2 [km] soft 1))"));
  CHECK(compile(reopen(policy, Reopen::AllPairs)).sites.size() == 2);
}

TEST_CASE("reopening a rate frees its base, steps and multipliers, and nothing else") {
  const Program policy = parse(R"(actions A, B
time "t"
input v [km/h]
rule A -> B when hazard(3.5 [1/min] * halving(clamp(v, 0, 130) - 50, 85) * times(4, v > 9) * 2))");
  CHECK(contains(print(reopen(policy, Reopen::Numbers).statements.back().head.values[0]),
                 "hazard(?(3.5) [1/min] * halving(clamp(v, 0, 130) - 50, ?(85)) * "
                 "times(?(4), v > 9) * 2)"));
  const Program own = parse("actions A, B\nfn hazard(r) = r > 1\nrule A -> B when hazard(2)");
  CHECK(compile(reopen(own, Reopen::Numbers)).is_policy());
}

TEST_CASE("a * that stands for no pair is not reopened") {
  const Program policy =
      parse("actions A, B\nrule A -> B when chance(0.1)\nrule * -> B when chance(0.2)");
  CHECK(compile(reopen(policy, Reopen::Numbers)).parameters.size() == 1);
  CHECK(compile(reopen(policy, Reopen::AllPairs)).sites.size() == 2);
}

TEST_CASE("a catch-all is not reopened, but its pairs can be searched") {
  const Program policy = parse(R"(actions A, B, C
input x
rule * -> C when x > 1 soft 1
rule * -> * when chance(1e-8))");
  CHECK(compile(reopen(policy, Reopen::Numbers)).parameters.size() == 4);
  CHECK(compile(reopen(policy, Reopen::SharedNumbers)).parameters.size() == 2);
  CHECK(compile(reopen(policy, Reopen::Rules)).sites.size() == 2);
  CHECK(compile(reopen(policy, Reopen::AllPairs)).sites.size() == 6);
}

TEST_CASE("a program past a limit is refused quickly and in little memory") {
  const Scratch folder;
  for (size_t i = 0; i <= limits::used_files; ++i)
    folder.write(fmt::format("{}.pilot", i), fmt::format("use \"{}.pilot\"", i + 1));
  const std::string head = "actions A, B\ninput x\n";
  const std::vector<std::string> programs{
      head + std::string(limits::source_bytes, '#'),
      head + "let y = " + std::string(100'000, '(') + "x" + std::string(100'000, ')'),
      head + "let y = " + std::string(100'000, '-') + "x",
      head + "let y = x" + repeated(100'000, "+x"),
      head + "fn f0(a) = a\n" + repeated(60, "fn f{0}(a) = f{1}(a) + f{1}(a + 1)\n") +
          "let y = f60(x)",
      head + "fn f0(a) = a\n" + repeated(5000, "fn f{0}(a) = f{1}(a)\n") + "let y = f5000(x)",
      head + "fn f0() = x\n" + repeated(5000, "fn f{0}() = f{1}()\n") + "let y = f5000()",
      head + "let c0 = x > 1\n" + repeated(60, "let c{0} = c{1} and c{1}\n"),
      head + "let c0 = chance(0.5) and ??\n" + repeated(60, "let c{0} = c{1} or c{1}\n"),
      head + fmt::format("let y = mean(x, {})", limits::window + 1),
      head + repeated(50, "rule A -> B when mean(x + {}, 100000) > 0\n"),
      head + fmt::format("let y = x^{}", limits::exponent + 1),
      "actions A0" + repeated(limits::actions, ", A{}"),
      head + "use \"0.pilot\""};
  for (const std::string& program : programs) {
    folder.write("big.pilot", program);
    const Outcome outcome = shell(folder, within_memory_cap("pilot check big.pilot"));
    CAPTURE(program.substr(0, 90), outcome.err.substr(0, 300));
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "limit"));
    CHECK(outcome.err.size() < 2000);
  }
}

}  // namespace pilot::test
