#include "api/verify/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "api/verify/probes.hpp"
#include "lang/c/emit.hpp"
#include "runtime/data/arrange.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot {
namespace {

// Probes hold outputs that no family can produce. The engine would refuse them in data, but C has
// to carry on, so only the evidence is kept.
Replay replay_unchecked(Model model, const Table& table) {
  for (Output& output : model.outputs) output.observations.clear();
  return averaged(model, table, replay(model, table), Given::Outputs);
}

double largest_difference(std::span<const double> expected, const double* found) {
  double largest = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double difference = std::fabs(expected[i] - found[i]);
    largest = std::isnan(difference) ? infinity : std::max(largest, difference);
  }
  return largest;
}

}  // namespace

Reference::Reference(const Model& model, const Table& table)
    : model_(model),
      given_(table),
      table_(paced(model, table)),
      replay_(replay_unchecked(model, table_)),
      beliefs_(infer(model, table_, replay_, Mode::Filter)),
      edges_(edges_of(model, replay_)) {}

void Reference::transitions(size_t frame, bool first, std::vector<double>& matrix) const {
  const size_t actions = model_.actions.size();
  if (first && !model_.start) {
    for (size_t i = 0; i < matrix.size(); ++i) matrix[i] = replay_.first[i % actions];
    return;
  }
  std::ranges::fill(matrix, 0);
  Series staying(actions, 1);
  for (size_t from = 0; from < actions; ++from) {
    advance<double, double>(edges_[from], frame, staying.data(), &matrix[from * actions]);
    matrix[from * actions + from] += staying[from];
  }
}

Agreement Reference::compare(CompiledPolicy& compiled) const {
  constexpr size_t batch = 256;
  const size_t count = model_.actions.size();
  std::vector<int32_t> actions(batch);
  std::vector<double> p(batch * count);
  std::vector<double> matrices(batch * count * count);
  std::vector<double> matrix(count * count);
  Agreement agreement;
  const auto is_given = [&](size_t t) { return given_.is_row(t) || !model_.pace(); };
  for (const Episode& episode : given_.episodes) {
    compiled.start_episode();
    for (size_t t = episode.begin, first = t, end = t; t < episode.end; ++t) {
      if (!is_given(t)) continue;
      if (t >= end) {
        first = end = t;
        while (end < std::min(t + batch, episode.end) && is_given(end)) ++end;
        compiled.run(given_, t, end - t, actions.data(), p.data(), matrices.data());
      }
      const size_t i = t - first;
      const size_t frame = table_.frame_of_row(agreement.frames++);
      transitions(frame, frame == table_.episode_of(frame).begin, matrix);
      const std::span<const double> belief = beliefs_.at(frame);
      const double difference = std::max(largest_difference(belief, &p[i * count]),
                                         largest_difference(matrix, &matrices[i * matrix.size()]));
      if (difference > agreement.largest_difference) {
        agreement.largest_difference = difference;
        agreement.worst_frame = t;
      }
      const double lead =
          belief[beliefs_.likeliest(frame)] - belief[static_cast<size_t>(actions[i])];
      if (lead > export_tolerance) ++agreement.other_actions;
    }
  }
  return agreement;
}

Verification verify_export(const Model& model, const Table& data, const std::string& name) {
  const Probes probes = make_probes(model, data);
  const Reference on_data(model, data);
  const Reference on_probes(model, probes.table);
  Verification result{{{false, ""}, {false, "-O3 -march=native"}, {true, "-O3 -march=native"}},
                      probes.comparisons,
                      probes.comparisons_reached};
  parallel_for(result.builds.size(), [&](size_t i) {
    Verification::Build& build = result.builds[i];
    const std::string source = emit_c_library(model, {name, build.single});
    CompiledPolicy compiled(model, SharedLibrary(build_library(source, build.flags)), name);
    build.data = on_data.compare(compiled);
    build.probes = on_probes.compare(compiled);
    if (build.single || (build.data.holds() && build.probes.holds())) return;
    build.fault = build.data.holds() ? probes.table.episode_of(build.probes.worst_frame).name
                                     : data.place(build.data.worst_frame);
  });
  return result;
}

}  // namespace pilot
