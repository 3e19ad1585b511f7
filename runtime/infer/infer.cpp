// Exact inference for what users see. Nothing is floored, so it runs in wide numbers.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "runtime/eval/parallel.hpp"
#include "runtime/infer/transition.hpp"
#include "runtime/infer/wide.hpp"
#include "runtime/metrics/figures.hpp"

namespace pilot {
namespace {

using Row = std::vector<Wide>;

Wide total(const Row& row) { return std::accumulate(row.begin(), row.end(), Wide()); }

// The rules out of one action. The constant ones at their end, such as those of a catch-all, are
// worked out once.
struct Exits {
  Exits(std::vector<Edge<double>> all, size_t from, size_t actions)
      : edges(std::move(all)), varying(edges.size()), rest(actions) {
    while (varying > 0 && edges[varying - 1].constant) --varying;
    Series staying(actions, 1);
    advance<double, double>(std::span(edges).subspan(varying), 0, staying.data(), rest.data());
    rest[from] += staying[from];
  }

  // Adds to `next` where the action's mass goes.
  void share(size_t from, double mass, size_t frame, double* next) const {
    std::array<double, limits::actions> staying;
    staying[from] = mass;
    advance<double, double>(std::span(edges).first(varying), frame, staying.data(), next);
    for (size_t to = 0; to < rest.size(); ++to) next[to] += staying[from] * rest[to];
  }

  std::vector<Edge<double>> edges;
  size_t varying;  // the edges before those
  Series rest;     // by action: its share of what passes the varying edges
};

class Inference {
 public:
  Inference(const Model& model, const Replay& replay, bool weighs_outputs)
      : model_(model),
        replay_(replay),
        actions_(model.actions.size()),
        weighs_outputs_(weighs_outputs && !replay.evidence.empty()) {
    size_t rules = 0;
    for (auto& edges : edges_of(model, replay)) {
      first_rule_.push_back(std::exchange(rules, rules + edges.size()));
      exits_.emplace_back(std::move(edges), exits_.size(), actions_);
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

  double log_likelihood(const Table& table) const {
    return sum_over(table.episodes, [&](const Episode& episode) {
      double sum = 0;
      filter(episode, table.labels, [&](size_t, const Row&, double part) { sum += part; });
      return sum;
    });
  }

  // Adds up what the rules did too, if there are `counts`. Gives the number of labelled frames that
  // the rules cannot reach; at each, the chain starts afresh.
  size_t smooth(const Episode& episode, std::span<const int8_t> labels, Hindsight& result,
                std::span<Hindsight::Count> counts = {}) const {
    Beliefs& beliefs = result.beliefs;
    Row filtered = initial();  // so each frame's belief has the one before it
    filtered.reserve((episode.frames() + 1) * actions_);
    filter(episode, labels, [&](size_t t, const Row& belief, double log_likelihood) {
      filtered.insert(filtered.end(), belief.begin(), belief.end());
      beliefs.log_likelihood[t] = log_likelihood;
    });
    Row worth(actions_, 1.0);
    Row row(actions_);
    std::vector<std::pair<Wide, Wide>> splits(model_.rules.size());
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
      for (size_t a = 0; a < actions_ && moves(episode, t); ++a) {
        if (before[a].is_zero()) continue;
        retreat<Wide, double>(exits_[a].edges, t, row.data(), worth.data(),
                              [&](size_t i, Wide fired, Wide passed) {
                                splits[first_rule_[a] + i] = {fired, passed};
                              });
      }
      const Wide sum = std::inner_product(worth.begin(), worth.end(), before, Wide());
      for (Wide& part : worth) part = sum.is_zero() ? 1.0 : part / sum;
      impossible += sum.is_zero() ? 1 : 0;
      if (counts.empty() || sum.is_zero() || !moves(episode, t)) continue;
      for (size_t a = 0; a < actions_; ++a) count(t, a, before[a] / sum, splits, result, counts);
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

  // Doubles are enough where every action ends far above their least: what they lose is then below
  // their rounding.
  bool step_plainly(size_t t, Row& belief) const {
    constexpr double negligible = 1e-250;
    constexpr double safe = 1e-200;
    std::array<double, limits::actions> room;
    const std::span next(room.data(), actions_);
    std::ranges::fill(next, 0);
    for (size_t a = 0; a < actions_; ++a) {
      if (const double mass = belief[a].value(); mass > negligible)
        exits_[a].share(a, mass, t, next.data());
    }
    if (std::ranges::min(next) < safe) return false;
    std::ranges::copy(next, belief.begin());
    return true;
  }

  void step(size_t t, Row& belief, Row& moved) const {
    if (step_plainly(t, belief)) return;
    std::ranges::fill(moved, Wide());
    for (size_t a = 0; a < actions_; ++a) {
      if (!belief[a].is_zero())
        advance<Wide, double>(exits_[a].edges, t, belief.data(), moved.data());
    }
    for (size_t a = 0; a < actions_; ++a) belief[a] += moved[a];
  }

  // What the rules out of one action did on a frame. `asked` times a split is its probability.
  void count(size_t t, size_t from, Wide asked, std::span<const std::pair<Wide, Wide>> splits,
             Hindsight& result, std::span<Hindsight::Count> counts) const {
    size_t rule = first_rule_[from];
    for (const Edge<double>& edge : exits_[from].edges) {
      if (asked.is_zero()) return;
      const double fired = (asked * splits[rule].first).value();
      const double passed = (asked * splits[rule].second).value();
      counts[rule].tried += fired + passed;
      counts[rule].fired += fired;
      counts[rule].predicted += (fired + passed) * edge.fires[edge.place(t)];
      if (edge.to != from) result.left[t * actions_ + from] += static_cast<float>(fired);
      if (auto& trials = result.trials[model_.rules[rule++].statement]; !trials.fired.empty()) {
        trials.fired[t] += static_cast<float>(fired);
        trials.passed[t] += static_cast<float>(passed);
      }
      asked = asked * edge.passes[edge.place(t)];
    }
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
    std::array<double, limits::actions> row{};
    for (uint32_t from = 0; from < actions_; ++from) {
      std::fill_n(row.begin(), actions_, 0);
      exits_[from].share(from, 1, t, row.data());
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
  std::vector<Exits> exits_;        // by action
  std::vector<size_t> first_rule_;  // likewise: the place of its first edge in Model::rules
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
  result.counts.resize(model.rules.size());
  result.trials.resize(model.program.statements.size());
  result.left.resize(result.beliefs.p.size());
  for (const Rule& rule : model.rules) {
    if (rule.comparisons.empty()) continue;
    result.trials[rule.statement].fired.resize(frames);
    result.trials[rule.statement].passed.resize(frames);
  }
  const auto pieces = pieces_of(table.episodes);
  std::vector counts(pieces.size(), result.counts);
  std::vector<size_t> impossible(pieces.size());
  parallel_for(pieces.size(), [&](size_t i) {
    for (const Episode& episode : pieces[i])
      impossible[i] += inference.smooth(episode, table.labels, result, counts[i]);
  });
  for (size_t i = 0; i < pieces.size(); ++i) {
    result.impossible_switches += impossible[i];
    for (size_t rule = 0; rule < model.rules.size(); ++rule) result.counts[rule] += counts[i][rule];
  }
  return result;
}

double joint_log_likelihood(const Model& model, const Table& table, const Replay& replay) {
  return Inference(model, replay, true).log_likelihood(table);
}

}  // namespace pilot
