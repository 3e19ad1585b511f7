#include "synth/analysis/stability.hpp"

#include <algorithm>

#include "lang/syntax/rates.hpp"

namespace pilot {
namespace {

// How a rule's probability leans on one quantity.
struct Dependence {
  enum class Form { Flag, Threshold, Exponential, Power };
  Form form = Form::Flag;
  std::string quantity;
  bool rises = true;
  std::string text;
  const Expr* number = nullptr;
};
using Form = Dependence::Form;

std::string unit_of(const Expr& number) {
  return (number.args.empty() ? number : number.args[0]).unit.text;
}

class Reader {
 public:
  Reader(const Model& policy, const Rule& rule) : program_(policy.program) {
    read(program_.statements[rule.statement].head.values[0], true);
  }

  std::vector<Dependence> found;

 private:
  // The search may or may not give a quantity a name, so names are written out.
  Expr expanded(Expr expr) const {
    for (const Statement& statement : program_.statements) {
      if (expr.kind == Expr::Kind::Name && statement.keyword == Keyword::Let &&
          statement.head.name.text == expr.text)
        return expanded(statement.head.values[0]);
    }
    for (Expr& arg : expr.args) arg = expanded(std::move(arg));
    return expr;
  }

  void add(Form form, const Expr& quantity, bool rises, std::string text,
           const Expr* number = nullptr) {
    found.push_back({form, print(expanded(quantity)), rises, std::move(text), number});
  }

  void read(const Expr& expr, bool rises) {
    const std::vector<Factor> factors = factors_of(program_, expr);
    for (const Factor& factor : factors) read_factor(factor, rises);
    if (!factors.empty() || expr.is_call("chance") || expr == name_expr("true") ||
        expr == name_expr("false"))
      return;
    if (expr.is_call("and") || expr.is_call("or") || expr.is_call("not")) {
      for (const Expr& arg : expr.args) read(arg, rises != expr.is_call("not"));
    } else if (expr.is_comparison() && expr.text != "==" && expr.text != "!=") {
      const bool above = expr.text.starts_with('>') == rises;
      const Expr& left = expr.args[0];
      const Expr& right = expr.args[1];
      const std::string text = print(call_expr(expr.text, {left, right}));
      if (literal_value(right)) return add(Form::Threshold, left, above, text, &right);
      if (literal_value(left)) return add(Form::Threshold, right, !above, text, &left);
      add(Form::Threshold, call_expr("-", {left, right}), above, text);
    } else {
      add(Form::Flag, expr, rises, print(expr));
    }
  }

  void read_factor(const Factor& factor, bool rises) {
    using enum Factor::Kind;
    const auto value = literal_value(*factor.number);
    if (!value || factor.of == nullptr) return;
    if (factor.kind == Times) return read(*factor.of, rises == (*value > 1));
    const Expr& quantity = core_of(*factor.of);
    const char* name = factor.kind == Power     ? "power"
                       : factor.kind == Halving ? "halving"
                                                : "doubling";
    add(factor.kind == Power ? Form::Power : Form::Exponential, quantity,
        rises == ((*value > 0) != (factor.kind == Halving)),
        print(call_expr(name, {quantity, *factor.number})), factor.number);
  }

  const Program& program_;
};

std::vector<Dependence> dependences_like(const Model& policy, const Line& line,
                                         const Model& other) {
  std::vector<Dependence> all;
  for (const Rule& rule : other.rules) {
    const auto same_pair = [&](size_t i) {
      return policy.rules[i].from == rule.from && policy.rules[i].to == rule.to;
    };
    if (std::ranges::any_of(line.rules, same_pair))
      std::ranges::move(Reader(other, rule).found, std::back_inserter(all));
  }
  return all;
}

void count(const Dependence& own, std::vector<Dependence> others, Recurrence& recurrence) {
  std::erase_if(others, [&](const Dependence& other) {
    return other.quantity != own.quantity || other.rises != own.rises;
  });
  recurrence.related += others.empty() ? 0 : 1;
  std::erase_if(others, [&](const Dependence& other) { return other.form != own.form; });
  recurrence.found += others.empty() ? 0 : 1;
  std::erase_if(others, [&](const Dependence& other) {
    return own.number == nullptr || other.number == nullptr ||
           unit_of(*other.number) != recurrence.unit;
  });
  if (others.empty()) return;
  const auto distance = [&](const Dependence& other) {
    return std::fabs(*literal_value(*other.number) - *literal_value(*own.number));
  };
  recurrence.numbers.push_back(
      *literal_value(*std::ranges::min_element(others, {}, distance)->number));
}

}  // namespace

const Expr& core_of(const Expr& expr) {
  const bool shifted = (expr.is_call("-") || expr.is_call("+") || expr.is_call("/")) &&
                       expr.args.size() == 2 && literal_value(expr.args[1]);
  return shifted || expr.is_call("clamp") ? core_of(expr.args[0]) : expr;
}

std::vector<Recurrence> recurrences(const Model& policy, std::span<const Model* const> others) {
  std::vector<Recurrence> all;
  for (const Line& line : lines_of(policy)) {
    const Reader reader(policy, line.first(policy));
    for (const Dependence& own : reader.found) {
      Recurrence recurrence{.line = line,
                            .text = own.text,
                            .unit = own.number != nullptr ? unit_of(*own.number) : ""};
      for (const Model* other : others)
        count(own, dependences_like(policy, line, *other), recurrence);
      std::ranges::sort(recurrence.numbers);
      all.push_back(std::move(recurrence));
    }
  }
  return all;
}

}  // namespace pilot
