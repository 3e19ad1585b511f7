#include "api/jobs/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/report/wording.hpp"
#include "api/show/json.hpp"
#include "api/show/policy.hpp"
#include "runtime/data/csv/text.hpp"

namespace pilot::jobs {
namespace {

Json pairs_json(const Model& policy, const Explanation& seen, const Line& line) {
  Json list = Json::array();
  for (const size_t i : fired_rules(seen, line)) {
    const auto [tried, fired, predicted] = seen.hindsight.counts[i];
    list.push_back({{"from", end_name(policy, policy.rules[i].from)},
                    {"to", end_name(policy, policy.rules[i].to)},
                    {"tried", tried},
                    {"fired", fired},
                    {"predicted", predicted}});
  }
  return list;
}

Json estimates_json(const std::vector<Estimate>& estimates) {
  constexpr std::array kinds{"threshold",  "softness", "chance",   "certain_threshold",
                             "argument",   "rate",     "doubling", "halving",
                             "multiplier", "exponent", "constant", "coefficient"};
  Json list = Json::array();
  for (const auto& [kind, of, interval, unit] : estimates) {
    list.push_back({{"kind", kinds[static_cast<size_t>(kind)]},
                    {"of", of},
                    {"value", interval.value},
                    {"low", interval.low},
                    {"high", interval.high},
                    {"best", interval.best},
                    {"outside", interval.excludes_value()},
                    {"unit", unit}});
  }
  return list;
}

Json as_json(const Model& policy, const Table& table, const Explanation& seen) {
  Json object{{"frames", table.rows()}, {"episodes", table.episodes.size()}};
  if (seen.log_likelihood) object["total_log_likelihood"] = *seen.log_likelihood;
  object["rules"] = Json::array();
  for (const RuleUse& use : seen.rules) {
    Json rule = rule_json(policy, use.line);
    rule.update({{"tried", use.tried},
                 {"fired", use.fired},
                 {"forbidden", use.forbidden},
                 {"predicted", use.predicted},
                 {"can_fire", use.can_fire},
                 {"never_fires", use.never_fires()}});
    if (use.gain) rule["gain"] = *use.gain;
    if (use.line.rules.size() > 1) rule["pairs"] = pairs_json(policy, seen, use.line);
    rule["numbers"] = estimates_json(use.estimates);
    object["rules"].push_back(std::move(rule));
  }
  for (size_t a = 0; a < policy.actions.size(); ++a) {
    const ActionUse& use = seen.actions[a];
    object["actions"][policy.actions[a].name] = {{"frames", use.frames},
                                                 {"visits", use.visits},
                                                 {"reachable", use.reachable},
                                                 {"can_leave", use.can_leave},
                                                 {"numbers", estimates_json(use.estimates)}};
  }
  if (seen.sample.frames > 0)
    object["intervals"] = {{"frames", seen.sample.frames}, {"groups", seen.sample.groups}};
  object["impossible_switches"] = seen.hindsight.impossible_switches;
  object["findings"] = findings(policy, seen);
  return object;
}

std::string estimate_lines(const std::vector<Estimate>& estimates) {
  std::string text;
  for (const Estimate& estimate : estimates)
    text += fmt::format("    {}: {}\n", estimate_name(estimate), estimate_text(estimate));
  return text;
}

std::string as_text(const Model& policy, const Table& table, const Explanation& seen) {
  const auto frames = static_cast<double>(table.frames());
  std::string text = fmt::format(
      "{} in {}. {}\n", counted(static_cast<double>(table.rows()), "frame"),
      counted(static_cast<double>(table.episodes.size()), "episode"), basis_text(policy, seen));
  if (seen.sample.frames > 0) text += sample_text(seen) + "\n";
  for (const RuleUse& use : seen.rules) {
    text +=
        fmt::format("\n{}\n  {}\n  {}\n{}", rule_name(policy, use.line), sentence(policy, use.line),
                    use_text(policy, seen, use), estimate_lines(use.estimates));
  }
  text += "\nActions\n";
  for (size_t a = 0; a < policy.actions.size(); ++a) {
    const ActionUse& use = seen.actions[a];
    text += fmt::format("  {}: {} of the frames, in {}{}\n{}", policy.actions[a].name,
                        percent_text(use.frames / frames), counted(use.visits, "visit"),
                        use.can_leave ? "" : "; no rule leaves it", estimate_lines(use.estimates));
  }
  const auto found = findings(policy, seen);
  if (!found.empty()) text += fmt::format("\nFindings\n  {}\n", fmt::join(found, "\n  "));
  return text;
}

bool tests_levels(const Comparison& comparison) {
  return comparison.expr.is_call("(in)") ||
         std::ranges::count(comparison.expr.args, Expr::Kind::Text, &Expr::kind) > 0;
}

std::optional<size_t> label_at(const Table& table, size_t frame) {
  if (table.labels.empty() || table.labels[frame] == unlabelled) return std::nullopt;
  return static_cast<uint8_t>(table.labels[frame]);
}

Json as_json(const Model& policy, const Table& table, size_t frame, const Moment& now) {
  const auto name = [&](std::optional<size_t> a) {
    return a ? Json(policy.actions[*a].name) : Json();
  };
  const Episode& episode = table.episode_of(frame);
  Json object{{"episode", episode.name},
              {"frame", frame - episode.begin},
              {"place", table.place(frame)},
              {"filled", !table.is_row(frame)},
              {"before", name(now.before)},
              {"action", name(now.action)},
              {"label", name(label_at(table, frame))},
              {"rule", now.deciding_rule ? rule_json(policy, *now.deciding_rule) : Json()},
              {"rules", Json::array()},
              {"stays", now.stays},
              {"values", Json::object()}};
  for (size_t a = 0; a < now.p.size(); ++a) object["p"][policy.actions[a].name] = now.p[a];
  for (const Moment::Try& tried : now.tries) {
    Json rule = rule_json(policy, tried.line);
    rule.update(
        {{"fires", tried.fires}, {"decides", tried.decides}, {"comparisons", Json::array()}});
    for (const auto& [comparison, left, right, p] : tried.tests) {
      Json test{{"text", print(comparison->expr)}, {"p", p}};
      if (!tests_levels(*comparison))
        test.update({{"left", left}, {"right", right}, {"unit", comparison->shown.text()}});
      rule["comparisons"].push_back(std::move(test));
    }
    object["rules"].push_back(std::move(rule));
  }
  for (const auto& [what, value, text] : now.readings)
    object["values"][what->name] = text && !std::isnan(value) ? Json(*text) : Json(value);
  return object;
}

std::string reading_text(const Moment::Reading& reading) {
  if (reading.text && !std::isnan(reading.value))
    return reading.text->empty() ? "another text" : quote(*reading.text);
  if (reading.what->condition) return "p = " + number_text(reading.value);
  const double thousandth = std::fabs(reading.value) > 1e7 ? 0.1 : infinity;
  return with_unit(number_text(reading.value, thousandth), reading.what->unit.text());
}

std::string verdict(const Model& policy, const Moment& now) {
  const std::string& action = policy.actions[now.action].name;
  if (!now.before) return fmt::format("The episode starts in {}; no rule applies yet.", action);
  if (now.deciding_rule) {
    return fmt::format("{} decided.\n  {}", rule_name(policy, *now.deciding_rule),
                       sentence(policy, *now.deciding_rule));
  }
  if (now.action == *now.before) return fmt::format("No rule decided, so {} stays.", action);
  return fmt::format("The likeliest action changes from {} to {}, though by no rule on this frame.",
                     policy.actions[*now.before].name, action);
}

std::string as_text(const Model& policy, const Table& table, size_t frame, const Moment& now) {
  const Episode& episode = table.episode_of(frame);
  std::string text = fmt::format("Frame {} of episode {} ({}{})\n{}\n\nAction\n",
                                 frame - episode.begin, csv::shown(episode.name),
                                 table.is_row(frame) ? "" : "missing, in the gap before ",
                                 table.place(frame), verdict(policy, now));
  for (size_t a = 0; a < now.p.size(); ++a) {
    text += fmt::format("  {}: p = {}{}\n", policy.actions[a].name, number_text(now.p[a]),
                        label_at(table, frame) == a ? " (the label)" : "");
  }
  if (now.before)
    text += fmt::format("\nRules out of {}, in order\n", policy.actions[*now.before].name);
  for (const Moment::Try& tried : now.tries) {
    text +=
        fmt::format("  {}: fires with p = {}, decides with p = {}\n", rule_name(policy, tried.line),
                    number_text(tried.fires), number_text(tried.decides));
    for (const auto& [comparison, left, right, p] : tried.tests) {
      const double apart = left == right ? infinity : std::fabs(left - right);
      const std::string sides =
          fmt::format("{} against {}, ", number_text(left, apart),
                      with_unit(number_text(right, apart), comparison->shown.text()));
      text += fmt::format("    {}: {}p = {}\n", print(comparison->expr),
                          tests_levels(*comparison) ? "" : sides, number_text(p));
    }
  }
  if (now.before) text += fmt::format("  none fires with p = {}\n", number_text(now.stays));
  if (!now.readings.empty()) text += "\nValues\n";
  for (const Moment::Reading& reading : now.readings)
    text += fmt::format("  {}: {}\n", reading.what->name, reading_text(reading));
  return text;
}

}  // namespace

Json to_json(const Explained& explained) {
  const auto& [policy, table] = *explained.loaded;
  if (const auto* now = std::get_if<Moment>(&explained.found))
    return as_json(policy, table, explained.frame, *now);
  return as_json(policy, table, std::get<Explanation>(explained.found));
}

std::string to_text(const Explained& explained) {
  const auto& [policy, table] = *explained.loaded;
  if (const auto* now = std::get_if<Moment>(&explained.found))
    return as_text(policy, table, explained.frame, *now);
  return as_text(policy, table, std::get<Explanation>(explained.found));
}

}  // namespace pilot::jobs
