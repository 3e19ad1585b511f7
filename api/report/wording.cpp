#include "api/report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace pilot {
namespace {

class Sentence {
 public:
  explicit Sentence(const Rule& rule) : rule_(rule) {}

  std::string condition(const Expr& expr, bool negated = false) const {
    if (expr.is_call("not")) return condition(expr.args[0], !negated);
    if (expr.is_comparison()) return comparison(expr, negated);
    if (expr.is_call("missing"))
      return print(expr.args[0]) + (negated ? " is present" : " is missing");
    if (expr.is_call("chance"))
      return "a chance of " + chance(expr) + (negated ? " fails" : " comes up");
    if (!is_connective(expr)) return print(expr) + (negated ? " does not hold" : " holds");
    const auto part = [&](const Expr& arg) {
      const std::string text = condition(arg);
      return is_connective(arg) && arg.text != expr.text ? "(" + text + ")" : text;
    };
    const std::string text = part(expr.args[0]) + " " + expr.text + " " + part(expr.args[1]);
    return negated ? "it is not so that (" + text + ")" : text;
  }

  static std::string chance(const Expr& expr) {
    const auto p = literal_value(expr.args[0]);
    return p && expr.args[0].unit.text.empty() ? number_text(100 * *p) + " %"
                                               : side(expr.args[0], {});
  }

 private:
  static bool is_connective(const Expr& expr) { return expr.is_call("and") || expr.is_call("or"); }

  static std::string side(const Expr& expr, const std::string& unit) {
    if (!literal_value(expr)) return print(expr);
    const Expr& size = expr.args.empty() ? expr : expr.args[0];
    return with_unit((expr.args.empty() ? "" : "-") + size.text,
                     size.unit.text.empty() ? unit : size.unit.text);
  }

  std::string comparison(const Expr& expr, bool negated) const {
    static const std::map<std::string, std::string> words{
        {">", "above "},    {"<", "below "}, {">=", "at least "},
        {"<=", "at most "}, {"==", ""},      {"!=", "other than "}};
    const auto found = std::ranges::find(rule_.comparisons, expr, &Comparison::expr);
    const std::string unit = found == rule_.comparisons.end() ? "" : found->unit.text();
    return fmt::format(
        "{} is {}{}{}{}", side(expr.args[0], unit), negated ? "not " : "", words.at(expr.text),
        side(expr.args[1], unit),
        expr.args.size() > 2 ? " (give or take " + side(expr.args[2], unit) + ")" : "");
  }

  const Rule& rule_;
};

}  // namespace

std::string number_text(double value, double resolution) {
  if (std::isnan(value)) return "missing";
  const double needed = std::ceil(std::log10(std::fabs(value) / resolution)) + 2;
  const double whole = std::fabs(value) < 1e7 ? std::ceil(std::log10(std::fabs(value) + 1)) : 0;
  const double digits = std::min(std::fmax(std::fmax(needed, whole), 4), 15.0);
  return fmt::format("{:.{}g}", value + 0.0, static_cast<int>(digits));
}

std::string count_text(double count) {
  if (count < 9.95) return fmt::format("{:g}", std::round(10 * count) / 10);
  std::string text = fmt::format("{:.0f}", count);
  for (size_t end = text.size(); end > 3;) text.insert(end -= 3, ",");
  return text;
}

std::string counted(double count, std::string_view noun) {
  const std::string text = count_text(count);
  return fmt::format("{} {}{}", text, noun, text == "1" ? "" : "s");
}

std::string percent_text(double share) { return fmt::format("{:.1f} %", 100 * share); }

std::string with_unit(const std::string& number, const std::string& unit) {
  return unit.empty() || number == "missing" ? number : number + " " + unit;
}

std::string pair_text(const Model& policy, const Rule& rule, std::string_view arrow) {
  return fmt::format("{} {} {}", policy.actions[rule.from].name, arrow,
                     policy.actions[rule.to].name);
}

size_t line_of(const Model& policy, const Rule& rule) {
  return policy.program.statements[rule.statement].span.line();
}

std::string rule_name(const Model& policy, size_t i) {
  return fmt::format("{} (line {})", pair_text(policy, policy.rules[i]),
                     line_of(policy, policy.rules[i]));
}

std::string sentence(const Model& policy, const Rule& rule) {
  const Expr& condition = policy.program.statements[rule.statement].head.values[0];
  const std::string start =
      fmt::format("In {}, {}", policy.actions[rule.from].name,
                  rule.from == rule.to ? "stay" : "switch to " + policy.actions[rule.to].name);
  if (condition == name_expr("true")) return start + " on every frame.";
  const auto by_chance = [](const Expr& expr) {
    return " with a chance of " + Sentence::chance(expr) + " a frame";
  };
  if (condition.is_call("chance")) return start + by_chance(condition) + ".";
  for (const size_t i : {1, 0}) {
    if (!condition.is_call("and") || !condition.args[i].is_call("chance")) continue;
    return start + by_chance(condition.args[i]) + " while " +
           Sentence(rule).condition(condition.args[1 - i]) + ".";
  }
  return start + " when " + Sentence(rule).condition(condition) + ".";
}

std::string use_text(const RuleUse& use) {
  if (use.tried < 0.05) return "Never tried.";
  std::string counts =
      fmt::format("Fired on {} of {}; its probabilities predict {}.", count_text(use.fired),
                  counted(use.tried, "frame"), count_text(use.predicted));
  if (!use.gain) return counts;
  if (std::isinf(*use.gain)) return counts + " A constant rate could not explain the data.";
  return fmt::format("{} It {} {} {} the log-likelihood, against a constant rate.", counts,
                     *use.gain < 0 ? "takes" : "adds", count_text(std::fabs(*use.gain)),
                     *use.gain < 0 ? "from" : "to");
}

std::string estimate_name(const Estimate& estimate) {
  constexpr std::array starts{"threshold on ", "softness on ", "chance", "threshold on ", ""};
  return starts[static_cast<size_t>(estimate.kind)] + estimate.of;
}

std::string estimate_text(const Estimate& estimate) {
  const auto [value, low, high] = estimate.interval;
  const auto end = [width = high - low](double at) { return number_text(at, width); };
  const std::string range = std::isinf(low) && std::isinf(high) ? ""
                            : std::isinf(low)                   ? "up to " + end(high)
                            : std::isinf(high)                  ? "from " + end(low) + " up"
                                               : "from " + end(low) + " to " + end(high);
  const bool gap = estimate.kind == Estimate::Kind::Gap;
  return fmt::format("{} ({})", with_unit(fmt::format("{:.15g}", value), estimate.unit),
                     range.empty() || (!gap && low == 0 && std::isinf(high))
                         ? "the data does not pin it down"
                     : gap ? "decides the same " + range
                           : "95 % interval " + range);
}

std::string basis_text(const Model& policy, const Explanation& seen) {
  if (policy.evidence.empty()) {
    return seen.labelled ? "Counts follow the labels."
                         : "With no labels and no outputs, counts are those of the rules alone.";
  }
  return seen.labelled ? "Counts follow the labels, and the outputs where there is no label."
                       : "Counts are expected values, given the outputs.";
}

std::vector<std::string> findings(const Model& policy, const Explanation& seen) {
  std::vector<std::string> found = seen.notes;
  if (seen.log_likelihood && std::isinf(*seen.log_likelihood))
    found.emplace_back(
        "Some outputs are impossible under the policy; `pilot eval` names the first.");
  if (const size_t count = seen.hindsight.impossible_switches; count > 0) {
    found.push_back(fmt::format("On {}, the rules make the labelled action impossible.",
                                counted(static_cast<double>(count), "frame")));
  }
  for (size_t a = 0; a < policy.actions.size(); ++a) {
    const std::string& name = policy.actions[a].name;
    if (!seen.actions[a].reachable) {
      found.push_back(name + " is unreachable: no rules lead to it from the start.");
    } else if (seen.actions[a].never_occurs()) {
      found.push_back(name + " never occurs in this data.");
    }
  }
  for (size_t i = 0; i < policy.rules.size(); ++i) {
    const RuleUse& use = seen.rules[i];
    if (!use.can_fire) {
      found.push_back(rule_name(policy, i) + " can never fire: " +
                      (seen.actions[policy.rules[i].from].reachable
                           ? "an earlier rule always does."
                           : "its action is unreachable."));
    } else if (use.never_fires()) {
      found.push_back(rule_name(policy, i) + " never fires in this data.");
    } else if (use.gain && *use.gain < 1) {
      found.push_back(rule_name(policy, i) + " does no better than a constant rate.");
    }
  }
  return found;
}

}  // namespace pilot
