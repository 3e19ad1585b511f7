#include "synth/observe/draft.hpp"

#include <algorithm>
#include <set>

#include "lang/check/lowering.hpp"
#include "synth/fit/domain.hpp"

namespace pilot {
namespace {

Expr expression(const std::string& text) {
  return parse("let it = " + text).statements[0].head.values[0];
}

void add_names(const Expr& expr, std::set<std::string>& names) {
  if (expr.kind == Expr::Kind::Name) names.insert(expr.text);
  for (const Expr& arg : expr.args) add_names(arg, names);
}

// fill() writes out every `*` that has holes, and the search treats such lines otherwise. So it
// must not see the holes of a rule that gets no answer.
Program filled(Model model, const Answers& answers) {
  for (Statement& statement : model.program.statements) {
    if (statement.keyword != Keyword::Rule) continue;
    const Span span = statement.span;
    const auto answer = answers.holes.lower_bound({offset_of(span, span.begin)});
    if (answer == answers.holes.end() || answer->first.offset > offset_of(span, span.end))
      statement.head.values[0] = {.span = statement.head.values[0].span};
  }
  return parse_revision(model.program, fill(model, answers));
}

}  // namespace

Program Draft::program() const {
  Answers all;
  std::set<std::string> read;
  for (const auto& [key, text] : answers) add_names(all.holes[key] = expression(text), read);
  for (size_t i = lets.size(); i-- > 0;) {
    const auto& [name, text] = lets[i];
    if (read.contains(name))
      add_names(all.lets.emplace(all.lets.begin(), name, expression(text))->second, read);
  }
  return filled(sketch_, all);
}

Program with_law_numbers(const Model& model, std::span<const double> values, bool open) {
  Answers answers;
  for (const size_t i : parameters_in(model.graph, model.evidence)) {
    if (std::ranges::count(model.sites, i, &Site::parameter) == 0)
      answer_number(model, i, values[i], open && values[i] > model.parameters[i].least, answers);
  }
  return filled(model, answers);
}

}  // namespace pilot
