#include "synth/features/pool.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "lang/check/builtins.hpp"
#include "synth/features/statistics.hpp"
#include "synth/random.hpp"

namespace pilot {
namespace {

constexpr size_t most_nodes = 9;
constexpr size_t probe_frames = 256;
// Two positions on one axis differ by less than this share of their spread.
constexpr double twin_gap = 0.55;
constexpr std::array<size_t, 11> window_lengths{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64};

uint64_t hash_of(std::string_view text) {
  return std::accumulate(text.begin(), text.end(), uint64_t{0},
                         [](uint64_t h, unsigned char c) { return mix(h, c); });
}

// The program's last statement that declares something which the expression names.
size_t declared_at(const Program& program, const Expr& expr) {
  size_t last = 0;
  for (size_t i = 0; i < program.statements.size(); ++i) {
    const Statement& statement = program.statements[i];
    if (statement.keyword != Keyword::Observe && !expr.text.empty() &&
        statement.head.name.text == expr.text)
      last = i;
  }
  for (const Expr& arg : expr.args) last = std::max(last, declared_at(program, arg));
  return last;
}

bool is_symmetric(const Function& function) {
  return function.arity == 2 &&
         std::ranges::count(std::array<std::string_view, 6>{"+", "-", "*", "min", "max", "hypot"},
                            function.name) > 0;
}

std::optional<Value> try_lower(Lowering& lowering, const Expr& expr, const Scope& scope) {
  lowering.spent = 0;
  try {
    return lowering.lower(expr, scope);
  } catch (const UserError&) {
    return std::nullopt;
  }
}

// A table that was loaded for a policy lacks the library's columns that only its features read.
bool is_loaded(const Graph& graph, const Value& value, const Table& table) {
  const NodeId root = value.kind == Value::Kind::Condition ? value.truth().p : value.node;
  return std::ranges::none_of(graph.needed(std::array{root}), [&](NodeId id) {
    return graph[id].op == Op::Column && table.columns[graph[id].index()].empty();
  });
}

// Whether the last argument is a number of frames: then it must be constant, as the others need
// not.
bool takes_frames(Lowering& lowering, const std::string& name, size_t arity) {
  constexpr size_t marker = 9973;
  std::vector<Expr> args(arity, number_expr(1));
  if (arity == 0) return false;
  args.back() = number_expr(marker);
  const auto value = try_lower(lowering, call_expr(name, args), {});
  if (!value || value->kind > Value::Kind::Condition) return false;
  const Graph& graph = lowering.model.graph;
  const NodeId root = value->kind == Value::Kind::Number ? value->node : value->truth().p;
  return std::ranges::any_of(graph.needed(std::array{root}), [&](NodeId id) {
    return is_temporal(graph[id].op) && graph[id].index() > marker / 4;
  });
}

}  // namespace

Expr Feature::expr() const {
  if (function == nullptr) return given;
  std::vector<Expr> args;
  for (const Feature* argument : arguments) args.push_back(argument->expr());
  if (function->frames > 0) args.push_back(number_expr(static_cast<double>(function->frames)));
  return call_expr(function->name, std::move(args));
}

FeaturePool::FeaturePool(Lowering& lowering, const Table& table, std::vector<double> parameters)
    : lowering_(lowering), values_(table, std::move(parameters)) {
  const size_t count = std::min(table.frames(), probe_frames);
  Random random(0);
  for (size_t i = 0; i < count; ++i) {
    const size_t begin = i * table.frames() / count;
    probe_.push_back(
        static_cast<uint32_t>(begin + random.below((i + 1) * table.frames() / count - begin)));
  }

  const Model& model = lowering.model;
  const double price = std::log(static_cast<double>(std::max<size_t>(model.features.size(), 1)));
  for (const Expr& expr : model.features) {
    const Value value = lowering.lower(expr, {});
    if (count > 0 && !is_loaded(model.graph, value, table)) continue;
    const Feature* feature = add_given(value, expr, price);
    if (std::ranges::count(given_, feature) == 0) given_.push_back(feature);
  }
  for (const Feature* feature : std::vector(given_)) {
    if (!feature->has_missing) continue;
    const Expr test = call_expr("missing", {feature->given});
    const auto value = try_lower(lowering, test, {});
    const Feature* flag = value ? add_given(*value, test, price + 1) : feature;
    if (std::ranges::count(given_, flag->fingerprint, &Feature::fingerprint) == 0)
      given_.push_back(flag);
  }
  std::erase_if(given_, [](const Feature* feature) { return feature->spread == 0; });
  for (const std::string& name : model.functions) {
    add_function(name, std::log(static_cast<double>(model.functions.size())) + 0.5);
  }
  find_positions();
}

// Of the ways to give a function given features as arguments, the share that the units allow.
double FeaturePool::share_allowed(const Function& function) {
  constexpr int draws = 400;
  if (given_.empty()) return 1;
  Random random(0);
  double allowed = 0;
  for (int draw = 0; draw < draws; ++draw) {
    Signature signature{&function, {}};
    for (size_t i = 0; i < function.arity; ++i)
      signature.second.push_back(&random.pick(given_)->type());
    allowed += recipe_for(signature) != nullptr ? 1.0 / draws : 0;
  }
  return std::max(
      allowed, std::pow(static_cast<double>(given_.size()), -static_cast<double>(function.arity)));
}

void FeaturePool::add_function(const std::string& name, double price) {
  const auto* own = lowering_.find_function(name, {});
  const size_t arity = own != nullptr ? own->what.items.size()
                       : name == "-"  ? 2
                                      : find_builtin(name)->least_arguments;
  const size_t place = declared_at(lowering_.model.program, call_expr(name, {}));
  if (!takes_frames(lowering_, name, arity)) {
    Function& function = functions_.emplace_back(Function{name, arity, 0, price, place});
    // Arguments that the units rule out are no alternatives, and whoever writes a function and
    // lists it has a use for it in mind.
    function.price += std::log(share_allowed(function)) - (own != nullptr ? 1.5 : 0);
    return;
  }
  for (const size_t frames : window_lengths) {
    // Powers of two make the coarse grid that is tried first.
    functions_.push_back(
        {name, arity - 1, frames, price + (std::has_single_bit(frames) ? 1.5 : 2.5), place});
  }
}

// Two values that move together, far more than they move apart, are positions on one axis. What
// matters is then their difference, and seldom where either happens to be.
void FeaturePool::find_positions() {
  if (probe_.empty()) return;
  Sample sample(values_, probe_);
  for (const Feature* a : given_) {
    const Series first = sample.values(*a);
    for (const Feature* b : given_) {
      if (a->hash >= b->hash || &a->type() != &b->type() || a->is_flag()) continue;
      Series gap = sample.values(*b);
      std::ranges::transform(gap, first, gap.begin(), std::minus());
      const double spread = summarize(gap).spread;
      if (spread == 0 || spread > twin_gap * std::min(a->spread, b->spread)) continue;
      for (Feature& feature : features_) feature.is_position |= &feature == a || &feature == b;
    }
  }
}

const FeatureType* FeaturePool::type_of(const Unit& unit, bool flag) {
  for (const FeatureType& type : types_) {
    if (type.flag == flag && type.unit.text() == unit.text()) return &type;
  }
  const auto named = [&](const NamedValue& value) { return value.unit.same_dimension(unit); };
  const bool plain = unit.dimensionless() || unit.same_dimension(Unit::parse("s", {})) ||
                     std::ranges::any_of(lowering_.model.values, named);
  return &types_.emplace_back(FeatureType{unit, flag, plain});
}

// Metres over km/h is a time, and people say it in seconds.
Unit FeaturePool::usual_unit(const Unit& unit) const {
  std::vector<Unit> known;
  for (const Column& column : lowering_.model.columns) known.push_back(column.unit);
  known.push_back(*Unit::try_parse("s"));
  if (unit.dimensionless() || std::ranges::count(known, unit) > 0) return unit;
  const auto alike =
      std::ranges::find_if(known, [&](const Unit& other) { return other.same_dimension(unit); });
  return alike == known.end() ? unit : unit.same_dimension(known.back()) ? known.back() : *alike;
}

const Recipe* FeaturePool::add_recipe(const Value& value, bool applied) {
  const Model& model = lowering_.model;
  const bool flag = value.kind == Value::Kind::Condition;
  const Unit unit = flag ? Unit() : usual_unit(value.unit);
  const NodeId root =
      flag ? (lowering_.term(value.truth().p) / lowering_.term(value.truth().q))(Op::Log).id
           : lowering_.in_unit(value, unit).id;
  Recipe recipe{slice(model.graph, std::array{root}), type_of(unit, flag), model.columns.size(),
                applied, !flag && root != value.node};
  for (NodeId id = 0; id < recipe.formula.graph.size(); ++id) {
    const Node& node = recipe.formula.graph[id];
    const bool argument = node.op == Op::Column && node.index() >= recipe.first_argument;
    recipe.pointwise =
        recipe.pointwise && (argument || node.op == Op::Const || is_pointwise(node.op));
  }
  return &recipes_.emplace_back(std::move(recipe));
}

const Recipe* FeaturePool::recipe_for(const Signature& signature) {
  const auto [entry, fresh] = recipe_index_.try_emplace(signature, nullptr);
  if (!fresh) return entry->second;
  const auto& [function, types] = signature;
  Model& model = lowering_.model;
  Scope scope;
  std::vector<Expr> args;
  for (const FeatureType* type : types) {
    const Term column =
        lowering_.term(model.graph.leaf(Op::Column, model.columns.size() + args.size()));
    args.push_back(name_expr(std::to_string(args.size())));
    scope.locals[args.back().text] =
        type->flag ? condition_value(truth_of(0 < column)) : number_value(column.id, type->unit);
  }
  if (function->frames > 0) args.push_back(number_expr(static_cast<double>(function->frames)));
  const auto value = try_lower(lowering_, call_expr(function->name, args), scope);
  if (!value || value->kind > Value::Kind::Condition || !value->certain || value->bare)
    return nullptr;
  if (model.late_nodes()[value->kind == Value::Kind::Number ? value->node : value->truth().p])
    return nullptr;
  return entry->second = add_recipe(*value, true);
}

void FeaturePool::measure(Feature& feature) {
  feature.spread = 1;
  feature.fingerprint = feature.hash;
  if (probe_.empty()) return;
  Summary summary = summarize(Sample(values_, probe_).values(feature));
  if (feature.function == nullptr) {
    // A given feature is worth a look at every frame: what is rare in it may be what matters.
    const auto whole = values_.whole(feature);
    if (summary.spread == 0 || feature.is_flag()) summary = summarize(*whole);
    summary.has_missing = std::ranges::any_of(*whole, [](double x) { return std::isnan(x); });
  }
  feature.fingerprint = summary.fingerprint;
  if (feature.is_flag()) {
    feature.spread = summary.varies ? 1 : 0;
    return;
  }
  feature.centre = summary.centre;
  feature.spread = summary.spread;
  feature.nears_zero = summary.nears_zero;
  feature.has_missing =
      summary.has_missing || std::ranges::any_of(feature.arguments, &Feature::has_missing);
}

const Feature* FeaturePool::add_given(const Value& value, const Expr& expr, double price) {
  const Feature*& known =
      given_index_[value.kind == Value::Kind::Condition ? value.truth().p : value.node];
  if (known != nullptr && (!known->given.text.empty() || expr.text.empty())) return known;
  Feature& feature = features_.emplace_back();
  feature.recipe = add_recipe(value, false);
  feature.converted = feature.recipe->converts;
  feature.given = expr;
  feature.hash = mix(features_.size(), 0);
  feature.declared_at = declared_at(lowering_.model.program, expr);
  feature.price = feature.own_price = price;
  measure(feature);
  return known = &feature;
}

const Feature* FeaturePool::adopt(const Expr& expr) {
  const Value value = lowering_.lower(expr, {});
  const bool known =
      given_index_.contains(value.kind == Value::Kind::Condition ? value.truth().p : value.node);
  for (const Function& function : functions_) {
    if (known || !expr.is_call(function.name) ||
        expr.args.size() != function.arity + (function.frames > 0 ? 1 : 0))
      continue;
    if (function.frames > 0 && literal_value(expr.args.back()) != function.frames) continue;
    std::vector<const Feature*> arguments;
    for (size_t i = 0; i < function.arity; ++i) {
      const Value part = lowering_.lower(expr.args[i], {});
      if (part.kind <= Value::Kind::Condition && !part.bare)
        arguments.push_back(adopt(expr.args[i]));
    }
    if (arguments.size() != function.arity) continue;
    if (const Feature* feature = make(function, arguments)) return feature;
  }
  return add_given(value, expr, std::log(static_cast<double>(given_.size() + 1)));
}

const Feature* FeaturePool::adopt(Truth truth) { return add_given(condition_value(truth), {}, 0); }

// What makes a formula less likely to be one that a person, or nature, goes by.
double FeaturePool::oddness(const Feature& feature) const {
  const std::string& name = feature.function->name;
  const auto& args = feature.arguments;

  if (name == "-" && std::ranges::all_of(args, &Feature::is_position)) return -1;
  double nats = feature.type().plain ? 0 : 1.5;
  if (name == "/" && args[1]->nears_zero) nats += 1.5;
  if (name == "+" || name == "*") nats += 0.5;
  // The units allow a percentage less a plain number, but the latter seldom is a share.
  if ((name == "+" || name == "-") && feature.type().unit.dimensionless() &&
      !(args[0]->type().unit == args[1]->type().unit))
    nats += 3;
  for (const Feature* argument : args)
    nats += argument->is_position && feature.function->frames == 0 ? lone_position : 0;
  return nats;
}

const Feature* FeaturePool::make(const Function& function, std::vector<const Feature*> arguments) {
  Feature feature{.function = &function,
                  .hash = mix(hash_of(function.name), function.frames),
                  .declared_at = function.declared_at};
  Signature signature{&function, {}};
  for (const Feature* argument : arguments) {
    feature.hash = mix(feature.hash, argument->hash);
    feature.nodes += argument->nodes;
    feature.price += argument->price;
    feature.temporal = feature.temporal || argument->temporal;
    feature.declared_at = std::max(feature.declared_at, argument->declared_at);
    signature.second.push_back(&argument->type());
  }
  feature.arguments = std::move(arguments);
  if (feature.nodes > most_nodes) return nullptr;

  const auto existing = [&]() -> const Feature* {
    for (auto [entry, end] = index_.equal_range(feature.hash); entry != end; ++entry) {
      if (entry->second->function == &function && entry->second->arguments == feature.arguments)
        return entry->second;
    }
    return nullptr;
  };
  std::unique_lock lock(mutex_);
  if (const Feature* known = existing()) return known;
  feature.recipe = recipe_for(signature);
  if (feature.recipe == nullptr) return nullptr;
  feature.temporal = feature.temporal || !feature.recipe->pointwise;
  feature.converted =
      feature.recipe->converts || std::ranges::any_of(feature.arguments, &Feature::converted);
  feature.own_price = function.price + oddness(feature);
  feature.price += feature.own_price;
  // Its address keys the column cache, so it takes its place before it is measured.
  Feature& placed = features_.emplace_back(feature);
  lock.unlock();
  measure(placed);
  lock.lock();
  if (const Feature* known = existing()) return known;
  return index_.emplace(placed.hash, &placed)->second;
}

const Feature* FeaturePool::apply(const Function& function, std::vector<const Feature*> arguments) {
  if (arguments.size() == 2 && arguments[0] == arguments[1]) return nullptr;
  if (is_symmetric(function)) {
    // One order of the two: the larger first, which keeps a difference mostly positive.
    const auto rank = [&](const Feature* f) {
      return std::tuple(function.name == "-" ? f->centre : 0, f->nodes, SIZE_MAX - f->declared_at,
                        f->hash);
    };
    if (rank(arguments[0]) < rank(arguments[1])) std::swap(arguments[0], arguments[1]);
  }
  const Feature* feature = make(function, std::move(arguments));
  if (feature == nullptr || feature->spread == 0) return nullptr;
  // A threshold on a quotient is one on its reciprocal, and people say a time, not one over it.
  if (function.name == "/" && !feature->type().plain) {
    const Feature* reciprocal = make(function, {feature->arguments[1], feature->arguments[0]});
    if (reciprocal != nullptr && reciprocal->type().plain) return nullptr;
  }
  const auto repeats = [&](const Feature* part) {
    return part->fingerprint == feature->fingerprint;
  };
  for (const Feature* argument : feature->arguments) {
    if (repeats(argument) || std::ranges::any_of(argument->arguments, repeats)) return nullptr;
  }
  return feature;
}

}  // namespace pilot
