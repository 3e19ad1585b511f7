// `pilot report`: its parts, its size, and that users' text stays text.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using nlohmann::json;

size_t count_of(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string page_of(const Scratch& folder, const std::string& arguments) {
  const Outcome outcome = shell(folder, "pilot report " + arguments + " -o page.html");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return folder.read("page.html");
}

json episodes_of(const std::string& page) {
  const size_t begin = page.find('{', page.find("id=\"episode-data\""));
  return json::parse(page.substr(begin, page.find("</script>", begin) - begin))["episodes"];
}

}  // namespace

TEST_CASE("the report has every part, and loads nothing") {
  const Scratch folder;
  shell(folder, "generate_stop 12 > d.csv");
  const std::string arguments = "'" + source_path("examples/stop/truth.pilot") + "' d.csv";
  const std::string page = page_of(folder, arguments);
  for (const char* part :
       {"State diagram", "In BRAKE, switch to WAIT when speed is below 2 km/h", "Confusion matrix",
        "Fit against size", "constant switching rates", "always stay"}) {
    INFO(part);
    CHECK(contains(page, part));
  }
  CHECK(count_of(page, "Probability against") == 4);
  CHECK(episodes_of(page).size() == 12);
  for (const char* absent : {"://", "src=", "url(", "nan", "Heat map"}) {
    INFO(absent);
    CHECK_FALSE(contains(page, absent));
  }
  CHECK(page_of(folder, arguments) == page);
}

TEST_CASE("a timeline holds each frame's label and action") {
  const Scratch folder;
  folder.write("p.pilot", "actions A, B\nstart A\ninput x\nrule A -> B when x > 1\n");
  folder.write("d.csv", "x,l\n0,A\nNA,\n2,A\n1,B\n");
  CHECK(episodes_of(page_of(folder, "p.pilot d.csv --label l")) ==
        json::parse(R"([["d", 4, 66.7, ["A.AB", "AABB"], [["0", "2", "A./g"]]]])"));
  CHECK_FALSE(contains(page_of(folder, "p.pilot d.csv"), "Confusion"));
  folder.write("idle.pilot", "actions A\n");
  CHECK(contains(page_of(folder, "idle.pilot d.csv"), "has no rules"));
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
  const std::string page = page_of(folder, "'<u>p.pilot' '<u>d.csv'");
  CHECK_FALSE(contains(page, "<u>"));
  CHECK_FALSE(contains(page, "<!--"));
  CHECK(count_of(page, "</script>") == 2);
  CHECK(contains(page, "&lt;u&gt;p.pilot"));
  CHECK(episodes_of(page)[0][0] == "</script><u><!--");
}

TEST_CASE("the report draws heat maps where the outputs form a point") {
  const Scratch folder;
  folder.write("p.pilot",
               "actions A\noutput at_x\noutput at_y\nobserve A: at_x ~ normal(0, 1)\nobserve A: "
               "at_y ~ normal(0, 1)\n");
  folder.write("d.csv", "at_x,at_y\n0,1\n1,-1\n-1,0\n");
  CHECK(contains(page_of(folder, "p.pilot d.csv"), "src=\"data:image/png;base64,iVBORw0KGgo"));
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

TEST_CASE("the report stays under 5 MB at 600,000 frames, however they are cut") {
  const Scratch folder;
  folder.write("p.pilot",
               "actions A, B\nepisode \"e\"\ninput x\ninput y\ninput z\nrule * -> * when x > 5 and "
               "y > 5 and z > 5\n");
  for (const size_t length : {600'000, 150, 2}) {
    std::string csv = "e,x,y,z\n";
    for (size_t t = 0; t < 600'000; ++t)
      csv += fmt::format("{},{},{},{}\n", t / length, t % 7, t % 11, t % 13);
    folder.write("d.csv", csv);
    const std::string page = page_of(folder, "p.pilot d.csv");
    CAPTURE(length);
    CHECK(page.size() < 5'000'000);
    CHECK(contains(page, "Only the first") == (length == 2));
  }
}

}  // namespace pilot::test
