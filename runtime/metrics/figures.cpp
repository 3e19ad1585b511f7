#include "runtime/metrics/figures.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace pilot {
namespace {

double mean_over_frames(const Table& table, std::string_view name, Figures& figures, auto term) {
  double sum = 0;
  for (size_t t = 0; t < table.frames(); ++t) {
    if (table.is_row(t)) sum += term(t);
    if (std::isfinite(sum)) continue;
    figures.warnings.push_back(fmt::format(
        "{} is not finite: at {} the outputs are impossible under an action that the rules take",
        name, table.place(t)));
    break;
  }
  return sum / static_cast<double>(table.rows());
}

void add_agreement(const Model& model, Figures& figures) {
  const auto n = static_cast<double>(figures.labelled_frames);
  Series f1;
  for (size_t a = 0; a < model.actions.size(); ++a) {
    double labelled = 0;
    double predicted = 0;
    for (size_t b = 0; b < model.actions.size(); ++b) {
      labelled += static_cast<double>(figures.confusion[a][b]);
      predicted += static_cast<double>(figures.confusion[b][a]);
    }
    const double disagreed =
        labelled + predicted - 2 * static_cast<double>(figures.confusion[a][a]);
    if (labelled + predicted > 0) f1.push_back(1 - disagreed / (labelled + predicted));
    const double by_chance = (labelled * (n - predicted) + predicted * (n - labelled)) / n;
    if (labelled > 0 && by_chance > 0)
      figures.kappa.emplace_back(model.actions[a].name, 1 - disagreed / by_chance);
  }
  figures.macro_f1 = std::accumulate(f1.begin(), f1.end(), 0.0) / static_cast<double>(f1.size());
  figures.overall_kappa = cohens_kappa(figures.confusion);
}

void add_label_figures(const Model& model, const Table& table, const Beliefs& policy,
                       const std::optional<Beliefs>& smoothed, Figures& figures) {
  std::vector confusion(policy.actions, std::vector<size_t>(policy.actions));
  double belief = 0;
  double right = 0;
  double decoded = 0;
  for (size_t t = 0; t < table.labels.size(); ++t) {
    if (table.labels[t] == unlabelled) continue;
    const auto label = static_cast<size_t>(static_cast<uint8_t>(table.labels[t]));
    const size_t guess = policy.likeliest(t);
    ++figures.labelled_frames;
    ++confusion[label][guess];
    belief += policy.at(t)[label];
    right += guess == label ? 1 : 0;
    decoded += smoothed && smoothed->likeliest(t) == label ? 1 : 0;
  }
  if (figures.labelled_frames == 0) return;
  const auto n = static_cast<double>(figures.labelled_frames);
  figures.policy_accuracy = belief / n;
  figures.accuracy = right / n;
  if (smoothed) figures.decoded_accuracy = decoded / n;
  figures.confusion = std::move(confusion);
  add_agreement(model, figures);
}

}  // namespace

std::optional<double> cohens_kappa(const Confusion& confusion) {
  Series labelled(confusion.size());
  Series predicted(confusion.size());
  double agreed = 0;
  for (size_t a = 0; a < confusion.size(); ++a) {
    agreed += static_cast<double>(confusion[a][a]);
    for (size_t b = 0; b < confusion.size(); ++b) {
      labelled[a] += static_cast<double>(confusion[a][b]);
      predicted[b] += static_cast<double>(confusion[a][b]);
    }
  }
  const double n = std::reduce(labelled.begin(), labelled.end());
  const double by_chance =
      std::inner_product(labelled.begin(), labelled.end(), predicted.begin(), 0.0) / n;
  if (!(by_chance < n)) return std::nullopt;
  return (agreed - by_chance) / (n - by_chance);
}

std::vector<std::pair<std::string, double>> Figures::means() const {
  std::vector<std::pair<std::string, double>> present;
  for (const auto& [name, value] : {std::pair{"log_likelihood", log_likelihood},
                                    {"policy_log_likelihood", policy_log_likelihood},
                                    {"policy_accuracy", policy_accuracy},
                                    {"accuracy", accuracy},
                                    {"decoded_accuracy", decoded_accuracy}}) {
    if (value) present.emplace_back(name, *value);
  }
  return present;
}

Figures figures(const Model& model, const Table& table, const Replay& replay) {
  Figures result{.frames = table.rows(), .one_step_ahead = model.reads_past_outputs()};
  const Beliefs policy = infer(model, table, replay, Mode::Policy);
  std::optional<Beliefs> weighed;
  if (!replay.evidence.empty()) {
    weighed = infer(model, table, replay, table.labels.empty() ? Mode::Filter : Mode::Smooth);
    result.log_likelihood = mean_over_frames(table, "log_likelihood", result,
                                             [&](size_t t) { return weighed->log_likelihood[t]; });
    result.policy_log_likelihood =
        mean_over_frames(table, "policy_log_likelihood", result, [&](size_t t) {
          double sum = 0;
          for (size_t a = 0; a < policy.actions; ++a) {
            if (policy.at(t)[a] > 0) sum += policy.at(t)[a] * replay.evidence[a][t];
          }
          return sum;
        });
  }
  add_label_figures(model, table, policy, weighed, result);
  return result;
}

}  // namespace pilot
