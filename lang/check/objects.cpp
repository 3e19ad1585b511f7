// Choosing among objects. A choice lowers to a chain of selects for each field.
#include <fmt/core.h>

#include <cmath>

#include "lang/check/builtins.hpp"

namespace pilot {
namespace {

// What the choice makes least.
Value sort_key(const Call& call) {
  if (call.expr.text != "nearest") {
    Value key = call.number(1);
    if (call.expr.text == "greatest") key.node = (-call.term(key)).id;
    return key;
  }
  std::array sides{call.any(1), call.any(2), call.any(3), call.any(4)};
  Value key = call.lowering.unify(sides);
  const Term dx = call.term(sides[0]) - call.term(sides[2]);
  const Term dy = call.term(sides[1]) - call.term(sides[3]);
  key.node = (dx * dx + dy * dy).id;
  return key;
}

}  // namespace

Value select_object(const Call& call) {
  Lowering& lowering = call.lowering;
  const Expr& binder = call.expr.args[0];
  const Value set =
      binder.kind == Expr::Kind::Binder ? lowering.lower(binder.args[0], call.scope) : Value();
  if (set.kind != Value::Kind::Objects) {
    throw UserError(binder.span, "expected a name and a set of objects, as in `c in cars`");
  }
  const std::vector<Value>& members = lowering.object_sets.at(set.text).members;
  if (members.empty()) throw UserError(set.span, "no `member` of these objects is declared yet");

  Term best = lowering.constant(missing_value);
  Value::Fields chosen = *members[0].fields;
  for (auto& [name, field] : chosen) field = number_value(best.id, field.unit);
  Scope scope = call.scope;
  const Call with_member{lowering, call.expr, scope};
  const size_t filter = call.expr.text == "nearest" ? 5 : 2;
  for (const Value& member : members) {
    scope.locals[binder.text] = member;
    Term key = call.term(sort_key(with_member));
    if (call.size() > filter)
      key = lowering.certain(with_member.any(filter)).pick(key, missing_value);
    if (std::isnan(lowering.model.graph.constant_value(key.id).value_or(0))) continue;
    // Ties go to the member declared first.
    const Term better = best(Op::IsMissing).pick(key(Op::Equal, key), key < best);
    best = better.pick(key, best);
    for (auto& [name, field] : chosen) {
      field.node = better.pick(call.term(member.fields->at(name)), call.term(field)).id;
    }
    lowering.spend(chosen.size() / 4, call.expr.span);
  }
  return {.kind = Value::Kind::Object,
          .fields = std::make_shared<Value::Fields>(std::move(chosen))};
}

Value field_of(const Value& object, const Expr& access) {
  if (object.kind != Value::Kind::Object) throw UserError(object.span, "only an object has fields");
  if (const auto field = object.fields->find(access.text); field != object.fields->end()) {
    return field->second;
  }
  std::vector<std::string> known;
  for (const auto& field : *object.fields) known.push_back(field.first);
  throw UserError(access.span, fmt::format("this object has no field `{}`{}", access.text,
                                           suggestion(access.text, known)));
}

}  // namespace pilot
