// What the rules say, and which of them to believe.
#include <algorithm>
#include <cmath>

#include "api/report/charts.hpp"
#include "api/report/diagrams.hpp"
#include "api/report/rule_chart.hpp"
#include "api/report/sections.hpp"
#include "api/report/wording.hpp"

namespace pilot {
namespace {

constexpr size_t most_findings = 20;
constexpr size_t most_recurrences = 150;
constexpr size_t rule_text_bytes = 400'000;

Html gain_text(double gain) {
  if (!std::isfinite(gain)) return {"not finite"};
  return {(gain < 0 ? "−" : "+") + count_text(std::fabs(gain))};
}

Html tiles(const Study& study) {
  Html all;
  const auto tile = [&](const auto& value, const std::string& name) {
    all += html("<div><b>{}</b><small>{}</small></div>", value, name);
  };
  const Figures& figures = study.figures();
  tile(counted(double(study.seen.rules.size()), "rule"),
       "with " + counted(double(study.policy.size()), "comparison"));
  if (study.fits.size() > 1) {
    tile(gain_text(study.fits[0].training.log_likelihood - study.fits[1].training.log_likelihood),
         "log-likelihood over constant rates");
  }
  if (const CrossValidation* folds = study.sources.folds) {
    const Pooled& gain = folds->pooled[1].policy_gain;
    tile(gain_text(gain.value),
         fmt::format("the same, held out ({} to {})", gain_text(gain.low).markup,
                     gain_text(gain.high).markup));
  }
  if (figures.accuracy) tile(percent_text(*figures.accuracy), "of labels match the rules alone");
  if (figures.overall_kappa) tile(decimal(figures.overall_kappa, 2), "Cohen's kappa");
  if (figures.log_likelihood)
    tile(decimal(figures.log_likelihood, 3), "log-likelihood of a frame's outputs");
  return html(R"(<div class="tiles">{}</div>)", all);
}

Html estimate_items(const std::vector<Estimate>& estimates) {
  Html items;
  for (const Estimate& estimate : estimates) {
    items +=
        html("<li{}>{}: {}", Html{estimate.interval.excludes_value() ? R"( class="warn")" : ""},
             estimate_name(estimate), estimate_text(estimate));
  }
  return estimates.empty() ? items : html(R"(<ul class="numbers">{}</ul>)", items);
}

Html recurrence_items(const Study& study, const Line& line) {
  if (study.sources.folds == nullptr) return {};
  const size_t folds = study.sources.folds->folds.size();
  Html items;
  for (const Recurrence& one : study.sources.folds->recurrences) {
    if (one.line.rules != line.rules) continue;
    const std::string verdict = one.is_doubtful(folds) ? "doubtful"
                                : one.related == folds ? "stable"
                                                       : "likely";
    items +=
        html(R"(<li><b class="badge {0}">{0}</b> <code>{1}</code>: found in {2} of {3} folds{4})",
             verdict, one.text, one.found, folds, recurrence_details(one));
  }
  return items.markup.empty() ? items : html(R"(<ul class="numbers">{}</ul>)", items);
}

Html rule_text(const Study& study, const RuleUse& use) {
  const Model& policy = study.policy;
  const Line& line = use.line;
  return html(R"(<div><h3>{} → {} <small>line {}</small></h3><p>{}</p><pre>{}</pre>{}{}{}</div>)",
              chip(policy, line.from), chip(policy, line.to), line_number(policy, line),
              sentence(policy, line), line.first(policy).text, recurrence_items(study, line),
              note(use_text(policy, study.seen, use)), estimate_items(use.estimates));
}

Html pooled_cell(const std::optional<Pooled>& figure, int decimals) {
  if (!figure) return {"–"};
  return html("{}<br><small>{} to {}</small>", decimal(figure->value, decimals),
              decimal(figure->low, decimals), decimal(figure->high, decimals));
}

Html pooled_table(const CrossValidation& result) {
  std::vector<std::string> heads{"Held out", "Total log-likelihood", "The policy gains"};
  const bool labelled = result.pooled[0].accuracy.has_value();
  if (labelled) heads.insert(heads.end(), {"Accuracy", "Kappa"});
  Listing table(heads);
  for (const PooledFit& fit : result.pooled) {
    std::vector cells{escaped(fit.name), pooled_cell(fit.log_likelihood, 1),
                      &fit == result.pooled.data() ? Html() : pooled_cell(fit.policy_gain, 1)};
    if (labelled)
      cells.insert(cells.end(), {pooled_cell(fit.accuracy, 3), pooled_cell(fit.overall_kappa, 3)});
    table.add(cells);
  }
  return table.whole();
}

}  // namespace

Html summary_section(const Study& study) {
  std::vector<std::string> found = findings(study.policy, study.seen);
  size_t outside = 0;
  const auto count = [&](const auto& uses) {
    for (const auto& use : uses)
      outside +=
          std::ranges::count_if(use.estimates, &Interval::excludes_value, &Estimate::interval);
  };
  count(study.seen.rules);
  count(study.seen.actions);
  if (outside > 0) {
    found.insert(found.begin(),
                 fmt::format("{} of the policy {} outside the interval that this data supports.",
                             counted(double(outside), "number"), outside == 1 ? "lies" : "lie"));
  }
  // A policy of constant chances is its own baseline.
  const auto poor = shortfall(study.fits[0], {study.fits.begin() + 1, study.fits.end()},
                              study.policy.evidence.empty());
  if (poor && study.policy.size() > 0) {
    found.insert(found.begin(), fmt::format("The rules do no better than a baseline on {} data.",
                                            study.fits[0].held_out ? "the held-out" : "this"));
  }
  Html items;
  for (const std::string& finding : std::span(found).first(std::min(found.size(), most_findings)))
    items += html("<li>{}", finding);
  if (found.size() > most_findings)
    items +=
        html("<li>{} more, which <code>pilot explain</code> lists.", found.size() - most_findings);
  Html result = tiles(study);
  if (!poor && study.fits.size() > 1 && study.figures().overall_kappa.value_or(1) < 0.2) {
    result += note(
        "Running by themselves, rules of chance seldom keep step with the labels. Judge these by "
        "the log-likelihood and the durations, and not by accuracy or kappa.");
  }
  if (study.sources.folds != nullptr)
    result += html(R"(<p class="verdict">{}</p>)", folds_verdict(*study.sources.folds));
  return found.empty() ? result : result += html(R"(<ul class="findings">{}</ul>)", items);
}

Html actions_section(const Study& study, Gallery& gallery) {
  const Model& policy = study.policy;
  const auto& kappas = study.figures().kappa;
  std::vector<std::string> heads{"Action", "Frames", "Visits", "Frames a visit"};
  if (!kappas.empty()) heads.emplace_back("Kappa");
  Listing uses(heads);
  Listing laws({"Action", "How its outputs are distributed"}, 2);
  for (size_t a = 0; a < policy.actions.size(); ++a) {
    const ActionUse& use = study.seen.actions[a];
    std::vector<Html> cells{chip(policy, a),
                            {count_text(use.frames)},
                            {count_text(use.visits)},
                            {use.never_occurs() ? "–" : count_text(use.frames / use.visits)}};
    const auto kappa = std::ranges::find(kappas, policy.actions[a].name,
                                         [](const auto& entry) { return entry.first; });
    if (!kappas.empty()) cells.push_back(decimal(kappa == kappas.end() ? NAN : kappa->second, 3));
    uses.add(cells);
    Html lines;
    for (const Output& output : policy.outputs) {
      if (!output.observations.empty())
        lines += html("<code>{} ~ {}</code><br>", output.name, output.observations[a].text);
    }
    laws.add({chip(policy, a), lines += estimate_items(use.estimates)});
  }
  const Html caption =
      html("{} {}",
           fits_a_ring(policy)
               ? "A box gives an action's share of the frames, and an arrow how often that switch "
                 "occurs."
               : "The switches between each pair of actions, shaded by their share of the row.",
           basis_text(policy, study.seen));
  return html(R"(<div class="row">{}{}</div>{})",
              gallery.show(state_diagram(policy, study.seen), caption), uses.whole(),
              policy.evidence.empty() ? Html() : laws.whole());
}

Html rules_section(const Study& study, Gallery& gallery) {
  if (study.listed.empty()) return {"<p>The policy has no rules, so the action never changes.</p>"};
  Html cards = note(
      "The rules out of an action are tried in this order, and the first that fires decides. In a "
      "chart, the line is the whole rule's chance as one quantity varies and all else is as in the "
      "data. The dots are the share of tries on which it fired; their intervals take frames as "
      "independent. A softness is how gradually a comparison turns, and not an uncertainty.");
  cards += note(sample_text(study.seen));
  size_t shown = 0;
  size_t bytes = 0;
  for (const size_t rule : study.listed) {
    const RuleUse& use = study.seen.rules[rule];
    const Html text = rule_text(study, use);
    if (bytes + text.markup.size() > rule_text_bytes) continue;
    bytes += text.markup.size();
    ++shown;
    Html charts;
    for (size_t i = 0; i < study.curves[rule].size(); ++i)
      charts += gallery.show(rule_chart(study.policy, use.line, study.curves[rule][i], i + 1));
    cards += html("<article class=\"card{}\" id=\"line-{}\">{}{}</article>\n",
                  charts.markup.empty()            ? ""
                  : study.curves[rule].size() == 1 ? " charted"
                                                   : " charted several",
                  line_number(study.policy, use.line), text, charts);
  }
  Html rest;
  if (shown < study.seen.rules.size()) {
    rest += html("<p>The page has no room for {}; <code>pilot explain</code> lists all.</p>",
                 counted(double(study.seen.rules.size() - shown), "more rule"));
  }
  if (study.curves_left_out > 0) {
    rest += html("<p>The rules that fired least go without {}.</p>",
                 counted(double(study.curves_left_out), "chart"));
  }
  return html(R"(<div class="cards">{}</div>{})", cards, rest);
}

Html folds_section(const Study& study, Gallery& gallery) {
  if (study.sources.folds == nullptr) return {};
  const CrossValidation& result = *study.sources.folds;
  std::array<std::vector<GroupFit>, 2> groups;
  Listing folds({"Fold", "Groups held out", "Comparisons", "Gain over constant rates"}, 2);
  for (const Fold& fold : result.folds) {
    for (size_t i = 0; i < groups.size(); ++i)
      groups[i].insert(groups[i].end(), fold.by_group[i].begin(), fold.by_group[i].end());
    Html names;
    for (const std::string& name : fold.held_out)
      names += html("{}{}", names.markup.empty() ? "" : ", ", name);
    folds.add({html("{}", &fold - result.folds.data() + 1), names, html("{}", fold.policy.size()),
               decimal(fold.assessed[0].held_out->log_likelihood -
                           fold.assessed[1].held_out->log_likelihood,
                       1)});
  }
  Html section = note(fmt::format(
      "The whole search ran again {} times, each time without some of the {} groups, and its rules "
      "were scored on those. The intervals are 95 %, over groups.",
      result.folds.size(), groups[0].size()));
  section += html(R"(<div class="row">{}{}</div>)", pooled_table(result),
                  gallery.show(held_out_chart(result)));
  Html charts;
  if (!result.recurrences.empty()) {
    const size_t count = std::min(result.recurrences.size(), most_recurrences);
    charts += gallery.show(
        stability_chart(study.policy, std::span(result.recurrences).first(count),
                        result.folds.size()),
        html("Each comparison of the policy, and the range of its number over the folds. One that "
             "the "
             "sketch spells out is in every fold.{}",
             count < result.recurrences.size() ? fmt::format(" These are the first {}.", count)
                                               : ""));
  }
  section +=
      html(R"(<div class="row">{}{}</div>)", charts,
           gallery.show(group_chart("held-out-groups", groups[0], groups[1]),
                        {"The gain over constant rates of each group, while it was held out."}));
  return section += folds.whole();
}

}  // namespace pilot
