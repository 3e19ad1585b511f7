// `pilot report` without a browser: its parts, its figures, its size, and that text stays text.
// tests/browser has the rest.
#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "api/report/drawing.hpp"
#include "runtime/data/load.hpp"
#include "synth/analysis/curve.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

size_t count_of(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// Without its scripts and data.
std::string page_of(const Scratch& folder, const std::string& arguments) {
  const Outcome outcome = shell(folder, "pilot report " + arguments + " -o page.html");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  const std::string page = folder.read("page.html");
  return page.substr(0, page.find("<script"));
}

// A switches to B by `chance_at(x)`, for x from 0 to 10, and B back at once.
std::string switches(auto chance_at) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  std::string csv = "x,l\n";
  bool in_b = false;
  for (int t = 0; t < 20'000; ++t) {
    const double x = 10 * uniform(random);
    in_b = !in_b && uniform(random) < chance_at(x);
    csv += fmt::format("{},{}\n", x, in_b ? 'B' : 'A');
  }
  return csv;
}

std::string policy_with(const std::string& condition) {
  return "actions A, B\nlabel \"l\"\nstart A\ninput x\nrule A -> B when " + condition +
         "\nrule B -> A when true\n";
}

Curve first_curve(const std::string& condition, const std::string& csv) {
  const Scratch folder;
  const Model policy = compile_policy(parse(policy_with(condition)));
  const Table table = load(policy, std::vector{folder.write("d.csv", csv)});
  const Explanation seen = explain(policy, table);
  const Quantities quantities(policy, seen);
  return curve_of(quantities.model, table, seen, 0, quantities.by_rule[0].at(0)).value();
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

TEST_CASE("the report has every part, and is the same each time") {
  const Scratch folder;
  shell(folder, "generate_stop 12 > d.csv");
  const std::string arguments = "'" + source_path("examples/stop/truth.pilot") + "' d.csv";
  const std::string page = page_of(folder, arguments + " --figures figures");
  for (const char* part :
       {"In BRAKE, switch to WAIT when speed is below 2 km/h", "Caught", "constant switching rates",
        "always stay", "of 12 groups", "stays put", "pedal MSE"}) {
    INFO(part);
    CHECK(contains(page, part));
  }
  for (const char* name : {"states", "rule-19-2", "confusion", "groups", "durations-3", "trace",
                           "residuals-1", "front"}) {
    INFO(name);
    CHECK(contains(page, folder.read(fmt::format("figures/{}.svg", name))));
  }
  for (const char* absent : {"\"nan", " nan", "Heat map", "give or take", "Folds"}) {
    INFO(absent);
    CHECK_FALSE(contains(page, absent));
  }
  const std::string whole = folder.read("page.html");
  page_of(folder, arguments);
  CHECK((folder.read("page.html") == whole));
}

TEST_CASE("the report leaves out what the data cannot give") {
  const Scratch folder;
  folder.write("p.pilot", "actions A, B\nstart A\ninput x\nrule A -> B when x > 1\n");
  folder.write("d.csv", "x,l\n0,A\nNA,\n2,A\n1,B\n");
  CHECK(contains(page_of(folder, "p.pilot d.csv --label l"), "Confusion"));
  CHECK_FALSE(contains(page_of(folder, "p.pilot d.csv"), "Confusion"));
  folder.write("idle.pilot", "actions A\n");
  CHECK(contains(page_of(folder, "idle.pilot d.csv"), "has no rules"));
  CHECK(shell(folder, "pilot report p.pilot d.csv").status == 2);
  CHECK(contains(shell(folder, "pilot report p.pilot d.csv --figures d.csv").err, "folder"));
}

TEST_CASE("a rule's curve is the whole rule's chance, negated or a rate, within the data") {
  const auto follows = [](const std::string& condition, auto truth) {
    Curve curve = first_curve(condition, switches(truth));
    CAPTURE(condition);
    CHECK(curve.low >= 0);
    CHECK(curve.high <= 10);
    REQUIRE(curve.line.size() > 50);
    for (const auto [x, chance] : curve.line) CHECK(chance == Approx(truth(x)).epsilon(1e-6));
    return curve;
  };
  const Curve negated = follows("not (x > 4 soft 1)", [](double x) { return logistic(4 - x); });
  REQUIRE(negated.thresholds.size() == 1);
  CHECK(negated.thresholds[0].interval.low == Approx(4).margin(0.2));
  follows("7 < x soft 1 and chance(0.005)", [](double x) { return 0.005 * logistic(x - 7); });
  follows("x > 40 soft 10", [](double x) { return logistic(x / 10 - 4); });
  follows("hazard(0.01 * doubling(clamp(x, 0, 8) - 5, 2))",
          [](double x) { return -std::expm1(-0.01 * std::exp2((std::min(x, 8.0) - 5) / 2)); });
}

TEST_CASE("a chart's scale shows a small rate, alone or beside a large one") {
  const Scratch folder;
  const auto chart = [&](const std::string& condition, auto truth) {
    folder.write("p.pilot", policy_with(condition));
    folder.write("d.csv", switches(truth));
    REQUIRE(shell(folder, "pilot report p.pilot d.csv --figures .").status == 0);
    return folder.read("rule-5-1.svg");
  };
  const std::string alone =
      chart("x > 5 and chance(0.005)", [](double x) { return x > 5 ? 0.005 : 0; });
  CHECK(contains(alone, ">1 %<"));
  CHECK_FALSE(contains(alone, ">10 %<"));
  const std::string both =
      chart("x > 9 or chance(0.005)", [](double x) { return x > 9 ? 1 : 0.005; });
  for (const char* tick : {">1 %<", ">10 %<", ">100 %<"}) CHECK(contains(both, tick));
}

TEST_CASE("the report counts the labelled switches that the rules forbid") {
  const std::string csv = switches([](double x) { return x > 5 ? 0.1 : 0; });
  const auto labelled = static_cast<double>(count_of(csv, "B"));
  double fired = 0;
  for (const Curve::Bin& bin : first_curve("x < 1", csv).bins) fired += bin.fired;
  CHECK(fired == Approx(labelled));

  const Scratch folder;
  folder.write("p.pilot", "actions A, B\nlabel \"l\"\nstart A\nrule B -> A when true\n");
  folder.write("d.csv", "l\nA\nB\nA\nB\nA\n");
  CHECK(contains(page_of(folder, "p.pilot d.csv"), ">2, no rule<"));
}

TEST_CASE("the report says when a number is outside its interval, and fits baselines on --train") {
  const Scratch folder;
  folder.write("p.pilot", policy_with("chance(0.01)"));
  folder.write("d.csv", switches([](double) { return 0.11; }));
  folder.write("t.csv", switches([](double) { return 0.001; }));
  CHECK(contains(page_of(folder, "p.pilot d.csv"), "1 number of the policy lies outside"));
  CHECK(contains(page_of(folder, "p.pilot d.csv"), "<b>−"));
  CHECK(contains(page_of(folder, "p.pilot d.csv --train t.csv"), "<b>+"));
}

TEST_CASE("names from the user's files stay text") {
  const Scratch folder;
  folder.write("<u>p.pilot", R"(# </pre><u>comment
actions A, B
episode "e"
input road
input x
rule A -> B when road == "</script><u>" and (if road == "\"><u>" then x else 0) < 1 soft 1
)");
  folder.write("<u>d.csv", "e,road,x\n</script><u><!--,a,1\n</script><u><!--,b,2\n");
  CHECK(contains(page_of(folder, "'<u>p.pilot' '<u>d.csv'"), "&lt;u&gt;p.pilot"));
  const std::string page = folder.read("page.html");
  CHECK_FALSE(contains(page, "<u>"));
  CHECK_FALSE(contains(page, "<!--"));
  CHECK(count_of(page, "</script>") == 2);
  CHECK(escaped("é\xE9\x01\xEF\xBF\xBF&").markup == "é\uFFFD\uFFFD\uFFFD&amp;");
}

TEST_CASE("wrapped text loses no letter, and keeps to its room") {
  const std::vector<std::string> letters{"a", "W", " ", "_", "é", "運", "😀"};
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string text;
    for (size_t i = random() % 80; i > 0; --i) text += letters[random() % letters.size()];
    const Font font{.room = 20.0 + static_cast<double>(random() % 200)};
    std::string joined;
    for (const std::string& line : font.lines_of(text)) {
      joined += line;
      CHECK(font.width_of(line.substr(0, line.find_last_not_of(' ') + 1)) <= font.room + 1e-9);
    }
    CHECK(joined == text);
  }
}

TEST_CASE("pictures are SVG or PNG by their names, and a scene must have a place") {
  const Scratch folder;
  const std::string laws = "observe A: at_x ~ normal(0, 1)\nobserve A: at_y ~ normal(0, 1)\n";
  folder.write("p.pilot", "actions A\noutput at_x\noutput at_y\n" + laws);
  folder.write("px.pilot", "actions A\noutput at_x [px]\noutput at_y [px]\n" + laws);
  folder.write("one.pilot", "actions A\noutput at_x\nobserve A: at_x ~ normal(0, 1)\n");
  folder.write("d.csv", "at_x,at_y\n0,1\n1,-1\n-1,0\n");
  CHECK(contains(page_of(folder, "p.pilot d.csv"), "Heat map of d"));
  REQUIRE(shell(folder, "pilot simulate p.pilot d.csv --heat-map h.png --trace t.SVG").status == 0);
  CHECK(folder.read("h.png").starts_with("\x89PNG"));
  CHECK(folder.read("t.SVG").starts_with("<svg"));
  CHECK(contains(page_of(folder, "px.pilot d.csv --scene h.png"), "data:image/jpeg"));

  folder.write("cut.png", folder.read("h.png").substr(0, 200));
  for (const auto& [call, message] :
       {std::pair{"report p.pilot d.csv -o r.html --scene h.png", "screen_width"},
        {"report one.pilot d.csv -o r.html --scene h.png", "form a point"},
        {"report px.pilot d.csv -o r.html --scene d.csv", "not a PNG or JPEG"},
        {"report px.pilot d.csv -o r.html --scene cut.png", "damaged"},
        {"simulate px.pilot d.csv --scene h.png", "belongs to"},
        {"simulate px.pilot d.csv --scene h.png --heat-map h.png", "h.png"}}) {
    const Outcome outcome = shell(folder, std::string("pilot ") + call);
    CAPTURE(call, outcome.err);
    CHECK(outcome.status != 0);
    CHECK(contains(outcome.err, message));
  }
  CHECK(contains(
      shell(folder, "p=$(command -v pilot); PATH=. $p simulate p.pilot d.csv --trace t.png").err,
      "librsvg2-bin"));
}

TEST_CASE("the report needs no column that only a library's features read") {
  const Scratch folder;
  folder.write("p.pilot",
               "use datad\nactions A, B\nobserve *: gaze_x ~ normal(last_x, 99)\nrule * -> * when "
               "brake > 0.5 soft 0.1\n");
  REQUIRE(shell(folder, "generate_gaze '" + source_path("examples/gaze/truth.pilot") + "' d 1 1")
              .status == 0);
  CHECK(contains(page_of(folder, "p.pilot d/synthetic_driver_1/urban_basic.csv"),
                 "Fit against size"));
}

TEST_CASE("the report stays under 5 MB at 600,000 frames of noise, and says what it leaves out") {
  const Scratch folder;
  folder.write("p.pilot",
               "actions A, B\nepisode \"e\"\ninput w\ninput x\ninput y\ninput z\nrule * -> * when "
               "w > 0 and x > 500 and y > 500 and z > 500\n");
  for (const size_t length : {150, 2}) {
    std::mt19937_64 random(1);
    std::string csv = "e,w,x,y,z\n";
    uint64_t name = 0;
    for (size_t t = 0; t < 600'000; ++t) {
      if (t % length == 0) name = random();
      csv += fmt::format("e{:x},{},{},{},{}\n", name, random() % 2000, random() % 2000,
                         random() % 2000, random() % 2000);
    }
    folder.write("d.csv", csv);
    const std::string page = page_of(folder, "p.pilot d.csv");
    CAPTURE(length);
    CHECK(folder.read("page.html").size() < 5'000'000);
    CHECK(contains(page, "frames are left out of"));
    CHECK(contains(page, "Only the first") == (length == 2));
  }
}

}  // namespace pilot::test
