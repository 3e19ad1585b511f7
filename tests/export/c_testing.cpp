#include "tests/export/c_testing.hpp"

#include <fmt/core.h>

#include "lang/c/emit.hpp"

namespace pilot::test {

namespace {

bool is_on_path(const std::string& program) {
  return shell(Scratch(), "command -v " + program).status == 0;
}

}  // namespace

bool installed(const std::string& program) {
  const bool found = is_on_path(program);
  if (!found) WARN("skipped: " << program << " is not installed");
  return found;
}

std::vector<std::string> every_compiler() {
  std::vector<std::string> compilers;
  for (const std::string name : {"gcc", "clang-19"}) {
    // The test still runs with the other, and a mark of skipping would hide its failure.
    if (!is_on_path(name)) continue;
    compilers.push_back(name + " -x c -std=c99");
    compilers.push_back(name + " -x c++ -std=c++17");
  }
  REQUIRE(!compilers.empty());
  return compilers;
}

std::string run_c(const Policies& policies, const std::string& body, const std::string& compiler,
                  bool single) {
  const Scratch folder;
  std::string source = R"(#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#define EXPECT(x) if (!(x)) return fputs("failed: " #x, stderr), 1
#define NEAR(a, b, by) EXPECT(fabs((a) - (b)) <= by)
)";
  for (const auto& [name, text] : policies) {
    folder.write(name + ".h", emit_c(compile_policy(parse(text)), {name, single}));
    source += fmt::format("#include \"{}.h\"\n", name);
  }
  folder.write("main.c", source + "int main(void) {\n" + body + "\nreturn 0;\n}\n");
  const Outcome outcome =
      shell(folder, fmt::format("{} {} main.c -o main -lm && ./main", compiler, strict));
  INFO(compiler << "\n" << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

}  // namespace pilot::test
