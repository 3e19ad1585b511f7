#include "api/jobs/synth.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/show/folds.hpp"

namespace pilot::jobs {
namespace {

std::pair<std::string_view, std::string_view> why_it_stopped(const Summary& summary) {
  switch (summary.synthesis.stop) {
    case Stop::Fitted: return {"fitted", "the numbers are fitted"};
    case Stop::Converged: return {"converged", "many tries in a row found nothing better"};
    case Stop::WorkDone:
      return {"work_done", "the search did all the work that it allows for data of this size"};
    case Stop::Interrupted: break;
  }
  if (summary.interrupted) return {"interrupted", "it was interrupted; this is the best so far"};
  return {"time_limit", "the time limit was reached; this is the best so far"};
}

std::vector<std::string> lines_of(const Model& model, std::initializer_list<Keyword> kinds) {
  std::vector<std::string> lines;
  for (Statement statement : model.program.statements) {
    statement.comment.clear();
    statement.inner_comments.clear();
    if (std::ranges::count(kinds, statement.keyword) > 0) lines.push_back(print(statement));
  }
  return lines;
}

// The lines of `model` that `other` lacks.
std::vector<std::string> only_in(const Model& model, const Model& other) {
  const auto kinds = {Keyword::Start, Keyword::Let, Keyword::Fn, Keyword::Observe, Keyword::Rule};
  std::vector<std::string> lines = lines_of(model, kinds);
  for (const std::string& line : lines_of(other, kinds)) std::erase(lines, line);
  return lines;
}

std::string marked(const std::string& mark, const std::string& lines) {
  std::string text = mark;
  for (const char c : lines) text += c == '\n' ? c + mark : std::string(1, c);
  return text + "\n";
}

double per_second(const Synthesis& result) {
  return static_cast<double>(result.candidates) / result.seconds;
}

Json assessed_json(const Assessed& one) {
  Json object = to_json(one.training);
  object["parameters"] = one.parameters;
  object["bic"] = one.bic();
  if (one.held_out) object["held_out"] = to_json(*one.held_out);
  return object;
}

// A column for the policy, and one for each baseline.
std::string fit_table(const std::vector<Assessed>& all, bool held_out) {
  const auto fit = [&](const Assessed& one) -> const Fit& {
    return held_out ? *one.held_out : one.training;
  };
  std::string text;
  const auto row = [&](const std::string& name, auto cell) {
    text += fmt::format("{:<28}", name);
    for (const Assessed& one : all)
      text += fmt::format("{:>{}}", cell(one), std::max<size_t>(one.name.size() + 2, 15));
    text += "\n";
  };
  const Figures& own = fit(all[0]).figures;
  row(fmt::format("{}, {} frames", held_out ? "Held out" : "Training", own.frames),
      [](const Assessed& one) { return one.name; });
  for (size_t i = 0; i < own.means().size(); ++i) {
    row("  " + own.means()[i].first, [&](const Assessed& one) {
      return fmt::format("{:.4f}", fit(one).figures.means()[i].second);
    });
  }
  if (own.overall_kappa) {
    row("  overall_kappa", [&](const Assessed& one) {
      return fmt::format("{:.4f}", fit(one).figures.overall_kappa.value_or(0));
    });
  }
  row("  total log-likelihood",
      [&](const Assessed& one) { return fmt::format("{:.2f}", fit(one).log_likelihood); });
  if (held_out) return text;
  row("  parameters", [](const Assessed& one) { return std::to_string(one.parameters); });
  row("  BIC", [](const Assessed& one) { return fmt::format("{:.1f}", one.bic()); });
  return text;
}

}  // namespace

Json to_json(const Summary& summary) {
  const Synthesis& result = summary.synthesis;
  Json object = assessed_json(summary.policy);
  object.update(to_json(result.policy, summary.breakdown));
  object["size"] = result.policy.size();
  object["rules"] = lines_of(result.policy, {Keyword::Rule});
  object["features"] = result.features;
  for (const Assessed& baseline : summary.baselines)
    object["baselines"][baseline.name] = assessed_json(baseline);
  for (const FrontMember& member : summary.front) {
    object["front"].push_back(
        {{"size", member.size}, {"total_log_likelihood", member.log_likelihood}});
    if (member.kappa) object["front"].back()["overall_kappa"] = *member.kappa;
  }
  if (summary.folds) object.update(folds_json(result.policy, *summary.folds));
  if (summary.repaired) {
    object["removed"] = only_in(*summary.repaired, result.policy);
    object["added"] = only_in(result.policy, *summary.repaired);
  }
  if (summary.policy.training.figures.labelled_frames > 0) {
    object["read_as"] = result.reading.modes ? "modes" : "switches";
    object["label_noise"] = result.reading.label_noise;
  }
  object["stopped"] = why_it_stopped(summary).first;
  object["seconds"] = result.seconds;
  object["candidates"] = result.candidates;
  object["candidates_per_second"] = per_second(result);
  object["features_screened"] = result.screened;
  object["kernels"] = result.kernels;
  object["compile_seconds"] = result.compile_seconds;
  for (size_t m = 0; m < mutation_names.size(); ++m) {
    object["mutations"][std::string(mutation_names[m])] = {{"tried", result.tried[m]},
                                                           {"accepted", result.accepted[m]}};
  }
  object["warnings"] = summary.warnings;
  return object;
}

std::string to_text(const Summary& summary) {
  const Synthesis& result = summary.synthesis;
  std::string text;
  if (!result.features.empty())
    text += fmt::format("Features: {}\n\n", fmt::join(result.features, ", "));
  for (const std::string& line : only_in(result.policy, summary.sketch)) {
    if (!line.starts_with("rule ")) text += line + "\n";
  }
  for (const std::string& line : lines_of(result.policy, {Keyword::Rule})) text += line + "\n";
  if (summary.repaired) {
    text += "\nChanges:\n";
    for (const std::string& line : only_in(*summary.repaired, result.policy))
      text += marked("- ", line);
    for (const std::string& line : only_in(result.policy, *summary.repaired))
      text += marked("+ ", line);
  }

  std::vector<Assessed> all{summary.policy};
  all.insert(all.end(), summary.baselines.begin(), summary.baselines.end());
  text += "\n" + fit_table(all, false);
  if (summary.policy.held_out) text += fit_table(all, true);
  if (summary.policy.training.figures.one_step_ahead)
    text += "The rules read past outputs, so these figures are one step ahead.\n";
  if (result.reading.modes) {
    text +=
        "The labels were read as modes: the rules are fitted to follow them on their own, and not\n"
        "to time each switch. For rates of switching, add --read-as switches.\n";
  }
  if (summary.front.size() > 1) {
    text += summary.front[0].kappa ? "\nComparisons  total log-likelihood  overall_kappa\n"
                                   : "\nComparisons  total log-likelihood\n";
    for (const FrontMember& member : summary.front) {
      text += fmt::format("{:>11}{:>22.2f}{}\n", member.size, member.log_likelihood,
                          member.kappa ? fmt::format("{:>15.4f}", *member.kappa) : "");
    }
  }

  if (summary.folds) text += "\n" + folds_text(result.policy, *summary.folds);

  text += fmt::format("\nStopped after {:.1f} s: {}.\n", result.seconds,
                      why_it_stopped(summary).second);
  if (result.candidates == 0) return text;
  text += fmt::format("{} candidates, {:.0f} a second, on {} kernels; {} features screened.\n",
                      result.candidates, per_second(result), result.kernels, result.screened);
  text += fmt::format("{:<18}{:>9}{:>10}\n", "Mutation", "tried", "accepted");
  for (size_t m = 0; m < mutation_names.size(); ++m) {
    text +=
        fmt::format("{:<18}{:>9}{:>10}\n", mutation_names[m], result.tried[m], result.accepted[m]);
  }
  return text;
}

}  // namespace pilot::jobs
