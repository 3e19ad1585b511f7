#include "runtime/infer/matrices.hpp"

#include <algorithm>
#include <utility>

#include "runtime/eval/vectors.hpp"

namespace pilot {
namespace {

// What is possible stays so, however small.
double product(double a, double b) { return std::min(a, b) > 0 ? std::max(a * b, 1e-300) : 0; }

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
      reach(actions * stride),
      whole(actions <= small ? actions * actions * stride : 0),
      trailing_(actions),
      moves_(rest.size()),
      later_(reach.size()),
      scratch_(4 * stride) {
  for (const Edge<double>& edge : edges) {
    std::vector<Edge<double>>& own = trailing_[edge.from];
    own.push_back(edge);
    if (edge.constant) continue;
    leading.insert(leading.end(), own.begin(), own.end());
    own.clear();
  }
  shares.resize(leading.size() * stride);
  asked_.resize(shares.size());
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
  std::fill_n(&scratch_[place * stride], chunk, *values);
  return &scratch_[place * stride];
}

FOR_EACH_WIDTH void Matrices::load(size_t frame, size_t count) {
  if (leading.empty()) {
    if (std::exchange(loaded_, true)) return;
    count = chunk;
  }
  for (size_t a = 0; a < actions; ++a) std::fill_n(&reach[a * stride], count, 1);
  for (size_t e = 0; e < leading.size(); ++e) {
    const Edge<double>& edge = leading[e];
    const double* fires = on_frames(edge, edge.fires, frame, 0);
    const double* passes = on_frames(edge, edge.passes, frame, 1);
    double* left = &reach[edge.from * stride];
    double* asked = &asked_[e * stride];
    double* share = &shares[e * stride];
    for (size_t t = 0; t < count; ++t) share[t] = product(asked[t] = left[t], fires[t]);
    for (size_t t = 0; t < count; ++t) left[t] = product(left[t], passes[t]);
  }
  if (whole.empty()) return;
  for (size_t a = 0; a < actions; ++a) {
    for (size_t b = 0; b < actions; ++b) {
      const double share = rest[a * width + b];
      const double floor = leak;
      double* entry = &whole[(a * actions + b) * stride];
      for (size_t t = 0; t < count; ++t) entry[t] = product(reach[a * stride + t], share) + floor;
    }
  }
  for (size_t e = 0; e < leading.size(); ++e) {
    double* entry = &whole[(leading[e].from * actions + leading[e].to) * stride];
    for (size_t t = 0; t < count; ++t) entry[t] += shares[e * stride + t];
  }
}

FOR_EACH_WIDTH void Matrices::credit(size_t frame, size_t count, const double* before,
                                     const double* worth) {
  double* fired = &scratch_[2 * stride];
  double* passed = &scratch_[3 * stride];
  for (size_t a = 0; a < actions; ++a) {
    double* later = &later_[a * stride];
    if (trailing_[a].empty()) {
      std::copy_n(worth + a * stride, count, later);
      continue;
    }
    std::fill_n(later, count, 0);
    for (size_t t = 0; t < count; ++t) passed[t] = before[a * stride + t] * reach[a * stride + t];
    for (size_t b = 0; b < actions; ++b) {
      const double share = rest[a * width + b];
      const double* own = worth + b * stride;
      if (share == 0) continue;
      moves_[a * width + b] += sum_of(count, [&](size_t t) { return passed[t] * own[t]; });
      for (size_t t = 0; t < count && !leading.empty(); ++t) later[t] += share * own[t];
    }
  }
  for (size_t e = leading.size(); e-- > 0;) {
    const Edge<double>& edge = leading[e];
    const double* fires = on_frames(edge, edge.fires, frame, 0);
    const double* passes = on_frames(edge, edge.passes, frame, 1);
    const double* mass = before + edge.from * stride;
    const double* asked = &asked_[e * stride];
    const double* target = worth + edge.to * stride;
    double* later = &later_[edge.from * stride];
    for (size_t t = 0; t < count; ++t) {
      fired[t] = target[t] * fires[t];
      passed[t] = later[t] * passes[t];
    }
    for (size_t t = 0; t < count; ++t) later[t] = fired[t] + passed[t];
    for (size_t t = 0; t < count; ++t) {
      const double tried = mass[t] * asked[t];
      fired[t] *= tried;
      passed[t] *= tried;
    }
    if (edge.fired == nullptr) continue;
    add(edge, edge.fired, frame, fired, count);
    add(edge, edge.passed, frame, passed, count);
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
