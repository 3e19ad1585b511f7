#include "api/show/policy.hpp"

#include <algorithm>

#include "api/report/diagrams.hpp"
#include "api/report/wording.hpp"
#include "api/show/json.hpp"

namespace pilot::jobs {

Json rule_json(const Model& policy, const Line& line) {
  return {{"from", end_name(policy, line.from)},
          {"to", end_name(policy, line.to)},
          {"line", line_number(policy, line)},
          {"condition", line.first(policy).text},
          {"sentence", sentence(policy, line)}};
}

Json rules_json(const Model& policy) {
  std::vector<Line> lines = lines_of(policy);
  std::ranges::stable_sort(lines, {},
                           [&](const Line& line) { return line.first(policy).statement; });
  Json list = Json::array();
  for (const Line& line : lines) list.push_back(rule_json(policy, line));
  return list;
}

std::string policy_card(const Model& policy) {
  Html rules;
  for (const Json& rule : rules_json(policy)) {
    const std::string code =
        fmt::format("rule {} -> {} when {}", rule["from"].get<std::string>(),
                    rule["to"].get<std::string>(), rule["condition"].get<std::string>());
    rules += html("<li><code>{}</code><br>{}</li>", code, rule["sentence"].get<std::string>());
  }
  return html(
             "<div>{}<ul>{}</ul><details><summary>The whole "
             "policy</summary><pre>{}</pre></details></div>",
             state_diagram(policy).svg, rules, policy.program.source->text)
      .markup;
}

}  // namespace pilot::jobs
