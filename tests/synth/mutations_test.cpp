#include "synth/search/mutations.hpp"

#include <set>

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

  std::set<std::string> conditions(const std::vector<Clause>& clauses) const {
    std::set<std::string> all;
    for (const Clause& clause : clauses) all.insert(condition(clause));
    return all;
  }

  Token fast = test_token(feature("speed"), true, 20);
  Token straight = test_token(feature("yaw"), false, 15);
  std::string fast_text = "speed > 20 [km/h] soft 1";
  std::string straight_text = "yaw < 15 [deg] soft 1";
};

}  // namespace

TEST_CASE_METHOD(Driving, "add_predicate joins at any part, and replaces a constant") {
  const Clause both = add_predicate({fast}, 0, Kind::And, straight);
  CHECK(condition(both) == fast_text + " and " + straight_text);
  CHECK(condition(add_predicate(both, 1, Kind::Or, chance_token(0.1))) ==
        fast_text + " and (" + straight_text + " or chance(0.1))");
  CHECK(condition(add_predicate(both, 2, Kind::Or, chance_token(0.1))) ==
        "(" + condition(both) + ") or chance(0.1)");
  CHECK(add_predicate({constant_token(false)}, 0, Kind::And, fast) == Clause{fast});
}

TEST_CASE_METHOD(Driving, "remove_predicate takes its connective with it") {
  const Clause nested{fast, straight, chance_token(0.1), {Kind::Or}, {Kind::And}};
  CHECK(condition(remove_predicate(nested, 0)) == straight_text + " or chance(0.1)");
  CHECK(condition(remove_predicate(nested, 1)) == fast_text + " and chance(0.1)");
  CHECK(condition(remove_predicate({fast}, 0)) == "false");
}

TEST_CASE_METHOD(Driving, "swap_connective is its own inverse") {
  const Clause both{fast, straight, {Kind::And}};
  CHECK(condition(swap_connective(both, 2)) == fast_text + " or " + straight_text);
  CHECK(swap_connective(swap_connective(both, 2), 2) == both);
}

TEST_CASE_METHOD(Driving, "apply_function offers only what the units allow") {
  CHECK(conditions(apply_function(pool, {straight}, 0, pool.given(), false)) ==
        std::set<std::string>{"abs(yaw) < 15 [deg] soft 1", "yaw + left_yaw < 15 [deg] soft 1"});
  CHECK(conditions(apply_function(pool, {fast}, 0, pool.given(), false)) ==
        std::set<std::string>{"abs(speed) > 20 [km/h] soft 1"});
}

TEST_CASE_METHOD(Driving, "remove_function takes out an outer or an inner application") {
  const Clause clause{test_token(feature("abs(yaw) + left_yaw"), false, 15)};
  CHECK(conditions(remove_function(pool, clause, 0)) ==
        std::set<std::string>{"abs(yaw) < 15 [deg] soft 1", "left_yaw < 15 [deg] soft 1",
                              "yaw + left_yaw < 15 [deg] soft 1"});
  CHECK(remove_function(pool, {fast}, 0).empty());
}

TEST_CASE_METHOD(Driving, "reset gives a simpler condition, never a larger one") {
  CHECK(reset({fast, straight, {Kind::And}}, chance_token(0.1)) == Clause{chance_token(0.1)});
  CHECK_FALSE(reset({fast}, test_token(feature("abs(yaw)"), true)).has_value());
}

TEST_CASE_METHOD(Driving, "the paper's six-step example can be walked") {
  const auto choose = [&](const std::vector<Clause>& variants, const std::string& wanted) {
    const auto found =
        std::ranges::find(variants, wanted, [&](const Clause& c) { return condition(c); });
    REQUIRE(found != variants.end());
    return *found;
  };
  Clause clause = add_predicate({fast}, 0, Kind::And, straight);
  CHECK(condition(clause) == fast_text + " and " + straight_text);
  clause = swap_connective(clause, 2);
  CHECK(condition(clause) == fast_text + " or " + straight_text);
  clause = remove_predicate(clause, 0);
  CHECK(condition(clause) == straight_text);
  clause = choose(apply_function(pool, clause, 0, pool.given(), false),
                  "yaw + left_yaw < 15 [deg] soft 1");
  clause = choose(remove_function(pool, clause, 0), "left_yaw < 15 [deg] soft 1");
  CHECK(condition(reset(clause, fast).value()) == fast_text);
}

TEST_CASE("every mutation keeps a program well typed") {
  Random random(2);
  Bench bench(mixed_sketch, awkward_table(6, 100, random));
  const std::vector<const Feature*> features = base_sketches(bench.pool, false, 200);
  std::array<int, 6> applied{};
  Clause clause = random_clause(features, 2, random);
  for (int step = 0; step < 900; ++step) {
    const size_t place = random.below(clause.size());
    const size_t mutation = random.below(clause.size() > 9 ? 6 : 5);
    const Token fresh = random_predicate(features, random);
    std::vector<Clause> mutants;
    if (mutation == 0)
      mutants = {add_predicate(clause, place, random.below(2) == 0 ? Kind::And : Kind::Or, fresh)};
    if (mutation == 1 && clause[place].is_predicate()) mutants = {remove_predicate(clause, place)};
    if (mutation == 2 && !clause[place].is_predicate()) mutants = {swap_connective(clause, place)};
    if (mutation == 3 && clause[place].is_test())
      mutants = apply_function(bench.pool, clause, place, bench.pool.given(), true);
    if (mutation == 4 && clause[place].is_test())
      mutants = remove_function(bench.pool, clause, place);
    if (mutation == 5) mutants = {reset(clause, fresh).value()};
    if (mutants.empty()) continue;
    clause = random.pick(mutants);
    ++applied[mutation];
    INFO(bench.text(clause));
    REQUIRE(compile_policy(parse(bench.text(clause))).size() >= size_of(clause));
  }
  CHECK(std::ranges::min(applied) > 5);
}
