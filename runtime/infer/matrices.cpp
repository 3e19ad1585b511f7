#include "runtime/infer/matrices.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "runtime/eval/vectors.hpp"

namespace pilot {
namespace {

// What is possible stays so, however small.
double product(double a, double b) {
  const double smaller = a < b ? a : b;
  const double least = smaller < 1e-300 ? smaller : 1e-300;
  return a * b > least ? a * b : least;
}

// Sets `out` to floor + a · b.
void multiply(size_t count, const double* a, const double* b, double floor,
              double* __restrict out) {
  for (size_t t = 0; t < count; ++t) out[t] = floor + product(a[t], b[t]);
}

// As retreat(), for one rule on many frames.
void split(size_t count, const double* fires, const double* passes, const double* mass,
           const double* asked, const double* target, double* __restrict later,
           double* __restrict fired, double* __restrict passed) {
  for (size_t t = 0; t < count; ++t) {
    const double if_fired = target[t] * fires[t];
    const double if_passed = later[t] * passes[t];
    fired[t] = mass[t] * asked[t] * if_fired;
    passed[t] = mass[t] * asked[t] * if_passed;
    later[t] = if_fired + if_passed;
  }
}

void add(const Edge<double>& edge, double* sums, size_t frame, const double* parts, size_t count) {
  if (edge.constant) {
    *sums += sum_of(count, [&](size_t t) { return parts[t]; });
    return;
  }
  for (size_t t = 0; t < count; ++t) sums[frame + t] += parts[t];
}

}  // namespace

Matrices::Matrices(size_t action_count, std::span<const Edge<double>> edges, double leak_chance)
    : actions(action_count),
      width((actions + 7) / 8 * 8),
      leak(leak_chance),
      rest(actions * width),
      rest_transposed(rest.size()),
      reach(actions),
      whole(actions <= small ? actions * actions : 0),
      trailing_(actions),
      moves_(rest.size()),
      later_(actions) {
  for (const Edge<double>& edge : edges) {
    std::vector<Edge<double>>& own = trailing_[edge.from];
    own.push_back(edge);
    if (edge.constant) continue;
    leading.insert(leading.end(), own.begin(), own.end());
    own.clear();
  }
  shares.resize(leading.size());
  passed_.resize(shares.size());
  asked_.resize(shares.size());
  ones_.fill(1);
  for (size_t a = 0; a < actions; ++a) {
    double asked = 1;
    for (const Edge<double>& edge : trailing_[a]) {
      rest[a * width + edge.to] += product(asked, *edge.fires);
      asked = product(asked, *edge.passes);
      switches_at_rest = true;
    }
    rest[a * width + a] += asked;
    for (size_t b = 0; b < actions; ++b) rest_transposed[b * width + a] = rest[a * width + b];
  }
}

const double* Matrices::on_frames(const Edge<double>& edge, const double* values, size_t frame,
                                  size_t place) {
  if (!edge.constant) return values + frame;
  scratch_[place].fill(*values);
  return scratch_[place].data();
}

FOR_EACH_WIDTH void Matrices::load(size_t frame, size_t count) {
  if (leading.empty()) {
    if (std::exchange(loaded_, true)) return;
    count = chunk;
  }
  std::ranges::fill(reach, ones_.data());
  std::bitset<small * small> begun;
  // With few actions, shares go straight into the whole matrix.
  const auto add_to_whole = [&](size_t pair, const double* asked, const double* share) {
    double* entry = whole[pair].data();
    if (begun[pair]) {
      for (size_t t = 0; t < count; ++t) entry[t] += product(asked[t], share[t]);
    } else {
      multiply(count, asked, share, leak, entry);
    }
    begun[pair] = true;
  };
  for (size_t e = 0; e < leading.size(); ++e) {
    const Edge<double>& edge = leading[e];
    const double* fires = on_frames(edge, edge.fires, frame, 0);
    const double* passes = on_frames(edge, edge.passes, frame, 1);
    asked_[e] = std::exchange(reach[edge.from], passed_[e].data());
    multiply(count, asked_[e], passes, 0, passed_[e].data());
    if (whole.empty()) {
      multiply(count, asked_[e], fires, 0, shares[e].data());
    } else {
      add_to_whole(edge.from * actions + edge.to, asked_[e], fires);
    }
  }
  for (size_t pair = 0; pair < whole.size(); ++pair) {
    const double share = rest[pair / actions * width + pair % actions];
    if (share == 0 && begun[pair]) continue;
    if (share != 1) scratch_[0].fill(share);
    add_to_whole(pair, reach[pair / actions], (share == 1 ? ones_ : scratch_[0]).data());
  }
}

FOR_EACH_WIDTH void Matrices::credit(size_t frame, size_t count, std::span<const Strip> before,
                                     std::span<const Strip> worth) {
  Strip& fired = scratch_[2];
  Strip& passed = scratch_[3];
  for (size_t a = 0; a < actions; ++a) {
    Strip& later = later_[a];
    if (trailing_[a].empty()) {
      std::copy_n(worth[a].begin(), count, later.begin());
      continue;
    }
    std::fill_n(later.begin(), count, 0.0);
    for (size_t t = 0; t < count; ++t) passed[t] = before[a][t] * reach[a][t];
    for (size_t b = 0; b < actions; ++b) {
      const double share = rest[a * width + b];
      const Strip& own = worth[b];
      if (share == 0) continue;
      moves_[a * width + b] += sum_of(count, [&](size_t t) { return passed[t] * own[t]; });
      if (leading.empty()) continue;
      for (size_t t = 0; t < count; ++t) later[t] += share * own[t];
    }
  }
  for (size_t e = leading.size(); e-- > 0;) {
    const Edge<double>& edge = leading[e];
    split(count, on_frames(edge, edge.fires, frame, 0), on_frames(edge, edge.passes, frame, 1),
          before[edge.from].data(), asked_[e], worth[edge.to].data(), later_[edge.from].data(),
          fired.data(), passed.data());
    if (edge.fired == nullptr) continue;
    add(edge, edge.fired, frame, fired.data(), count);
    add(edge, edge.passed, frame, passed.data(), count);
  }
}

void Matrices::settle() {
  Series earlier(actions);
  for (size_t a = 0; a < actions; ++a) {
    const std::vector<Edge<double>>& edges = trailing_[a];
    Series asked{1};
    for (const Edge<double>& edge : edges) asked.push_back(asked.back() * *edge.passes);
    earlier[a] = moves_[a * width + a];
    retreat<double, double>(edges, 0, &moves_[a * width], earlier.data(),
                            [&](size_t i, double fired, double passed) {
                              if (edges[i].fired == nullptr) return;
                              *edges[i].fired += asked[i] * fired;
                              *edges[i].passed += asked[i] * passed;
                            });
  }
  std::ranges::fill(moves_, 0);
}

}  // namespace pilot
