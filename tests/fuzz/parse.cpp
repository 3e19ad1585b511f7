// Any text is a UserError or a program; a program prints as text that reads back as the same tree,
// and compiles, as far as C, or is a UserError.
#include <algorithm>
#include <cstdint>

#include "lang/c/emit.hpp"
#include "tests/fuzz/require.hpp"

namespace {

using namespace pilot;

// The printer is free to tidy blank lines.
std::vector<Statement> without_blanks(const Program& program) {
  std::vector<Statement> statements = program.statements;
  std::erase_if(statements, [](const Statement& s) { return s.keyword == Keyword::None; });
  return statements;
}

bool uses_file(const Statement& statement) {
  return statement.keyword == Keyword::Use && statement.head.column;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Program program;
  try {
    program = parse(std::string(data, data + size));
  } catch (const UserError&) {
    return 0;
  }

  const std::string printed = print(program);
  try {
    const Program again = parse(printed);
    require(without_blanks(again) == without_blanks(program), "same tree", printed);
    require(print(again) == printed, "printing twice changes nothing", printed);
  } catch (const UserError& error) {
    require(false, "printed text parses", error.what());
  }

  // The fuzzer is not to choose files to read.
  if (std::ranges::any_of(program.statements, uses_file)) return 0;
  try {
    const Model model = compile(program);
    if (model.is_policy()) emit_c(model, {"p"});
  } catch (const UserError&) {
    return 0;
  }
  return 0;
}
