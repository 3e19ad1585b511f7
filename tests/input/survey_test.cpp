// What a survey says about columns.
#include "runtime/data/survey.hpp"

#include <fmt/core.h>

#include <cmath>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using Kind = ColumnSurvey::Kind;
using Texts = std::vector<std::string>;

Series or_minus_nine(Series cells) {
  for (double& cell : cells) cell = std::isnan(cell) ? -9 : cell;
  return cells;
}

TEST_CASE("a survey tells kinds and cells across files") {
  const Scratch folder;
  folder.write("a.csv",
               "My title\n\n,n,Speed,road,day,twice,twice\n"
               "0,1,2.5,urban,2024-01-01,0,0\n1,2,None,None,2024-01-02,0,0\n"
               "2,3,-1,007,2024-01-04,0,0\n");
  folder.write("b.csv", "speed;N\n-1,0;1\n3;2\n");
  const auto [columns, file_ends] = survey(std::vector{folder.path()});
  REQUIRE(columns.size() == 5);
  CHECK(file_ends == std::vector<size_t>{3, 5});
  CHECK((columns[0].everywhere && !columns[0].repeated));
  CHECK(columns[0].cells == Series{1, 2, 3, 1, 2});

  CHECK((columns[1].header == "Speed" && columns[1].kind == Kind::Number));
  CHECK(or_minus_nine(columns[1].cells) == Series{2.5, -9, -1, -1, 3});

  CHECK((columns[2].kind == Kind::Text && !columns[2].everywhere));
  CHECK(columns[2].texts == Texts{"urban", "None", "007"});
  CHECK(or_minus_nine(columns[2].cells) == Series{0, 1, 2, -9, -9});

  CHECK((columns[3].kind == Kind::Date && columns[3].cells[0] == 1704067200));
  CHECK(columns[4].repeated);
}

TEST_CASE("a survey joins the blocks of a large file") {
  constexpr size_t rows = 60'000;
  std::string text = "x,trial,remark\n";
  for (size_t i = 0; i < rows; ++i)
    text +=
        fmt::format("{},t{},r{}\n", i == 50'000 ? "n.a." : std::to_string(i), i / 20'000, i / 2);
  const Scratch folder;
  const auto columns = survey(std::vector{folder.write("d.csv", text)}).columns;
  REQUIRE(columns.size() == 3);
  CHECK((columns[0].kind == Kind::Number && columns[0].texts == Texts{"n.a."}));
  CHECK((std::isnan(columns[0].cells[50'000]) && columns[0].cells.back() == rows - 1));
  CHECK((columns[1].texts == Texts{"t0", "t1", "t2"} && columns[1].cells.back() == 2));
  const Series& remarks = columns[2].cells;
  CHECK(columns[2].texts.size() == ColumnSurvey::most_texts);
  CHECK((remarks[rows - 1] == remarks[rows - 2] && remarks[rows - 2] != remarks[rows - 3]));
}

}  // namespace
}  // namespace pilot::test
