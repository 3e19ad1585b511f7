// A program as it is written: what the parser makes and the printer takes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/syntax/diagnostic.hpp"

namespace pilot {

struct Word {
  std::string text;
  Span span;

  bool operator==(const Word& other) const { return text == other.text; }
};

struct Expr {
  enum class Kind {
    Number,  // `number`, spelt as `text`
    Text,    // "text"
    Name,    // also `true` and `false`
    Call,    // a function or an operator; a comparison's third argument is its `soft`
    Field,   // args[0].text
    Binder,  // `text in args[0]`, the first argument of a selection among objects
    Fit,     // `?`, or `?(args[0])`
    Search,  // `??`, or `??(args[0])`
  };
  Kind kind = Kind::Number;
  std::string text;
  std::vector<Expr> args;
  double number = 0;
  Word unit;
  Span span;

  bool is_call(std::string_view name) const { return kind == Kind::Call && text == name; }
  bool is_comparison() const;
  // Spans and spellings do not count.
  bool operator==(const Expr& other) const;
};

// Spelt in the fewest digits that read back as the same double.
Expr number_expr(double value, std::string unit = {});
Expr name_expr(std::string name);
Expr call_expr(std::string function, std::vector<Expr> args);

// The value of a number or of its negation.
std::optional<double> literal_value(const Expr& expr);

// The first `?` or `??` in it, or null.
const Expr* first_hole(const Expr& expr);

// name [unit] from "column" missing codes levels codes = values
struct Item {
  Word name;
  Word unit;
  std::optional<Word> column;
  std::vector<Expr> missing;
  std::vector<Expr> values;
  std::vector<Expr> levels;

  bool operator==(const Item&) const = default;
};

enum class Keyword {
  None,       // a blank line, or only a comment
  Actions,    // items, with their codes as values
  Start,      // items: one action, `?`, or actions with probabilities
  Label,      // head
  Episode,    // items
  Group,      // head
  Time,       // head; its value, if any, is the `every`
  Every,      // head's value
  Gaps,       // head's value
  Input,      // head
  Output,     // head
  Let,        // head
  Fn,         // head, with the parameters as items
  Use,        // head's name (a module) or column (a file)
  Unit,       // items
  Observe,    // items: the actions; head: the output, with its distribution as value
  Features,   // items' values
  Functions,  // items
  Rule,       // items: from and to; head's value: the condition
  Objects,    // head, with the fields as items
  Member,     // head, `set`, and the fields that differ as items
  Missing,    // items: the inputs or outputs; head's value: the condition
};

struct Statement {
  Keyword keyword = Keyword::None;
  Item head;
  std::vector<Item> items;
  Word set;
  std::vector<std::string> inner_comments;  // on all but the last line of a continued statement
  std::string comment;                      // at its end, with the `#`
  Span span;                                // all its lines, without the last newline

  bool operator==(const Statement& other) const {
    return keyword == other.keyword && head == other.head && items == other.items &&
           set == other.set;
  }
};

// Calls `visit` on each of the statement's expressions, but not on their parts.
template <class AnyStatement, class Visit>
void each_expr(AnyStatement& statement, Visit visit) {
  for (auto& value : statement.head.values) visit(value);
  for (auto& item : statement.items) {
    for (auto& value : item.values) visit(value);
  }
}

const Expr* first_hole(const Statement& statement);

// Whether the statement is a rule that names, or by `*` matches, this pair of different actions.
bool matches(const Statement& rule, std::string_view from, std::string_view to);

struct Program {
  std::shared_ptr<const Source> source;
  std::vector<Statement> statements;
  // By column name: the texts that have their codes already, as in Column::texts.
  std::map<std::string, std::vector<std::string>> texts;
  // The data's median step, in the clock's unit. It counts a time's frames if there is no `every`.
  std::optional<double> step;
};

// Throws UserError. `path` names the text in messages, and `use "file"` is relative to it.
Program parse(std::string text, std::string path = "<text>", size_t origin = 0);
// Parses a rewritten form of a model's program. It keeps the codes of texts, and so can run on a
// table that was loaded for that model.
Program parse_revision(const Program& original, std::string text);
Program parse_file(const std::string& path, size_t origin = 0);

// The canonical layout, comments kept.
std::string print(const Program& program);
std::string print(const Statement& statement);
std::string print(const Expr& expr);
// With the parentheses that it needs as an argument of `parent`, on either side.
std::string print_within(const Expr& parent, const Expr& expr);

// A string literal that reads back as `text`.
std::string quote(std::string_view text);
bool is_reserved(std::string_view name);

}  // namespace pilot
