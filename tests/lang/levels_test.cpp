// Sets of levels: `x in (…)`.
#include "runtime/eval/evaluate.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

Series fires(const std::string& lines, const Series& cells) {
  const Model model = compile_policy(parse("actions A, B\n" + lines));
  CHECK(model.size() == 1);
  return evaluate(model.graph, std::array{model.rules[0].fires.p}, View(table_of({cells})))[0];
}

TEST_CASE("`in` holds for the listed codes or texts, and is one comparison") {
  const Series cells{2, 3, -1, 0, missing_value};
  CHECK(fires("input x\nrule A -> B when x in (2, -1)", cells) == Series{1, 0, 1, 0, 0});
  CHECK(fires("input x\nrule A -> B when not x + 1 in (1, 4)", cells) == Series{1, 0, 1, 0, 1});
  CHECK(fires(R"(input x
let known = x in ("a", "b", "c", "d")
rule A -> B when x in ("d", "a"))",
              cells) == Series{0, 1, 0, 1, 0});
}

TEST_CASE("`in` is printed as it is read, and is no reserved word") {
  const std::string text = R"(actions A, B
input in from "Road"
input x
fn f(in) = in
rule A -> B when hazard(0.1 * times(3, in in ("a"))) and not (f(x) in (1, 2))
)";
  CHECK(print(parse(text)) == text);
  CHECK(compile_error(text).empty());
  CHECK(compile_error("actions A, B\nfn in(a, b) = a + b\ninput x\nrule A -> B when in(x, 1) > 2")
            .empty());
  CHECK(contains(compile_error("actions A\ninput x\nlet y = x in 1"), "expected `(`"));
  CHECK(contains(compile_error("actions A\ninput x\nlet y = x in (1, \"a\")"), "is no number"));
}

}  // namespace
}  // namespace pilot::test
