// Changing bytes seldom leaves a program that parses, so half of the changes are made to its tree.
#include <algorithm>
#include <cstdint>
#include <random>

#include "lang/syntax/syntax.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace {

using namespace pilot;

void collect(Expr& expr, std::vector<Expr*>& all) {
  all.push_back(&expr);
  for (Expr& arg : expr.args) collect(arg, all);
}

void change(Program& program, std::minstd_rand& random) {
  static const std::vector<std::string> functions{
      "abs",  "min", "clamp", "hypot",   "sqrt", "exp", "log",    "sin",     "atan2",    "round",
      "prev", "lag", "mean",  "highest", "held", "+",   "chance", "missing", "coalesce", "-",
      "*",    "/",   "^",     ">",       "==",   "and", "or",     "f",       "off"};
  static const std::vector<double> numbers{0, 1, 2, 0.5, 64, 1e5, 1e19, 1e308, 5e-324};
  const auto any = [&](auto& items) -> auto& { return items[random() % items.size()]; };

  std::vector<Expr*> all;
  for (Statement& statement : program.statements) {
    each_expr(statement, [&](Expr& expr) { collect(expr, all); });
  }
  if (all.empty()) return;
  Expr& target = *any(all);
  Expr other = *any(all);
  switch (random() % 8) {
    case 0: std::swap(any(program.statements), any(program.statements)); break;
    case 1: any(program.statements) = Statement(any(program.statements)); break;
    case 2: target = number_expr(any(numbers), other.unit.text); break;
    case 3:
      target = call_expr(random() % 2 == 0 ? "not" : functions[random() % 15], {target});
      break;
    case 4: target = call_expr(any(functions), {target, other}); break;
    case 5: target = {.kind = random() % 2 == 0 ? Expr::Kind::Fit : Expr::Kind::Search}; break;
    default: target = std::move(other);
  }
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  try {
    Program program = parse(std::string(data, data + size));
    change(program, random);
    const std::string text = print(program).substr(0, most);
    std::ranges::copy(text, data);
    return text.size();
  } catch (const UserError&) {
    return LLVMFuzzerMutate(data, size, most);
  }
}
