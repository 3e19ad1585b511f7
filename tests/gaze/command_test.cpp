// `pilot simulate` as users call it.
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

struct Project : Scratch {
  Project() {
    write("count.pilot", R"(actions UP
      episode "trial"
      output n
      observe UP: n ~ normal(prev(n, 0) + 1, 1e-30))");
    write("hand.pilot", R"(actions REST
      output x [m] from "n"
      output y [m] from "m"
      observe REST: x ~ normal(0, 1)
      observe REST: y ~ normal(0, 1))");
    write("silent.pilot", "actions A, B\nstart A\ninput m\nrule A -> B when m > 1");
    write("data.csv", "trial,n,m\n=a,10,1\n=a,20,2\n=a,30,3\nb,5,4\n");
  }

  Outcome simulate(const std::string& arguments) const {
    return shell(*this, "pilot simulate " + arguments);
  }
};

}  // namespace

TEST_CASE("simulate writes a row for each rollout and frame") {
  const Project project;
  CHECK(project.simulate("count.pilot data.csv --frames 2").out ==
        "episode,rollout,frame,action,n\n\"'=a\",0,0,UP,1\n\"'=a\",0,1,UP,2\nb,0,0,UP,1\n");
  const Outcome later = project.simulate("count.pilot data.csv --from 2 --rollouts 2");
  CHECK(later.out == "episode,rollout,frame,action,n\n\"'=a\",0,2,UP,21\n\"'=a\",1,2,UP,21\n");
  CHECK(contains(later.err, "left out 1 of 2 episodes"));
  CHECK(project.simulate("count.pilot data.csv --episode b").out.ends_with("n\nb,0,0,UP,1\n"));
  CHECK(project.simulate("silent.pilot data.csv --frames 2").out.ends_with("0,0,A\ndata,0,1,B\n"));
  project.write("bare.csv", "trial\nc\nc\n");
  CHECK(project.simulate("count.pilot bare.csv").out.ends_with("c,0,1,UP,2\n"));
}

TEST_CASE("simulate scores any outputs, and fits the baselines on the training data") {
  const Project project;
  project.write("train.csv", "trial,n\nt,0\nt,2\n");
  const Outcome outcome =
      project.simulate("count.pilot data.csv --figures --train train.csv --json");
  REQUIRE(outcome.status == 0);
  // The errors of the policy, of staying put and of the mean, 1, one frame ahead.
  for (const char* error : {"\"n\": 81.0", "\"n\": 100.0", "\"n\": 601.0"})
    CHECK(contains(outcome.out, error));
  CHECK(contains(project.simulate("count.pilot data.csv --figures").out, "favours them"));
}

TEST_CASE("simulate draws the same pictures on any number of threads, whatever the data") {
  const Project project;
  project.write("Ünï.csv", GENERATE("n,m\n1,2\n3,1\n2,2\n", "n,m\n1,1\n", "n,m\nNA,NA\nNA,NA\n",
                                    "n,m\n1e300,0\n-1e300,0\n", "n,m\n1e18,1e18\n1e18,1e18\n"));
  for (const std::string threads : {"1", "2"}) {
    const Outcome outcome = project.simulate("hand.pilot Ünï.csv --threads " + threads +
                                             " --heat-map h" + threads + " --trace t" + threads);
    REQUIRE(outcome.status == 0);
    CHECK(outcome.out.empty());
  }
  for (const std::string picture : {"h", "t"}) {
    CHECK(project.read(picture + "1").starts_with("\x89PNG"));
    CHECK((project.read(picture + "1") == project.read(picture + "2")));
  }
}

TEST_CASE("simulate refuses what it cannot do, and says why") {
  const Project project;
  const auto refuses = [&](const std::string& arguments, int status, const std::string& cause) {
    const Outcome outcome = project.simulate(arguments);
    INFO(arguments << "\n" << outcome.err);
    CHECK(outcome.status == status);
    CHECK(contains(outcome.err, cause));
  };
  refuses("count.pilot data.csv --heat-map h.png", 1, "form a point");
  refuses("silent.pilot data.csv --figures", 1, "no `observe`");
  refuses("count.pilot data.csv --from 3", 1, "ends at frame 2");
  refuses("count.pilot data.csv --episode zzzzzz", 1, "no episode is called");
  refuses("count.pilot data.csv --figures --frames 1", 1, "no frame to score");
  refuses("count.pilot data.csv --rollouts 0", 2, "--rollouts");
  refuses("count.pilot data.csv --frames 0", 2, "--frames");
  refuses("count.pilot data.csv --json", 2, "--figures");
  const std::string data = project.read("data.csv");
  refuses("count.pilot data.csv --trace data.csv", 1, "data.csv");
  CHECK(project.read("data.csv") == data);
}

}  // namespace pilot::test
