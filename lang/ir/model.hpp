// A checked program: its declarations, with every expression lowered into one graph.
#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lang/ir/graph.hpp"
#include "lang/ir/pace.hpp"
#include "lang/ir/unit.hpp"
#include "lang/syntax/limits.hpp"
#include "lang/syntax/syntax.hpp"

namespace pilot {

struct Action {
  std::string name;
  // What stands for it in a label column. If no action has codes, names and positions do.
  std::vector<double> number_codes;
  std::vector<std::string> text_codes;
};

struct Column {
  enum class Role { Input, Output, Time, Label, Episode, Group };
  Role role = Role::Input;
  std::string name;  // "car1.x" for an object's field, "time" for the clock
  std::string header;
  Unit unit;
  // The graph applies an input's or output's number codes itself; the reader applies the rest.
  std::vector<double> missing_numbers;
  std::vector<std::string> missing_texts;
  // Not empty for a column that is compared with text. A cell's value is then its position in
  // this list, or -1 for any other text.
  std::vector<std::string> texts;
  bool read = true;     // false for a library's or an object's column that nothing needs
  bool secret = false;  // an output, or part of one: rules see only its past
  Span span;
  // An input that nothing needs. Data may lack it, and a cell that is no number is missing.
  bool spare = false;
  bool has_levels = false;    // `levels` lists all that it is known to hold: `texts`, or else these
  std::vector<double> codes;  // which stay the cells' values
};

// How one output is distributed under one action.
struct Observation {
  std::string text;                         // such as "normal(0, 0.5)"
  std::string family;                       // "??" until a search has chosen it
  std::vector<NodeId> arguments;            // of a `categorical`, the weights
  std::vector<std::string> argument_names;  // such as "sd"
  NodeId usable = 0;                        // 0 where an argument is missing or out of range
  NodeId in_support = 0;                    // 1 where the family can produce the output's value
  NodeId log_density = 0;                   // meaningful where usable and the output is present
  NodeId draw = 0;                          // a random value, made from Noise nodes
  NodeId mean = 0;  // for an angle, the mean direction; for a `categorical`, the likeliest value
};

struct Output {
  std::string name;
  Unit unit;
  NodeId value = 0;                       // an Op::Output node
  std::optional<size_t> column;           // none for a derived output
  std::vector<Observation> observations;  // by action; empty if it is never observed
};

// One comparison that a rule's probability rests on, with both sides in `unit`.
struct Comparison {
  Expr expr;  // as written, perhaps in a `let` or `fn`
  NodeId left = 0;
  NodeId right = 0;
  std::optional<NodeId> soft;
  Truth truth;
  Unit unit;
  Unit shown;  // the threshold's own, where it is written in another
};

// A condition as and, or and not over its `??` holes and the parts that are written out.
struct Skeleton {
  enum class Kind { Given, Site, And, Or, Not };
  Kind kind = Kind::Given;
  Truth given;
  size_t site = 0;
  std::vector<Skeleton> parts;
};

// A rule for one pair of actions; a line with `*` makes several.
struct Rule {
  size_t from = 0;
  size_t to = 0;
  Truth fires;
  size_t statement = 0;  // in Model::program
  std::string text;      // the condition
  std::vector<Comparison> comparisons;
  size_t size = 0;  // its comparisons, `missing` tests and factors of a rate, at each mention
  Skeleton skeleton;
};

// Tells a hole from all others: where it is written, and for which pair or action it is a copy.
struct HoleKey {
  size_t offset = 0;
  size_t copy = 0;
  bool implied_soft = false;  // the `soft` that the comparison ending at `offset` lacks

  auto operator<=>(const HoleKey&) const = default;
};

inline size_t action_copy(size_t action) { return action + 1; }
inline size_t pair_copy(size_t from, size_t to) { return from * limits::actions + to + 1; }

// A number to fit: Op::Param with its index.
struct Parameter {
  enum class Role {
    Factor,
    Offset,
    Threshold,
    Location,
    Softness,
    Size,  // a location that is above 0
    Spread,
    Shape,
    Probability,
  };
  HoleKey key;
  Role role = Role::Factor;
  std::optional<double> start;
  std::optional<NodeId> anchor;  // what it is compared with or describes, for a first guess
  bool certain = false;          // in a comparison that must be certain: it has no gradient
  std::string unit;              // to write after it, where a bare number would not do
  double least = -infinity;      // a bound that the search which wrote the hole keeps to
};

inline bool is_positive(Parameter::Role role) {
  return role >= Parameter::Role::Softness && role <= Parameter::Role::Shape;
}

// A `??`. Until it is filled, it stands for a constant chance, or a constant.
struct Site {
  enum class Kind {
    Condition,  // reached from rules through and, or and not
    Above,      // a whole `?? > ?`
    Below,      // a whole `?? < ?`
    Certain,    // a condition inside `if` or `held`
    Number,
    Family,  // a whole distribution; it stands for its start, or else for no evidence
  };
  Kind kind = Kind::Condition;
  HoleKey key;
  Span span;
  size_t parameter = 0;  // that constant
  Truth truth;
  std::optional<Expr> start;
  std::optional<NodeId> start_node;
  bool in_declaration = false;  // so it may use only what is declared above it
  size_t action = 0;            // of a Family
  size_t output = 0;            // likewise
};

// An input, output, `let` or object's field, by the name that the program knows it under.
struct NamedValue {
  std::string name;
  NodeId node = 0;  // for a condition, its probability
  Unit unit;
  bool condition = false;
  bool own = true;  // not a library's
};

struct Model {
  Program program;  // as given, with each `use "file"` replaced by what it brings in
  std::vector<std::shared_ptr<const Source>> sources;
  Graph graph;

  std::vector<Action> actions;
  // The action before the first frame. Without one, the first frame's action is drawn by `first`
  // (weights by action: constants, or parameters for `start ?`) and rules apply from the second.
  std::optional<size_t> start;
  std::vector<NodeId> first;

  std::vector<Column> columns;  // by the index of Op::Column; the clock is one of them
  std::optional<Column> label;
  std::vector<Column> episode;  // an episode for each combination of their cells
  std::optional<Column> group;
  std::optional<size_t> clock;
  std::optional<double> every;  // in the clock's unit
  std::optional<double> gap;    // of `gaps over`, likewise
  // A length that is written as a time, if there is no `every` to count its frames by. Until the
  // data's step is put in Program::step, it stands for one frame.
  std::optional<Span> needs_step;

  std::vector<NamedValue> values;
  std::vector<Output> outputs;
  std::vector<Rule> rules;  // grouped by `from`, and within that in the order they are tried
  // By action: the log-density of the frame's outputs, never missing. Empty with no `observe`.
  std::vector<NodeId> evidence;
  size_t noise_count = 0;  // the Noise nodes' indices lie below this

  std::vector<Parameter> parameters;
  std::vector<Site> sites;
  std::vector<Expr> features;          // what a search builds on, defaults applied
  std::vector<std::string> functions;  // and what it may apply
  std::vector<std::string> notes;      // such as the pairs that a `*` skipped

  bool is_policy() const { return parameters.empty(); }
  // Whether the clock can have gaps. It cannot if its steps are themselves an output.
  bool is_paced() const { return clock && !columns[*clock].secret; }
  // None unless it is paced, and has an `every`.
  std::optional<Pace> pace() const;
  // Whether rules read past outputs, which makes every figure one step ahead.
  bool reads_past_outputs() const;
  // For each node: whether it is known only once the frame's outputs are.
  std::vector<bool> late_nodes() const;
  // The largest n of a `dwell(n)` that the rules out of the action read, or 0.
  size_t longest_dwell(size_t action) const;
  // Whether any rule reads `dwell`.
  bool reads_dwell() const;
  // The sum of the rules' sizes.
  size_t size() const;
  const NamedValue* find(std::string_view name) const;
};

// Checks types, units and leaks, and lowers. Throws UserError.
Model compile(const Program& program);
// The same, and an error at the first hole.
Model compile_policy(const Program& program);

}  // namespace pilot
