#include "runtime/metrics/residuals.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "runtime/eval/evaluate.hpp"

namespace pilot {
namespace {

constexpr size_t draws = Residuals::draws;
constexpr double most_frames = 20'000;
constexpr size_t stretch_frames = 32;

using Lanes = std::array<double, draws>;

// Never 0 or 1.
double uniform(std::mt19937_64& random) {
  return (static_cast<double>(random() >> 12U) + 0.5) * 0x1p-52;
}

// Draws from one law, given the values on one frame of all that is not random in it.
class Sampler {
 public:
  enum Given : uint8_t { Value, Mean, Usable };

  Sampler(const Model& model, const Output& output, const Observation& law,
          const std::vector<bool>& is_random)
      : given{output.value, law.mean, law.usable} {
    if (!is_random[law.draw]) given.push_back(law.draw);
    for (const NodeId id : model.graph.needed(std::array{law.draw})) {
      for (const NodeId arg : model.graph[id].arguments()) {
        if (is_random[id] && !is_random[arg] && std::ranges::count(given, arg) == 0)
          given.push_back(arg);
      }
    }
    formula_ = slice(model.graph, std::array{law.draw}, given);
    if (law.family == "von_mises")
      turn_ = 2 * std::numbers::pi / output.unit.in(Unit::parse("rad", {}));
  }

  // From the mean, the short way round for an angle.
  double offset(double value, double mean) const {
    return turn_ ? std::remainder(value - mean, *turn_) : value - mean;
  }

  // How many draws lie below the value. Ties are broken at random, as counts need.
  size_t rank(std::span<const double* const> values, size_t lane, std::vector<Lanes>& nodes,
              std::mt19937_64& random) const {
    nodes.resize(formula_.graph.size());
    for (NodeId id = 0; id < nodes.size(); ++id) {
      const Node& node = formula_.graph[id];
      if (node.op == Op::Noise) {
        std::ranges::generate(nodes[id], [&] { return uniform(random); });
      } else if (is_pointwise(node.op)) {
        apply_lanes(node.op, nodes[node.args[0]].data(), nodes[node.args[1]].data(),
                    nodes[node.args[2]].data(), nodes[id].data(), draws);
      } else {
        nodes[id].fill(node.op == Op::Column ? values[node.index()][lane] : node.value);
      }
    }
    const double mean = turn_ ? values[Mean][lane] : 0;
    const double own = offset(values[Value][lane], mean);
    size_t below = 0;
    size_t equal = 0;
    for (const double draw : nodes[formula_.roots[0]]) {
      below += offset(draw, mean) < own ? 1 : 0;
      equal += offset(draw, mean) == own ? 1 : 0;
    }
    return below + random() % (equal + 1);
  }

  std::vector<NodeId> given;

 private:
  Formula formula_;
  std::optional<double> turn_;
};

// By frame: an action drawn from the beliefs, or none where the frame is left out. With the action
// drawn, and not the likeliest taken, a right law has even ranks even where actions overlap. A
// stretch shares its random numbers, so that the action holds as it does in the data.
std::vector<int8_t> drawn_actions(const Beliefs& beliefs, size_t frames, uint64_t seed) {
  Series totals(beliefs.actions);
  for (size_t i = 0; i < beliefs.p.size(); ++i) totals[i % totals.size()] += beliefs.p[i];
  std::mt19937_64 random(seed);
  std::vector<int8_t> actions(frames, unlabelled);
  for (size_t begin = 0; begin < frames; begin += stretch_frames) {
    const double level = uniform(random);
    const double keep = uniform(random);
    for (size_t t = begin; t < std::min(frames, begin + stretch_frames); ++t) {
      size_t a = 0;
      for (double sum = beliefs.at(t)[0]; sum < level && a + 1 < totals.size();)
        sum += beliefs.at(t)[++a];
      if (keep * totals[a] < most_frames) actions[t] = static_cast<int8_t>(a);
    }
  }
  return actions;
}

struct Ranked {
  int8_t action = unlabelled;
  uint8_t rank = 0;
  float offset = 0;
};

std::vector<Ranked> ranked(const Model& model, const Output& output, const Table& table,
                           std::span<const int8_t> actions, uint64_t seed) {
  const std::vector<bool> is_random = model.graph.depends_on(Op::Noise);
  std::vector<Sampler> samplers;
  std::vector<NodeId> roots;
  std::vector<size_t> first_root;
  for (const Observation& law : output.observations) {
    first_root.push_back(roots.size());
    std::ranges::copy(samplers.emplace_back(model, output, law, is_random).given,
                      std::back_inserter(roots));
  }
  std::vector<Ranked> all(table.frames());
  const auto take = [&](size_t, size_t begin, size_t frames, std::span<const double* const> block) {
    std::seed_seq key{seed, uint64_t{begin}, uint64_t{output.value}};
    std::mt19937_64 random(key);
    std::vector<Lanes> nodes;
    for (size_t lane = 0; lane < frames; ++lane) {
      const int8_t action = actions[begin + lane];
      if (action == unlabelled) continue;
      const Sampler& sampler = samplers[static_cast<uint8_t>(action)];
      const auto values = block.subspan(first_root[static_cast<uint8_t>(action)]);
      const double value = values[Sampler::Value][lane];
      if (std::isnan(value) || values[Sampler::Usable][lane] == 0) continue;
      all[begin + lane] = {action, static_cast<uint8_t>(sampler.rank(values, lane, nodes, random)),
                           static_cast<float>(sampler.offset(value, values[Sampler::Mean][lane]))};
    }
  };
  evaluate_blocks(model.graph, roots, table, {}, take);
  return all;
}

// Sums over the frames of one action.
struct Sums {
  std::array<double, draws + 1> ranks{};
  double offsets = 0;
  double squares = 0;
  // Over pairs of frames in a row.
  double pairs = 0;
  double pair_ranks = 0;
  double pair_squares = 0;
  double pair_products = 0;

  void add(const Ranked& now, const Ranked& before) {
    ranks[now.rank] += 1;
    offsets += now.offset;
    squares += std::pow(now.offset, 2);
    if (before.action != now.action) return;
    pairs += 1;
    pair_ranks += (now.rank + before.rank) / 2.0;
    pair_squares += (now.rank * now.rank + before.rank * before.rank) / 2.0;
    pair_products += now.rank * before.rank;
  }

  std::optional<double> autocorrelation() const {
    const double centre = pair_ranks * pair_ranks / pairs;
    if (!(pair_squares > centre)) return std::nullopt;
    return (pair_products - centre) / (pair_squares - centre);
  }
};

double middle_share(std::span<const double> ranks, size_t count) {
  const std::span middle = ranks.subspan((ranks.size() - count) / 2, count);
  return std::reduce(middle.begin(), middle.end());
}

}  // namespace

double Residuals::within_50() const { return middle_share(ranks, ranks.size() / 2); }
double Residuals::within_95() const { return middle_share(ranks, ranks.size() - 2); }

std::vector<Residuals> residuals(const Model& policy, const Table& table, const Beliefs& actions,
                                 uint64_t seed) {
  const std::vector<int8_t> drawn = drawn_actions(actions, table.frames(), seed);
  std::vector<Residuals> all;
  for (size_t o = 0; o < policy.outputs.size(); ++o) {
    const Output& output = policy.outputs[o];
    if (output.observations.empty()) continue;
    const std::vector<Ranked> frames = ranked(policy, output, table, drawn, seed);
    std::vector<Sums> sums(policy.actions.size());
    for (const Episode& episode : table.episodes) {
      for (size_t t = episode.begin; t < episode.end; ++t) {
        if (frames[t].action == unlabelled) continue;
        sums[static_cast<uint8_t>(frames[t].action)].add(
            frames[t], t > episode.begin ? frames[t - 1] : Ranked());
      }
    }
    for (size_t a = 0; a < sums.size(); ++a) {
      const double count = std::reduce(sums[a].ranks.begin(), sums[a].ranks.end());
      if (count == 0) continue;
      Residuals& own = all.emplace_back(Residuals{o, a, static_cast<size_t>(count)});
      std::ranges::transform(sums[a].ranks, own.ranks.begin(), [&](double n) { return n / count; });
      own.autocorrelation = sums[a].autocorrelation();
      if (output.observations[a].family == "categorical") continue;
      own.bias = sums[a].offsets / count;
      own.rms = std::sqrt(sums[a].squares / count);
    }
  }
  return all;
}

}  // namespace pilot
