// What a survey says about columns.
#include "runtime/data/survey.hpp"

#include <fmt/core.h>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using Kind = ColumnSurvey::Kind;
using Texts = std::vector<std::string>;

TEST_CASE("a survey tells kinds, ranges and trends across files") {
  const Scratch folder;
  folder.write("a.csv",
               "My title\n\n,n,Speed,road,day,twice,twice\n"
               "0,1,2.5,urban,2024-01-01,0,0\n1,2,None,None,2024-01-02,0,0\n"
               "2,3,-1,7,2024-01-04,0,0\n");
  folder.write("b.csv", "speed;N\n-1,0;1\n3;2\n");
  const auto columns = survey(std::vector{folder.path()});
  REQUIRE(columns.size() == 5);

  const ColumnSurvey& n = columns[0];
  CHECK((n.whole && n.rises && n.constant_step && n.everywhere && !n.repeated));
  CHECK(n.values == Texts{"1", "2", "3"});

  const ColumnSurvey& speed = columns[1];
  CHECK(speed.header == "Speed");
  CHECK(speed.kind == Kind::Number);
  CHECK((speed.present == 4 && speed.missing == 1 && speed.runs == 4));
  CHECK((speed.least == -1 && speed.greatest == 3 && !speed.whole && !speed.rises));
  CHECK(speed.values == Texts{"2.5", "-1", "3"});

  const ColumnSurvey& road = columns[2];
  CHECK(road.kind == Kind::Text);
  CHECK((road.present == 3 && road.numbers == 1 && !road.everywhere));
  CHECK(road.values == Texts{"urban", "None", "7"});

  const ColumnSurvey& day = columns[3];
  CHECK(day.kind == Kind::Date);
  CHECK((day.rises && !day.constant_step && day.least == 1704067200));

  CHECK((columns[4].repeated && !columns[4].rises && columns[4].runs == 1));
}

TEST_CASE("a survey joins the blocks of a large file") {
  constexpr size_t rows = 60'000;
  std::string text = "t,trial\n";
  for (size_t i = 0; i < rows; ++i) {
    text += fmt::format("{}.{:02},{}\n", 1'700'000'000 + i / 100, i % 100, i / 20'000);
  }
  const Scratch folder;
  const auto columns = survey(std::vector{folder.write("d.csv", text)});
  REQUIRE(columns.size() == 2);
  CHECK((columns[0].constant_step && columns[0].runs == rows));
  REQUIRE(columns[0].values.size() == 65);
  CHECK(columns[0].values.back() == "1700000000.64");
  CHECK((columns[1].rises && !columns[1].constant_step && columns[1].runs == 3));
  CHECK(columns[1].values == Texts{"0", "1", "2"});
}

}  // namespace
}  // namespace pilot::test
