// The bodies of a header's functions: the two stages, the rules and the observation model.
#include <fmt/core.h>

#include <algorithm>

#include "lang/c/block.hpp"
#include "lang/c/writer.hpp"

namespace pilot::c {
namespace {

// The names of parameters, and of library functions that a variable would hide.
constexpr std::string_view taken_names =
    "s f v e rules kept total means weights out action rng drawn none fabs sqrt exp log log1p sin "
    "cos tan atan atan2 floor round fabsf sqrtf expf logf log1pf sinf cosf tanf atanf "
    "atan2f "
    "floorf roundf exp2 exp2f expm1 expm1f isnan islessgreater";

class Functions {
 public:
  Functions(const Plan& plan, const std::vector<std::string>& actions, Expander& out)
      : plan_(plan), model_(plan.model), sections_(plan.sections), actions_(actions), out_(out) {
    for (const Action& action : model_.actions) {
      rule_functions_.push_back(out.claim("rules_from_" + action.name));
    }
    locals_ = out.close_scope();
    for (const std::string& name : words(taken_names)) locals_.claim(name);
    if (sections_.aged()) locals_.claim("age");
  }

  void write() {
    const bool observed = !sections_.observed.empty();
    const std::string late = stage(Stage::Outputs);
    out_.set_flag("observed", observed);
    out_.set_flag("late", !late.empty());
    out_.set("nothing_drawn", observed ? ", NULL" : "");
    out_.set("read_outputs", late);
    out_.set("read_inputs", stage(Stage::Inputs));
    write_rules();
    if (!observed) return;
    write_log_densities();
    write_usable();
    write_expected();
    write_draws();
  }

 private:
  static std::string body(const Block& block) {
    return (block.reads_values() ? "" : "  (void)v;\n") + block.text();
  }

  // Empty if the second stage has nothing to do.
  std::string stage(Stage stage) const {
    std::vector<NodeId> wanted;
    std::vector<NodeId> lags;
    for (NodeId id = 0; id < plan_.graph.size(); ++id) {
      const Placement& place = plan_[id];
      const Node& node = plan_.graph[id];
      if (place.stage == stage && !(place.kept.empty() && place.memory.empty()))
        wanted.push_back(id);
      if (place.needed && node.op == Op::Lag && plan_[node.args[0]].stage == stage)
        lags.push_back(id);
    }
    std::vector<NodeId> roots = wanted;
    for (const NodeId lag : lags) roots.push_back(plan_.graph[lag].args[0]);
    if (roots.empty() && stage == Stage::Outputs) return {};

    Block block(plan_, locals_, roots, stage);
    for (const NodeId id : wanted) block.compute(id);
    for (const NodeId lag : lags) {
      const Node& node = plan_.graph[lag];
      const std::string past = "s->past." + plan_[lag].memory;
      const std::string value = block.value(node.args[0], plan_[lag].type);
      block.line(node.index() == 1
                     ? fmt::format("{} = {};", past, value)
                     : fmt::format("{0}({1}.ring, &{1}.next, {2}, {3});",
                                   helper("store", plan_[lag].type), past, node.index(), value));
    }
    std::string opening;
    if (stage == Stage::Outputs && block.reads_values()) opening = "  $values *v = &s->now;\n";
    if (!block.reads_frame()) opening += "  (void)f;\n";
    return opening + block.text();
  }

  void write_rules() {
    std::string functions;
    std::string dispatch;
    size_t most = 1;
    for (size_t from = 0; from < actions_.size(); ++from) {
      Block block(plan_, locals_, sections_.rules[from]);
      size_t count = 0;
      const auto own = std::ranges::equal_range(model_.rules, from, {}, &Rule::from);
      while (count < own.size())
        count += write_line({own.begin() + std::ptrdiff_t(count), own.end()}, count, block);
      if (count == 0) continue;
      most = std::max(most, count);
      const bool aged = sections_.longest_dwells[from] > 0;
      functions += fmt::format(
          "\nstatic inline int {}(const $values *v, {}$rule *rules) {{\n{}  return {};\n}}\n",
          rule_functions_[from], aged ? "${real} age, " : "", body(block), count);
      dispatch += fmt::format("    case {}: return {}(v, {}rules);\n", actions_[from],
                              rule_functions_[from], aged ? "age, " : "");
    }
    out_.set_flag("rules", !functions.empty());
    out_.set("most_rules", std::to_string(most));
    out_.set("rules", functions);
    out_.set("dispatch", dispatch);
  }

  // Writes the first rule or, as one loop, the many that its `*` makes. Gives their number.
  size_t write_line(std::span<const Rule> rules, size_t place, Block& block) const {
    constexpr size_t least_for_loop = 4;
    const Rule& rule = rules[0];
    const Condition& condition = sections_.conditions[&rule - model_.rules.data()];
    const auto end = std::ranges::find_if(
        rules, [&](const Rule& next) { return next.statement != rule.statement; });
    const std::span line(rules.begin(), end);
    if (line.size() < least_for_loop) {
      write_rule(rule, condition, place, block);
      return 1;
    }
    uint64_t targets = 0;
    for (const Rule& pair : line) targets |= uint64_t{1} << pair.to;
    block.remark(fmt::format("rule {} -> * when {}", model_.actions[rule.from].name, rule.text));
    block.line(fmt::format("$switch_to_each(rules + {}, UINT64_C({:#x}), {});", place, targets,
                           block.condition(condition, 6)));
    return line.size();
  }

  void write_rule(const Rule& rule, const Condition& condition, size_t place, Block& block) const {
    block.remark(fmt::format("rule {} -> {} when {}", model_.actions[rule.from].name,
                             model_.actions[rule.to].name, rule.text));
    const std::string fires = block.condition(condition, 6);
    const bool fits = actions_[rule.to].size() + fires.size() < 56;
    block.line(fmt::format("rules[{}] = $switch_to({},{}{});", place, actions_[rule.to],
                           fits ? " " : "\n      ", fires));
  }

  void write_log_densities() {
    Block block(plan_, locals_, model_.evidence);
    // The arguments come first, where the processor can overlap their work.
    for (const size_t o : sections_.observed) {
      for (const Observation& law : model_.outputs[o].observations) {
        for (const NodeId id : law.arguments) {
          if (block.needs(id)) block.compute(id);
        }
      }
    }
    for (size_t a = 0; a < actions_.size(); ++a) {
      for (const size_t o : sections_.observed) {
        const Output& output = model_.outputs[o];
        block.remark(fmt::format("observe {}: {} ~ {}", model_.actions[a].name, output.name,
                                 output.observations[a].text));
      }
      block.line(fmt::format("e[{}] = {};", actions_[a], block.value(model_.evidence[a])));
    }
    out_.set("log_densities", body(block));
  }

  void write_usable() {
    Block block(plan_, locals_, sections_.usable);
    for (size_t a = 0; a < actions_.size(); ++a) {
      const std::string usable = block.value(sections_.usable[a], Type::Flag);
      block.line(usable == "1"
                     ? fmt::format("kept[{0}] = weights[{0}];", actions_[a])
                     : fmt::format("kept[{0}] = ({1}) ? weights[{0}] : 0;", actions_[a], usable));
    }
    out_.set("usable", body(block));
  }

  void write_expected() {
    Block block(plan_, locals_, sections_.means);
    auto mean = sections_.means.begin();
    for (const size_t o : sections_.observed) {
      const Output& output = model_.outputs[o];
      for (const std::string& action : actions_) {
        block.line(fmt::format("means[{}] = {};", action, block.value(*mean++)));
      }
      std::string average = "$average(weights, means)";
      if (std::ranges::count(output.observations, "von_mises", &Observation::family) > 0) {
        const Unit radian = Unit::try_parse("rad").value();
        const double unit = output.unit.same_dimension(radian) ? output.unit.in(radian) : 1;
        average = fmt::format("$average_angle(weights, means, {})", literal(unit, plan_.single));
      }
      // Codes have no mean.
      if (std::ranges::count(output.observations, "categorical", &Observation::family) > 0)
        average = "means[$likeliest(weights)]";
      block.line(fmt::format("out.{} = {};", plan_.output_fields[o], average));
    }
    out_.set("expected", body(block));
  }

  void write_draws() {
    std::string cases;
    bool reads_values = false;
    bool draws = false;
    for (size_t a = 0; a < actions_.size(); ++a) {
      Block block(plan_, locals_, sections_.draws[a], {}, 6);
      auto draw = sections_.draws[a].begin();
      for (const size_t o : sections_.observed) {
        block.line(fmt::format("out.{} = {};", plan_.output_fields[o], block.value(*draw++)));
      }
      const bool last = a + 1 == actions_.size();
      cases += fmt::format("    {}: {{\n{}      break;\n    }}\n",
                           last ? "default /* " + actions_[a] + " */" : "case " + actions_[a],
                           block.text());
      reads_values |= block.reads_values();
      draws |= block.draws();
    }
    out_.set("draw",
             fmt::format("{}{}  switch ((int)action) {{\n{}  }}",
                         reads_values ? "" : "  (void)v;\n", draws ? "" : "  (void)rng;\n", cases));

    std::string copies;
    for (const size_t o : sections_.observed) {
      if (const auto column = model_.outputs[o].column) {
        copies +=
            fmt::format("  f->{} = drawn.{};\n", plan_.fields[*column], plan_.output_fields[o]);
      }
    }
    out_.set("write_drawn", copies);
  }

  const Plan& plan_;
  const Model& model_;
  const Sections& sections_;
  const std::vector<std::string>& actions_;
  Expander& out_;
  std::vector<std::string> rule_functions_;
  Scope locals_;
};

}  // namespace

void write_functions(const Plan& plan, const std::vector<std::string>& actions, Expander& out) {
  Functions(plan, actions, out).write();
}

}  // namespace pilot::c
