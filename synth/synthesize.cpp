#include "synth/synthesize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "runtime/data/load.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/fallback.hpp"
#include "synth/objective/labels.hpp"
#include "synth/observe/doubles.hpp"
#include "synth/observe/holes.hpp"
#include "synth/observe/lost.hpp"
#include "synth/observe/wild.hpp"
#include "synth/search/stages.hpp"

namespace pilot {
namespace {

void check_learnable(const Model& sketch, const Table& table, const Settings& settings) {
  if (sketch.evidence.empty() && !has_labels(table) && !sketch.is_policy()) {
    throw UserError(
        sketch.program.source->path,
        "there is nothing to learn from: no frame has a label, and the sketch has no `observe`");
  }
  if (settings.modes == true && !sketch.evidence.empty()) {
    throw UserError(sketch.program.source->path,
                    "labels can be read as modes only in a sketch with no `observe`");
  }
  const auto fixed =
      sketch.size() + static_cast<size_t>(std::ranges::count_if(sketch.sites, [](const Site& site) {
        return site.kind == Site::Kind::Above || site.kind == Site::Kind::Below;
      }));
  if (fixed > settings.max_size) {
    throw UserError(sketch.program.source->path,
                    fmt::format("the sketch itself has {} comparisons, which is over the "
                                "size limit of {}",
                                fixed, settings.max_size));
  }
  check_outputs(sketch, table);
}

void note_impossible_labels(const Model& policy, const Table& table,
                            std::vector<std::string>& notes) {
  if (table.labels.empty()) return;
  const Replay replayed = averaged(policy, table, replay(policy, table), Given::OutputsAndLabels);
  const std::vector<LabelledStep> steps = forbidden_steps(policy, table, replayed);
  if (steps.empty()) return;
  const auto [frame, from, to] = steps[0];
  notes.push_back(fmt::format(
      "the rules make {} of the labelled transitions impossible, first {} -> {} at {}",
      steps.size(), policy.actions[from].name, policy.actions[to].name, table.place(frame)));
}

// Learns with the values of these cells taken as missing.
Synthesis learn(const Model& sketch, const Table& table, std::span<const Cell> wild,
                const Settings& settings, Tally& tally) {
  std::vector<std::string> notes;
  const Program program =
      fill_inner_holes(without_cells(sketch, table, wild, notes), table, settings, tally);
  Synthesis result = learn_rules(program, table, settings, tally);
  if (result.stop != Stop::Interrupted) {
    if (auto note = doubled_actions(compile(program), result.policy, table))
      notes.push_back(std::move(*note));
  }
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  return result;
}

}  // namespace

Synthesis synthesize(const Model& given, const Table& table, const Settings& settings) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::string> lost;
  const Model sketch = without_lost_samples(with_step(given, table), table, lost);
  check_learnable(sketch, table, settings);
  std::vector<Cell> wild = sketch.is_policy() ? std::vector<Cell>() : wild_cells(sketch, table);
  Tally tally;
  Synthesis result = learn(sketch, table, wild, settings, tally);
  const std::vector<Cell> strays = sketch.is_policy() || result.stop == Stop::Interrupted
                                       ? std::vector<Cell>()
                                       : stray_cells(result.policy, table);
  if (!strays.empty()) {
    wild.insert(wild.end(), strays.begin(), strays.end());
    Synthesis again = learn(sketch, table, wild, settings, tally);
    if (again.stop != Stop::Interrupted) result = std::move(again);
  }
  if (result.stop == Stop::Interrupted) {
    if (!sketch.is_policy()) keep_up_with_constant_rates(table, result);
  } else if (result.reading.is_literal()) {
    note_impossible_labels(result.policy, table, result.notes);
  }
  result.notes.insert(result.notes.begin(), lost.begin(), lost.end());
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace pilot
