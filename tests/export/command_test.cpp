// `pilot export`, and what --verify can catch.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "api/verify/probes.hpp"
#include "tests/export/c_testing.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

const std::string policy = R"(actions SLOW, FAST
start SLOW
input vel [km/h] missing -1
rule SLOW -> FAST when vel >= 10 [m/s]
rule FAST -> SLOW when mean(vel, 3) < 20.1 soft 2
)";

struct Project : Scratch {
  Project() {
    write("p.pilot", policy);
    write("data.csv", "vel\n5\n40\n-1\n12\n20\n3\n50\n");
  }

  // A compiler that edits the source first, and so disagrees with the engine.
  std::string faulty_compiler(const std::string& edit) const {
    write("faulty.sh",
          "for a; do case $a in *.c) sed -i '" + edit + "' \"$a\";; esac; done\nexec cc \"$@\"\n");
    return "CC='sh faulty.sh' ";
  }
};

}  // namespace

TEST_CASE("export writes a header under the file's name") {
  const Project project;
  const Outcome outcome = shell(project, "pilot export p.pilot -o my-car.h --single --json");
  REQUIRE(outcome.status == 0);
  CHECK(nlohmann::json::parse(outcome.out)["name"] == "my_car");
  CHECK(contains(project.read("my-car.h"), "my_car_step("));
  CHECK(contains(project.read("my-car.h"), "float vel;"));
}

TEST_CASE("export refuses a sketch, and its own inputs as output") {
  const Project project;
  project.write("sketch.pilot", "actions A, B\nrule A -> B when ??\n");
  CHECK(shell(project, "pilot export sketch.pilot -o p.h").status == 1);
  CHECK(shell(project, "pilot export p.pilot -o p.pilot").status == 1);
  CHECK(shell(project, "pilot export p.pilot -o data.csv --verify data.csv").status == 1);
  CHECK(shell(project, "pilot export p.pilot").status == 2);
  CHECK(project.read("p.pilot") == policy);
  CHECK(!std::filesystem::exists(project.path("p.h")));
}

TEST_CASE("verify compares three builds on the data and on probes") {
  const Project project;
  const Outcome outcome = shell(project, "pilot export p.pilot -o p.h --verify data.csv --json");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  const auto verify = nlohmann::json::parse(outcome.out)["verify"];
  CHECK(verify["comparisons"] == 2);
  CHECK(verify["comparisons_reached"] == 2);
  REQUIRE(verify["builds"].size() == 3);
  for (const auto& build : verify["builds"]) {
    const double difference = build["data"]["largest_difference"];
    CHECK(build["data"]["frames"] == 7);
    CHECK(difference < (build["precision"] == "double" ? 1e-15 : 1e-5));
  }
  CHECK(verify["builds"][2]["data"]["largest_difference"] > 1e-10);
  CHECK(verify["builds"][2]["probes"]["other_actions"] > 0);
  CHECK(std::filesystem::exists(project.path("p.h")));
}

TEST_CASE("verify catches faults that the data does not show, and then writes nothing") {
  const Project project;
  project.write("p.h", "old");
  const std::string edit = GENERATE("s/>= 36.0/> 36.0/", "s/>= 36.0/>= 35.99999999999999/",
                                    "s/return p_odds(0, 1);/return p_odds(1, 0);/");
  const Outcome outcome = shell(
      project, project.faulty_compiler(edit) + "pilot export p.pilot -o p.h --verify data.csv");
  INFO(edit << "\n" << outcome.err);
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "disagrees with the engine at vel = "));
  CHECK(project.read("p.h") == "old");
}

TEST_CASE("verify names the row of a fault in the data") {
  const Project project;
  const Outcome outcome = shell(project, project.faulty_compiler("s/>= 36.0/>= 45.0/") +
                                             "pilot export p.pilot -o p.h --verify data.csv");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "data.csv:3"));
}

TEST_CASE("a missing or failing compiler is a clear error") {
  const Project project;
  const Outcome absent = shell(project, "CC=no-such-compiler pilot export p.pilot -o p.so");
  CHECK(absent.status == 1);
  CHECK(contains(absent.err, "cannot run the C compiler `no-such-compiler`"));
  const Outcome failing =
      shell(project, "CC='cc -ffast-math' pilot export p.pilot -o p.h --verify data.csv");
  CHECK(failing.status == 1);
  CHECK(contains(failing.err, "without -ffast-math"));
}

TEST_CASE("a C++ compiler in CC gives a library with C's names") {
  const Scratch folder;
  folder.write("p.pilot", "actions A, B\ninput x\nrule A -> B when x in (2, 5, -7)\n");
  folder.write("d.csv", "x\n1\n2\n3\n");
  const Outcome outcome = shell(folder, "CC=g++ pilot export p.pilot -o p.so --verify d.csv");
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  CHECK(contains(shell(folder, "nm -D p.so").out, " T p_step\n"));
}

TEST_CASE("probes reach a threshold through arithmetic and lags") {
  const Model model =
      compile_policy(parse("actions A, B\ninput x\nrule A -> B when 4 * lag(x, 2) > 3"));
  const Series cells = make_probes(model, table_of({{1, 2, 3, 4, 5, 6}})).table.columns[0];
  for (const double wanted :
       {0.75, std::nextafter(0.75, 0), std::nextafter(0.75, 1), infinity, -infinity}) {
    CHECK(std::ranges::count(cells, wanted) > 0);
  }
}

TEST_CASE("the Python example runs a shared library on arrays") {
  const Scratch folder;
  if (shell(folder, "/usr/bin/python3 -c 'import numpy'").status != 0) {
    WARN("skipped: NumPy is not installed");
    return;
  }
  const Outcome outcome =
      shell(folder, fmt::format("pilot export '{0}/braking.pilot' -o braking.so && "
                                "/usr/bin/python3 '{0}/run_policy.py' braking.so",
                                source_path("examples/python")));
  INFO(outcome.err << outcome.out);
  REQUIRE(outcome.status == 0);
  double cruising = 1;
  for (const double gap : {60, 50, 40, 30}) cruising /= 1 + std::exp((3 - gap / 9) / 0.2);
  CHECK(contains(outcome.out, fmt::format("30 m: CRUISE {:.4f}\n20 m: BRAKE", cruising)));
}

TEST_CASE("the real tasks' policies pass verify") {
  const std::string tasks = task_path("");
  if (tasks.empty()) return;
  const std::string path =
      GENERATE("stop_sign/truth.pilot", "merge/plunder.pilot", "eye_events/example.pilot");
  const Outcome outcome =
      shell(Scratch(), fmt::format("pilot export '{0}/{1}' -o p.h --verify '{0}/{2}/test'", tasks,
                                   path, path.substr(0, path.find('/'))));
  INFO(outcome.err);
  CHECK(outcome.status == 0);
}
