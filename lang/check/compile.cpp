// The checker's pipeline, and the checks that need the whole program.
#include <fmt/core.h>

#include <algorithm>

#include "lang/check/builtins.hpp"
#include "lang/check/statements.hpp"

namespace pilot {
namespace {

// The program's own statements of a kind or, if it has none, its libraries'.
std::optional<std::vector<Item>> listed(const Linked& linked, Keyword keyword) {
  for (const bool own : {true, false}) {
    std::optional<std::vector<Item>> items;
    for (const auto& [statement, place] : linked.entries) {
      if (statement.keyword != keyword || place.has_value() != own) continue;
      if (!items) items.emplace();
      items->insert(items->end(), statement.items.begin(), statement.items.end());
    }
    if (items) return items;
  }
  return std::nullopt;
}

void add_feature(Lowering& lowering, const Expr& feature, std::vector<NodeId>& roots) {
  const Value value = lowering.lower(feature, {.statement = true});
  if (value.column && !lowering.model.columns[*value.column].texts.empty()) {
    for (const std::string& text : std::vector(lowering.model.columns[*value.column].texts)) {
      add_feature(lowering, call_expr("==", {feature, {.kind = Expr::Kind::Text, .text = text}}),
                  roots);
    }
    return;
  }
  roots.push_back(value.kind == Value::Kind::Condition ? lowering.certain(value).id
                                                       : lowering.number(value).node);
  if (std::ranges::count(lowering.model.features, feature) == 0) {
    lowering.model.features.push_back(feature);
  }
}

std::vector<NodeId> lower_features(Lowering& lowering, const Linked& linked) {
  Model& model = lowering.model;
  std::vector<NodeId> roots;
  if (const auto items = listed(linked, Keyword::Features)) {
    for (const Item& item : *items) {
      if (const Expr* hole = first_hole(item.values[0])) {
        throw UserError(hole->span, "a feature cannot hold a hole; give it a name with `let`");
      }
      add_feature(lowering, item.values[0], roots);
    }
    return roots;
  }
  std::vector<bool> excluded(model.graph.size());
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    const Node& node = model.graph[id];
    excluded[id] = node.op == Op::Output ||
                   (node.op == Op::Column && model.columns[node.index()].secret) ||
                   std::ranges::any_of(node.arguments(), [&](NodeId arg) { return excluded[arg]; });
  }
  const std::vector<bool> varies = model.graph.depends_on(Op::Column);
  const std::vector<bool> ages = model.graph.depends_on(Op::Dwell);
  for (const NamedValue& value : model.values) {
    const NodeId id = value.node;
    if (value.own && !value.condition && (varies[id] || ages[id]) && !excluded[id]) {
      add_feature(lowering, name_expr(value.name), roots);
    }
  }
  if (lowering.find_value("dwell", {}) == nullptr && lowering.find_function("dwell", {}) == nullptr)
    add_feature(lowering, call_expr("dwell", {number_expr(100)}), roots);
  return roots;
}

// The values that a function reads besides its arguments, so that the search finds them loaded.
void add_globals(const Lowering& lowering, const Expr& expr, const Scope& scope,
                 std::set<const void*>& seen, std::vector<NodeId>& roots) {
  const auto* value =
      expr.kind == Expr::Kind::Name ? lowering.find_value(expr.text, scope) : nullptr;
  if (value != nullptr) {
    std::vector<Value> parts{value->what};
    if (value->what.kind == Value::Kind::Objects)
      parts = lowering.object_sets.at(value->what.text).members;
    for (const Value& part : parts) {
      if (part.kind <= Value::Kind::Condition) {
        roots.push_back(part.kind == Value::Kind::Number ? part.node : part.truth().p);
      }
      if (!part.fields) continue;
      for (const auto& field : *part.fields) roots.push_back(field.second.node);
    }
  }
  const auto* function =
      expr.kind == Expr::Kind::Call ? lowering.find_function(expr.text, scope) : nullptr;
  if (function != nullptr && seen.insert(function).second) {
    add_globals(lowering, function->what.head.values[0],
                {.horizon = function->order, .own = function->own}, seen, roots);
  }
  for (const Expr& arg : expr.args) add_globals(lowering, arg, scope, seen, roots);
}

void list_functions(Lowering& lowering, const Linked& linked, std::vector<NodeId>& roots) {
  std::vector<std::string>& functions = lowering.model.functions;
  auto items = listed(linked, Keyword::Functions);
  if (!items) {
    items.emplace();
    for (const char* name : {"+", "-", "*", "/", "abs", "min", "max", "delta", "lag", "mean", "std",
                             "highest", "lowest"})
      items->push_back({.name = {name}});
  }
  std::set<const void*> seen;
  for (const Item& item : *items) {
    const std::string& name = item.name.text;
    if (find_builtin(name) == nullptr && lowering.find_function(name, {}) == nullptr) {
      lowering.unknown_function(item.name, {});
    }
    if (std::ranges::count(functions, name) == 0) functions.push_back(name);
    add_globals(lowering, call_expr(name, {}), {}, seen, roots);
  }
}

std::vector<NodeId> behaviour_roots(const Model& model) {
  std::vector<NodeId> roots;
  for (const Rule& rule : model.rules) roots.push_back(rule.fires.p);
  for (const Output& output : model.outputs) {
    for (const Observation& law : output.observations) {
      roots.insert(roots.end(), law.arguments.begin(), law.arguments.end());
    }
  }
  return roots;
}

// A mention may be harmless, as in `delta(prev(x))`; it is at fault only if the whole one is.
void check_leaks(const Lowering& lowering, std::span<const NodeId> roots) {
  const std::vector<bool> late = lowering.model.late_nodes();
  for (const NodeId root : roots) {
    if (!late[root]) continue;
    const std::vector<NodeId> parts = lowering.model.graph.needed(std::array{root});
    const auto culprit = std::ranges::find_if(lowering.mentions, [&](const auto& mention) {
      return late[mention.first] && std::ranges::binary_search(parts, mention.first);
    });
    const Span where = culprit == lowering.mentions.end() ? Span() : culprit->second;
    throw UserError(where,
                    fmt::format("`{0}` reads an output's present value, which would give the "
                                "answer away; use `prev({0})` or `lag`",
                                where.text()));
  }
}

void check_columns(const Lowering& lowering) {
  const Model& model = lowering.model;
  std::map<std::string, size_t> secret_headers;
  for (size_t i = 0; i < model.columns.size(); ++i) {
    if (model.columns[i].secret) secret_headers.emplace(model.columns[i].header, i);
  }
  for (size_t i = 0; i < model.columns.size(); ++i) {
    const Column& column = model.columns[i];
    if (column.role != Column::Role::Output && column.read) {
      const bool label = model.label && model.label->header == column.header;
      const auto secret = secret_headers.find(column.header);
      if (label || (secret != secret_headers.end() && (!column.secret || secret->second != i))) {
        throw UserError(column.span, fmt::format("{} from {} column would give the answer away",
                                                 i == model.clock ? "a clock" : "an input",
                                                 label ? "the label's" : "an output's"));
      }
    }
    if (column.texts.empty()) continue;
    if (const auto use = lowering.numeric_columns.find(i); use != lowering.numeric_columns.end()) {
      throw UserError(use->second,
                      fmt::format("`{}` is compared with text, so it is no number", column.name));
    }
    if (!column.missing_numbers.empty()) {
      throw UserError(column.span,
                      "this column holds text, so write its `missing` codes in quotes");
    }
  }
}

void mark_read_columns(Model& model, std::vector<NodeId> roots) {
  for (const Output& output : model.outputs) roots.push_back(output.value);
  size_t remembered = 0;
  for (const NodeId id : model.graph.needed(roots)) {
    const Node& node = model.graph[id];
    if (node.op == Op::Column) model.columns[node.index()].read = true;
    if (node.op == Op::Column) model.columns[node.index()].spare = false;
    if (is_temporal(node.op)) remembered += node.index();
  }
  if (remembered > limits::remembered_values) {
    throw UserError(model.program.source->path,
                    fmt::format("the windows together are over the limit of {} values",
                                limits::remembered_values));
  }
}

void check_holes_are_used(const Lowering& lowering, const Expr& expr) {
  if (first_hole(expr) == &expr &&
      !lowering.filled_holes.contains(offset_of(expr.span, expr.span.begin))) {
    throw UserError(expr.span, "nothing calls this function, so its hole cannot be filled");
  }
  for (const Expr& arg : expr.args) check_holes_are_used(lowering, arg);
}

void lower_program(Lowering& lowering, const Linked& linked) {
  Model& model = lowering.model;
  model.program = linked.program;
  model.sources = linked.sources;
  for (size_t order = 0; order < linked.entries.size(); ++order) {
    const auto& [statement, own] = linked.entries[order];
    lower_declaration(lowering, statement, {.horizon = order, .own = own.has_value()});
  }
  if (model.actions.empty()) {
    throw UserError(Span{linked.program.source.get()}, "the program needs an `actions` statement");
  }
  lower_start(lowering);
  lower_observations(lowering);
  lower_rules(lowering);

  std::vector<NodeId> roots = behaviour_roots(model);
  const std::vector<NodeId> features = lower_features(lowering, linked);
  std::vector<NodeId> checked = roots;
  checked.insert(checked.end(), features.begin(), features.end());
  for (const Site& site : model.sites) {
    if (site.start_node) checked.push_back(*site.start_node);
  }
  check_leaks(lowering, checked);
  list_functions(lowering, linked, checked);
  // Only a search reads what the rules and observations do not.
  mark_read_columns(model, model.sites.empty() ? roots : checked);

  check_columns(lowering);
  lowering.check_bare_numbers();
  for (const Statement& statement : model.program.statements) {
    each_expr(statement, [&](const Expr& expr) { check_holes_are_used(lowering, expr); });
  }
}

}  // namespace

std::unique_ptr<Lowering> check(const Program& program) {
  const Linked linked = link(program);
  // Whether a hole must be certain shows only where it is used, and `every` may stand below
  // what needs it, so lowering may have to be redone.
  std::optional<double> every;
  for (std::set<HoleKey> certain;;) {
    auto lowering = std::make_unique<Lowering>(certain);
    lowering->known_texts = program.texts;
    lowering->later_every = every;
    lower_program(*lowering, linked);
    lowering->model.program.texts = lowering->known_texts;
    const bool knew_step = !lowering->step_was_wanted || lowering->model.every == every;
    if (lowering->certain_holes == certain && knew_step) return lowering;
    every = lowering->model.every;
    certain = lowering->certain_holes;
  }
}

Model compile(const Program& program) { return std::move(check(program)->model); }

Model compile_policy(const Program& program) {
  Model model = compile(program);
  for (const Statement& statement : model.program.statements) {
    const Expr* hole = first_hole(statement);
    const bool open_start =
        statement.keyword == Keyword::Start && statement.items[0].name.text == "?";
    if (hole == nullptr && !open_start) continue;
    throw UserError(open_start ? statement.items[0].name.span : hole->span,
                    "this is a sketch, not a policy; fill its holes with `pilot synth`");
  }
  return model;
}

}  // namespace pilot
