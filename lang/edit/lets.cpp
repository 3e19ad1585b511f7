#include "lang/edit/lets.hpp"

#include <algorithm>

namespace pilot {
namespace {

template <class AnyExpr>
struct Mention {
  Keyword statement = Keyword::None;
  const Expr* parent = nullptr;
  bool is_argument = false;  // of the statement's own outermost call
  AnyExpr* name = nullptr;
};

template <class AnyExpr>
void add_mentions(AnyExpr& expr, const std::string& name, Mention<AnyExpr> place,
                  std::vector<Mention<AnyExpr>>& found) {
  place.name = &expr;
  if (expr.kind == Expr::Kind::Name && expr.text == name) found.push_back(place);
  for (AnyExpr& arg : expr.args)
    add_mentions(arg, name, {place.statement, &expr, place.parent == nullptr}, found);
}

template <class AnyExpr>
std::vector<Mention<AnyExpr>> mentions(auto& program, const Statement& let) {
  std::vector<Mention<AnyExpr>> found;
  for (auto& statement : program.statements) {
    if (statement.keyword == Keyword::Features) continue;
    each_expr(statement, [&](AnyExpr& expr) {
      add_mentions(expr, let.head.name.text, {statement.keyword}, found);
    });
  }
  return found;
}

bool has_coefficient(const Expr& expr) {
  return literal_value(expr) || ((expr.is_call("+") || expr.is_call("-") || expr.is_call("*")) &&
                                 std::ranges::any_of(expr.args, has_coefficient));
}

}  // namespace

void write_out_lets(Program& program) {
  for (const Statement& let : program.statements) {
    if (let.keyword != Keyword::Let || !has_coefficient(let.head.values[0])) continue;
    const auto found = mentions<Expr>(program, let);
    // In a function, the same names may mean something else.
    if (found.size() == 1 &&
        (found[0].statement == Keyword::Rule || found[0].statement == Keyword::Observe ||
         found[0].statement == Keyword::Let))
      *found[0].name = let.head.values[0];
  }
}

bool is_shared_number(const Program& program, const Statement& let) {
  if (let.keyword != Keyword::Let || !literal_value(let.head.values[0])) return false;
  const auto found = mentions<const Expr>(program, let);
  return !found.empty() && std::ranges::all_of(found, [](const Mention<const Expr>& mention) {
    const Expr* parent = mention.parent;
    return (mention.statement == Keyword::Observe && mention.is_argument) ||
           (parent != nullptr &&
            (parent->is_call("chance") || (parent->is_comparison() && parent->args.size() > 2)));
  });
}

}  // namespace pilot
