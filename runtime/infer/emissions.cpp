#include "runtime/infer/emissions.hpp"

#include <algorithm>
#include <cmath>

#include "lang/ir/graph.hpp"
#include "runtime/eval/vectors.hpp"

namespace pilot {
namespace {

constexpr size_t block = 256;

// `logs` goes by action, then by frame of a block.
void add_labels(std::span<const int8_t> labels, double noise, size_t actions, double* logs) {
  const double right = std::log1p(-noise);
  const double wrong = noise > 0 ? std::log(noise / static_cast<double>(actions - 1)) : -infinity;
  for (size_t t = 0; t < labels.size(); ++t) {
    if (labels[t] == unlabelled) continue;
    const auto own = static_cast<uint8_t>(labels[t]);
    const bool tells = std::isfinite(logs[own * block + t]);
    for (size_t a = 0; a < actions; ++a)
      logs[a * block + t] = (tells ? logs[a * block + t] : 0) + (a == own ? right : wrong);
  }
}

FOR_EACH_WIDTH void to_ratios(double* logs, size_t actions, size_t count, double* largest,
                              double* ratios) {
  std::copy_n(logs, count, largest);
  for (size_t a = 1; a < actions; ++a) {
    for (size_t t = 0; t < count; ++t) largest[t] = std::max(largest[t], logs[a * block + t]);
  }
  for (size_t a = 0; a < actions; ++a) {
    double* own = logs + a * block;
    for (size_t t = 0; t < count; ++t)
      own[t] = std::fabs(largest[t]) < infinity ? own[t] - largest[t] : 0;
    quick_exp(own, own, count);
    for (size_t t = 0; t < count; ++t) ratios[t * actions + a] = own[t];
  }
}

}  // namespace

void Emissions::set(size_t begin, size_t count, std::span<const double* const> evidence,
                    const int8_t* labels, double label_noise) {
  Series logs(actions * block);
  for (size_t at = 0; at < count; at += block) {
    const size_t frames = std::min(block, count - at);
    if (evidence.empty()) std::ranges::fill(logs, 0);
    for (size_t a = 0; a < evidence.size(); ++a)
      std::copy_n(evidence[a] + at, frames, &logs[a * block]);
    if (labels != nullptr) add_labels({labels + at, frames}, label_noise, actions, logs.data());
    to_ratios(logs.data(), actions, frames, &largest[begin + at], &ratios[(begin + at) * actions]);
  }
}

}  // namespace pilot
