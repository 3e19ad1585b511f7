// Builds the syntax tree from the grammar's actions.
#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "lang/syntax/files.hpp"
#include "lang/syntax/grammar.hpp"
#include "lang/syntax/limits.hpp"
#include "lang/syntax/lines.hpp"

namespace pilot {
namespace {

namespace g = grammar;

std::string unquote(std::string_view quoted) {
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    const bool escape = quoted[i] == '\\' && std::string_view("\"\\nr").find(quoted[i + 1]) < 4;
    const char c = quoted[escape ? ++i : i];
    text += escape && c == 'n' ? '\n' : escape && c == 'r' ? '\r' : c;
  }
  return text;
}

// What a habit from another language, or a word processor, most likely meant.
std::string_view advice(std::string_view found) {
  constexpr auto habits = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"&", "; write `and`"},
      {"|", "; write `or`"},
      {"!", "; write `not`"},
      {"=", "; write `==` to compare"},
      {"<", "; join two comparisons with `and`"},
      {">", "; join two comparisons with `and`"},
      {"*", "; write `^` for a power"},
      {"/", "; a comment starts with `#`"},
      {",", "; a number takes a decimal point"},
      {"[", "; a unit follows a number, a `?` or a declared name"},
      {"'", "; text stands in double quotes"},
      {"“", "; text stands in straight double quotes"},
      {"”", "; text stands in straight double quotes"},
      {"−", "; write a plain `-`"},
      {"–", "; write a plain `-`"},
      {"→", "; write `->`"},
  });
  for (const auto& [start, hint] : habits) {
    if (found.starts_with(start)) return hint;
  }
  if (is_reserved(found)) return ", which is a reserved word";
  return static_cast<unsigned char>(found[0]) < 0x80
             ? ""
             : "; names are ASCII, and `from \"…\"` gives a column's own name";
}

struct Builder {
  struct Open {
    Expr expr;
    size_t first_arg = 0;
  };

  const std::string& code;
  Statement& statement;
  Item item;
  std::vector<Expr> done;
  std::vector<size_t> heights;  // of each in `done`
  std::vector<Open> open;
  size_t depth = 0;

  // Without the spaces at its end.
  Span span(size_t begin, size_t end) const {
    while (end > begin && (code[end - 1] == ' ' || code[end - 1] == '\t')) --end;
    return {statement.span.source, begin, end};
  }
  size_t offset(const char* place) const { return static_cast<size_t>(place - code.data()); }
  Span span(const auto& in) const { return span(offset(in.begin()), offset(in.end())); }

  Word unit(const auto& in) const {
    std::string text(in.begin() + 1, in.end() - 1);
    text.erase(text.find_last_not_of(" \t") + 1).erase(0, text.find_first_not_of(" \t"));
    if (text.empty()) throw UserError(span(in), "expected a unit between the brackets");
    return {text, span(in)};
  }

  Expr pop() {
    Expr expr = std::move(done.back());
    done.pop_back();
    heights.pop_back();
    return expr;
  }

  static void check_nesting(size_t levels, Span where) {
    if (levels <= limits::nesting) return;
    throw UserError(where, fmt::format("this is nested past the limit of {} levels; name its parts "
                                       "with `let`",
                                       limits::nesting));
  }

  void finish(Expr::Kind kind, size_t end) {
    auto [expr, first] = std::move(open.back());
    open.pop_back();
    expr.kind = kind;
    expr.span = span(expr.span.begin, end);
    size_t height = 1;
    for (size_t i = first; i < done.size(); ++i) {
      expr.args.push_back(std::move(done[i]));
      height = std::max(height, heights[i] + 1);
    }
    check_nesting(height, expr.span);
    if (kind == Expr::Kind::Text) expr.text = unquote(expr.text);
    if (kind == Expr::Kind::Number) {
      const std::string_view digits = expr.text;
      if (std::from_chars(digits.begin(), digits.end(), expr.number).ec != std::errc()) {
        throw UserError(expr.span, "this number does not fit in a double");
      }
    }
    done.resize(first);
    heights.resize(first);
    done.push_back(std::move(expr));
    heights.push_back(height);
  }

  [[noreturn]] void complain(std::string_view wanted, size_t at) const {
    const std::string_view rest = std::string_view(code).substr(at, statement.span.end - at);
    if (rest.empty()) {
      const size_t end = span(statement.span.begin, at).end;
      throw UserError(span(end, end),
                      fmt::format("expected {} before the end of the line", wanted));
    }
    const auto in_word = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c > 127;
    };
    const auto length = std::ranges::find_if_not(rest, in_word) - rest.begin();
    const std::string_view found = rest.substr(0, std::clamp<size_t>(length, 1, 60));
    std::string hint(advice(found));
    if (statement.keyword == Keyword::None && hint.empty()) {
      hint = suggestion(
          found, std::vector<std::string>{
                     "actions",  "start",     "label", "episode", "group",  "time",    "every",
                     "input",    "output",    "let",   "fn",      "use",    "unit",    "observe",
                     "features", "functions", "rule",  "objects", "member", "missing", "gaps"});
    }
    if (statement.span.text().substr(0, at - statement.span.begin).find('\n') !=
        std::string::npos) {
      hint += fmt::format(" (the statement began on line {})", statement.span.line());
    }
    throw UserError(span(at, at + found.size()),
                    fmt::format("expected {}, not `{}`{}", wanted, found, hint));
  }
};

template <class Rule>
struct Action : g::nothing<Rule> {};

// clang-format off
template <g::Literal What> struct Action<g::Complain<What>> {
  static void apply(const auto& in, Builder& b) { b.complain(What.text, b.offset(in.begin())); }
};
template <> struct Action<g::Enter> {
  // The printer may put each level in parentheses, which are a second step down.
  static void apply(const auto& in, Builder& b) {
    Builder::check_nesting(++b.depth / 2, b.span(in));
  }
};
template <> struct Action<g::Leave> {
  static void apply0(Builder& b) { --b.depth; }
};
template <> struct Action<g::Begin> {
  static void apply(const auto& in, Builder& b) { b.open.push_back({{.span = b.span(in)}, b.done.size()}); }
};
template <> struct Action<g::Resume> {
  static void apply0(Builder& b) { b.open.push_back({{.span = b.done.back().span}, b.done.size() - 1}); }
};
template <class Rule> struct Action<g::Name<Rule>> {
  static void apply(const auto& in, Builder& b) { b.open.back().expr.text = in.string(); }
};
template <> struct Action<g::Name<g::In>> {
  // In parentheses, since a program may have a function that is called `in`.
  static void apply0(Builder& b) { b.open.back().expr.text = "(in)"; }
};
template <> struct Action<g::UnitSuffix> {
  static void apply(const auto& in, Builder& b) { b.open.back().expr.unit = b.unit(in); }
};
template <Expr::Kind Kind> struct Action<g::End<Kind>> {
  static void apply(const auto& in, Builder& b) { b.finish(Kind, b.offset(in.begin())); }
};
template <> struct Action<g::Group> {
  static void apply(const auto& in, Builder& b) { b.done.back().span = b.span(in); }
};
template <class Rule> struct Action<g::ItemName<Rule>> {
  static void apply(const auto& in, Builder& b) { b.item.name = {in.string(), b.span(in)}; }
};
template <> struct Action<g::ItemUnit> {
  static void apply(const auto& in, Builder& b) { b.item.unit = b.unit(in); }
};
template <> struct Action<g::ItemColumn> {
  static void apply(const auto& in, Builder& b) { b.item.column = {unquote(in.string()), b.span(in)}; }
};
template <class Rule> struct Action<g::ItemValue<Rule>> {
  static void apply0(Builder& b) { b.item.values.push_back(b.pop()); }
};
template <> struct Action<g::ItemMissing> {
  static void apply0(Builder& b) { b.item.missing.push_back(b.pop()); }
};
template <> struct Action<g::ItemLevel> {
  static void apply0(Builder& b) { b.item.levels.push_back(b.pop()); }
};
template <> struct Action<g::SetName> {
  static void apply(const auto& in, Builder& b) { b.statement.set = {in.string(), b.span(in)}; }
};
template <> struct Action<g::AsHead> {
  static void apply0(Builder& b) {
    // A function's name comes before its parameters, and its body after them.
    if (b.item.name.text.empty()) b.item.name = b.statement.head.name;
    b.statement.head = std::exchange(b.item, {});
  }
};
template <> struct Action<g::AsItem> {
  static void apply0(Builder& b) { b.statement.items.push_back(std::exchange(b.item, {})); }
};
template <Keyword Which> struct Action<g::Is<Which>> {
  static void apply0(Builder& b) { b.statement.keyword = Which; }
};
// clang-format on

}  // namespace

Program parse(std::string text, std::string path, size_t origin) {
  if (text.size() > limits::source_bytes) {
    throw UserError(path,
                    fmt::format("the program is over the limit of {} bytes", limits::source_bytes));
  }
  if (text.find('\0') != std::string::npos) {
    throw UserError(path, "this is not UTF-8 text (is it UTF-16?); save it as UTF-8");
  }
  text = with_plain_newlines(text);
  const auto source =
      std::make_shared<const Source>(Source{std::move(path), std::move(text), origin});
  auto [code, statements] = split_lines(*source);
  for (Statement& statement : statements) {
    Builder builder{code, statement};
    g::memory_input<g::tracking_mode::lazy> input(code.data() + statement.span.begin,
                                                  code.data() + statement.span.end, "");
    g::parse<g::Statement, Action>(input, builder);
  }
  return {source, std::move(statements)};
}

Program parse_revision(const Program& original, std::string text) {
  Program program = parse(std::move(text), original.source->path);
  program.texts = original.texts;
  program.step = original.step;
  return program;
}

Program parse_file(const std::string& path, size_t origin) {
  return parse(read_file(path, limits::source_bytes), path, origin);
}

}  // namespace pilot
