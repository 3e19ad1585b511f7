// The options of `pilot synth`, and how it ends.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/synth/recordings.hpp"

using namespace pilot;
using namespace pilot::test;
using nlohmann::json;

namespace {

struct Workspace : Scratch {
  Workspace() {
    write("sketch.pilot", thermostat + observed + all_open);
    write("data.csv", thermostat_csv());
  }

  json run(const std::string& command) const {
    const Outcome outcome = shell(*this, command + " --json");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return json::parse(outcome.out);
  }

  // A search that lasts long enough to be stopped: six like actions, and many windows.
  void write_long_task() const {
    write("data.csv", thermostat_csv(20'000));
    std::string sketch =
        "actions A, B, C, D, E, F\nepisode \"trial\"\ninput a [m]\ninput b [m]\noutput y\n"
        "functions +, -, *, /, abs, mean, highest, lowest, lag\n" +
        all_open;
    for (int i = 0; i < 6; ++i)
      sketch += fmt::format("observe {:c}: y ~ normal({}, 0.5)\n", 'A' + i, i - 1);
    write("sketch.pilot", sketch);
  }

  const std::string synth = "pilot synth sketch.pilot data.csv -o out.pilot";
  // Waits for the first checkpoint of a run in the background.
  const std::string saved =
      " >log & while kill -0 $! && ! test -e out.partial.pilot; do sleep 0.05; done; ";
};

}  // namespace

TEST_CASE_METHOD(Workspace, "the figures that synth reports are those of the text that it wrote") {
  const json reported = run(synth + " --emit-c out.h");
  const json scored = run("pilot eval out.pilot data.csv");
  for (const auto& [name, value] : scored.items()) CHECK(reported[name] == value);
  CHECK(reported["parameters"] == 4);
  CHECK(reported["bic"].get<double>() ==
        Approx(4 * std::log(1500) - 3000 * scored["log_likelihood"].get<double>()));
  CHECK(reported["mutations"].size() == 6);
  CHECK(reported["mutations"]["add_predicate"]["accepted"] >= 2);
  CHECK(reported["stopped"] == "converged");
  CHECK(contains(read("out.h"), "out_step"));
}

TEST_CASE_METHOD(Workspace,
                 "texts keep their meaning in every program that is made from a sketch") {
  Random random(1);
  std::string csv = "sky,y\n";
  for (size_t t = 0, on = 0; t < 1000; ++t) {
    const std::string sky = random.pick(std::array{"sun", "cloud", "fog", "rain"});
    on = on == 1 ? sky != "fog" : sky == "rain";
    csv += fmt::format("{},{}\n", sky, (on == 1 ? 3 : sky == "cloud" ? -1 : 0) + random.uniform());
  }
  write("data.csv", csv);
  write("sketch.pilot",
        "actions OFF, ON\ninput sky\noutput y\nfeatures sky == \"sun\", sky == \"fog\", sky == "
        "\"rain\"\n" +
            all_open +
            "observe OFF: y ~ normal(if sky == \"cloud\" then -0.5 else 0.5, 0.3)\nobserve ON: y ~ "
            "normal(3.5, 0.3)\n");
  const json reported = run(synth + " --front front --emit-c out.h");
  CHECK(contains(read("out.pilot"), "rule OFF -> ON when sky == \"rain\"\n"));
  CHECK(reported["log_likelihood"] == run("pilot eval out.pilot data.csv")["log_likelihood"]);
  for (const json& member : reported["front"]) {
    const std::string call =
        fmt::format("pilot eval front/size-{}.pilot data.csv", member["size"].get<int>());
    CHECK(run(call)["log_likelihood"].get<double>() * 1000 ==
          Approx(member["total_log_likelihood"].get<double>()));
  }
  CHECK(reported["baselines"]["constant switching rates"]["total_log_likelihood"].get<double>() ==
        Approx(reported["front"][0]["total_log_likelihood"].get<double>()).margin(1));
  const std::string header = read("out.h");
  REQUIRE(shell(*this, "pilot export out.pilot -o out.h").status == 0);
  CHECK(read("out.h") == header);
}

TEST_CASE_METHOD(Workspace, "the same seed gives the same bytes on one thread and on two") {
  write("data.csv", thermostat_csv(GENERATE(1500, 40'000)));
  write("sketch.pilot", thermostat + "output y\nobserve *: y ~ normal(?, ?)\n" + all_open);
  const json one = run(synth + " --seed 5 --threads 1");
  const std::string first = read("out.pilot");
  const json two = run(synth + " --seed 5 --threads 2");
  CHECK(read("out.pilot") == first);
  CHECK(one["candidates"] == two["candidates"]);
}

TEST_CASE_METHOD(Workspace, "synth --validate scores held-out episodes beside the baselines") {
  const json result = run(synth + " --validate");
  CHECK(result["frames"] == 1200);
  CHECK(result["held_out"]["frames"] == 300);
  const auto held_out = [](const json& one) {
    return one["held_out"]["total_log_likelihood"].get<double>();
  };
  CHECK(held_out(result) > held_out(result["baselines"]["constant switching rates"]) + 10);
  CHECK(held_out(result["baselines"]["constant switching rates"]) >
        held_out(result["baselines"]["always stay"]));
}

TEST_CASE_METHOD(Workspace, "each member of the front can be written, and --max-size holds") {
  const json result = run(synth + " --front front");
  REQUIRE(result["front"].size() == 3);
  for (const json& member : result["front"]) {
    const std::string path = fmt::format("front/size-{}.pilot", member["size"].get<int>());
    CHECK(compile_policy(parse(read(path))).size() == member["size"]);
    CHECK(run("pilot eval " + path + " data.csv")["log_likelihood"].get<double>() * 1500 ==
          Approx(member["total_log_likelihood"].get<double>()));
  }
  CHECK(run(synth + " --max-size 1")["size"] == 1);
  CHECK(run("pilot synth front/size-2.pilot data.csv --repair all -o out.pilot --max-size 0")
            ["size"] == 0);
}

TEST_CASE_METHOD(Workspace,
                 "synth --repair refits numbers or reopens rules, and shows the change") {
  const std::string old_rule = "rule ON -> OFF when b < 0.1 soft 0.1";
  write("sketch.pilot",
        thermostat + labelled + "rule OFF -> ON when a > 6 soft 0.5\n" + old_rule + "\n");
  run(synth + " --repair numbers");
  CHECK(number_after(read("out.pilot"), "a > ") == Approx(7).margin(0.2));
  CHECK(contains(read("out.pilot"), "when b < "));
  const json result = run(synth + " --repair rules");
  CHECK(number_after(read("out.pilot"), "OFF when a < ") == Approx(3).margin(0.2));
  CHECK(result["removed"][1] == old_rule);
  CHECK(result["added"].size() == 2);
}

TEST_CASE_METHOD(Workspace, "a time limit or a signal writes the best policy so far") {
  write_long_task();
  CHECK(run(synth + " --time-limit 0")["stopped"] == "time_limit");
  CHECK(run("pilot check out.pilot")["kind"] == "policy");
  const std::string signal = GENERATE(as<std::string>{}, "INT", "TERM");
  const Outcome outcome =
      shell(*this, "rm out.pilot; " + synth + saved + "kill -" + signal + " $!; wait $!");
  CHECK(outcome.status == 0);
  CHECK(contains(read("log"), "interrupted"));
  CHECK(run("pilot check out.pilot")["kind"] == "policy");
  CHECK_FALSE(std::filesystem::exists(path("out.partial.pilot")));
}

TEST_CASE_METHOD(Workspace, "a killed run leaves a policy, and a sketch that goes on from it") {
  write_long_task();
  write("out.pilot", "old");
  shell(*this, synth + saved + "kill -KILL $!; wait $!");
  CHECK(read("out.pilot") == "old");
  const double reached = run("pilot eval out.partial.pilot data.csv")["log_likelihood"];
  const json resumed = run("pilot synth out.resume.pilot data.csv -o out.pilot --time-limit 0");
  CHECK(resumed["log_likelihood"].get<double>() == Approx(reached).margin(0.01));
  CHECK(contains(read("out.resume.pilot"), "when ??("));
}

TEST_CASE_METHOD(Workspace, "synth refuses what it cannot do, and leaves the files whole") {
  const std::string data = read("data.csv");
  for (const char* target :
       {"data.csv", "sketch.pilot", "no/such/folder.pilot", "x.h --emit-c x.h"}) {
    CHECK(shell(*this, std::string("pilot synth sketch.pilot data.csv -o ") + target).status == 1);
  }
  CHECK(read("data.csv") == data);
  write("out.pilot", "old");
  write("sketch.pilot", thermostat + all_open);
  const Outcome outcome = shell(*this, synth);
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "nothing to learn from"));
  CHECK(read("out.pilot") == "old");
}

TEST_CASE_METHOD(Workspace, "check lists the base sketches") {
  write("sketch.pilot",
        "actions A, B\ninput d [m]\ninput e [m]\ninput v [m/s]\nfunctions -, /\n" + all_open);
  const json listed = run("pilot check sketch.pilot --base-sketches")["base_sketches"];
  CHECK(std::set<std::string>(listed.begin(), listed.end()) ==
        std::set<std::string>{"d > ? [m]", "e > ? [m]", "v > ? [m/s]", "d - e > ? [m]", "d / e > ?",
                              "e / d > ?", "d / v > ? [s]", "e / v > ? [s]", "dwell(100) > ?"});
}
