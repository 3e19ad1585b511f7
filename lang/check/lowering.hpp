// Checks expressions and lowers them into a model's graph, in one walk. Functions are inlined.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lang/check/value.hpp"
#include "lang/ir/term.hpp"

namespace pilot {

// Where an expression stands.
struct Scope {
  std::map<std::string, Value> locals;
  size_t horizon = SIZE_MAX;  // it sees the declarations before this one
  bool own = true;            // not in a library
  size_t copy = 0;            // of its holes; see HoleKey
  bool statement = false;     // directly in a rule or an observation
  bool in_function = false;
};

class Lowering {
 public:
  template <class What>
  struct Declared {
    What what;
    size_t order = 0;
    bool own = true;
  };
  struct ObjectSet {
    std::vector<Item> fields;
    std::vector<Value> members;
  };

  explicit Lowering(std::set<HoleKey> must_be_certain)
      : certain_holes(std::move(must_be_certain)) {}

  Value lower(const Expr& expr, const Scope& scope);

  // Each of these throws a type error unless the value is of that kind.
  Value number(Value value);
  Value condition(Value value);
  Term certain(Value value);
  // A whole number that is known now, within the given range.
  double whole_constant(const Value& value, std::string_view what, double least, double most);

  // `dt`, in the clock's unit. Throws if no clock has been declared.
  Value elapsed(Span where);
  // The program's `every`, wherever it stands.
  std::optional<double> stated_step();
  // A length that is written as a number of frames or as a time.
  size_t frames(const Value& length, size_t most = limits::window);
  // The time that a count of frames takes, in the clock's unit.
  Value duration(const Value& count);
  // Throws if the value reads `dwell`, which has no meaning in that place.
  void refuse_dwell(const Value& value, std::string_view place);

  // The number in that unit: converted if it has one, taken as such if it is bare.
  Term in_unit(const Value& value, const Unit& unit);
  // Brings numbers to the unit of the first that has one, and gives a value with that unit.
  Value unify(std::span<Value> values);
  // Tells the fit what a `?` is for. Other values are left alone.
  void cast(const Value& value, Parameter::Role role, std::optional<NodeId> anchor = {});
  // Missing where `valid` is 0, or an error if it always is.
  Term require(Term value, Term valid, Span where, std::string_view demand);

  // What a cell with this text holds. The column is text from now on.
  double text_code(size_t column, const std::string& text);

  Unit unit(const Word& written);
  Term term(NodeId id) { return {&model.graph, id}; }
  Term constant(double value) { return term(model.graph.constant(value)); }
  size_t add_parameter(HoleKey key);
  // The place in Model::sites of a `??`.
  size_t add_site(const Expr& hole, const Scope& scope);
  void spend(size_t terms, Span where);

  void declare(const Word& name, Value value, const Scope& scope);
  // Gives a name another value, for all that stands below.
  void redeclare(const std::string& name, Declared<Value> value);
  void declare(const Statement& function, const Scope& scope);
  const Declared<Value>* find_value(const std::string& name, const Scope& scope) const;
  const Declared<Statement>* find_function(const std::string& name, const Scope& scope) const;
  [[noreturn]] void unknown_value(const Expr& name, const Scope& scope) const;
  [[noreturn]] void unknown_function(const Word& name, const Scope& scope) const;

  // The second half of the rule on bare numbers, once all the file's units are known.
  void check_bare_numbers();

  Model model;
  std::set<std::string> dimensions;
  std::map<std::string, ObjectSet> object_sets;
  std::vector<Comparison> comparisons;
  std::map<std::string, std::vector<std::string>> known_texts;  // see Program::texts
  // Grows as `if` and `held` demand; lowering is then done again.
  std::set<HoleKey> certain_holes;
  // An `every` below a use of the step is known only when lowering is done again.
  std::optional<double> later_every;
  bool step_was_wanted = false;
  std::map<size_t, Span> numeric_columns;
  std::set<size_t> filled_holes;  // by offset
  // What rules and observations name, outside `prev` and `lag`, to point at a leak.
  std::vector<std::pair<NodeId, Span>> mentions;
  size_t spent = 0;

 private:
  struct BareUse {
    Unit unit;
    Span span;
    std::optional<size_t> parameter;
  };

  Value dispatch(const Expr& expr, const Scope& scope);
  Value name(const Expr& expr, const Scope& scope);
  Value call(const Expr& expr, const Scope& scope);
  Value inline_function(const Declared<Statement>& function, const Expr& expr, const Scope& scope);
  Value fit_hole(const Expr& expr, const Scope& scope);
  Value search_hole(const Expr& expr, const Scope& scope);
  std::optional<double> step(Span where);
  void settle(const Value& open, Site::Kind kind);

  std::map<std::string, std::vector<Declared<Value>>> values_;
  std::map<std::string, std::vector<Declared<Statement>>> functions_;
  std::map<HoleKey, size_t> parameters_;
  std::map<size_t, Site::Kind> settled_sites_;
  std::vector<Unit> written_units_;
  std::vector<BareUse> bare_uses_;
  std::vector<bool> reads_dwell_;  // by node, as far as it has been asked
  size_t depth_ = 0;
};

inline size_t offset_of(Span span, size_t place) {
  return span.source == nullptr ? place : span.source->origin + place;
}

// Such as "[m/s]" or "a plain number", for messages.
std::string describe(const Unit& unit);

}  // namespace pilot
