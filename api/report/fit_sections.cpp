// How well the policy explains the data, and whether its rollouts look like the data.
#include <algorithm>
#include <cmath>

#include "api/report/charts.hpp"
#include "api/report/diagrams.hpp"
#include "api/report/plot.hpp"
#include "api/report/sections.hpp"
#include "api/report/wording.hpp"

namespace pilot {
namespace {

constexpr size_t member_bytes = 100'000;
constexpr size_t most_duration_charts = 24;

Html fit_table(const Study& study, const std::string& title, auto fit_of) {
  std::vector<std::string> heads{title};
  for (const Assessed& one : study.fits) heads.push_back(one.name);
  Listing table(heads);
  const auto row = [&](const std::string& name, std::string_view meaning, int decimals,
                       auto value) {
    if (!std::optional(value(fit_of(study.fits[0])))) return;
    std::vector cells{html("<code>{}</code> <small>{}</small>", name, meaning)};
    for (const Assessed& one : study.fits) cells.push_back(decimal(value(fit_of(one)), decimals));
    table.add(cells);
  };
  row("total_log_likelihood", "of the outputs and the labels", 1,
      [](const Fit& fit) { return fit.log_likelihood; });
  const auto mean = [&](const std::string& name, std::string_view meaning, auto member) {
    row(name, meaning, 4, [&](const Fit& fit) { return fit.figures.*member; });
  };
  mean("log_likelihood", "of the outputs, a frame", &Figures::log_likelihood);
  mean("policy_log_likelihood", "the same, under the rules alone", &Figures::policy_log_likelihood);
  mean("accuracy", "the rules' likeliest action is the label", &Figures::accuracy);
  mean("decoded_accuracy", "the same, given the outputs", &Figures::decoded_accuracy);
  mean("policy_accuracy", "the rules' mean probability of the label", &Figures::policy_accuracy);
  mean("overall_kappa", "agreement beyond chance", &Figures::overall_kappa);
  mean("macro_f1", "the actions' mean F1", &Figures::macro_f1);
  return table.whole();
}

Html switch_table(const Study& study) {
  if (study.switches.empty()) return {};
  const auto step = seconds_a_frame(study.policy, study.table);
  Listing table({"Switch", "Labelled", "Caught", titled("Median delay", step ? "s" : "frames")});
  std::vector<Switches> switches = study.switches;
  std::ranges::stable_sort(switches, std::greater(), &Switches::count);
  for (const auto& [from, to, count, delays] : switches) {
    table.add({html("{} → {}", chip(study.policy, from), chip(study.policy, to)),
               {count_text(double(count))},
               {count_text(double(delays.size()))},
               {delays.empty() ? "–" : number_text(quantile_of(delays, 0.5) * step.value_or(1))}});
  }
  return html(
      "<div>{}{}</div>", table.whole(),
      note("A switch is caught if the likeliest action of the rules alone follows it. Rules "
           "of low rates catch few, as staying is always likelier: judge them by the "
           "log-likelihood and the durations."));
}

Html duration_table(const Model& policy, const Durations& durations) {
  const std::string unit = durations.in_seconds ? "s" : "frames";
  const Series& marks = durations.marks;
  Listing table(
      {"Action", "Visits", "Count", titled("Median", unit), titled("90 %", unit),
       fmt::format("Under {:g} {}", marks[0], unit), fmt::format("Over {:g} {}", marks[1], unit)},
      2);
  const auto row = [&](const Html& name, const char* kind, const Series& lengths) {
    const auto cell = [&](const std::string& text) { return Html{lengths.empty() ? "–" : text}; };
    table.add({name,
               {kind},
               {count_text(double(lengths.size()))},
               cell(number_text(quantile_of(lengths, 0.5))),
               cell(number_text(quantile_of(lengths, 0.9))),
               cell(percent_text(share_under(lengths, marks[0]))),
               cell(percent_text(share_over(lengths, marks[1])))});
  };
  for (size_t a = 0; a < policy.actions.size(); ++a) {
    row(chip(policy, a), "recorded", durations.recorded[a]);
    row({}, "simulated", durations.simulated[a]);
  }
  return table.whole();
}

}  // namespace

Html fit_section(const Study& study, Gallery& gallery) {
  if (!study.fits[0].training.is_scored()) return {};
  Html section = note(fmt::format(
      "The baselines keep the policy's observation model. The constant rates are fitted to {}.{}",
      study.sources.training != nullptr ? "the training data" : "this data",
      study.figures().one_step_ahead
          ? " The rules read past outputs, so these figures are one step ahead."
          : ""));
  section += fit_table(study, "On this data",
                       [](const Assessed& one) -> const Fit& { return one.training; });
  if (study.fits[0].held_out) {
    section += fit_table(
        study, "On " + counted(double(study.fits[0].held_out->figures.frames), "held-out frame"),
        [](const Assessed& one) -> const Fit& { return *one.held_out; });
  }
  if (study.figures().confusion.empty()) return section;
  return section += html(R"(<div class="row">{}{}</div>)",
                         gallery.show(confusion_matrix(study.policy, study.figures().confusion),
                                      {"Frames, by their label and by the likeliest action of the "
                                       "rules alone, which are told neither labels nor outputs."}),
                         switch_table(study));
}

Html groups_section(const Study& study, Gallery& gallery) {
  const auto& [own, rates] = study.groups;
  if (own.empty()) return {};
  const bool labelled = study.figures().accuracy.has_value();
  std::vector<std::string> heads{"Group", "Frames", "Log-likelihood", "Gain"};
  if (labelled) heads.insert(heads.end(), {"Accuracy", "Kappa"});
  Listing table(heads);
  double better = 0;
  for (size_t g = 0; g < own.size(); ++g) {
    const Fit& fit = own[g].fit;
    const double gain = fit.log_likelihood - rates[g].fit.log_likelihood;
    better += gain > 0 ? 1 : 0;
    std::vector<Html> cells{escaped(own[g].name),
                            {count_text(double(fit.figures.frames))},
                            decimal(fit.log_likelihood, 1),
                            decimal(gain, 1)};
    if (labelled)
      cells.insert(cells.end(),
                   {decimal(fit.figures.accuracy, 3), decimal(fit.figures.overall_kappa, 3)});
    table.add(cells);
  }
  const std::string lead = fmt::format(
      "The policy gains over constant rates in {} of {}{}.{}", count_text(better),
      own.size() < study.group_count
          ? fmt::format("the first {} groups; <code>pilot eval --json</code> scores all ",
                        own.size())
          : "",
      own.size() < study.group_count ? count_text(double(study.group_count))
                                     : counted(double(own.size()), "group"),
      study.policy.group ? "" : " With no <code>group</code> line, each episode is one.");
  return html(R"(<p class="note">{}</p><div class="row">{}{}</div>)", Html{lead},
              gallery.show(group_chart("groups", own, rates), {"The gain over constant rates."}),
              table.whole());
}

Html front_section(const Study& study, Gallery& gallery) {
  const std::vector<FrontMember>& front = study.front;
  if (front.size() < 2 || !std::isfinite(front.back().log_likelihood)) return {};
  Html members;
  for (const FrontMember& member : front) {
    std::string lines;
    for (const Statement& statement : parse(member.text).statements) {
      if (statement.keyword == Keyword::Rule) lines += print(statement) + "\n";
    }
    Html rules = html("<pre>{}</pre>", lines);
    if (members.markup.size() + rules.markup.size() > member_bytes)
      rules = {"<p>The page has no room for it; <code>pilot synth --front</code> writes each.</p>"};
    members += html("<details><summary>{} <small>{}{}</small></summary>{}</details>",
                    counted(double(member.size), "comparison"),
                    member.kappa ? decimal(member.kappa, 3) : decimal(member.log_likelihood, 1),
                    &member == &front.back() ? ", this policy's" : "", rules);
  }
  return html(
      R"({}<div class="row">{}<div>{}</div></div>)",
      note("Each smaller policy drops the comparisons that are missed least. All are fitted "
           "to this data again, the largest too."),
      gallery.show(front_chart(front)), members);
}

Html durations_section(const Study& study, Gallery& gallery) {
  if (study.no_rollouts) return note("The policy cannot run by itself: " + *study.no_rollouts);
  if (!study.durations) return {};
  const Durations& durations = *study.durations;
  Html charts;
  size_t count = 0;
  for (size_t a = 0; a < durations.recorded.size(); ++a) {
    if (!durations.recorded[a].empty() && ++count <= most_duration_charts)
      charts += gallery.show(duration_chart(study.policy, durations, a));
  }
  if (count == 0) return {};
  return html(
      R"({}<div class="small">{}</div>{})",
      note(fmt::format(
          "How long each visit lasts, in the recording and when the policy runs by itself. Only "
          "visits "
          "with both ends seen count, and the simulated ones are those of several rollouts where "
          "the data is short.{}{}",
          durations.labelled
              ? ""
              : " With no labels, the recorded actions are the likeliest path given the outputs.",
          count > most_duration_charts
              ? fmt::format(" The first {} actions have a chart.", most_duration_charts)
              : "")),
      charts, duration_table(study.policy, durations));
}

}  // namespace pilot
