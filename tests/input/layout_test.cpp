// Separators, headers, quotes and rows, as people and programs write them.
#include "runtime/data/csv/split.hpp"
#include "tests/input/reading.hpp"

namespace pilot::test {
namespace {

const std::string xy = "input x\ninput y";

TEST_CASE("every common layout gives the same table") {
  const std::string text = GENERATE(
      as<std::string>(), "x,y\n1.5,2\n-3,4\n", "x,y\n1.5,2\n-3,4", "x, y\n1.5, 2\n -3 ,\t4 \n",
      "x;y\n1,5;2\n-3;4\n", "x\ty\n1,5\t2\n-3\t4\n", "x|y\n1.5|2\n-3|4\n",
      "  x   y\n 1.5  2 \n-3\t4\n", "x y\n1,5 2,0\n-3,0 4,0\n", "x,y\n\"1,5\",2\n-3,4\n",
      "\"x\",\"y\"\n\"1.5\", \"2\"\n\" -3\",\"4\"\n", "\xEF\xBB\xBFx,y\r\n1.5,2\r\n-3,4\r\n",
      "x,y\r1.5,2\r-3,4\r", "x,y\r\r\n1.5,2\r\r\n-3,4\r\r\n", "\n\nx,y\n\n1.5,2\n   \n-3,4\n\n",
      "x,y,z\n,,\n1.5,2,a\n-3,4,b\n,,\n,,\n", "Driving data\n\nx,y\n1.5,2\n-3,4\n",
      "Run 3, day 2\nx,y\n1.5,2\n-3,4\n", "Title;;\n;;\nx;y;z\n1,5;2;0\n-3;4;0\n",
      "Values of x\nx y z\n1.5 2 0\n-3 4 0\n", "rate,50\nx,on\nx,y\n1.5,2\n-3,4\n",
      "# x, y\n# it's 5, \"or so\nx,y\n1.5,2\n# a remark\n-3,4\n", "# x,y\n1.5,2\n-3,4\n",
      "# by NumPy\n# x y\n1.5 2\n-3 4\n", "x,y\n1.5,2\n# a remark, in two parts\n-3,4\n",
      "n,x,y\n#1,1.5,2\n#2,-3,4\n", "n,x,y\n#N/A,1.5,2\n2,-3,4\n", "sep=;\nx;y\n1.5;2\n-3;4\n",
      "x,y,\n1.5,2,\n-3,4,\n", "x,y\n1.5,2,\n-3,4,\n", "x,y,\n1.5,2\n-3,4\n", "x,y\n1.5,2\n-3,4,\n",
      "\"x\" \"y\"\n\"1\" 1.5 2\n\"2\" -3 4\n", "x,y\n1,1.5,2\n2,-3,4\n",
      "x\ty\nfirst\t1.5\t2\nsecond\t-3\t4\n", ",x,y\n0,1.5,2\n1,-3,4\n", "Y,X\n2,1.5\n4,-3\n",
      "x\u0301,\u00DD\u00A0\n1.5,2\n-3,4\n", "x,X,y,z,z\n1.5,9,2,9,9\n-3,9,4,9,9\n",
      "x,note,y\n1.5,\"a, \"\"b\"\"\r\nc\",2\n-3,5\" nail,4\n",
      "x,note,y\n1.5,a;b,2\n-3,\"Big\" Joe;5,4\n",
      "x,y,when\n1.5,2,2024-01-02 10:00\n-3,4,caf\xE9 31/01/2024\n",
      "x;y;Speed, km/h;Way, m\n1,5;2;1,5;2\n-3;4;2,5;2,5\n", "x,y\n+15e-1,2.\n\u22123,4.0\n");
  INFO(text);
  const Loaded loaded = load_text(xy, text);
  CHECK(loaded["x"] == Series{1.5, -3});
  CHECK(loaded["y"] == Series{2, 4});
}

TEST_CASE("a broken or ambiguous layout is an error that names its place") {
  const auto [text, place, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"x,y\n1,2\n3\n5,6\n", "d.csv:3:2", "too few fields"},
      {"x,y\n1\n", "d.csv:2:2", "too few fields"},
      {"x,y,z\n1,2,3\n4,5\n", "d.csv:3:3", "before column `z`"},
      {"x,y,\n1,2,\n3,\n5,6,\n", "d.csv:3:2", "too few fields"},
      {"x y\n1 2\n3 \n5 6\n", "d.csv:3:2", "too few fields"},
      {"x,y\n1,2\n3,4,5\n6,7\n", "d.csv:3:3", "too many fields"},
      {"x,y\n1,5,2\n1,7,3\n", "d.csv:2:3", "too many fields"},
      {"x,y\n0.5,1,2\n0.7,3,4\n", "d.csv:2:3", "too many fields"},
      {"x,y\n7,5,2\n3,7,3\n", "d.csv:2:3", "too many fields"},
      {"x\ty\n1\t\t2\n3\t\t4\n", "d.csv:2:3", "too many fields"},
      {"n,x,y\n1,1,2\n#2,3,4\n3,5,6\n", "d.csv:3:1", "a remark or a row"},
      {"x,y,x\n1,2,3\n", "d.csv:1:3", "`x` stands twice"},
      {"x,Y,\u00DD\n1,2,3\n", "d.csv:1:3", "`y` stands twice"},
      {"x,yy\n1,2\n", "d.csv:1:1", "no column `y`; did you mean `yy`?"},
      {"x,speed\n1,2\n", "d.csv:1:1", "the header has `x`, `speed`"},
      {"x,\xFD\n1,2\n", "d.csv:1:2", "UTF-8"},
      {"1,2\n3,4\n", "d.csv:1:1", "no header"},
      {"x,z\n1,2\nx,y\n3,4\n", "d.csv:1:1", "no column `y`"},
      {"x,y\n1,2\nx,y\n3,4\n", "d.csv:3:1", "repeats the header"},
      {"x,y\n[m],[s]\n1,2\n", "d.csv:2:1", "row of units"},
      {"t,x,y\ns,,\n0,1,2\n", "d.csv:2:1", "row of units"},
      {"x,y\n-,-\n1,2\n", "d.csv:2:1", "if the row holds units"},
      {"x,y,n\n1,2,\"a\n3,4,b\n", "d.csv:2:3", "not closed"},
      {"x,y,n\n1,2,\"a\n3,4,\"b\"\n", "d.csv:2:3", "not closed"},
      {"x,y,n\n1,2,\"a\nb\"\n3,oops,c\n", "d.csv:4:2", "`oops` in column `y` is not a number"},
      {"", "d.csv:1:1", "empty"},
      {"\n \n", "d.csv:1:1", "empty"},
      {std::string("\xFF\xFEx\0,\0y\0", 8), "d.csv", "UTF-16"},
      {std::string("PK\3\4\0\0", 6), "d.csv", "workbook"},
  }));
  INFO(text);
  check_error(load_text(xy, text), place, cause);
}

TEST_CASE("row names that are bare numbers are pointed out") {
  CHECK(load_text(xy, "x,y\n1,5,2\n2,7,3\n").warnings.size() == 1);
  CHECK(load_text(xy, "x,y\n\"1\",5,2\n\"2\",7,3\n").warnings.empty());
}

TEST_CASE("a file of one column") {
  CHECK(load_text("input x", "x\n1\n2\n\n")["x"] == Series{1, 2});
  CHECK(load_text("input x", "x\n7,5\n2,25\n3\n")["x"] == Series{7.5, 2.25, 3});
  CHECK(load_text("input x", "x,\n1,\n2,\n")["x"] == Series{1, 2});
  CHECK(load_text("input x", "Run 3, day 2\nx\n1\n2\n")["x"] == Series{1, 2});
  CHECK(load_text("input x", "\"x\"\n\"1\",5\n\"2\",7\n")["x"] == Series{5, 7});
  CHECK(load_text("input x from \"my x\"", "my x\n1\n2\n")["x"] == Series{1, 2});
  CHECK(same(load_text("input x", "x\n1\n\"\"\nNA\n")["x"], {1, none, none}));
  check_error(load_text("input x", "x\n1\n\n2\n"), "d.csv:3:1", "write NA");
  check_error(load_text("input x", "x\n1,5\n2,7\n"), "d.csv:2:1", "row name");
}

TEST_CASE("a header in another case never stands in for a name that the program tells apart") {
  const std::string program = "input v\ninput big from \"V\"";
  CHECK(load_text(program, "V,v\n1,2\n")["v"] == Series{2});
  check_error(load_text(program, "v,w\n1,2\n"), "d.csv:1:1", "no column `V`");
}

TEST_CASE("headers may be numbers, and may hold line breaks") {
  CHECK(load_text("input x from \"1\"", "0,1\n5,6\n")["x"] == Series{6});
  CHECK(load_text("input x from \"top speed\"", "a,\"Top\nspeed\"\n5,6\n")["x"] == Series{6});
}

TEST_CASE("a long preamble is skipped, and its lines are counted") {
  std::string text;
  for (int i = 0; i < 5000; ++i) text += "# a remark, long enough to fill the first read\n";
  for (int i = 0; i < 100; ++i) text += "setting," + std::to_string(i) + "\n";
  const Loaded loaded = load_text(xy, text + "x,y,z\n1,2,3\n4,5,6\n");
  CHECK(loaded["y"] == Series{2, 5});
  CHECK(loaded.table.lines == std::vector<uint32_t>{5102, 5103});
}

TEST_CASE("a line may be as long as the limit, and no longer") {
  const size_t rows_before = GENERATE(0, 100);
  std::string start = "x,y,note\n";
  for (size_t i = 0; i < rows_before; ++i) start += "1,2,\n";
  const auto with_line = [&](size_t length) {
    return load_text(xy, start + "1,2," + std::string(length - 4, 'a') + "\r\n3,4,\n");
  };
  CHECK(with_line(csv::longest_row)["x"].size() == rows_before + 2);
  const std::string place = "d.csv:" + std::to_string(rows_before + 2) + ":1";
  check_error(with_line(csv::longest_row + 1), place, "limit of 4 MiB");
  check_error(with_line(3 * csv::longest_row), place, "limit of 4 MiB");
}

}  // namespace
}  // namespace pilot::test
