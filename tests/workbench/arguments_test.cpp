// What all commands do with their arguments, their output files and their standard streams.
#include <filesystem>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

struct Project : Scratch {
  Project() {
    std::string csv = "x,side\n";
    for (int i = 0; i < 120; ++i) csv += i / 6 % 2 == 0 ? "1,l\n" : "5,r\n";
    write("d.csv", csv);
    const std::string head = "actions L, R\nlabel \"side\"\ninput x\n";
    write("p.pilot", head + "rule * -> * when x > 3 soft 1\n");
    write("s.pilot", head + "rule * -> * when chance(?)\n");
  }
};

TEST_CASE("`-` for a file to write is standard output, and nothing else goes there") {
  const Project folder;
  for (const std::string call :
       {"init d.csv --label side -o", "synth s.pilot d.csv -o", "run p.pilot d.csv -o",
        "synth s.pilot d.csv -o other.pilot --emit-c", "simulate p.pilot d.csv --figures -o",
        "report p.pilot d.csv -o", "export p.pilot --verify d.csv -o"}) {
    CAPTURE(call);
    const Outcome outcome = shell(folder, "pilot " + call + " -");
    REQUIRE(shell(folder, "rm -f policy; pilot " + call + " policy").status == 0);
    CHECK(outcome.status == 0);
    CHECK(outcome.out == folder.read("policy"));
    CHECK_FALSE(std::filesystem::exists(folder.path("-")));
  }
  CHECK(shell(folder, "pilot synth s.pilot d.csv -o - --json").status == 2);
  CHECK(shell(folder, "pilot synth s.pilot d.csv -o - --emit-c -").status == 2);
}

TEST_CASE("an output that the shell has opened is added to, not replaced") {
  const Project folder;
  folder.write("log", "earlier\n");
  const std::string where = GENERATE("/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/3 3>>log");
  REQUIRE(shell(folder, "{ pilot init d.csv --label side -o " + where + "; }").status == 0);
  CHECK(folder.read("log").starts_with("earlier\n"));
  CHECK(contains(folder.read("log"), "\nrule "));
}

TEST_CASE("a link to a file that is not there yet stays a link") {
  const Project folder;
  REQUIRE(shell(folder,
                "mkdir far && ln -s far/next out && ln -s end far/next && "
                "pilot run p.pilot d.csv -o out && test -L out && test -L far/next")
              .status == 0);
  CHECK(contains(folder.read("far/end"), "action"));
  CHECK(shell(folder, "ln -s loop loop && pilot run p.pilot d.csv -o loop").status == 1);
}

TEST_CASE("a note that cannot be printed stops nothing") {
  const Project folder;
  folder.write("more.csv", "x,same,side\n1,0,l\n5,0,r\n3,0,l\n");
  const std::string how = GENERATE("2>&-", "2>/dev/full", "2>&4");
  // 4 is a pipe that nobody reads any more.
  const std::string setup = "mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && ";
  CHECK(shell(folder, "{ " + setup + "pilot init more.csv --label side -o out " + how + "; }")
            .status == 0);
  CHECK(folder.read("out") == shell(folder, "pilot init more.csv --label side").out);
  CHECK(shell(folder, "{ pilot run p.pilot d.csv >&-; }").status == 1);
}

TEST_CASE("numbers are decimal, and brackets are part of a name") {
  const Project folder;
  CHECK(contains(shell(folder, "pilot explain p.pilot d.csv --frame 0100").out, "Frame 100 "));
  CHECK(shell(folder, "pilot explain p.pilot d.csv --frame 0x10").status == 2);
  CHECK(shell(folder, "mkdir '[old]' && cp d.csv '[old]' && pilot run p.pilot '[old]'").out ==
        shell(folder, "pilot run p.pilot d.csv").out);
}

}  // namespace
}  // namespace pilot::test
