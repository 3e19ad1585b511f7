#include "synth/fit/naming.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/eval/evaluate.hpp"
#include "runtime/infer/replay.hpp"

namespace pilot {
namespace {

using Costs = std::vector<Series>;  // by the sketch's action, then the found one

// Each action's place by the level of the first output or, where the levels are all but one, by its
// spread.
Series ranks(const Laws& laws, const Hmm& hmm) {
  const Series& values = laws.first_output();
  Series levels;
  Series spreads;
  for (const Series& weights : hmm.weights) {
    double count = 1e-300;
    double mean = 0;
    double squares = 0;
    for (size_t t = 0; t < weights.size(); ++t) {
      if (!std::isfinite(values[t])) continue;
      const double gap = values[t] - mean;
      mean += gap * weights[t] / (count += weights[t]);
      squares += weights[t] * gap * (values[t] - mean);
    }
    levels.push_back(mean);
    spreads.push_back(std::sqrt(squares / count));
  }
  const auto [lowest, highest] = std::ranges::minmax(levels);
  const auto [narrowest, widest] = std::ranges::minmax(spreads);
  const Series& keys = highest - lowest > (widest - narrowest) / 2 ? levels : spreads;
  Series places;
  for (const double key : keys)
    places.push_back(double(std::ranges::count_if(keys, [&](double k) { return k < key; })));
  return places;
}

// Squared distances, whose least sum keeps the order. In all they are worth under a nat.
Costs preferences(const Laws& laws, const Hmm& hmm, bool by_starts) {
  const size_t actions = hmm.weights.size();
  const Series places = ranks(laws, hmm);
  Costs costs(actions, Series(actions));
  double most = 1e-300;
  for (size_t a = 0; a < actions; ++a) {
    for (size_t found = 0; found < actions; ++found) {
      double& cost = costs[a][found] = 1e-6 * std::pow(places[found] - double(a), 2);
      for (size_t k = 0; by_starts && laws.alike(a, found) && k < laws.own(a).size(); ++k) {
        const size_t hole = laws.own(a)[k];
        const auto start = laws.model().parameters[hole].start;
        const double value = hmm.values[laws.own(found)[k]];
        if (!start) continue;
        const Domain& domain = laws.domain(hole);
        cost += std::pow(
            is_positive(domain.role) ? std::log(value / *start) : (value - *start) / domain.scale,
            2);
      }
      most = std::max(most, cost);
    }
  }
  for (Series& row : costs) {
    for (double& cost : row) cost /= most * double(actions);
  }
  return costs;
}

// What it costs, in nats, to take the found switches from i to j for the sketch's from a to b.
class SwitchCosts {
 public:
  SwitchCosts(const Laws& laws, const Hmm& hmm)
      : hmm_(hmm), actions_(hmm.weights.size()), by_pair_(actions_ * actions_) {
    const Model& model = laws.model();
    const std::vector<bool> reads_data = model.graph.depends_on(Op::Column);
    for (const Rule& rule : model.rules) {
      std::optional<Series>& costs = by_pair_[rule.from * actions_ + rule.to];
      if (costs || rule.from == rule.to) continue;
      costs =
          reads_data[rule.fires.p]
              ? timing(evaluate(model.graph, std::array{rule.fires.p}, laws.table(), hmm.values)[0])
              : Series();
    }
  }

  double operator()(size_t a, size_t b, size_t i, size_t j) const {
    const std::optional<Series>& costs = by_pair_[a * actions_ + b];
    if (!costs) return forbidden * hmm_.switches[i][j];
    return costs->empty() ? 0 : (*costs)[i * actions_ + j];
  }

 private:
  static constexpr double forbidden = 10;

  // How much less a rule with these probabilities expects the switches than a constant chance does.
  Series timing(const Series& fires) const {
    const ByAction& weights = hmm_.weights;
    Series costs(actions_ * actions_);
    for (size_t i = 0; i < actions_; ++i) {
      if (weights[i].empty()) continue;
      const double usual =
          std::inner_product(fires.begin() + 1, fires.end(), weights[i].begin(), 1e-300) /
          (hmm_.frames_in(i) + 1e-9);
      for (size_t t = 1; t < fires.size(); ++t) {
        if (weights[i][t - 1] < 0.5 || weights[i][t] >= 0.5) continue;
        const double cost = -std::log(0.05 + 0.95 * fires[t] / usual);
        for (size_t j = 0; j < actions_; ++j)
          costs[i * actions_ + j] += weights[j].empty() ? 0 : cost * weights[j][t];
      }
    }
    return costs;
  }

  const Hmm& hmm_;
  size_t actions_;
  std::vector<std::optional<Series>> by_pair_;  // none if forbidden; empty if it reads no data
};

// A quadratic assignment, by beam search. `cost` is that of adding one action to a naming.
Naming cheapest(size_t actions, const std::function<double(const Naming&, size_t)>& cost) {
  std::vector<std::pair<double, Naming>> beam{{0, {}}};
  for (size_t a = 0; a < actions; ++a) {
    std::vector<std::pair<double, Naming>> longer;
    for (const auto& [sum, naming] : beam) {
      for (size_t found = 0; found < actions; ++found) {
        if (std::ranges::count(naming, found) > 0) continue;
        const double more = cost(naming, found);
        if (more < infinity) longer.emplace_back(sum + more, naming).second.push_back(found);
      }
    }
    std::ranges::sort(longer);
    longer.resize(std::min(longer.size(), 4096 / actions));
    beam = std::move(longer);
  }
  return beam[0].second;
}

}  // namespace

std::vector<Naming> namings(const Laws& laws, const Hmm& hmm, const Model* sketch) {
  const auto alike = [&](size_t a, size_t b) {
    if (sketch == nullptr) return laws.alike(a, b);
    return std::ranges::all_of(sketch->outputs, [&](const Output& output) {
      return output.observations.empty() ||
             output.observations[a].text == output.observations[b].text;
    });
  };
  const Model& model = laws.model();
  const size_t actions = model.actions.size();
  const Costs preferred = preferences(laws, hmm, sketch == nullptr);
  const auto plain = [&](const Naming& so_far, size_t found) {
    const size_t a = so_far.size();
    return a == found || alike(a, found) ? preferred[a][found] : infinity;
  };
  // The beam may drop the best order, which exchanges then restore.
  Naming first = cheapest(actions, plain);
  for (size_t round = 0; round < actions; ++round) {
    for (size_t a = 0; a < actions; ++a) {
      for (size_t b = 0; b < a; ++b) {
        if (alike(a, b) && preferred[a][first[b]] + preferred[b][first[a]] <
                               preferred[a][first[a]] + preferred[b][first[b]])
          std::swap(first[a], first[b]);
      }
    }
  }

  const SwitchCosts switches(laws, hmm);
  Series opening = first_probabilities(model, hmm.values);
  for (size_t a = 0; a < actions && model.start; ++a) opening[a] = a == *model.start ? 1 : 0;
  const auto by_rules = [&](const Naming& so_far, size_t found) {
    const size_t a = so_far.size();
    double cost = plain(so_far, found);
    for (const Episode& episode : laws.table().episodes) {
      if (!hmm.weights[found].empty())
        cost -= hmm.weights[found][episode.begin] * std::log(opening[a] + 0.05);
    }
    for (size_t b = 0; b < a; ++b)
      cost += switches(a, b, found, so_far[b]) + switches(b, a, so_far[b], found);
    return cost;
  };
  const auto total = [&](const Naming& naming) {
    double sum = 0;
    for (auto next = naming.begin(); next != naming.end(); ++next)
      sum += by_rules({naming.begin(), next}, *next);
    return sum;
  };
  const Naming second = cheapest(actions, by_rules);
  return total(second) < total(first) - 1 ? std::vector{first, second} : std::vector<Naming>{first};
}

Hmm renamed(const Laws& laws, const Hmm& hmm, const Naming& naming) {
  Hmm result = hmm;
  for (size_t a = 0; a < naming.size(); ++a) {
    const size_t found = naming[a];
    for (size_t k = 0; laws.alike(a, found) && k < laws.own(a).size(); ++k)
      result.values[laws.own(a)[k]] = hmm.values[laws.own(found)[k]];
    result.first[a] = hmm.first[found];
    result.weights[a] = hmm.weights[found];
    for (size_t b = 0; b < naming.size(); ++b) {
      result.moves[a][b] = hmm.moves[found][naming[b]];
      result.switches[a][b] = hmm.switches[found][naming[b]];
    }
  }
  return result;
}

}  // namespace pilot
