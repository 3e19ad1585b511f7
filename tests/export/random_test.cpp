// Properties of random policies.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <set>

#include "api/verify/probes.hpp"
#include "api/verify/verify.hpp"
#include "lang/c/emit.hpp"
#include "lang/check/builtins.hpp"
#include "runtime/data/arrange.hpp"
#include "tests/export/c_testing.hpp"
#include "tests/support/random_program.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

Model random_policy(uint64_t seed) {
  const std::string text = random_program(seed);
  INFO(text);
  REQUIRE(compile_error(text).empty());
  return compile_policy(parse(text));
}

std::string name_of(uint64_t seed) { return fmt::format("p{}", seed); }

// One source for many policies, since starting a compiler costs more than a policy does.
std::string batch_source(uint64_t first, uint64_t count, bool single = false) {
  std::string source;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    source += emit_c_library(random_policy(seed), {name_of(seed), single});
  }
  return source;
}

// With short and long gaps, repeated and missing stamps, and a clock that starts again.
Table with_troubled_clock(const Model& model, Table table, uint64_t seed) {
  if (!model.pace()) return table;
  std::mt19937_64 random(seed);
  constexpr std::array steps{0.5, 0.5, 0.5, 0.4, 0.6, 0.0, 0.0, 1.0, 2.3, 15.0, 15.5, -3.0};
  double time = 1.7e9;
  for (double& cell : table.columns[*model.clock]) {
    time += steps[random() % steps.size()];
    if (random() % 40 == 0) time += 0.3;
    cell = random() % 10 == 0 ? missing_value : time;
  }
  return table;
}

void check_agreement(const Model& model, const SharedLibrary& library, uint64_t seed) {
  const Table frames = random_table(model, seed);
  CompiledPolicy compiled(model, library, name_of(seed));
  for (const Table& table :
       {frames, with_troubled_clock(model, frames, seed), make_probes(model, frames).table}) {
    const Agreement found = Reference(model, table).compare(compiled);
    INFO("seed " << seed << ", frame " << found.worst_frame << ", in "
                 << table.episode_of(found.worst_frame).name << "\n"
                 << model.program.source->text);
    CHECK(found.largest_difference <= 1e-12);
    CHECK(found.other_actions == 0);
  }
}

void check_agreement(uint64_t first, uint64_t count, const std::string& flags) {
  const SharedLibrary library(build_library(batch_source(first, count), flags + " " + strict));
  for (uint64_t seed = first; seed < first + count; ++seed)
    check_agreement(random_policy(seed), library, seed);
}

// A library whose `run` acts by `decide` in place of watching.
std::string deciding_source(uint64_t seed) {
  const std::string name = name_of(seed);
  std::string source = emit_c_library(random_policy(seed), {name});
  const std::string call = "    " + name + "_step(s, &f);";
  return source.replace(source.rfind(call), call.size(),
                        fmt::format("{0}_decide(s, &f); {0}_record(s, &f);", name));
}

void check_warnings(uint64_t first, uint64_t count) {
  const Scratch folder;
  folder.write("all.c", batch_source(first, count) + batch_source(first + count, count, true));
  for (const std::string& compiler : every_compiler()) {
    const Outcome outcome =
        shell(folder, fmt::format("{} {} -fsyntax-only all.c", compiler, strict));
    INFO(compiler << "\n" << outcome.err.substr(0, 3000));
    CHECK(outcome.status == 0);
  }
}

}  // namespace

TEST_CASE("the engine and the compiled C agree on random policies") {
  check_agreement(0, 60, "-std=c99");
}

TEST_CASE("they agree where the only actions left are ones that were next to impossible") {
  const Model model =
      compile_policy(parse_file(source_path("tests/export/next_to_impossible.pilot")));
  const SharedLibrary library(build_library(emit_c_library(model, {name_of(1038)}), "-std=c99"));
  check_agreement(model, library, 1038);
}

TEST_CASE("decide carries the belief of the rules alone, and departs from it only to obey them") {
  constexpr uint64_t count = 40;
  std::string source;
  for (uint64_t seed = 0; seed < count; ++seed) source += deciding_source(seed);
  const SharedLibrary library(build_library(source, "-std=c99"));
  for (uint64_t seed = 0; seed < count; ++seed) {
    const Model model = random_policy(seed);
    const Table table = with_troubled_clock(model, random_table(model, seed), seed);
    const Table frames = paced(model, table);
    const Beliefs wanted = infer(model, frames, replay(model, frames), Mode::Policy);
    CompiledPolicy compiled(model, library, name_of(seed));
    const size_t k = model.actions.size();
    Series p(k);
    Series matrix(k * k);
    for (const Episode& episode : table.episodes) {
      compiled.start_episode();
      size_t last = 0;
      for (size_t t = episode.begin; t < episode.end; ++t) {
        const size_t frame = frames.frame_of_row(t);
        if (frame == frames.episode_of(frame).begin)
          last = model.start.value_or(wanted.likeliest(frame));
        int32_t given = 0;
        compiled.run(table, t, 1, &given, p.data(), matrix.data());
        CAPTURE(seed, t);
        for (size_t a = 0; a < k; ++a) REQUIRE(std::fabs(p[a] - wanted.at(frame)[a]) < 1e-12);
        const auto allowed = [&](size_t to) { return to == last || matrix[last * k + to] > 0; };
        const auto best = static_cast<size_t>(std::ranges::max_element(p) - p.begin());
        const auto action = static_cast<size_t>(given);
        REQUIRE((action == best || !allowed(best)));
        REQUIRE((allowed(action) || (action == best && p[best] > 2 * p[last])));
        last = action;
      }
    }
  }
}

TEST_CASE("they agree when the compiler optimizes all it can") {
  check_agreement(100, 8, "-O3 -march=native");
}

TEST_CASE("they agree on a thousand more", "[.long]") {
  for (uint64_t first = 1000; first < 2000; first += 100) check_agreement(first, 100, "-std=c99");
  check_agreement(3000, 60, "-O3 -march=native");
  check_warnings(2000, 150);
}

TEST_CASE("random policies compile with no warning, as C and C++, in both precisions") {
  check_warnings(200, 15);
}

TEST_CASE("a printed random policy reads back as the same tree") {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const Program program = parse(random_program(seed));
    const std::string printed = print(program);
    INFO(printed);
    const Program again = parse(printed);
    REQUIRE((again.statements == program.statements));
    REQUIRE(print(again) == printed);
  }
}

TEST_CASE("the policies that are compiled hold every built-in, family and primitive") {
  std::string text;
  std::set<Op> primitives;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    text += random_program(seed);
    const Model model = random_policy(seed);
    std::vector<NodeId> roots = model.evidence;
    for (const Rule& rule : model.rules) roots.push_back(rule.fires.p);
    for (const NodeId id : model.graph.needed(roots)) primitives.insert(model.graph[id].op);
    CHECK_NOTHROW(replay(model, random_table(model, seed)));
  }
  std::vector<std::string> names = builtin_names();
  names.insert(names.end(), {"normal", "student_t", "gamma", "lognormal", "von_mises", "bernoulli",
                             "poisson", "categorical"});
  for (const std::string& name : names) {
    INFO(name);
    CHECK(contains(text, name + "("));
  }
  for (auto op = Op::Const; op <= Op::Held; op = static_cast<Op>(static_cast<int>(op) + 1)) {
    INFO(static_cast<int>(op));
    CHECK(primitives.contains(op) == (op != Op::Param && op != Op::Noise && op != Op::Digamma));
  }
}
