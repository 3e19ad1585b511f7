// The canonical layout of a program.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "lang/syntax/syntax.hpp"

namespace pilot {
namespace {

enum Binding { Weighted, Choice, Or, And, Not, Compare, Sum, Product, Minus, Power, Atom };

constexpr size_t page_width = 100;
// Stands for a space at which a long statement may go on in the next line.
constexpr char may_break = '\n';

Binding binding(const Expr& expr) {
  if (expr.kind != Expr::Kind::Call) return Atom;
  if (expr.is_comparison() || expr.text == "(in)") return Compare;
  if (expr.text == "-") return expr.args.size() == 1 ? Minus : Sum;
  for (const auto& [name, level] : {std::pair{"if", Choice},
                                    {"=", Weighted},
                                    {"or", Or},
                                    {"and", And},
                                    {"not", Not},
                                    {"+", Sum},
                                    {"*", Product},
                                    {"/", Product},
                                    {"^", Power}}) {
    if (expr.text == name) return level;
  }
  return Atom;
}

template <class Range, class Show>
std::string joined(const Range& range, std::string_view separator, Show show) {
  std::string text;
  for (const auto& element : range) {
    if (&element != &range.front()) text += separator;
    text += show(element);
  }
  return text;
}

std::string bracketed(const Word& unit) { return unit.text.empty() ? "" : " [" + unit.text + "]"; }

std::string show(const Expr& expr);

std::string operand(const Expr& expr, int least) {
  return binding(expr) < least ? "(" + show(expr) + ")" : show(expr);
}

std::string show_call(const Expr& expr) {
  const auto& args = expr.args;
  const Binding level = binding(expr);
  switch (level) {
    case Weighted: return show(args[0]) + " = " + show(args[1]);
    case Choice:
      return fmt::format("if {} then {} else {}", show(args[0]), show(args[1]), show(args[2]));
    case Or:
    case And: {
      // `and` under `or` needs no parentheses, but readers do.
      const auto part = [&](const Expr& arg, int least) {
        return operand(arg, level == Or && binding(arg) == And ? Not : least);
      };
      return part(args[0], level) + may_break + expr.text + " " + part(args[1], level + 1);
    }
    case Not: return "not " + operand(args[0], Sum);
    case Compare:
      if (expr.text == "(in)") {
        return fmt::format("{} in ({})", operand(args[0], Sum),
                           joined(std::span(args).subspan(1), std::string{',', may_break}, show));
      }
      return fmt::format("{} {} {}{}", operand(args[0], Sum), expr.text, operand(args[1], Sum),
                         args.size() > 2 ? " soft " + operand(args[2], Sum) : "");
    case Sum:
    case Product: {
      // A long rate reads best as a list of its factors.
      const bool factor = std::ranges::any_of(std::array{"doubling", "halving", "times", "power"},
                                              [&](auto name) { return args[1].is_call(name); });
      return fmt::format("{}{}{} {}", operand(args[0], level), factor ? may_break : ' ', expr.text,
                         operand(args[1], level + 1));
    }
    case Minus: return "-" + operand(args[0], Power);
    case Power: return operand(args[0], Atom) + "^" + operand(args[1], Minus);
    case Atom: break;
  }
  return expr.text + "(" + joined(args, ", ", show) + ")";
}

std::string show(const Expr& expr) {
  const auto start = [&] { return expr.args.empty() ? "" : "(" + show(expr.args[0]) + ")"; };
  switch (expr.kind) {
    case Expr::Kind::Number: return expr.text + bracketed(expr.unit);
    case Expr::Kind::Text: return quote(expr.text);
    case Expr::Kind::Name: return expr.text;
    case Expr::Kind::Call: return show_call(expr);
    case Expr::Kind::Field:
      return (expr.args[0].kind == Expr::Kind::Number ? start() : operand(expr.args[0], Atom)) +
             "." + expr.text;
    case Expr::Kind::Binder: return expr.text + " in " + show(expr.args[0]);
    case Expr::Kind::Fit: return "?" + start() + bracketed(expr.unit);
    case Expr::Kind::Search: return "??" + start();
  }
  return {};
}

std::string missing_codes(const Item& item) {
  return item.missing.empty() ? "" : " missing " + joined(item.missing, ", ", show);
}

std::string show_item(const Item& item) {
  std::string values = joined(item.values, " | ", show);
  if (item.name.text.empty()) return item.column ? quote(item.column->text) : values;
  const std::string levels = joined(item.levels, std::string{',', may_break}, show);
  return item.name.text + bracketed(item.unit) +
         (item.column ? " from " + quote(item.column->text) : "") + missing_codes(item) +
         (levels.empty() ? "" : " levels " + levels) + (values.empty() ? "" : " = " + values);
}

std::string show_code(const Statement& statement) {
  const Item& head = statement.head;
  const std::string items = joined(statement.items, std::string{',', may_break}, show_item);
  const std::string column = head.column ? quote(head.column->text) : "";
  const std::string value = joined(head.values, "", show);
  switch (statement.keyword) {
    case Keyword::None: return "";
    case Keyword::Actions: return "actions " + items;
    case Keyword::Start: return "start " + items;
    case Keyword::Label: return "label " + column + missing_codes(head);
    case Keyword::Episode: return "episode " + items;
    case Keyword::Group: return "group " + column;
    case Keyword::Time:
      return "time " + column + bracketed(head.unit) + (value.empty() ? "" : " every " + value);
    case Keyword::Every: return "every " + value;
    case Keyword::Gaps: return "gaps over " + value;
    case Keyword::Input: return "input " + show_item(head);
    case Keyword::Output: return "output " + show_item(head);
    case Keyword::Let: return "let " + show_item(head);
    case Keyword::Fn: return fmt::format("fn {}({}) = {}", head.name.text, items, value);
    case Keyword::Use: return "use " + head.name.text + column;
    case Keyword::Unit: return "unit " + items;
    case Keyword::Observe: return fmt::format("observe {}: {} ~ {}", items, head.name.text, value);
    case Keyword::Features: return "features " + items;
    case Keyword::Functions: return items.empty() ? "functions" : "functions " + items;
    case Keyword::Rule:
      return fmt::format("rule {} -> {} when {}", statement.items[0].name.text,
                         statement.items[1].name.text, value);
    case Keyword::Objects: return fmt::format("objects {}({})", head.name.text, items);
    case Keyword::Missing: return fmt::format("missing {} when {}", items, value);
    case Keyword::Member:
      return fmt::format("member {} of {}{}{}", head.name.text, statement.set.text,
                         column.empty() ? "" : " from " + column,
                         items.empty() ? "" : " (" + items + ")");
  }
  return {};
}

std::string wrapped(std::string_view code, size_t width) {
  std::string text;
  size_t line_begin = 0;
  for (size_t begin = 0; begin < code.size();) {
    const size_t end = std::min(code.find(may_break, begin), code.size());
    if (begin > 0 && text.size() - line_begin + 1 + end - begin > width) {
      line_begin = text.size() + 1;
      text += "\n   ";
    }
    text.append(begin > 0 ? " " : "").append(code.substr(begin, end - begin));
    begin = end + 1;
  }
  return text;
}

}  // namespace

std::string print(const Expr& expr) { return wrapped(show(expr), std::string::npos); }

std::string print_within(const Expr& parent, const Expr& expr) {
  const Binding outer = binding(parent);
  const Binding inner = binding(expr);
  const bool free = outer == Atom || outer <= Choice || (inner == outer && outer <= And);
  const bool loose =
      inner <= outer || (outer == Or && inner == And) || (outer == Not && inner == Compare);
  return !free && loose ? "(" + print(expr) + ")" : print(expr);
}

std::string print(const Statement& statement) {
  std::string text;
  for (const std::string& comment : statement.inner_comments) text += comment + "\n";
  const std::string code = wrapped(show_code(statement), page_width);
  return text + code + (code.empty() || statement.comment.empty() ? "" : "  ") + statement.comment;
}

std::string print(const Program& program) {
  std::string text;
  bool gap = false;
  for (const Statement& statement : program.statements) {
    const std::string line = print(statement);
    if (!line.empty()) text += (gap && !text.empty() ? "\n" : "") + line + "\n";
    gap = line.empty();
  }
  return text;
}

}  // namespace pilot
