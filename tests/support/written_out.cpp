#include "tests/support/written_out.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "runtime/eval/evaluate.hpp"

namespace pilot::test {
namespace {

void add_log(double& sum, double part) {
  if (std::isinf(part)) return;
  sum = std::max(sum, part) + std::log1p(std::exp(-std::fabs(sum - part)));
}

double log_sum(const Series& parts) {
  double sum = -infinity;
  for (const double part : parts) add_log(sum, part);
  return sum;
}

}  // namespace

AgedCase::AgedCase(unsigned seed, size_t longest_episode) {
  std::mt19937 random(seed);
  const auto number = [&] { return double(random() % 4001) / 1000 - 2; };
  const auto action = [&] { return "ABC"[random() % 3]; };
  text = "actions A, B, C\ninput x\noutput y\n";
  text += std::array{"", "start B\n", "start A = 0.2, C = 0.8\n"}[seed % 3];
  // A narrow spread takes the beliefs far beyond the range of doubles.
  for (const char name : {'A', 'B', 'C'})
    text += fmt::format("observe {}: y ~ normal({}, {})\n", name, number(),
                        seed % 10 == 4 ? 0.03 : 0.7);
  for (size_t rules = 2 + random() % 6; rules-- > 0;) {
    const std::string dwell = fmt::format("dwell({})", 1 + random() % WrittenOut::ages);
    const double level = number();
    const std::array conditions{
        fmt::format("{} > 2 and chance(0.7)", dwell),
        fmt::format("{} + x > {} soft 0.8", dwell, level + 3),
        fmt::format("hazard(0.3 * power({}, {}) * doubling(mean(x, 2), 1.5))", dwell, level),
        fmt::format("{} > 3 soft 1 and x > {} soft 0.5", dwell, level),
        fmt::format("x > {} soft 0.8", level)};
    const std::array pair{action(), action()};
    text += fmt::format("rule {} -> {} when {}\n", pair[0], pair[1], conditions[random() % 5]);
  }
  if (seed % 4 != 0) text += "rule * -> * when chance(0.1)\n";
  model = compile_policy(parse(text));

  table.columns.resize(2);
  for (int episode = 0; episode < 3; ++episode)
    table.episodes.push_back(
        {"", "", table.frames(), table.frames() + 1 + random() % longest_episode});
  auto label = int8_t(0);
  for (size_t t = 0; t < table.frames(); ++t) {
    for (Series& column : table.columns)
      column.push_back(random() % 8 == 0 ? missing_value : number());
    if (random() % 5 == 0) label = int8_t(random() % 3);
    if (seed % 2 == 1)
      table.labels.push_back(random() % 4 == 0 && seed % 8 != 1 ? unlabelled : label);
  }
}

WrittenOut::WrittenOut(const Model& model, const Table& table, bool weighs_outputs,
                       double label_noise, double leak)
    : filtered(table.frames(), Series(model.actions.size())),
      smoothed(filtered),
      before(table.frames(), Series(model.actions.size() * ages)),
      fired(model.rules.size()),
      model_(model),
      table_(table),
      states_(model.actions.size() * ages),
      leak_(leak),
      evidence_(model.actions.size(), Series(table.frames())) {
  std::vector<NodeId> roots;
  for (const Rule& rule : model.rules) roots.insert(roots.end(), {rule.fires.p, rule.fires.q});
  for (size_t age = 1; age <= ages; ++age) {
    const Series all(table.frames(), double(age));
    View view(table);
    view.ages = all.data();
    chances_.push_back(evaluate(model.graph, roots, view));
  }
  if (weighs_outputs) evidence_ = evaluate(model.graph, model.evidence, table);
  for (size_t t = 0; t < table.labels.size() && label_noise < 1; ++t) {
    for (size_t a = 0; a < evidence_.size() && table.labels[t] != unlabelled; ++a)
      evidence_[a][t] += std::log(
          table.labels[t] == int(a) ? 1 - label_noise : label_noise / double(evidence_.size() - 1));
  }
  for (const Episode& episode : table.episodes) run(episode);
}

Series WrittenOut::outcomes(size_t frame, size_t state) const {
  Series shares;
  double rest = 1;
  for (size_t r = 0; r < model_.rules.size(); ++r) {
    const bool own = model_.rules[r].from == state / ages;
    shares.push_back(own ? rest * chances_[state % ages][2 * r][frame] : 0);
    if (own) rest *= chances_[state % ages][2 * r + 1][frame];
  }
  shares.push_back(rest);
  return shares;
}

size_t WrittenOut::target(size_t state, size_t action) const {
  return action * ages + (action == state / ages ? std::min(state % ages + 1, ages - 1) : 0);
}

WrittenOut::Matrix WrittenOut::moves(const Episode& episode, size_t frame) const {
  Matrix matrix(states_, Series(states_));
  for (size_t s = 0; s < states_; ++s) {
    if (frame == episode.begin && !model_.start) {
      matrix[s][s] = 1;
      continue;
    }
    const Series shares = outcomes(frame, s);
    for (size_t r = 0; r < model_.rules.size(); ++r)
      matrix[s][target(s, model_.rules[r].to)] += shares[r];
    matrix[s][target(s, s / ages)] += shares.back();
    for (size_t a = 0; a < model_.actions.size(); ++a) matrix[s][target(s, a)] += leak_;
  }
  for (Series& row : matrix) {
    for (size_t s = 0; s < states_; ++s) row[s] = std::log(row[s]) + evidence_[s / ages][frame];
  }
  return matrix;
}

Series WrittenOut::opening() const {
  const Series first = first_probabilities(model_, {});
  Series logs(states_, -infinity);
  for (size_t a = 0; a < first.size(); ++a)
    logs[a * ages] = std::log(model_.start ? double(a == *model_.start) : first[a] + leak_);
  return logs;
}

void WrittenOut::run(const Episode& episode) {
  std::vector<Series> forward{opening()};
  Series most = forward[0];
  for (size_t t = episode.begin; t < episode.end; ++t) {
    const Matrix matrix = moves(episode, t);
    Series sums(states_, -infinity);
    Series longer = sums;
    const double earlier = log_sum(forward.back());
    for (size_t s = 0; s < states_; ++s) {
      if (t > episode.begin || model_.start) before[t][s] = std::exp(forward.back()[s] - earlier);
      for (size_t to = 0; to < states_; ++to) {
        add_log(sums[to], forward.back()[s] + matrix[s][to]);
        longer[to] = std::max(longer[to], most[s] + matrix[s][to]);
      }
    }
    const double total = log_sum(sums);
    for (size_t s = 0; s < states_; ++s) filtered[t][s / ages] += std::exp(sums[s] - total);
    forward.push_back(sums);
    most = longer;
  }
  const double total = log_sum(forward.back());
  log_likelihood += total;
  best += std::ranges::max(most);

  Series later(states_);
  for (size_t t = episode.end; t-- > episode.begin;) {
    const Matrix matrix = moves(episode, t);
    Series earlier(states_, -infinity);
    for (size_t s = 0; s < states_; ++s) {
      smoothed[t][s / ages] += std::exp(forward[t - episode.begin + 1][s] + later[s] - total);
      for (size_t to = 0; to < states_; ++to) add_log(earlier[s], matrix[s][to] + later[to]);
      const Series shares = outcomes(t, s);
      for (size_t r = 0; r < fired.size() && (t > episode.begin || model_.start); ++r) {
        const size_t to = model_.rules[r].to;
        fired[r] += std::exp(forward[t - episode.begin][s] + std::log(shares[r]) +
                             evidence_[to][t] + later[target(s, to)] - total);
      }
    }
    later = earlier;
  }
}

double WrittenOut::log_probability(const std::vector<size_t>& path) const {
  double sum = 0;
  for (const Episode& episode : table_.episodes) {
    size_t state = model_.start.value_or(path[episode.begin]) * ages;
    sum += opening()[state];
    for (size_t t = episode.begin; t < episode.end; ++t) {
      const size_t next = t > episode.begin || model_.start ? target(state, path[t]) : state;
      sum += moves(episode, t)[state][next];
      state = next;
    }
  }
  return sum;
}

}  // namespace pilot::test
