// `pilot run POLICY -`: each answer as its row arrives, and the same as from a file.
#include <fmt/core.h>

#include <random>

#include "runtime/infer/follow.hpp"
#include "tests/input/reading.hpp"
#include "tests/support/random_program.hpp"

namespace pilot::test {
namespace {

const std::string policy = R"(actions A, B
start A
episode "who"
time "t" [s] every 0.1
input x
input unused
output y
observe A: y ~ normal(0, 1)
observe B: y ~ normal(prev(y, 0) / 2, 2)
rule A -> B when mean(x, 5) + delta(x) / dt * 0.1 [s] > 0.2 soft 0.5
)";

// Three subjects in turns, with gaps, repeated stamps and empty rows.
std::string troubled(int rows) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  std::array<int, 3> steps{};
  std::string text = "A title\n\nwho,t,x,y\n";
  for (int row = 0; row < rows; ++row) {
    const size_t who = random() % 3;
    steps[who] += random() % 20 > 0 ? 1 : std::array{0, 2, 5, 100}[random() % 4];
    if (random() % 100 == 0) text += ",,,\n";
    text +=
        fmt::format("s{},{},{:.3f},{:.3f}\n", who, steps[who] / 10.0, noise(random), noise(random));
  }
  return text;
}

// Sends each line only once the one before has been answered, and fails if that takes a minute.
const std::string lockstep = R"(set -e
mkfifo rows answers
pilot run p.pilot - "$@" < rows > answers &
exec 3> rows 4< answers
while IFS= read -r row; do
  printf '%s\n' "$row" >&3
  case "$row" in *[a-z0-9],*) IFS= read -r -t 60 answer <&4; printf '%s\n' "$answer";; esac
done < stdin.csv
exec 3>&-
cat <&4
wait $!
)";

TEST_CASE("each row is answered before the next is sent, with the bytes that a file gives") {
  const std::string back = GENERATE(as<std::string>(), "chance(0.2)", "dwell(6) > 3 soft 1");
  const std::string mode = GENERATE(as<std::string>(), "filter", "policy");
  const Scratch folder;
  folder.write("p.pilot", policy + "rule B -> A when " + back);
  folder.write("lockstep.sh", lockstep);
  std::string text = troubled(200);
  // An empty row is answered only once the next shows what it is.
  for (size_t at = 0; (at = text.find(",,,\n")) != std::string::npos;) text.erase(at, 4);
  folder.write("stdin.csv", text);
  const Outcome live = shell(folder, "bash lockstep.sh --mode " + mode);
  INFO(live.err);
  CHECK(live.status == 0);
  CHECK(std::ranges::count(live.out, '\n') == 201);
  CHECK(live.out == shell(folder, "pilot run p.pilot stdin.csv --mode " + mode).out);

  folder.write("stdin.csv", troubled(30'000));
  const Outcome piped = shell(folder, "cat stdin.csv | pilot run p.pilot - --mode " + mode);
  CHECK(piped.status == 0);
  CHECK((piped.out == shell(folder, "pilot run p.pilot stdin.csv --mode " + mode).out));
}

TEST_CASE("a stream answers the rows above a bad one, and is refused as a file is") {
  const Scratch folder;
  folder.write("p.pilot", policy);
  const Outcome bad =
      shell(folder, R"(printf 'who,t,x,y\na,0,1,1\na,0.1,oops,1\n' | pilot run p.pilot -)");
  CHECK(bad.status == 1);
  CHECK(contains(bad.out, "\na,0,"));
  CHECK(bad.err.starts_with("stdin:3:3: error: `oops`"));
  CHECK(contains(shell(folder, "(echo who,t,z,y; yes a,0,1,1) | pilot run p.pilot -").err,
                 "no column `x`"));
  CHECK(contains(shell(folder, "echo who,t,x,y | pilot run p.pilot -").err, "no rows"));
  CHECK(contains(shell(folder, "(echo who,t,x,y; seq -f a,%g,1,1 500) | pilot run p.pilot -").err,
                 "median step"));
}

TEST_CASE("a follower decides as a whole table is decided, wherever the frames are cut") {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Model model = compile_policy(parse(random_program(seed)));
    const Table table = random_table(model, seed);
    const Mode mode = seed % 3 == 0 ? Mode::Policy : Mode::Filter;
    const Decided whole = decide(model, table, mode);
    Follower follower(model, mode);
    std::mt19937 random(seed);
    Decided joined;
    for (const Episode& episode : table.episodes) {
      for (Episode part = episode; part.begin < episode.end; part.begin = part.end) {
        part.end = std::min(episode.end, part.begin + 1 + random() % 20);
        const Decided some =
            follower.decide({table.subset({&part, 1}), {{0, part.begin - episode.begin}}});
        std::ranges::copy(some.beliefs.p, std::back_inserter(joined.beliefs.p));
        std::ranges::copy(some.rules, std::back_inserter(joined.rules));
      }
    }
    CAPTURE(seed);
    CHECK((joined.beliefs.p == whole.beliefs.p && joined.rules == whole.rules));
    const Series inferred = infer(model, table, replay(model, table), mode).p;
    CHECK(std::ranges::equal(whole.beliefs.p, inferred,
                             [](double a, double b) { return std::fabs(a - b) < 1e-12; }));
  }
}

TEST_CASE("a follower keeps only its latest episodes, and refuses to go on with another") {
  Follower follower(compile_policy(parse("actions A, B\ninput x\nrule A -> B when x > 1")),
                    Mode::Filter);
  const auto give = [&](size_t strand, size_t before) {
    follower.decide({table_of({{0}}), {{strand, before}}});
  };
  for (size_t strand = 0; strand < 4; ++strand) give(strand, 0);
  give(0, 1);
  follower.keep(2);
  CHECK_NOTHROW(give(0, 2));
  CHECK_NOTHROW(give(3, 1));
  CHECK_THROWS_AS(give(1, 1), UserError);
}

TEST_CASE("run and eval count the rows of the data, in its order") {
  const Scratch folder;
  folder.write("p.pilot",
               "actions A, B\nstart A\nepisode \"e\"\nlabel \"l\"\ntime \"t\" every 1\ninput x\n"
               "rule A -> B when delta(x) > 5\n");
  folder.write("d.csv", "e,t,x,l\na,0,0,A\nb,0,0,A\na,1,0,A\nb,1,9,B\na,4,9,A\nb,2,9,B\n");
  CHECK(shell(folder, "pilot run p.pilot d.csv | cut -d, -f1-3").out ==
        "episode,frame,action\na,0,A\nb,0,A\na,1,A\nb,1,B\na,4,A\nb,2,B\n");
  CHECK(contains(shell(folder, "pilot eval p.pilot d.csv --json").out, "\"frames\": 6"));
}

}  // namespace
}  // namespace pilot::test
