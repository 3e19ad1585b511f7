#include "api/report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lang/syntax/rates.hpp"
#include "runtime/metrics/clusters.hpp"
#include "synth/analysis/folds.hpp"

namespace pilot {
namespace {

class Sentence {
 public:
  Sentence(const Model& policy, const Rule& rule) : policy_(policy), rule_(rule) {}

  std::string condition(const Expr& expr, bool negated = false) const {
    if (expr.is_call("not")) return condition(expr.args[0], !negated);
    if (expr.is_comparison()) return comparison(expr, negated);
    if (expr.is_call("(in)")) {
      std::string text = print(expr.args[0]) + (negated ? " is none of " : " is one of ");
      for (size_t i = 1; i < expr.args.size(); ++i)
        text += (i > 1 ? ", " : "") + print(expr.args[i]);
      return text;
    }
    if (expr.is_call("missing"))
      return print(expr.args[0]) + (negated ? " is present" : " is missing");
    if (expr.is_call("chance"))
      return "a chance of " + chance(expr) + (negated ? " fails" : " comes up");
    if (is_rate(expr))
      return fmt::format("a chance {} ({})", negated ? "fails" : "comes up", how_often(expr));
    if (!is_connective(expr)) return print(expr) + (negated ? " does not hold" : " holds");
    const auto part = [&](const Expr& arg) {
      const std::string text = condition(arg);
      return is_connective(arg) && arg.text != expr.text ? "(" + text + ")" : text;
    };
    const std::string text = part(expr.args[0]) + " " + expr.text + " " + part(expr.args[1]);
    return negated ? "it is not so that (" + text + ")" : text;
  }

  // Whether it is a draw that how_often() can put into words.
  bool is_draw(const Expr& expr) const { return expr.is_call("chance") || is_rate(expr); }

  // "with a chance of 5 % a frame", or "about 3 times a minute at speed 50 km/h, doubling with…"
  std::string how_often(const Expr& draw) const {
    if (draw.is_call("chance")) return "with a chance of " + chance(draw) + " a frame";
    using enum Factor::Kind;
    const std::vector<Factor> factors = factors_of(policy_.program, draw);
    const auto base = std::ranges::find(factors, Base, &Factor::kind);
    if (base == factors.end()) return "at a rate of " + print(draw.args[0]);
    const bool several = std::ranges::count_if(factors, [](const Factor& factor) {
                           return factor.kind == Doubling || factor.kind == Halving;
                         }) > 1;
    std::string places;
    std::string changes;
    for (const Factor& factor : factors) {
      if (factor.kind == Other) changes += ", times " + print(*factor.number);
      if (factor.kind == Power) {
        changes +=
            fmt::format(", times {} to the power of {}", print(*factor.of), print(*factor.number));
      }
      if (factor.kind == Times) {
        changes += fmt::format(", {} times as often where {}", side(*factor.number, {}),
                               condition(*factor.of));
      }
      if (factor.kind != Doubling && factor.kind != Halving) continue;
      const Scale scale = scale_of(*factor.of);
      places += (places.empty() ? " at " : " and ") + scale.name + " " + scale.reference;
      changes += fmt::format(
          ", {} with each {} more{}{}", factor.kind == Doubling ? "doubling" : "halving",
          side(*factor.number, scale.unit), several ? " " + scale.name : "", scale.bounds);
    }
    return "about " + frequency(*base->number, factors) + places + changes;
  }

 private:
  // The parts of `clamp(x, low, high) - reference`, of which all but x may be absent.
  struct Scale {
    std::string name;
    std::string unit;
    std::string reference;
    std::string bounds;
  };

  Scale scale_of(const Expr& whole) const {
    const bool shifted = (whole.is_call("-") || whole.is_call("+")) && whole.args.size() == 2 &&
                         literal_value(whole.args[1]);
    const Expr& inner = shifted ? whole.args[0] : whole;
    const bool clamped = inner.is_call("clamp") && inner.args.size() == 3;
    Scale scale{print(clamped ? inner.args[0] : inner)};
    if (const NamedValue* named = policy_.find(scale.name)) scale.unit = named->unit.text();
    scale.reference = shifted ? side(whole.args[1], scale.unit) : with_unit("0", scale.unit);
    if (shifted && whole.is_call("+")) {
      scale.reference =
          scale.reference.starts_with('-') ? scale.reference.substr(1) : "-" + scale.reference;
    }
    if (clamped) {
      scale.bounds =
          fmt::format(" (from {} to {})", side(inner.args[1], {}), side(inner.args[2], scale.unit));
    }
    return scale;
  }

  // Another factor may bring a unit, so a bare number is per frame only if there is none.
  static std::string frequency(const Expr& base, const std::vector<Factor>& factors) {
    static const std::map<std::string, std::string> periods{{"", "a frame"},
                                                            {"1/s", "a second"},
                                                            {"Hz", "a second"},
                                                            {"1/min", "a minute"},
                                                            {"1/h", "an hour"}};
    const auto period = periods.find(base.unit.text);
    if (period == periods.end() ||
        std::ranges::count(factors, Factor::Kind::Other, &Factor::kind) > 0)
      return side(base, {});
    return base.text + " times " + period->second;
  }

  bool is_rate(const Expr& expr) const { return !factors_of(policy_.program, expr).empty(); }

  static std::string chance(const Expr& expr) {
    const auto p = literal_value(expr.args[0]);
    if (!p || !expr.args[0].unit.text.empty()) return side(expr.args[0], {});
    return *p > 1e-15 && *p < 1e-5 ? "1 in " + count_text(1 / *p) : number_text(100 * *p) + " %";
  }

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
        expr.args.size() > 2 ? " (with a softness of " + side(expr.args[2], unit) + ")" : "");
  }

  const Model& policy_;
  const Rule& rule_;
};

// "In A, switch to B"
std::string opening(const Model& policy, const Line& line) {
  const size_t others = policy.actions.size() - 1;
  const size_t matched = line.from && line.to   ? 1
                         : line.from || line.to ? others
                                                : others * (others + 1);
  return fmt::format(
      "In {}, {}{}",
      line.from ? end_name(policy, line.from)
      : line.to ? "any other action"
                : "any action",
      !line.to               ? "switch to each other action"
      : line.from == line.to ? "stay"
                             : "switch to " + end_name(policy, line.to),
      line.rules.size() < matched ? " (unless an earlier rule covers the pair)" : "");
}

// "A -> B (3), C -> B (1)"
std::string pairs_text(const Model& policy, const Explanation& seen, const Line& line) {
  constexpr size_t most = 6;
  const std::vector<size_t> rules = fired_rules(seen, line);
  std::string text;
  for (const size_t i : std::span(rules).first(std::min(rules.size(), most))) {
    text += fmt::format(
        "{}{} -> {} ({})", text.empty() ? "" : ", ", end_name(policy, policy.rules[i].from),
        end_name(policy, policy.rules[i].to), count_text(seen.hindsight.counts[i].fired));
  }
  return rules.size() > most ? fmt::format("{} and {} more", text, rules.size() - most) : text;
}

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

std::string end_name(const Model& policy, std::optional<size_t> action) {
  return action ? policy.actions[*action].name : "*";
}

size_t line_number(const Model& policy, const Line& line) {
  return policy.program.statements[line.first(policy).statement].span.line();
}

std::string rule_name(const Model& policy, const Line& line) {
  return fmt::format("{} -> {} (line {})", end_name(policy, line.from), end_name(policy, line.to),
                     line_number(policy, line));
}

std::string sentence(const Model& policy, const Line& line) {
  const Rule& rule = line.first(policy);
  const Expr& condition = policy.program.statements[rule.statement].head.values[0];
  const std::string start = opening(policy, line);
  const Sentence words(policy, rule);
  if (condition == name_expr("true")) return start + " on every frame.";
  if (words.is_draw(condition)) return start + " " + words.how_often(condition) + ".";
  for (const size_t i : {1, 0}) {
    if (!condition.is_call("and") || !words.is_draw(condition.args[i])) continue;
    const std::string often = words.how_often(condition.args[i]);
    return fmt::format("{} {}{} while {}.", start, often,
                       often.find(',') == std::string::npos ? "" : ",",
                       words.condition(condition.args[1 - i]));
  }
  return start + " when " + words.condition(condition) + ".";
}

std::vector<size_t> fired_rules(const Explanation& seen, const Line& line) {
  const auto fired = [&](size_t i) { return seen.hindsight.counts[i].fired; };
  std::vector<size_t> rules = line.rules;
  std::erase_if(rules, [&](size_t i) { return fired(i) < 0.5; });
  std::ranges::stable_sort(rules, std::greater(), fired);
  return rules;
}

std::string use_text(const Model& policy, const Explanation& seen, const RuleUse& use) {
  if (use.tried < 0.05) return "Never tried.";
  std::string counts =
      fmt::format("Fired on {} of {}; its probabilities predict {}.", count_text(use.fired),
                  counted(use.tried, "frame"), count_text(use.predicted));
  if (use.forbidden > 0) {
    counts += fmt::format(" That counts {} where the labels switch and the rules forbid it.",
                          counted(use.forbidden, "frame"));
  }
  if (const std::string pairs = pairs_text(policy, seen, use.line);
      use.line.rules.size() > 1 && !pairs.empty())
    counts += " It made " + pairs + ".";
  if (!use.gain) return counts;
  if (std::isinf(*use.gain)) return counts + " A constant rate could not explain the data.";
  return fmt::format("{} It {} {} {} the log-likelihood, against a constant rate.", counts,
                     *use.gain < 0 ? "takes" : "adds", count_text(std::fabs(*use.gain)),
                     *use.gain < 0 ? "from" : "to");
}

std::string estimate_name(const Estimate& estimate) {
  constexpr std::array starts{
      "threshold on ", "softness on ",      "chance",           "threshold on ",     "",
      "rate",          "doubling step of ", "halving step of ", "multiplier where ", "exponent of ",
      "constant in ",  "coefficient of "};
  return starts[static_cast<size_t>(estimate.kind)] + estimate.of;
}

std::string estimate_text(const Estimate& estimate) {
  const auto [value, low, high, best] = estimate.interval;
  const auto end = [width = high - low](double at) { return number_text(at, width); };
  const std::string range = std::isinf(low) && std::isinf(high) ? ""
                            : std::isinf(low)                   ? "up to " + end(high)
                            : std::isinf(high)                  ? "from " + end(low) + " up"
                                               : "from " + end(low) + " to " + end(high);
  const bool gap = estimate.kind == Estimate::Kind::Gap;
  const std::string outside =
      !estimate.interval.excludes_value() ? ""
      : std::isnan(best)                  ? "; the policy's number lies outside it"
                         : ", around " + end(best) + "; the policy's number lies outside it";
  return fmt::format("{} ({})", with_unit(fmt::format("{:.15g}", value), estimate.unit),
                     range.empty() || (!gap && low == 0 && std::isinf(high))
                         ? "the data does not pin it down"
                     : gap ? "decides the same " + range
                           : "95 % interval " + range + outside);
}

std::string basis_text(const Model& policy, const Explanation& seen) {
  if (policy.evidence.empty()) {
    return seen.labelled ? "Counts follow the labels."
                         : "With no labels and no outputs, counts are those of the rules alone.";
  }
  return seen.labelled ? "Counts follow the labels, and the outputs where there is no label."
                       : "Counts are expected values, given the outputs.";
}

std::string sample_text(const Explanation& seen) {
  const auto [frames, groups] = seen.sample;
  if (frames == 0) return "";
  const std::string all = counted(static_cast<double>(groups), "group");
  std::string text =
      groups < fewest_groups
          ? "With only " + all +
                ", intervals compare stretches of the data, and say nothing of other groups."
          : "Intervals take the " + all + " as independent, and not their frames.";
  if (frames < seen.hindsight.beliefs.log_likelihood.size())
    text += " They rest on a sample of " + counted(static_cast<double>(frames), "frame") + ".";
  return text;
}

std::string range_text(const Recurrence& recurrence) {
  if (recurrence.numbers.empty()) return "";
  const double low = recurrence.numbers.front();
  const double high = recurrence.numbers.back();
  return with_unit(
      low == high ? fmt::format("at {:g}", low) : fmt::format("from {:g} to {:g}", low, high),
      recurrence.unit);
}

std::string recurrence_details(const Recurrence& recurrence) {
  std::string text = recurrence.numbers.empty() ? "" : "; " + range_text(recurrence);
  if (recurrence.related > recurrence.found)
    text += fmt::format("; in another form in {} more", recurrence.related - recurrence.found);
  return text;
}

std::string folds_verdict(const CrossValidation& result) {
  const size_t folds = result.folds.size();
  const Pooled& gain = result.pooled[1].policy_gain;
  std::string fit =
      fmt::format("On groups that were held out, the rules {} constant rates in log-likelihood.",
                  gain.low > 0    ? "beat"
                  : gain.high < 0 ? "lose to"
                                  : "cannot be told from");
  if (result.recurrences.empty()) return fit;
  size_t stable = 0;
  size_t doubtful = 0;
  for (const Recurrence& one : result.recurrences) {
    stable += one.related == folds ? 1 : 0;
    doubtful += one.is_doubtful(folds) ? 1 : 0;
  }
  const size_t all = result.recurrences.size();
  std::vector<std::string> parts;
  const auto add = [&](size_t count, const std::string& where) {
    if (count > 0)
      parts.push_back(fmt::format("{} {}{}", count, parts.empty() ? "came back " : "", where));
  };
  add(stable, fmt::format("in all {} folds", folds));
  add(all - stable - doubtful, "in most folds");
  add(doubtful, "in half of the folds or fewer: do not rely on what is marked doubtful");
  return fmt::format("{} Of {}, {}.", fit, counted(static_cast<double>(all), "comparison"),
                     fmt::join(parts, ", "));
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
  for (const auto& [pair, count] : seen.forbidden) {
    const auto covers = [ends = pair](const Rule& rule) {
      return std::pair(rule.from, rule.to) == ends;
    };
    if (std::ranges::any_of(policy.rules, covers)) continue;
    found.push_back(fmt::format("No rule leads from {} to {}, as the labels do on {}.",
                                end_name(policy, pair.first), end_name(policy, pair.second),
                                counted(count, "frame")));
  }
  for (size_t a = 0; a < policy.actions.size(); ++a) {
    const std::string& name = policy.actions[a].name;
    if (!seen.actions[a].reachable) {
      found.push_back(name + " is unreachable: no rules lead to it from the start.");
    } else if (seen.actions[a].never_occurs()) {
      found.push_back(name + " never occurs in this data.");
    }
  }
  for (const RuleUse& use : seen.rules) {
    const std::string name = rule_name(policy, use.line);
    if (use.line.catch_all) {
      // It is meant never to fire.
      if (!use.never_fires()) {
        found.push_back(fmt::format("Only the catch-all {} explains the switch on {}.", name,
                                    counted(use.fired, "frame")));
      }
    } else if (!use.can_fire) {
      found.push_back(name + " can never fire: " +
                      (seen.actions[use.line.first(policy).from].reachable
                           ? "an earlier rule always does."
                           : "its action is unreachable."));
    } else if (use.never_fires()) {
      found.push_back(name + " never fires in this data.");
    } else if (use.gain && *use.gain < 1) {
      found.push_back(name + " does no better than a constant rate.");
    }
  }
  return found;
}

}  // namespace pilot
