#include "api/show/columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/data/pages.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot::jobs {
namespace {

std::vector<std::string> action_names(const Model& model) {
  std::vector<std::string> names(model.actions.size());
  std::ranges::transform(model.actions, names.begin(), &Action::name);
  return names;
}

// Gives each text a code, the same for equal texts.
class Coder {
 public:
  explicit Coder(NamedCells& column) : levels_(column.levels.emplace()) {}

  int32_t operator()(const std::string& text) {
    const auto [entry, fresh] = codes_.try_emplace(text, static_cast<int32_t>(levels_.size()));
    if (fresh) levels_.push_back(text);
    return entry->second;
  }

 private:
  std::vector<std::string>& levels_;
  std::map<std::string, int32_t> codes_;
};

}  // namespace

std::vector<NamedCells> to_columns(Run run) {
  const Table& table = run.table;
  const Decided& decided = run.decided;
  run.table.columns = {};
  std::vector<NamedCells> columns{
      {"episode"}, {"frame"}, {.name = "action", .levels = action_names(run.policy)}};
  for (const Action& action : run.policy.actions) columns.push_back({"p_" + action.name});
  columns.push_back({.name = "rule", .levels = rule_names(run.policy)});
  std::vector<int32_t> episodes(table.episodes.size());
  std::ranges::transform(table.episodes, episodes.begin(), Coder(columns[0]), &Episode::name);

  const size_t rows = table.rows();
  parallel_for(columns.size(), [&](size_t c) {
    const auto fill = [&](auto& cells, auto cell) {
      resize_column(cells, rows);
      for (size_t row = 0; row < rows; ++row) cells[row] = cell(table.frame_of_row(row));
    };
    const Episode* last = table.episodes.data();
    const auto episode_of = [&](size_t t) {
      return last = t < last->begin || t >= last->end ? &table.episode_of(t) : last;
    };
    std::vector<int32_t>& codes = columns[c].codes;
    if (c == 0) {
      fill(codes, [&](size_t t) { return episodes[episode_of(t) - table.episodes.data()]; });
    } else if (c == 1) {
      fill(codes, [&](size_t t) { return static_cast<int32_t>(t - episode_of(t)->begin); });
    } else if (c == 2) {
      fill(codes, [&](size_t t) { return static_cast<uint8_t>(decided.actions[t]); });
    } else if (c + 1 < columns.size()) {
      fill(columns[c].numbers, [&](size_t t) { return decided.beliefs.at(t)[c - 3]; });
    } else {
      fill(codes, [&](size_t t) { return decided.rules[t]; });
    }
  });
  return columns;
}

std::vector<NamedCells> to_columns(Simulated simulated) {
  const Model& policy = simulated.policy;
  Rollouts& draws = simulated.draws;
  std::vector<NamedCells> columns{
      {"episode"},
      {"rollout"},
      {"frame"},
      {"action", {}, {draws.actions.begin(), draws.actions.end()}, action_names(policy)}};
  Coder code_of(columns[0]);
  for (const Rollouts::Path& path : draws.paths) {
    columns[0].codes.resize(path.end, code_of(path.episode));
    columns[1].codes.resize(path.end, static_cast<int32_t>(path.rollout));
    for (size_t row = path.begin; row < path.end; ++row)
      columns[2].codes.push_back(static_cast<int32_t>(path.first_frame + row - path.begin));
  }
  const std::vector<size_t> drawn = drawn_outputs(policy);
  for (size_t i = 0; i < drawn.size(); ++i) {
    const Output& output = policy.outputs[drawn[i]];
    NamedCells& column = columns.emplace_back(NamedCells{output.name});
    if (!output.column || policy.columns[*output.column].texts.empty()) {
      column.numbers = std::move(draws.outputs[i]);
      continue;
    }
    column.levels = policy.columns[*output.column].texts;
    for (const double code : draws.outputs[i])
      column.codes.push_back(std::isnan(code) ? -1 : static_cast<int32_t>(code));
  }
  return columns;
}

}  // namespace pilot::jobs
