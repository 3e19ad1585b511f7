#include "synth/search/mutations.hpp"

#include <set>

#include "runtime/infer/replay.hpp"
#include "synth/search/read.hpp"
#include "tests/synth/bench.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

using Kind = Token::Kind;

struct Driving : Bench {
  Driving()
      : Bench(
            "actions A, B\ninput speed [km/h]\ninput yaw [deg]\ninput left_yaw [deg]\n"
            "functions +, abs\nrule A -> B when ??\n",
            {}) {}

  static std::set<std::string> texts(const Features& features) {
    std::set<std::string> all;
    for (const Feature* one : features) all.insert(print(one->expr()));
    return all;
  }

  Token fast = test_token(feature("speed"), true, 1, 20);
  Token straight = test_token(feature("yaw"), false, 2, 15);
  std::string fast_text = "speed > 20 [km/h] soft 1";
  std::string straight_text = "yaw < 15 [deg] soft 1";
};

}  // namespace

TEST_CASE_METHOD(Driving, "add_predicate joins at any part, and replaces a constant") {
  const Clause both = add_predicate({fast}, 0, Kind::And, straight);
  CHECK(condition(both) == fast_text + " and " + straight_text);
  CHECK(condition(add_predicate(both, 1, Kind::Or, chance_token(0.1, 3))) ==
        fast_text + " and (" + straight_text + " or chance(0.1))");
  CHECK(condition(add_predicate(both, 2, Kind::Or, chance_token(0.1, 3))) ==
        "(" + condition(both) + ") or chance(0.1)");
  CHECK(add_predicate({constant_token(false)}, 0, Kind::And, fast) == Clause{fast});
}

TEST_CASE_METHOD(Driving, "remove_predicate takes its connective with it") {
  const Clause nested{fast, straight, chance_token(0.1, 3), {Kind::Or}, {Kind::And}};
  CHECK(condition(remove_predicate(nested, 0)) == straight_text + " or chance(0.1)");
  CHECK(condition(remove_predicate(nested, 1)) == fast_text + " and chance(0.1)");
  CHECK(is_constant(remove_predicate({fast}, 0), false));
}

TEST_CASE_METHOD(Driving, "swap_connective is its own inverse") {
  const Clause both{fast, straight, {Kind::And}};
  CHECK(condition(swap_connective(both, 2)) == fast_text + " or " + straight_text);
  CHECK(swap_connective(swap_connective(both, 2), 2) == both);
}

TEST_CASE_METHOD(Driving, "apply_function offers only what the units allow") {
  CHECK(texts(with_function_applied(pool, straight.feature, 100)) ==
        std::set<std::string>{"abs(yaw)", "yaw + left_yaw"});
  CHECK(texts(with_function_applied(pool, fast.feature, 100)) ==
        std::set<std::string>{"abs(speed)"});
}

TEST_CASE_METHOD(Driving, "remove_function takes out an outer or an inner application") {
  CHECK(texts(with_function_removed(pool, feature("abs(yaw) + left_yaw"))) ==
        std::set<std::string>{"abs(yaw)", "left_yaw", "yaw + left_yaw"});
  CHECK(with_function_removed(pool, fast.feature).empty());
}

TEST_CASE("a signal's features are each within a step of the base sketches") {
  Bench bench("actions A, B\ninput x\ninput y\nrule A -> B when ??\n", {});
  const std::set<std::string> base = Driving::texts(base_sketches(bench.pool, 3000, 0));
  for (const char* text : {"delta(x)", "mean(x, 256)", "std(x, 16)", "highest(x, 4)",
                           "lowest(y, 64)", "mean(abs(delta(x)), 64)", "min(x, y)", "lag(x, 1)"})
    CHECK(base.contains(text));
  for (const auto& [from, to] : {std::pair{"std(x, 256)", "std(x, 384)"},
                                 {"mean(x, 4)", "mean(x, 4) - mean(x, 64)"},
                                 {"std(x, 4)", "std(x, 4) / std(x, 64)"},
                                 {"std(x, 64)", "std(mean(x, 4), 64)"},
                                 {"std(x, 64)", "std(x - mean(x, 16), 64)"}}) {
    INFO(to);
    CHECK(std::ranges::count(with_function_applied(bench.pool, bench.feature(from), 3000),
                             bench.feature(to)) == 1);
  }
}

TEST_CASE("the prior over features adds up to no more than 1, and a product is dearer than a sum") {
  Random random(3);
  Bench bench(mixed_sketch, awkward_table(6, 100, random));
  double total = 0;
  for (const Feature* one : base_sketches(bench.pool, 3000, 3000)) total += std::exp(-one->length);
  CHECK(total > 0.5);
  CHECK(total <= 1);
  Bench plain("actions A, B\ninput x\ninput y\nrule A -> B when ??\n",
              awkward_table(2, 1000, random));
  CHECK(plain.feature("x * y")->length > plain.feature("x + y")->length + 6);
}

TEST_CASE("every mutation keeps a program well typed") {
  Random random(2);
  Bench bench(mixed_sketch, awkward_table(6, 100, random));
  const Features features = bench.features(200);
  std::array<int, 6> applied{};
  Clause clause = random_clause(features, 2, random);
  for (int step = 0; step < 900; ++step) {
    const size_t place = random.below(clause.size());
    const size_t mutation = random.below(clause.size() > 9 ? 6 : 5);
    const Token fresh = random_predicate(features, random);
    const Token& old = clause[place];
    Clause mutant;
    if (mutation == 0)
      mutant = add_predicate(clause, place, random.below(2) == 0 ? Kind::And : Kind::Or, fresh);
    if (mutation == 1 && old.is_predicate()) mutant = remove_predicate(clause, place);
    if (mutation == 2 && (old.kind == Kind::And || old.kind == Kind::Or))
      mutant = swap_connective(clause, place);
    if ((mutation == 3 || mutation == 4) && old.is_test()) {
      const Features others = mutation == 3 ? with_function_applied(bench.pool, old.feature, 300)
                                            : with_function_removed(bench.pool, old.feature);
      if (!others.empty())
        mutant = replaced(clause, place, {test_token(random.pick(others), true, 1)});
    }
    if (mutation == 5) mutant = {fresh};
    if (mutant.empty() || !is_well_formed(mutant)) continue;
    clause = mutant;
    ++applied[mutation];
    INFO(bench.text(clause));
    REQUIRE(compile_policy(parse(bench.text(clause))).size() >= size_of(clause));
  }
  CHECK(std::ranges::min(applied) > 5);
}

TEST_CASE("a condition that is written and read back fires as it did") {
  Random random(4);
  Bench bench(std::string("time \"t\" [s]\nevery 0.1 [s]\n") + mixed_sketch,
              awkward_table(7, 120, random));
  for (size_t t = 0; t < 120; ++t) bench.table.columns[0][t] = 0.1 * static_cast<double>(t);
  const Features features = bench.features(200);
  for (int round = 0; round < 100; ++round) {
    const Clause clause = random_clause(features, 1 + random.below(4), random);
    bench.style.step = round % 2 == 0 ? std::optional(0.1) : std::nullopt;
    const Program written = parse(bench.text(clause));
    INFO(bench.condition(clause));
    bench.style.step.reset();
    const Clause again = read_condition(*bench.lowering, bench.pool,
                                        written.statements.back().head.values[0], 0.1, 1);
    const Replay first = replay(compile_policy(written), bench.table);
    for (const Clause& other : {clause, again}) {
      const Replay second = replay(compile_policy(parse(bench.text(other))), bench.table);
      for (size_t t = 0; t < 120; ++t)
        REQUIRE(second.fires[0][t] == Approx(first.fires[0][t]).epsilon(1e-6).margin(1e-12));
    }
  }
}
