#include "lang/check/diagnose.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>
#include <utility>

#include "lang/check/builtins.hpp"
#include "lang/check/statements.hpp"
#include "lang/syntax/lines.hpp"

namespace pilot {
namespace {

// Each try reads the whole text, so a long one gets fewer.
constexpr size_t most_tries = 100;
constexpr size_t most_bytes_tried = 4 * limits::source_bytes;
constexpr size_t most_faults = 100;

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

// The statement that stands on this line, or null.
Statement* statement_on(std::vector<Statement>& statements, size_t line) {
  const auto after = std::ranges::upper_bound(
      statements, line, {}, [](const Statement& statement) { return statement.span.line(); });
  return after == statements.begin() ? nullptr : &*std::prev(after);
}

class Search {
 public:
  explicit Search(const Source& source)
      : path_(source.path),
        tries_(std::clamp<size_t>(most_bytes_tried / (source.text.size() + 1), 2, most_tries)) {}

  Diagnosis run(const std::string& text) && {
    if (auto program = parsed(text)) {
      if (const auto lowering = checked(*program)) {
        for (const Statement& statement : set_aside_) look_up_names(*lowering, statement);
        result_.model = std::move(lowering->model);
      }
    }
    std::ranges::stable_sort(result_.faults, {}, [&](const Diagnostic& fault) {
      return std::tuple(fault.file != path_, fault.file, fault.line, fault.column);
    });
    return std::move(result_);
  }

 private:
  std::optional<Program> parsed(std::string text) {
    for (;;) {
      try {
        return parse(text, path_);
      } catch (const UserError& error) {
        const Diagnostic& fault = error.diagnostics()[0];
        add(fault);
        if (!can_go_on(fault)) return std::nullopt;
        text = without_statement({path_, with_plain_newlines(text)}, fault);
      }
    }
  }

  // Blanks it in place, so that all else keeps its line and column.
  std::string without_statement(const Source& source, const Diagnostic& fault) {
    Lines lines = split_lines(source);
    Span span = statement_on(lines.statements, fault.line)->span;
    // An unclosed parenthesis swallows the lines below, which are statements of their own.
    if (fault.column == 1 && fault.line > span.line()) {
      span.end = span.begin;
      for (size_t line = span.line(); line < fault.line; ++line)
        span.end = source.text.find('\n', span.end) + 1;
    }
    const std::vector<std::string> words =
        words_of(std::string_view(lines.code).substr(span.begin, span.end - span.begin));
    // Of a misspelt keyword, the parser's message ends with the right one.
    const bool misspelt =
        fault.cause.starts_with("expected a statement") && fault.cause.ends_with("`?");
    lose(misspelt ? words_of(fault.cause).end()[-2] : words[0], words);
    std::string text = source.text;
    for (size_t i = span.begin; i < span.end; ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
    return text;
  }

  std::unique_ptr<Lowering> checked(Program& program) {
    for (;;) {
      try {
        return check(program);
      } catch (const UserError& error) {
        const Diagnostic& fault = error.diagnostics()[0];
        if (!follows(fault)) add(fault);
        Statement* at = can_go_on(fault) ? statement_on(program.statements, fault.line) : nullptr;
        if (at == nullptr || at->keyword == Keyword::None) return nullptr;
        std::vector<std::string> names{at->head.name.text};
        if (at->keyword == Keyword::Unit)
          for (const Item& item : at->items) names.push_back(item.name.text);
        lose(words_of(at->span.text())[0], names);
        set_aside_.push_back(std::exchange(*at, {.span = at->span}));
      }
    }
  }

  // A fault in a used file, or in no place, has no statement here. Past a limit, every one is.
  bool can_go_on(const Diagnostic& fault) {
    return --tries_ > 0 && fault.file == path_ && fault.line > 0 &&
           !fault.cause.starts_with("with its functions written out") &&
           !fault.cause.starts_with("the program needs");
  }

  // Notes what the checker will say for want of a statement, which may have declared these names.
  void lose(const std::string& keyword, const std::vector<std::string>& names) {
    echoes_.insert("nothing calls this function");
    if (keyword == "use") echoes_.insert({"unknown name", "unknown function", "unknown unit"});
    if (keyword == "observe") echoes_.insert("must be observed under every action");
    for (const char* declares_nothing :
         {"rule", "observe", "features", "functions", "start", "missing"}) {
      if (keyword == declares_nothing) return;
    }
    echoes_.insert('`' + keyword + '`');
    for (const std::string& name : names) lost_names_.insert('`' + name + '`');
  }

  bool follows(const Diagnostic& fault) const {
    const std::string_view cause = fault.cause;
    const auto says = [&](const std::string& words) { return cause.find(words) != cause.npos; };
    const auto lacks = [&](const std::string& name) {
      return (cause.starts_with("unknown") && cause.substr(cause.find('`')).starts_with(name)) ||
             cause.starts_with(name + " is not an output") ||
             cause.starts_with(name + " is used before");
    };
    return std::ranges::any_of(echoes_, says) || std::ranges::any_of(lost_names_, lacks);
  }

  void add(const Diagnostic& fault) {
    const bool known = std::ranges::any_of(result_.faults, [&](const Diagnostic& other) {
      return std::tie(other.file, other.line, other.column) ==
             std::tie(fault.file, fault.line, fault.column);
    });
    if (!known) result_.faults.push_back(fault);
  }

  void note(const std::function<void()>& look_up) {
    if (result_.faults.size() >= most_faults || ++look_ups_ > most_faults * most_tries) return;
    try {
      look_up();
    } catch (const UserError& error) {
      if (!follows(error.diagnostics()[0])) add(error.diagnostics()[0]);
    }
  }

  // The checker left the statement at its first fault, but a misspelt name is one anywhere in it.
  void look_up_names(const Lowering& lowering, const Statement& statement) {
    Scope scope;
    for (const Item& item : statement.items) {
      if (statement.keyword == Keyword::Fn) scope.locals[item.name.text];
      const bool is_action =
          statement.keyword == Keyword::Rule || statement.keyword == Keyword::Observe;
      if (is_action && item.name.text != "*")
        note([&] { action_index(lowering.model, item.name); });
    }
    each_expr(statement, [&](const Expr& expr) {
      if (statement.keyword != Keyword::Observe) {
        look_up_names(lowering, expr, scope);
      } else {
        for (const Expr& arg : expr.args) look_up_names(lowering, arg, scope);
      }
    });
  }

  void look_up_names(const Lowering& lowering, const Expr& expr, Scope& scope) {
    const bool is_named = !expr.text.empty() &&
                          std::isalpha(static_cast<unsigned char>(expr.text[0])) != 0 &&
                          !is_reserved(expr.text);
    if (expr.kind == Expr::Kind::Binder) scope.locals[expr.text];
    if (expr.kind == Expr::Kind::Name && is_named && expr.text != "dt" &&
        !scope.locals.contains(expr.text) && lowering.find_value(expr.text, scope) == nullptr)
      note([&] { lowering.unknown_value(expr, scope); });
    if (expr.kind == Expr::Kind::Call && is_named && find_builtin(expr.text) == nullptr &&
        lowering.find_function(expr.text, scope) == nullptr)
      note([&] { lowering.unknown_function({expr.text, expr.span}, scope); });
    for (const Expr& arg : expr.args) look_up_names(lowering, arg, scope);
  }

  std::string path_;
  size_t tries_;
  size_t look_ups_ = 0;
  Diagnosis result_;
  std::vector<Statement> set_aside_;
  std::set<std::string> echoes_;
  std::set<std::string> lost_names_;  // in backticks
};

}  // namespace

Diagnosis diagnose(const Source& source) { return Search(source).run(source.text); }

}  // namespace pilot
