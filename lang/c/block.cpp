#include "lang/c/block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "lang/c/expander.hpp"
#include "lang/ir/arithmetic.hpp"

namespace pilot::c {
namespace {

constexpr size_t longest_expression = 68;

}  // namespace

std::string helper(const char* name, Type type) {
  return fmt::format("${}{}", name, type == Type::Wide ? wide_suffix : "");
}

Block::Block(const Plan& plan, Scope scope, std::span<const NodeId> roots,
             std::optional<Stage> stage, size_t indent)
    : plan_(plan), scope_(std::move(scope)), stage_(stage), indent_(indent) {
  std::vector<NodeId> pending(roots.begin(), roots.end());
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (++uses_[id] == 1) pending.insert(pending.end(), inputs(id).begin(), inputs(id).end());
  }
}

// Whether another function has left it in the state.
bool Block::is_given(NodeId id) const {
  return !plan_[id].kept.empty() && plan_[id].stage != stage_;
}

// A lag's argument is not needed for its value, only to be stored afterwards.
std::span<const NodeId> Block::inputs(NodeId id) const {
  if (is_given(id) || plan_.graph[id].op == Op::Lag) return {};
  return plan_.graph[id].arguments();
}

void Block::line(const std::string& statement) {
  text_ += std::string(statement.empty() ? 0 : indent_, ' ') + statement + "\n";
}

void Block::remark(const std::string& text) { text_ += comment_block(text, indent_); }

std::string Block::value(NodeId id, Type type) {
  compute(id);
  return convert(id, type).text;
}

std::string Block::condition(const Condition& call, size_t indent) {
  constexpr size_t longest_line = 70;
  const Type type = call.helper == std::string_view("certain") ? Type::Flag : Type::Real;
  std::vector<std::string> arguments;
  arguments.reserve(2);
  for (const NodeId id : call.arguments) arguments.push_back(value(id, type));
  for (const Condition& part : call.parts) arguments.push_back(condition(part, indent + 4));
  if (arguments.size() == 1) return fmt::format("${}({})", call.helper, arguments[0]);
  if (indent + arguments[0].size() + arguments[1].size() <= longest_line) {
    return fmt::format("${}({}, {})", call.helper, arguments[0], arguments[1]);
  }
  return fmt::format("${0}(\n{1}{2},\n{1}{3})", call.helper, std::string(indent + 4, ' '),
                     arguments[0], arguments[1]);
}

// Depth first, on a stack of its own, since a chain of lets can be very long.
void Block::compute(NodeId id) {
  std::vector<NodeId> pending = {id};
  while (!pending.empty()) {
    const NodeId next = pending.back();
    if (const auto lacking = lacking_input(next)) {
      pending.push_back(*lacking);
      continue;
    }
    if (!codes_.contains(next)) write(next);
    pending.pop_back();
  }
}

std::optional<NodeId> Block::lacking_input(NodeId id) const {
  const auto batch = is_given(id) ? std::nullopt : plan_[id].batch;
  for (const NodeId user :
       batch ? std::span(plan_.batches[*batch]) : std::span(&std::as_const(id), 1)) {
    for (const NodeId input : inputs(user)) {
      if (!codes_.contains(input)) return input;
    }
  }
  return std::nullopt;
}

void Block::write(NodeId id) {
  const Placement& place = plan_[id];
  const Op op = plan_.graph[id].op;
  if (!place.kept.empty() || op == Op::First) reads_values_ = true;
  if (is_given(id)) {
    codes_[id] = {"v->" + place.kept};
    return;
  }
  if (place.batch) {
    write_batch(plan_.batches[*place.batch]);
    return;
  }

  Code code = spell(id);
  std::vector<NodeId> arguments(inputs(id).begin(), inputs(id).end());
  const auto length = [&](NodeId argument) {
    return std::pair{codes_[argument].text.size(), argument};
  };
  std::ranges::sort(arguments, std::greater{}, length);
  for (const NodeId argument : arguments) {
    if (code.text.size() <= longest_expression) break;
    if (codes_[argument].text.find_first_of(" (") == std::string::npos) continue;
    bind(argument);
    code = spell(id);
  }
  codes_[id] = code;

  const bool plain = op == Op::Const || op == Op::Column || op == Op::First;
  const bool has_effect = op == Op::Noise || is_temporal(op);
  if (!place.kept.empty() || (!plain && (has_effect || place.named || uses_[id] > 1))) bind(id);
}

void Block::write_batch(const std::vector<NodeId>& links) {
  for (const NodeId link : links) {
    const NodeId before = plan_.graph[link].args[2];
    if (plan_[before].batch) {
      codes_[link] = codes_[before];
      continue;
    }
    const Placement& end = plan_[plan_[link].chain_end];
    const std::string type = end.kept.empty() ? plan_.type_name(end.type) + " " : "";
    codes_[link] = {variable(plan_[link].chain_end)};
    line(fmt::format("{}{} = {};", type, codes_[link].text, codes_[before].text));
  }
  line(fmt::format("if ({}) {{", convert(plan_.graph[links[0]].args[0], Type::Flag).text));
  for (const NodeId link : links) {
    const Code chosen = convert(plan_.graph[link].args[1], plan_[link].type);
    line(fmt::format("  {} = {};", codes_[link].text, chosen.text));
  }
  line("}");
}

std::string Block::variable(NodeId id) {
  const Placement& place = plan_[id];
  if (!place.kept.empty()) return "v->" + place.kept;
  return claim(place.name.empty() ? fmt::format("t{}", ++temporaries_) : place.name);
}

void Block::bind(NodeId id) {
  const Placement& place = plan_[id];
  const std::string type = place.kept.empty() ? "const " + plan_.type_name(place.type) + " " : "";
  const std::string name = variable(id);
  line(fmt::format("{}{} = {};", type, name, codes_[id].text));
  codes_[id] = {name};
}

Block::Code Block::convert(NodeId id, Type type) const {
  const bool single = plan_.single && type != Type::Wide;
  if (const auto constant = plan_.graph.constant_value(id)) {
    if (type == Type::Flag) return {*constant != 0 ? "1" : "0"};
    const std::string text = literal(*constant, single);
    return {text, text.starts_with('-') ? Binding::Unary : Binding::Atom};
  }
  const Type own = plan_[id].type;
  if (own == type) return codes_.at(id);
  if (type == Type::Flag) return {operand(id, own, Binding::Sum) + " != 0", Binding::Comparison};
  if (own == Type::Flag) {
    return {fmt::format("{} ? {} : {}", operand(id, own, Binding::Or), literal(1, single),
                        literal(0, single)),
            Binding::Choice};
  }
  return {fmt::format("({}){}", plan_.type_name(type), operand(id, own, Binding::Unary)),
          Binding::Unary};
}

std::string Block::operand(NodeId id, Type type, Binding least) const {
  const Code code = convert(id, type);
  return code.binding < least ? "(" + code.text + ")" : code.text;
}

// Arithmetic on certain conditions, as logic.
Block::Code Block::spell_logic(const Node& node) {
  const auto [a, b, c] = node.args;
  if (node.op == Op::Sub) return {"!" + operand(b, Type::Flag, Binding::Atom), Binding::Unary};
  const Binding binding = node.op == Op::Max ? Binding::Or : Binding::And;
  // Compilers ask for parentheses round an && inside an ||.
  const auto side = [&](NodeId id) {
    const bool same = codes_.at(id).binding == binding;
    return operand(id, Type::Flag, same ? binding : Binding::Comparison);
  };
  return {fmt::format("{} {} {}", side(a), binding == Binding::Or ? "||" : "&&", side(b)), binding};
}

Block::Code Block::spell(NodeId id) {
  const Node& node = plan_.graph[id];
  const Placement& place = plan_[id];
  const NodeId a = node.args[0];
  const NodeId b = node.args[1];
  const Type type = plan_.working_type(id);
  const bool logic = place.type == Type::Flag;

  // A difference of two clocks, or a function of one, is worked out in double and then narrowed.
  const auto result = [&](const std::string& text, Binding binding) -> Code {
    if (logic || type == place.type) return {text, binding};
    return {binding == Binding::Atom ? "(float)" + text : "(float)(" + text + ")", Binding::Unary};
  };
  const auto call = [&](const std::string& function) {
    std::string text = function + "(" + convert(a, type).text;
    if (arity(node.op) > 1) text += ", " + convert(b, type).text;
    return result(text + ")", Binding::Atom);
  };
  const auto libm = [&](const std::string& function) {
    return call(plan_.single && type == Type::Real ? function + "f" : function);
  };
  const auto infix = [&](const char* sign, Binding binding, Binding right) {
    return result(fmt::format("{} {} {}", operand(a, type, binding), sign, operand(b, type, right)),
                  binding);
  };
  const auto compare = [&](const char* sign, const char* mirrored) -> Code {
    const std::string left = operand(a, type, Binding::Sum);
    const std::string right = operand(b, type, Binding::Sum);
    return {plan_.graph.constant_value(a) ? fmt::format("{} {} {}", right, mirrored, left)
                                          : fmt::format("{} {} {}", left, sign, right),
            Binding::Comparison};
  };
  const std::string past = "s->past." + place.memory;
  const auto window = [&](const char* function) -> Code {
    return {fmt::format("{0}({1}.ring, &{1}.next, {2}, {3})", helper(function, type), past,
                        node.index(), convert(a, type).text)};
  };

  switch (node.op) {
    case Op::Const: return {literal(node.value, plan_.single)};
    case Op::Column: reads_frame_ = true; return {"f->" + plan_.fields[node.index()]};
    case Op::Noise: draws_ = true; return {"$uniform(rng)"};
    case Op::First: return {"v->first"};
    case Op::Dwell: return {fmt::format("$min(age, {})", literal(node.value, plan_.single))};
    case Op::Output: {
      const std::string& drawn = plan_.output_fields[node.index()];
      if (drawn.empty()) return convert(a, type);
      return {fmt::format("drawn ? drawn->{} : {}", drawn, convert(a, type).text), Binding::Choice};
    }
    case Op::Neg: return {"-" + operand(a, type, Binding::Atom), Binding::Unary};
    case Op::Abs: return libm("fabs");
    case Op::Sqrt: return libm("sqrt");
    case Op::Exp: return libm("exp");
    case Op::Exp2: return libm("exp2");
    case Op::Expm1: return libm("expm1");
    case Op::Log: return libm("log");
    case Op::Log1p: return libm("log1p");
    case Op::Sin: return libm("sin");
    case Op::Cos: return libm("cos");
    case Op::Tan: return libm("tan");
    case Op::Atan: return libm("atan");
    case Op::Floor: return libm("floor");
    case Op::Round: return libm("round");
    case Op::LogGamma: return call(helper("log_gamma", type));
    case Op::Sigmoid: return call(helper("sigmoid", type));
    case Op::IsMissing: return call("isnan");
    case Op::Add: return infix("+", Binding::Sum, Binding::Product);
    case Op::Sub: return logic ? spell_logic(node) : infix("-", Binding::Sum, Binding::Product);
    case Op::Mul: return logic ? spell_logic(node) : infix("*", Binding::Product, Binding::Unary);
    case Op::Div: return infix("/", Binding::Product, Binding::Unary);
    case Op::Min: return call(helper("min", type));
    case Op::Max: return logic ? spell_logic(node) : call(helper("max", type));
    case Op::Hypot: return call(helper("hypot", type));
    case Op::Atan2: return libm("atan2");
    case Op::Less: return compare("<", ">");
    case Op::LessEqual: return compare("<=", ">=");
    case Op::Equal: return compare("==", "==");
    case Op::NotEqual: return call("islessgreater");
    case Op::Select:
      return {fmt::format("{} ? {} : {}", operand(a, Type::Flag, Binding::Or),
                          operand(b, place.type, Binding::Or),
                          operand(node.args[2], place.type, Binding::Choice)),
              Binding::Choice};
    case Op::Lag: return {node.index() == 1 ? past : fmt::format("{0}.ring[{0}.next]", past)};
    case Op::Mean: return window("mean");
    case Op::Std: return window("std");
    case Op::Ema:
      return {fmt::format("{}(&{}, {}, {})", helper("ema", type), past,
                          literal(ema_weight(node), plan_.single && type == Type::Real),
                          convert(a, type).text)};
    case Op::Highest: return window("highest");
    case Op::Lowest: return window("lowest");
    case Op::Held: return {fmt::format("$held(&{}, {})", past, convert(a, Type::Flag).text)};
    case Op::Param:
    case Op::Digamma:
    case Op::AtHighest: break;
  }
  throw std::logic_error("only a policy can be exported");
}

}  // namespace pilot::c
