// Exact inference for what users see. Nothing is floored, so it runs in wide numbers.
#include <algorithm>
#include <array>
#include <numeric>

#include "runtime/eval/parallel.hpp"
#include "runtime/infer/transition.hpp"
#include "runtime/infer/wide.hpp"
#include "runtime/metrics/figures.hpp"

namespace pilot {
namespace {

using Row = std::vector<Wide>;

Wide total(const Row& row) { return std::accumulate(row.begin(), row.end(), Wide()); }

class Inference {
 public:
  Inference(const Model& model, const Replay& replay, bool weighs_outputs)
      : model_(model),
        replay_(replay),
        actions_(model.actions.size()),
        weighs_outputs_(weighs_outputs && !replay.evidence.empty()) {
    for (size_t i = 0; i < model.rules.size(); ++i) {
      edges_.push_back({static_cast<uint32_t>(model.rules[i].from),
                        static_cast<uint32_t>(model.rules[i].to), replay.fires[i].data(),
                        replay.passes[i].data()});
    }
  }

  // Gives `take` each frame with its belief and the log-likelihood of what was weighed.
  void filter(const Episode& episode, std::span<const int8_t> labels, auto take) const {
    Row belief = initial();
    Row scratch(actions_);
    for (size_t t = episode.begin; t < episode.end; ++t) {
      if (moves(episode, t)) step(t, belief, scratch);
      double log_likelihood = labels.empty() ? 0 : clamp(belief, labels[t]);
      if (weighs_outputs_) log_likelihood += weigh(t, belief, scratch);
      take(t, belief, log_likelihood);
    }
  }

  void replace(size_t rule, const Series& fires, const Series& passes) {
    edges_[rule].fires = fires.data();
    edges_[rule].passes = passes.data();
  }

  double log_likelihood(const Table& table) const {
    return sum_over(table.episodes, [&](const Episode& episode) {
      double sum = 0;
      filter(episode, table.labels, [&](size_t, const Row&, double part) { sum += part; });
      return sum;
    });
  }

  // Fills in the rules' weights too, if `result` has room for them. Gives the number of labelled
  // frames that the rules cannot reach; at each, the chain starts afresh.
  size_t smooth(const Episode& episode, std::span<const int8_t> labels, Hindsight& result) const {
    Beliefs& beliefs = result.beliefs;
    Row filtered = initial();  // so each frame's belief has the one before it
    filtered.reserve((episode.frames() + 1) * actions_);
    filter(episode, labels, [&](size_t t, const Row& belief, double log_likelihood) {
      filtered.insert(filtered.end(), belief.begin(), belief.end());
      beliefs.log_likelihood[t] = log_likelihood;
    });
    Row worth(actions_, 1.0);
    Row row(actions_);
    Row moved(actions_);
    Row asked(edges_.size());
    std::vector<std::pair<Wide, Wide>> splits(edges_.size());
    size_t impossible = 0;
    for (size_t t = episode.end; t-- > episode.begin;) {
      const Wide* before = &filtered[(t - episode.begin) * actions_];
      const bool weighed = weighs_outputs_ && !std::isinf(beliefs.log_likelihood[t]);
      for (size_t a = 0; a < actions_; ++a) {
        beliefs.p[t * actions_ + a] = (worth[a] * before[actions_ + a]).value();
        if (before[actions_ + a].is_zero()) worth[a] = {};
        if (weighed) worth[a] = worth[a] * emission(t, a);
      }
      row = worth;
      if (moves(episode, t)) {
        retreat<Wide, double>(
            edges_, t, row.data(), worth.data(),
            [&](size_t i, Wide fired, Wide passed) { splits[i] = {fired, passed}; });
      }
      const Wide sum = std::inner_product(worth.begin(), worth.end(), before, Wide());
      for (Wide& part : worth) part = sum.is_zero() ? 1.0 : part / sum;
      impossible += sum.is_zero() ? 1 : 0;
      if (result.fired.empty() || sum.is_zero() || !moves(episode, t)) continue;
      std::copy_n(before, actions_, row.begin());
      advance<Wide, double>(edges_, t, row.data(), moved.data(), asked.data());
      for (size_t i = 0; i < edges_.size(); ++i) {
        if (asked[i].is_zero()) continue;
        const Wide share = asked[i] / sum;
        result.fired[i][t] = static_cast<float>((share * splits[i].first).value());
        result.passed[i][t] = static_cast<float>((share * splits[i].second).value());
      }
    }
    return impossible;
  }

  void viterbi(const Episode& episode, Beliefs& beliefs) const {
    std::vector<double> best;
    for (const Wide p : initial()) best.push_back(p.log());
    std::vector<double> next = best;
    std::vector<uint8_t> source(episode.frames() * actions_);
    for (size_t t = episode.begin; t < episode.end; ++t) {
      if (moves(episode, t)) extend(t, best, next, &source[(t - episode.begin) * actions_]);
      best = next;
      if (!weighs_outputs_) continue;
      for (size_t a = 0; a < actions_; ++a) best[a] += replay_.evidence[a][t];
      if (std::isinf(std::ranges::max(best))) best = next;
    }
    auto action = static_cast<size_t>(std::ranges::max_element(best) - best.begin());
    for (size_t t = episode.end; t-- > episode.begin;) {
      beliefs.p[t * actions_ + action] = 1;
      action = source[(t - episode.begin) * actions_ + action];
    }
  }

 private:
  bool moves(const Episode& episode, size_t t) const { return model_.start || t > episode.begin; }
  Wide emission(size_t t, size_t action) const { return Wide::exp(replay_.evidence[action][t]); }

  Row initial() const {
    if (!model_.start) return {replay_.first.begin(), replay_.first.end()};
    Row row(actions_);
    row[*model_.start] = 1.0;
    return row;
  }

  void step(size_t t, Row& belief, Row& moved) const {
    std::ranges::fill(moved, Wide());
    advance<Wide, double>(edges_, t, belief.data(), moved.data());
    for (size_t a = 0; a < actions_; ++a) belief[a] += moved[a];
  }

  static double clamp(Row& belief, int8_t label) {
    if (label == unlabelled) return 0;
    Wide& chosen = belief[static_cast<size_t>(label)];
    const double log_p = chosen.is_zero() ? std::log(impossible_switch) : chosen.log();
    std::ranges::fill(belief, Wide());
    chosen = 1.0;
    return log_p;
  }

  double weigh(size_t t, Row& belief, Row& joint) const {
    for (size_t a = 0; a < actions_; ++a) joint[a] = belief[a] * emission(t, a);
    const Wide sum = total(joint);
    for (size_t a = 0; a < actions_ && !sum.is_zero(); ++a) belief[a] = joint[a] / sum;
    return sum.log();
  }

  // The best paths one frame longer, and the action that each came from.
  void extend(size_t t, const std::vector<double>& best, std::vector<double>& next,
              uint8_t* source) const {
    std::ranges::fill(next, -infinity);
    std::array<double, limits::actions> staying{};
    std::array<double, limits::actions> row{};
    for (uint32_t from = 0; from < actions_; ++from) {
      std::fill_n(row.begin(), actions_, 0);
      staying[from] = 1;
      const auto own = std::ranges::equal_range(edges_, from, {}, &Edge<double>::from);
      advance<double, double>({own.begin(), own.end()}, t, staying.data(), row.data());
      row[from] += staying[from];
      for (size_t to = 0; to < actions_; ++to) {
        if (row[to] == 0 || best[from] + std::log(row[to]) <= next[to]) continue;
        next[to] = best[from] + std::log(row[to]);
        source[to] = static_cast<uint8_t>(from);
      }
    }
  }

  const Model& model_;
  const Replay& replay_;
  size_t actions_;
  bool weighs_outputs_;
  std::vector<Edge<double>> edges_;
};

}  // namespace

Beliefs infer(const Model& model, const Table& table, const Replay& replay, Mode mode) {
  const Inference inference(model, replay, mode != Mode::Policy);
  Hindsight result{{model.actions.size(), Series(table.frames() * model.actions.size())}};
  Beliefs& beliefs = result.beliefs;
  if (mode == Mode::Filter || mode == Mode::Smooth) beliefs.log_likelihood.resize(table.frames());
  sum_over(table.episodes, [&](const Episode& episode) {
    if (mode == Mode::Smooth) {
      inference.smooth(episode, {}, result);
    } else if (mode == Mode::Viterbi) {
      inference.viterbi(episode, beliefs);
    } else {
      inference.filter(episode, {}, [&](size_t t, const Row& belief, double log_likelihood) {
        std::ranges::transform(belief, &beliefs.p[t * beliefs.actions], &Wide::value);
        if (mode == Mode::Filter) beliefs.log_likelihood[t] = log_likelihood;
      });
    }
    return 0.0;
  });
  return std::move(beliefs);
}

Hindsight hindsight(const Model& model, const Table& table, const Replay& replay) {
  const Inference inference(model, replay, true);
  const size_t frames = table.frames();
  Hindsight result{{model.actions.size(), Series(frames * model.actions.size()), Series(frames)}};
  for (size_t i = 0; i < model.rules.size(); ++i) {
    result.fired.emplace_back(frames);
    result.passed.emplace_back(frames);
  }
  result.impossible_switches =
      static_cast<size_t>(sum_over(table.episodes, [&](const Episode& episode) {
        return static_cast<double>(inference.smooth(episode, table.labels, result));
      }));
  return result;
}

double joint_log_likelihood(const Model& model, const Table& table, const Replay& replay,
                            size_t rule, double rate) {
  const Series fires(table.frames(), rate);
  const Series passes(table.frames(), 1 - rate);
  Inference inference(model, replay, true);
  inference.replace(rule, fires, passes);
  return inference.log_likelihood(table);
}

double joint_log_likelihood(const Model& model, const Table& table, const Replay& replay) {
  return Inference(model, replay, true).log_likelihood(table);
}

}  // namespace pilot
