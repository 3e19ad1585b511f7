#include "synth/features/pool.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lang/check/builtins.hpp"
#include "synth/random.hpp"

namespace pilot {
namespace {

// A feature is as likely to be a name as a function of other features.
constexpr double name_or_function = std::numbers::ln2;

// Up to this many levels of a text are each a feature, to which functions apply.
constexpr size_t named_levels = 12;

double name_length(size_t names) {
  return name_or_function + std::log(std::max(static_cast<double>(names), 1.0));
}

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

// One from each of `count` equal stretches.
std::vector<uint32_t> spread_over(size_t frames, size_t count) {
  count = std::min(frames, count);
  std::vector<uint32_t> chosen;
  Random random(0);
  for (size_t i = 0; i < count; ++i) {
    const size_t begin = i * frames / count;
    chosen.push_back(static_cast<uint32_t>(begin + random.below((i + 1) * frames / count - begin)));
  }
  return chosen;
}

NodeId root_of(const Value& value) {
  return value.kind == Value::Kind::Condition ? value.truth().p : value.node;
}

}  // namespace

FeaturePool::FeaturePool(Lowering& lowering, const Table& table, std::vector<double> parameters,
                         const Tuning& tuning, MedianAges ages)
    : lowering_(lowering),
      tuning_(tuning),
      values_(table, std::move(parameters), std::move(ages)),
      probe_(values_, spread_over(table.frames(), tuning.screened_rows())),
      categories_(categories_of(lowering, table)) {
  any_flag_ = add_recipe(condition_value(truth_of(lowering.constant(1))), false);
  add_given_features();
  const std::vector<std::string>& names = lowering.model.functions;
  // Whoever writes a function and lists it has a use for it in mind.
  const auto weight = [&](const std::string& name) {
    return lowering.find_function(name, {}) != nullptr ? static_cast<double>(names.size()) : 1;
  };
  double total = 0;
  for (const std::string& name : names) total += weight(name);
  for (const std::string& name : names)
    add_function(name, name_or_function + std::log(total / weight(name)));
}

void FeaturePool::add_given_features() {
  const Table& table = values_.table();
  const auto add = [&](const Expr& expr) {
    // Many levels would crowd the other features out, and are found as sets.
    const auto [category, levels] = levels_in(expr);
    if (category != nullptr && category->levels.size() > named_levels) return false;
    const auto value = try_lower(lowering_, expr, {});
    if (!value || (table.frames() > 0 && !is_loaded(lowering_.model.graph, *value, table)))
      return false;
    Feature* feature = add_given(*value, expr);
    if (category != nullptr) {
      std::tie(feature->category, feature->levels) = std::pair(category, levels);
      sets_[{category, levels}] = feature;
    }
    if (feature->scale.spread > 0 && std::ranges::count(given_, feature) == 0)
      given_.push_back(feature);
    return table.frames() > 0 &&
           std::ranges::any_of(*values_.whole(*feature), [](double x) { return std::isnan(x); });
  };
  for (const Expr& expr : std::vector(lowering_.model.features)) {
    if (add(expr)) add(call_expr("missing", {expr}));
    if (expr.is_call("dwell") && table.frames() > 0) add(call_expr("log", {expr}));
  }
  for (Feature& feature : features_)
    feature.length = feature.own_length = name_length(given_.size());
}

std::pair<const Category*, LevelSet> FeaturePool::levels_in(const Expr& test) const {
  for (const Category& category : categories_) {
    if (const auto levels = category.set_of(test)) return {&category, *levels};
  }
  return {};
}

const Feature* FeaturePool::among(const Category& category, const LevelSet& levels) {
  const std::lock_guard lock(mutex_);
  const Feature*& known = sets_[{&category, levels}];
  if (known != nullptr) return known;
  Feature& feature = features_.emplace_back(nullptr, Features(), any_flag_, category.test(levels));
  feature.hash = hash_of(print(feature.given));
  feature.declared_at = declared_at(lowering_.model.program, category.column);
  feature.category = &category;
  feature.levels = levels;
  feature.set_length = category.length(levels.size());
  feature.length = feature.own_length =
      name_length(given_.size() + categories_.size()) + feature.set_length;
  std::call_once(feature.measured, [&] { feature.scale = {.spread = 1, .high = 1}; });
  return known = &feature;
}

const Function* FeaturePool::function(std::string_view name) const {
  const auto found = std::ranges::find(functions_, name, &Function::name);
  return found == functions_.end() || found->frames > 0 ? nullptr : &*found;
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

void FeaturePool::add_function(const std::string& name, double length) {
  const auto* own = lowering_.find_function(name, {});
  const size_t arity = own != nullptr ? own->what.items.size()
                       : name == "-"  ? 2
                                      : find_builtin(name)->least_arguments;
  const size_t place = declared_at(lowering_.model.program, call_expr(name, {}));
  if (!takes_frames(lowering_, name, arity)) {
    Function& function = functions_.emplace_back(Function{name, arity, 0, length, place});
    // What the units rule out is no alternative, and neither is the other order of two arguments.
    const bool unordered = function.is_associative() || name == "-";
    function.length += std::log(share_allowed(function) / (unordered ? 2 : 1));
    return;
  }
  size_t longest = values_.table().episodes.empty() ? tuning_.longest_window : 0;
  for (const Episode& episode : values_.table().episodes)
    longest = std::max(longest, std::min(episode.frames(), tuning_.longest_window));
  // Powers of two, and halfway between them at half the probability.
  const double powers = 1.5 * static_cast<double>(std::bit_width(longest));
  for (size_t frames = name == "lag" || own != nullptr ? 1 : 2; frames <= longest;
       frames += std::max<size_t>(std::bit_floor(frames) / 2, 1)) {
    functions_.push_back({name, arity - 1, frames,
                          length + std::log(std::has_single_bit(frames) ? powers : 2 * powers),
                          place});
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
  known.push_back(*Unit::try_parse("m"));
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
    recipe.reads_dwell = recipe.reads_dwell || node.op == Op::Dwell;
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
  if (model.late_nodes()[root_of(*value)]) return nullptr;
  return entry->second = add_recipe(*value, true);
}

const Summary& FeaturePool::measure(const Feature& feature) {
  parallel_once(feature.measured, [&] {
    Summary& scale = feature.scale = {.spread = 1, .high = 1};
    if (probe_.frames().empty()) return;
    if (feature.is_flag()) {
      const auto whole = values_.whole(feature);
      scale.spread = std::ranges::count(*whole, whole->front()) < std::ssize(*whole) ? 1 : 0;
      return;
    }
    scale = summarize(*probe_.values(feature));
    // What is rare in it may be what matters.
    if (scale.spread == 0) scale = summarize(*values_.whole(feature));
    for (double* number : {&scale.centre, &scale.low, &scale.high})
      *number = round_within(*number, scale.spread / 4);
    // An age has a cap of its own, so a rate needs no clamp on it.
    if (feature.is_power() || (feature.reads_dwell() && feature.given.is_call("dwell")))
      std::tie(scale.low, scale.high) = std::pair(-infinity, infinity);
    if (const double age = std::exp(scale.centre); feature.is_power())
      scale.centre = std::log(round_within(age, age / 3));
  });
  return feature.scale;
}

Feature* FeaturePool::add_given(const Value& value, const Expr& expr) {
  Feature*& known = given_index_[root_of(value)];
  if (known != nullptr && (!known->given.text.empty() || expr.text.empty())) return known;
  Feature& feature = features_.emplace_back();
  feature.recipe = add_recipe(value, false);
  feature.converted = feature.recipe->converts;
  feature.given = expr;
  feature.hash = mix(features_.size(), 0);
  feature.declared_at = declared_at(lowering_.model.program, expr);
  feature.length = feature.own_length = name_length(given_.size());
  measure(feature);
  return known = &feature;
}

const Feature* FeaturePool::adopt(const Expr& expr) {
  if (const auto [category, levels] = levels_in(expr); category != nullptr)
    return among(*category, levels);
  const Value value = lowering_.lower(expr, {});
  for (const Function& function : functions_) {
    if (given_index_.contains(root_of(value)) || !expr.is_call(function.name)) continue;
    const size_t count = expr.args.size() - (function.frames > 0 ? 1 : 0);
    if (count != function.arity && !function.is_extreme()) continue;
    if (function.frames > 0 &&
        (literal_value(expr.args.back()) != function.frames || !expr.args.back().unit.text.empty()))
      continue;
    Features arguments;
    for (size_t i = 0; i < count; ++i) {
      const Value part = lowering_.lower(expr.args[i], {});
      if (part.kind <= Value::Kind::Condition && !part.bare)
        arguments.push_back(adopt(expr.args[i]));
    }
    if (arguments.size() != count || std::ranges::any_of(arguments, &Feature::reads_dwell))
      continue;
    const Feature* feature =
        function.is_extreme() ? chain(function, arguments) : make(function, arguments);
    if (feature == nullptr) continue;
    measure(*feature);
    return feature;
  }
  return add_given(value, expr);
}

const Feature* FeaturePool::adopt(Truth truth) { return add_given(condition_value(truth), {}); }

// People seldom go by a product, and a quotient has no meaning near a pole. Nor do they join unlike
// things. A column with no unit is like only another with none, and with much the same range.
bool FeaturePool::has_odd_arguments(const Function& function, const Features& arguments) {
  if (function.name == "*") return true;
  if (function.name == "/" && measure(*arguments[1]).low < 0 && arguments[1]->scale.high > 0)
    return true;
  const auto column = [](const Feature* feature) {
    while (!feature->arguments.empty()) feature = feature->arguments[0];
    return feature;
  };
  if (arguments.size() != 2) return false;
  const Feature& a = *column(arguments[0]);
  const Feature& b = *column(arguments[1]);
  const double shared = std::min(a.scale.high, b.scale.high) - std::max(a.scale.low, b.scale.low);
  const double whole = std::max(a.scale.high, b.scale.high) - std::min(a.scale.low, b.scale.low);
  const bool bare = a.type().unit.text().empty();
  return bare != b.type().unit.text().empty() || (bare && shared < whole / 4);
}

const Feature* FeaturePool::make(const Function& function, Features arguments) {
  uint64_t hash = mix(hash_of(function.name), function.frames);
  size_t nodes = 1;
  Signature signature{&function, {}};
  for (const Feature* argument : arguments) {
    hash = mix(hash, argument->hash);
    nodes += argument->nodes;
    signature.second.push_back(&argument->type());
  }
  if (nodes > tuning_.feature_nodes) return nullptr;
  const bool odd_arguments = has_odd_arguments(function, arguments);

  const std::lock_guard lock(mutex_);
  for (auto [entry, end] = index_.equal_range(hash); entry != end; ++entry) {
    if (entry->second->function == &function && entry->second->arguments == arguments)
      return entry->second;
  }
  const Recipe* recipe = recipe_for(signature);
  if (recipe == nullptr) return nullptr;
  Feature& feature = features_.emplace_back(&function, std::move(arguments), recipe, Expr(), hash,
                                            nodes, function.declared_at, !recipe->pointwise,
                                            recipe->converts, function.length);
  for (const Feature* argument : feature.arguments)
    feature.windows = std::max(feature.windows, argument->windows);
  // A band's energy takes two windows. Nobody can picture a third.
  const bool deep = function.frames > 0 && ++feature.windows > 2;
  if (odd_arguments || deep || !recipe->type->plain)
    feature.odd_length = std::log1p(values_.table().frames());
  feature.length = feature.own_length += feature.odd_length;
  for (const Feature* argument : feature.arguments) {
    feature.length += argument->length;
    feature.odd_length += argument->odd_length;
    feature.temporal = feature.temporal || argument->temporal;
    feature.converted = feature.converted || argument->converted;
    feature.declared_at = std::max(feature.declared_at, argument->declared_at);
  }
  return index_.emplace(hash, &feature)->second;
}

const Feature* FeaturePool::chain(const Function& function, const Features& arguments) {
  const Feature* whole = arguments[0];
  for (size_t i = 1; i < arguments.size() && whole != nullptr; ++i)
    whole = make(function, {whole, arguments[i]});
  return whole;
}

bool FeaturePool::is_mostly_below(const Feature& a, const Feature& b) {
  if (probe_.frames().empty() || !a.type().unit.same_dimension(b.type().unit)) return false;
  const auto first = probe_.values(a);
  const auto second = probe_.values(b);
  return std::inner_product(first->begin(), first->end(), second->begin(), 0, std::plus(),
                            [](double x, double y) { return int{x < y} - int{x > y}; }) > 0;
}

const Feature* FeaturePool::apply(const Function& function, Features arguments) {
  if (std::ranges::any_of(arguments, [](const Feature* f) { return !f || f->reads_dwell(); }))
    return nullptr;
  // A value beside its own magnitude only says in a roundabout way what a threshold says.
  if (std::ranges::any_of(arguments, [&](const Feature* f) {
        return f->function != nullptr && f->function->name == "abs" &&
               std::ranges::count(arguments, f->arguments[0]) > 0;
      }))
    return nullptr;
  if (function.name == "abs" && !probe_.frames().empty() && !arguments[0]->temporal &&
      measure(*arguments[0]).low >= 0)
    return nullptr;
  const auto rank = [](const Feature* f) {
    return std::tuple(SIZE_MAX - f->nodes, f->declared_at, f->hash);
  };
  if (function.is_associative() && function.arity == 2) {
    // One order and one grouping of the terms.
    for (size_t i = 0; i < arguments.size();) {
      const Feature* term = arguments[i++];
      if (term->function != &function) continue;
      arguments[--i] = term->arguments[0];
      arguments.push_back(term->arguments[1]);
    }
    std::ranges::sort(arguments, {}, rank);
    if (std::ranges::adjacent_find(arguments) != arguments.end()) return nullptr;
    return chain(function, arguments);
  }
  if (arguments.size() == 2 && arguments[0] == arguments[1]) return nullptr;
  const bool nested = std::ranges::count(arguments, &function, &Feature::function) > 0;
  if (nested && (function.name == "abs" || function.name == "/")) return nullptr;
  if (function.name == "-") {
    // The order that makes a difference mostly positive, where that is cheap to tell.
    // Otherwise the shorter time scale first.
    const auto order = [&](const Feature* f) {
      return std::tuple(f->temporal, f->function == nullptr ? 0 : f->function->frames, rank(f));
    };
    if (order(arguments[1]) < order(arguments[0])) std::swap(arguments[0], arguments[1]);
    if (!arguments[0]->temporal && !arguments[1]->temporal &&
        is_mostly_below(*arguments[0], *arguments[1]))
      std::swap(arguments[0], arguments[1]);
  }
  const Feature* feature = make(function, std::move(arguments));
  // A threshold on a quotient is one on its reciprocal, and people say a time, not one over it.
  if (feature != nullptr && function.name == "/" && !feature->type().plain) {
    const Feature* reciprocal = make(function, {feature->arguments[1], feature->arguments[0]});
    if (reciprocal != nullptr && reciprocal->type().plain) return nullptr;
  }
  return feature;
}

}  // namespace pilot
