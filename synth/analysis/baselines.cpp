#include "synth/analysis/baselines.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "runtime/eval/parallel.hpp"
#include "runtime/infer/replay.hpp"

namespace pilot {
namespace {

// Row by row: from an action, or on a frame.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::RowVectorXd;
using Eigen::Index;

// The expectation step of Baum-Welch, for a table of chances from each action to each.
class SwitchCounter {
 public:
  struct Result {
    double log_likelihood = 0;  // up to a constant
    Matrix switches;
  };

  SwitchCounter(const Model& no_rules, const Table& table)
      : pieces_(pieces_of(table.episodes)),
        actions_(std::ssize(no_rules.actions)),
        moves_first_(no_rules.start.has_value()),
        emission_(table.frames(), actions_) {
    const Replay replayed = replay(no_rules, table);
    // A first action that the policy rules out costs the same whatever the chances are.
    first_ = Row::Map(replayed.first.data(), actions_).cwiseMax(1e-100);
    if (no_rules.start) first_ = Row::Unit(actions_, Index(*no_rules.start));
    for (size_t t = 0; t < table.frames(); ++t) {
      auto row = emission_.row(Index(t));
      row.setZero();
      if (!table.labels.empty() && table.labels[t] != unlabelled) {
        row[table.labels[t]] = 1;
        continue;
      }
      for (size_t a = 0; a < replayed.evidence.size(); ++a) row[Index(a)] = replayed.evidence[a][t];
      const double most = row.maxCoeff();
      // What is this far below the likeliest would only slow the arithmetic.
      for (double& value : row)
        value = std::isinf(most) ? 1 : value < most - 200 ? 0 : std::exp(value - most);
    }
  }

  Result count(const Matrix& chances) const {
    std::vector parts(pieces_.size(), Result{0, Matrix::Zero(actions_, actions_)});
    parallel_for(parts.size(), [&](size_t i) {
      for (const Episode& episode : pieces_[i]) add(episode, chances, parts[i]);
    });
    Result total{0, Matrix::Zero(actions_, actions_)};
    for (const Result& part : parts) {
      total.log_likelihood += part.log_likelihood;
      total.switches += part.switches.cwiseProduct(chances);
    }
    return total;
  }

 private:
  // Adds the switches, each divided by its chance.
  void add(const Episode& episode, const Matrix& chances, Result& sum) const {
    const auto frames = Index(episode.frames());
    const auto emission = emission_.middleRows(Index(episode.begin), frames);
    Matrix before = Matrix::Zero(frames + 1, actions_);  // the belief before each frame
    Row scales(frames);
    before.row(0) = first_;
    for (Index t = 0; t < frames; ++t) {
      auto belief = before.row(t + 1);
      if (t == 0 && !moves_first_) belief = first_;
      for (Index a = 0; a < actions_ && (t > 0 || moves_first_); ++a) {
        if (before(t, a) > 0) belief += before(t, a) * chances.row(a);
      }
      belief.array() *= emission.row(t).array();
      scales[t] = belief.sum();
      belief /= scales[t];
    }
    sum.log_likelihood += scales.array().log().sum();
    Row message = Row::Ones(actions_);
    Row arriving(actions_);
    for (Index t = frames - 1; t >= (moves_first_ ? 0 : 1); --t) {
      arriving = message.cwiseProduct(emission.row(t)) / scales[t];
      for (Index a = 0; a < actions_; ++a) {
        message[a] = before(t, a) > 0 ? chances.row(a).dot(arriving) : 0;
        if (before(t, a) > 0) sum.switches.row(a) += before(t, a) * arriving;
      }
    }
  }

  std::vector<std::span<const Episode>> pieces_;
  Index actions_;
  bool moves_first_;
  Row first_;
  Matrix emission_;  // at most 1 on each frame
};

// Each row as shares of its sum, none of them below `least`.
Matrix as_chances(Matrix weights, double least) {
  for (auto row : weights.rowwise()) {
    row = (row / std::max(row.sum(), 1e-300)).cwiseMax(least);
    row /= row.sum();
  }
  return weights;
}

// EM. It crawls where the actions show only faintly, so its steps are stretched, by more and more
// for as long as they gain.
Matrix fitted_chances(const Model& no_rules, const Table& table) {
  constexpr size_t most_rounds = 200;
  const auto actions = std::ssize(no_rules.actions);
  const auto frames = static_cast<double>(table.frames());
  const double tolerance = 1e-3 + 1e-7 * frames;
  // All the switches that never occur cost a hundredth of a nat together, and stay possible.
  const double least = 0.01 / (frames * static_cast<double>(actions));
  const SwitchCounter counter(no_rules, table);
  const Matrix staying = Matrix::Identity(actions, actions);
  Matrix chances = as_chances(staying, 0.05 / static_cast<double>(actions));
  Matrix plain = chances;  // the unstretched step from the best so far
  double best = -infinity;
  double stretch = 1;
  for (size_t round = 0; round < most_rounds; ++round) {
    const auto [reached, switches] = counter.count(chances);
    const bool gains = reached > best + tolerance;
    if (!gains && stretch == 1) break;
    if (reached > best) {
      best = reached;
      // An action that never occurs stays.
      plain = as_chances(switches + 1e-9 * staying, least);
    }
    stretch = gains && round > 0 ? std::min(1.5 * stretch, 16.0) : 1;
    chances = as_chances(chances.array() * (plain.array() / chances.array()).pow(stretch), least);
  }
  return plain;
}

}  // namespace

Model always_stay(const Model& policy) {
  Model model = policy;
  model.rules.clear();
  return model;
}

Model constant_rates(const Model& policy, const Table& table) {
  Model model = always_stay(policy);
  const Matrix chances = fitted_chances(model, table);
  for (Index from = 0; from < chances.rows(); ++from) {
    for (Index to = 0; to < chances.cols(); ++to) {
      if (to == from) continue;
      // A rule is tried only where those before it pass.
      const double later = chances.row(from).tail(chances.cols() - to - 1).sum() +
                           (from < to ? chances(from, from) : 0);
      const double tried = chances(from, to) + later;
      model.rules.push_back(
          {static_cast<size_t>(from),
           static_cast<size_t>(to),
           {model.graph.constant(chances(from, to) / tried), model.graph.constant(later / tried)}});
    }
  }
  return model;
}

std::vector<Baseline> baselines_of(const Model& policy, const Table& table) {
  return {{"constant switching rates", constant_rates(policy, table)},
          {"always stay", always_stay(policy)}};
}

}  // namespace pilot
