// Sets of files: finding them, and what some of them may lack.
#include "tests/input/reading.hpp"

namespace pilot::test {
namespace {

const std::string observed = "label \"mode\"\ninput x\noutput y\nobserve *: y ~ normal(0, 1)\n";

TEST_CASE("a folder stands for its data files, in natural order") {
  const Scratch folder;
  std::vector<std::string> expected;
  for (const char* name : {"a/1.csv", "b2.CSV", "b09.tsv", "b10.csv"}) {
    expected.push_back(folder.write(name, ""));
  }
  for (const char* name : {"notes.txt", "._b2.csv", ".old/b2.csv", "~$b2.csv", "z/notes.md"}) {
    folder.write(name, "");
  }
  std::filesystem::create_directory_symlink(folder.path(), folder.path("a/loop"));
  CHECK(data_files(std::vector{folder.path()}) == expected);
  CHECK_THROWS_AS(data_files(std::vector{folder.path("z")}), UserError);
  CHECK_THROWS_WITH(load(compile(parse("actions A, B")), std::vector{folder.path("gone.csv")}),
                    folder.path("gone.csv") + ": error: cannot read it: No such file or directory");
}

TEST_CASE("each file has its own layout and starts an episode") {
  const Loaded loaded = load_files("input x", {{"a/1.csv", "x,y\n1,2\n"},
                                               {"b/1.txt", "Y;X\n0;2,5\n0;3\n"},
                                               {"c.csv", "x\n"},
                                               {"d.csv", "x\n4"}});
  CHECK(loaded["x"] == Series{1, 2.5, 3, 4});
  REQUIRE(loaded.table.episodes.size() == 3);
  CHECK(loaded.table.episodes[1].name.ends_with("b/1.txt"));
  CHECK(loaded.table.episodes[2].name == "d");
  CHECK(loaded.table.place(2).ends_with("b/1.txt:3"));
  REQUIRE(loaded.warnings.size() == 1);
  CHECK(contains(loaded.warnings[0], "c.csv has a header but no rows"));
  CHECK(contains(load_text("input x", "x,y\n").error, "no rows"));
}

TEST_CASE("some files may lack labels") {
  const Loaded loaded = load_files(observed, {{"a.csv", "x,y,model_id\n1,1,1\n"},
                                              {"b.csv", "x,y,mode\n1,1,B\n"},
                                              {"c.csv", "x,y\n1,1\n"}});
  CHECK(loaded.table.labels == std::vector<int8_t>{unlabelled, 1, unlabelled});
  REQUIRE(loaded.warnings.size() == 1);
  CHECK(contains(loaded.warnings[0], "a.csv and 1 more file have no label column `mode`"));
}

TEST_CASE("all files may lack labels only for a policy with outputs") {
  const std::string text = "x,y\n1,1\n";
  const Loaded loaded = load_text(observed, text);
  CHECK(loaded["x"].size() == 1);
  CHECK(loaded.table.labels.empty());
  CHECK(loaded.warnings.size() == 1);
  check_error(load_text(observed + "rule A -> B when x > ?", text), "d.csv:1:1", "`mode`");
  check_error(load_text("label \"mode\"", text), "d.csv:1:1", "`mode`");
  check_error(load_text(observed, text, {.label = "truth"}), "d.csv:1:1", "`truth`");
}

TEST_CASE("a misspelt label column is an error") {
  const std::string header = GENERATE(as<std::string>(), "modes", "mod", "node", "mdoe");
  const Files files{{"a.csv", "x,y,mode\n1,1,A\n"}, {"b.csv", "x,y," + header + "\n1,1,A\n"}};
  check_error(load_files(observed, files), "b.csv:1:1", "did you mean `" + header + "`?");
}

TEST_CASE("options choose the label column, or none") {
  const std::string text = "x,y,mode,truth\n1,1,nonsense,B\n";
  CHECK(load_text(observed, text, {.label = "TRUTH"}).table.labels == std::vector<int8_t>{1});
  const Loaded loaded = load_text(observed, text, {.labels = false});
  CHECK(loaded["x"].size() == 1);
  CHECK(loaded.table.labels.empty());
}

TEST_CASE("outputs may be optional, and inputs never are") {
  const LoadOptions options{.labels = false, .outputs_optional = true};
  const Files files{{"a.csv", "x\n1\n"}, {"b.csv", "x,y\n2,5\n"}, {"c.csv", "x\n3\n"}};
  const Loaded loaded = load_files(observed, files, options);
  CHECK(same(loaded["y"], {none, 5, none}));
  CHECK(loaded.warnings.size() == 1);
  check_error(load_files(observed, files), "a.csv:1:1", "no column `y`");
  check_error(load_text(observed, "y\n1\n", options), "d.csv:1:1", "no column `x`");
}

TEST_CASE("a file may log only some of the objects, but all of each that it logs") {
  const std::string program = R"(objects cars(x from "{}x", y from "{}y")
member one of cars from "a"
member two of cars from "b"
rule A -> B when least(c in cars, c.x).y > 0)";
  const Loaded loaded =
      load_files(program, {{"a.csv", "ax,ay\n1,2\n"}, {"b.csv", "ax,ay,bx,by\n3,4,5,6\n"}});
  CHECK(same(loaded["two.y"], {none, 6}));
  REQUIRE(loaded.warnings.size() == 1);
  CHECK(contains(loaded.warnings[0], "a.csv has no columns for `two`"));
  check_error(load_text(program, "ax,ay,bx\n1,2,3\n"), "d.csv:1:1", "no column `by`");
  check_error(load_text(program, "u,v\n1,2\n"), "d.csv:1:1", "no column `ax`");
}

TEST_CASE("a file at another pace than the rest is pointed out") {
  const auto stepping = [](int step) {
    std::string text = "t\n";
    for (int i = 0; i < 20; ++i) text += std::to_string(i * step) + '\n';
    return text;
  };
  const Loaded loaded = load_files(
      "time \"t\" [s]", {{"a.csv", stepping(1)}, {"b.csv", stepping(5)}, {"c.csv", stepping(1)}});
  REQUIRE(loaded.warnings.size() == 1);
  CHECK(contains(loaded.warnings[0], "b.csv: its median step is 5 [s]"));
}

TEST_CASE("standard input is read like a file") {
  const Scratch folder;
  folder.write("p.pilot", "actions A, B\nstart A\ninput x\nrule A -> B when x > 1\n");
  folder.write("stdin.csv", "x;y\n0,5;0\n1,5;0\n");
  const Outcome piped = shell(folder, "cat stdin.csv | pilot run p.pilot -");
  CHECK(piped.status == 0);
  CHECK(contains(piped.out, ",1,B,"));
  CHECK(piped.out == shell(folder, "pilot run p.pilot stdin.csv").out);
}

}  // namespace
}  // namespace pilot::test
