#include "runtime/infer/lattice.hpp"

#include <cmath>
#include <utility>

namespace pilot {
namespace {

// A block ends at about this many states times rules, which keeps it in the cache.
constexpr size_t block_size = 100'000;

}  // namespace

Transitions::Transitions(const Model& model, const Formula& chances, size_t frame_columns,
                         std::span<const double> parameters, std::vector<double> opening,
                         size_t least_oldest)
    : moves_first(model.start.has_value()), first(std::move(opening)) {
  for (size_t action = 0; action < model.actions.size(); ++action) {
    if (model.start) first[action] = action == *model.start ? 1 : 0;
    std::vector<size_t> targets;
    for (const Rule& rule : std::ranges::equal_range(model.rules, action, {}, &Rule::from))
      targets.push_back(rule.to);
    const auto roots = std::span(chances.roots).subspan(2 * rules, 2 * targets.size());
    const size_t oldest = std::max(model.longest_dwell(action), least_oldest);
    exits.push_back(
        {oldest, rules, targets, {chances.graph, roots, parameters, frame_columns, oldest}});
    rules += targets.size();
  }
}

Lattice::Lattice(const Transitions& transitions, std::span<const double* const> columns,
                 std::span<const Episode> episodes, std::span<const int8_t> labels)
    : rules(transitions),
      states(rules.exits.size()),
      fires(rules.rules),
      passes(rules.rules),
      columns_(columns),
      episodes_(episodes),
      labels_(labels),
      // A backward pass keeps a row for each block, so neither may be much more than the root.
      least_steps_(static_cast<size_t>(std::sqrt(episodes.back().end - episodes[0].begin) / 8)) {}

std::optional<Lattice::Mark> Lattice::load(Mark mark) {
  steps.clear();
  frames.clear();
  for (size_t a = 0; a < states.size(); ++a) {
    states[a].ages.assign(mark.ages[a].begin(), mark.ages[a].end());
    states[a].starts.assign({0, static_cast<uint32_t>(mark.ages[a].size())});
  }
  const size_t lead = rules.moves_first || mark.resumes ? 1 : 0;
  for (size_t size = 0;
       mark.episode < episodes_.size() && (size < block_size || steps.size() < least_steps_);) {
    const Episode& episode = episodes_[mark.episode];
    const Step step = mark.steps > 0 ? Step::Move : lead > 0 ? Step::Start : Step::FirstFrame;
    const size_t frame = episode.begin + std::max(mark.steps, lead) - lead;
    size += add_row(step, step == Step::Start || labels_.empty() ? unlabelled : labels_[frame]);
    steps.push_back(step);
    frames.push_back(static_cast<uint32_t>(frame));
    if (++mark.steps < episode.frames() + lead) continue;
    ++mark.episode;
    mark.steps = 0;
  }
  try_rules();
  if (mark.episode == episodes_.size()) return std::nullopt;
  for (size_t a = 0; a < states.size(); ++a)
    mark.ages[a].assign(states[a].ages.begin() + states[a].starts[steps.size()],
                        states[a].ages.end());
  return mark;
}

// Gives what the row adds to the block's size.
size_t Lattice::add_row(Step step, int8_t label) {
  const size_t row = steps.size();
  const auto live =
      std::ranges::count_if(states, [&](const AgeRows& own) { return own.count(row) > 0; });
  size_t size = states.size() / 4;
  for (size_t a = 0; a < states.size(); ++a) {
    std::vector<uint16_t>& ages = states[a].ages;
    const bool allowed = step == Step::Start ? rules.first[a] > 0
                                             : label == unlabelled || label == static_cast<int>(a);
    if (allowed) {
      const size_t count = step == Step::Move ? states[a].count(row) : 0;
      const size_t entering = count == 0 || live > 1 ? 1 : 0;
      const auto oldest = static_cast<uint16_t>(rules.exits[a].oldest);
      const size_t end = ages.size();
      ages.resize(end + entering + count, 1);
      std::transform(ages.data() + end - count, ages.data() + end, ages.data() + end + entering,
                     [=](uint16_t age) { return std::min<uint16_t>(age + 1, oldest); });
      if (ages.size() > end + 1 && ages.end()[-2] == oldest) ages.pop_back();
      size += (ages.size() - end) * (rules.exits[a].targets.size() + 1);
    }
    states[a].starts.push_back(static_cast<uint32_t>(ages.size()));
  }
  return size;
}

void Lattice::try_rules() {
  for (size_t a = 0; a < states.size(); ++a) {
    const Transitions::Exits& exits = rules.exits[a];
    const auto chances = [&](size_t root) -> Series& {
      return (root % 2 == 0 ? fires : passes)[exits.first_rule + root / 2];
    };
    for (size_t root = 0; root < 2 * exits.targets.size(); ++root) chances(root).clear();
    exits.chances.evaluate(states[a], frames, columns_, [&](size_t, auto ends, auto values) {
      for (size_t root = 0; root < values.size(); ++root)
        chances(root).insert(chances(root).end(), values[root], values[root] + ends.back());
    });
  }
}

}  // namespace pilot
