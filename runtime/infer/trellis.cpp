#include "runtime/infer/trellis.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "runtime/eval/vectors.hpp"
#include "runtime/infer/replay.hpp"

namespace pilot {
namespace {

using Step = Lattice::Step;

double log_of(double x) { return std::log(x); }
double log_of(Wide x) { return x.log(); }
// Doubles near their least are slow, and their reciprocals overflow.
double flushed(double x) { return x < 1e-280 ? 0 : x; }
Wide flushed(Wide x) { return x; }

template <class Work>
FOR_EACH_WIDTH void in_vectors(Work work) {
  work();
}

template <class Number, class Work>
void quickly(Work work) {
  if constexpr (std::is_same_v<Number, double>) {
    in_vectors(work);
  } else {
    work();
  }
}

}  // namespace

template <class Number>
Trellis<Number>::Trellis(Lattice& lattice, Emit emit, double leak)
    : beliefs(lattice.states.size()),
      fired(lattice.rules.rules),
      passed(lattice.rules.rules),
      lattice_(lattice),
      actions_(lattice.states.size()),
      emit_(std::move(emit)),
      leak_(leak),
      entering_(actions_) {
  for (const Transitions::Exits& exits : lattice.rules.exits) {
    worths_.emplace_back(exits.oldest);
    staying_.resize(std::max(staying_.size(), exits.oldest));
    asked_.resize(std::max(asked_.size(), exits.oldest * (exits.targets.size() + 1)));
  }
}

template <class Number>
void Trellis<Number>::filter(const Take& filtered) {
  for (std::optional next = beginning(); next; filtered()) next = forward(*next);
}

template <class Number>
void Trellis<Number>::smooth(const Take& filtered, const Take& smoothed) {
  std::vector<Checkpoint> checkpoints;
  for (std::optional next = beginning(); next; filtered())
    next = forward(checkpoints.emplace_back(std::move(*next)));
  end_episode(lattice_.steps.size());
  while (!checkpoints.empty()) {
    backward();
    smoothed();
    checkpoints.pop_back();
    if (!checkpoints.empty()) forward(checkpoints.back());
  }
}

template <class Number>
auto Trellis<Number>::forward(const Checkpoint& from) -> std::optional<Checkpoint> {
  std::optional<Lattice::Mark> mark = lattice_.load(from.mark);
  const size_t steps = lattice_.steps.size();
  for (size_t a = 0; a < actions_; ++a) {
    beliefs[a].assign(lattice_.states[a].ages.size(), Number());
    std::ranges::copy(from.beliefs[a], beliefs[a].begin());
  }
  probabilities.resize(steps * actions_);
  predicted_.resize(steps * actions_);
  weights = from.weights;
  weights.resize((steps + 1) * actions_);
  log_likelihoods.resize(steps);
  leaks.assign(steps, leak_);
  quickly<Number>([&] {
    for (size_t step = 0; step < steps; ++step) {
      advance(step);
      if (std::ranges::all_of(std::span(predicted_).subspan(step * actions_, actions_),
                              [](Number total) { return is_zero(total); })) {
        leaks[step] = impossible_switch;
        advance(step);
      }
      weigh(step);
    }
  });
  if (!mark) return std::nullopt;
  return after_block(std::move(*mark));
}

template <class Number>
auto Trellis<Number>::sequel() const -> Checkpoint {
  Lattice::Mark mark{.steps = 1, .resumes = true};
  for (const AgeRows& states : lattice_.states)
    mark.ages.emplace_back(states.ages.begin() + states.starts[lattice_.steps.size()],
                           states.ages.end());
  return after_block(std::move(mark));
}

template <class Number>
auto Trellis<Number>::after_block(Lattice::Mark mark) const -> Checkpoint {
  const size_t steps = lattice_.steps.size();
  Checkpoint next{std::move(mark),
                  {weights.end() - static_cast<ptrdiff_t>(actions_), weights.end()}};
  for (size_t a = 0; a < actions_; ++a)
    next.beliefs.emplace_back(beliefs[a].begin() + lattice_.states[a].starts[steps],
                              beliefs[a].end());
  return next;
}

// Sets the prediction and the next row of `beliefs`.
template <class Number>
void Trellis<Number>::advance(size_t step) {
  const bool moves = lattice_.steps[step] == Step::Move;
  const double leak = lattice_.steps[step] == Step::FirstFrame ? leaks[step] : 0;
  for (size_t a = 0; a < actions_; ++a) entering_[a] = moves ? 0 : lattice_.rules.first[a] + leak;
  for (size_t a = 0; a < actions_ && moves; ++a) {
    if (!is_zero(weights[step * actions_ + a])) leave(a, step);
  }
  for (size_t a = 0; a < actions_; ++a) {
    const Lattice::Aging aging = lattice_.aging(a, step);
    const Number weight = weights[step * actions_ + a];
    Number* next = beliefs[a].data() + aging.next_lane;
    Number total = weight * sum_of(aging.next_count, [&](size_t i) { return next[i]; });
    if (aging.entered) total += entering_[a];
    predicted_[step * actions_ + a] = total = flushed(total);
    const Number share = is_zero(total) ? total : weight / total;
    for (size_t i = 0; i < aging.next_count; ++i) next[i] = flushed(next[i] * share);
    if (aging.entered && !is_zero(total)) next[0] += entering_[a] / total;
  }
}

// Tries the rules on each of the action's states. What stays grows older.
template <class Number>
void Trellis<Number>::leave(size_t action, size_t step) {
  const Lattice::Aging aging = lattice_.aging(action, step);
  const Transitions::Exits& exits = lattice_.rules.exits[action];
  const size_t count = aging.count;
  const double leak = leaks[step];
  const Number weight = weights[step * actions_ + action];
  const Number* mass = &beliefs[action][aging.lane];
  Number* asked = asked_.data();
  Number* staying = staying_.data();
  for (size_t i = 0; i < count; ++i) {
    asked[i] = mass[i];
    staying[i] = leak > 0 ? mass[i] * leak : Number();
  }
  if (leak > 0) {
    const Number leaked = weight * sum_of(count, [&](size_t i) { return staying[i]; });
    for (size_t to = 0; to < actions_; ++to) entering_[to] += to == action ? Number() : leaked;
  }
  for (size_t r = 0; r < exits.targets.size(); ++r) {
    const double* fires = &lattice_.fires[exits.first_rule + r][aging.lane];
    const double* passes = &lattice_.passes[exits.first_rule + r][aging.lane];
    if (const size_t to = exits.targets[r]; to == action) {
      for (size_t i = 0; i < count; ++i) staying[i] += asked[i] * fires[i];
    } else if (lattice_.states[to].count(step + 1) > 0) {
      entering_[to] += weight * sum_of(count, [&](size_t i) { return asked[i] * fires[i]; });
    }
    for (size_t i = 0; i < count; ++i) asked[i] = asked[i] * passes[i];
  }
  if (aging.next_count == 0) return;
  Number* next = &beliefs[action][aging.next_lane];
  for (size_t i = 0; i + 1 < count; ++i) next[i + aging.shift] = staying[i] + asked[i];
  next[aging.next(count - 1)] += staying[count - 1] + asked[count - 1];
}

template <class Number>
void Trellis<Number>::weigh(size_t step) {
  const Number* predicted = &predicted_[step * actions_];
  Number* next = &weights[(step + 1) * actions_];
  const auto total = [&] { return sum_of(actions_, [&](size_t a) { return next[a]; }); };
  std::fill_n(next, actions_, 1.0);
  if (emit_ && lattice_.steps[step] != Step::Start) emit_(lattice_.frames[step], next);
  for (size_t a = 0; a < actions_; ++a) next[a] = predicted[a] * next[a];
  Number sum = total();
  log_likelihoods[step] = log_of(sum);
  if (is_zero(sum)) {
    std::copy_n(predicted, actions_, next);
    sum = total();
  }
  for (size_t a = 0; a < actions_; ++a) {
    next[a] = flushed(next[a] / sum);
    probabilities[step * actions_ + a] = value_of(next[a]);
  }
}

// With no later frames, the posterior is the filtered belief.
template <class Number>
void Trellis<Number>::end_episode(size_t row) {
  for (size_t a = 0; a < actions_; ++a)
    std::fill_n(worths_[a].begin(), lattice_.states[a].count(row), weights[row * actions_ + a]);
}

template <class Number>
void Trellis<Number>::backward() {
  for (size_t r = 0; r < fired.size(); ++r) {
    fired[r].assign(lattice_.fires[r].size(), 0);
    passed[r].assign(lattice_.fires[r].size(), 0);
  }
  quickly<Number>([&] {
    for (size_t step = lattice_.steps.size(); step-- > 0;) retreat(step);
  });
}

// From the worths of the row after the step to those of the row before it.
template <class Number>
void Trellis<Number>::retreat(size_t step) {
  for (size_t a = 0; a < actions_; ++a) {
    const Lattice::Aging aging = lattice_.aging(a, step);
    const Number* belief = beliefs[a].data() + aging.next_lane;
    const Number predicted = predicted_[step * actions_ + a];
    Number* worth = worths_[a].data();
    for (size_t i = 0; i < aging.next_count; ++i)
      worth[i] = is_zero(belief[i]) ? Number() : worth[i];
    probabilities[step * actions_ + a] =
        value_of(sum_of(aging.next_count, [&](size_t i) { return belief[i] * worth[i]; }));
    entering_[a] = aging.entered && !is_zero(predicted) ? worth[0] / predicted : Number();
  }
  if (lattice_.steps[step] != Step::Move) {
    end_episode(step);
    return;
  }
  for (size_t a = 0; a < actions_; ++a) {
    if (lattice_.states[a].count(step) > 0) look_back(a, step);
  }
}

template <class Number>
void Trellis<Number>::look_back(size_t action, size_t step) {
  const Lattice::Aging aging = lattice_.aging(action, step);
  const Transitions::Exits& exits = lattice_.rules.exits[action];
  const size_t count = aging.count;
  Number* worth = worths_[action].data();
  Number* staying = staying_.data();
  const Number weight = weights[step * actions_ + action];
  if (const Number predicted = predicted_[step * actions_ + action]; is_zero(predicted)) {
    std::fill_n(staying, count, Number());
  } else {
    const Number share = weight / predicted;
    for (size_t i = 0; i + 1 < count; ++i) staying[i] = worth[i + aging.shift] * share;
    staying[count - 1] = worth[aging.next(count - 1)] * share;
  }
  for (size_t i = 0; i < count; ++i) {
    worth[i] = staying[i];
    asked_[i] = beliefs[action][aging.lane + i];
  }
  for (size_t r = 0; r + 1 < exits.targets.size(); ++r) {
    const double* passes = &lattice_.passes[exits.first_rule + r][aging.lane];
    for (size_t i = 0; i < count; ++i)
      asked_[(r + 1) * count + i] = asked_[r * count + i] * passes[i];
  }
  for (size_t r = exits.targets.size(); r-- > 0;) {
    const size_t rule = exits.first_rule + r;
    const Number* asked = &asked_[r * count];
    const double* fires = &lattice_.fires[rule][aging.lane];
    const double* passes = &lattice_.passes[rule][aging.lane];
    double* if_fired = &fired[rule][aging.lane];
    double* if_passed = &passed[rule][aging.lane];
    for (size_t i = 0; i < count; ++i) {
      worth[i] = worth[i] * passes[i];
      if_passed[i] = value_of(asked[i] * worth[i]);
    }
    const bool shields = exits.targets[r] == action;
    const Number entered = entering_[exits.targets[r]] * weight;
    if (!shields && is_zero(entered)) continue;
    for (size_t i = 0; i < count; ++i) {
      const Number stays = staying[i];
      const Number part = (shields ? stays : entered) * fires[i];
      if_fired[i] = value_of(asked[i] * part);
      worth[i] += part;
    }
  }
  const double leak = leaks[step];
  if (leak == 0) return;
  const Number others =
      weight * sum_of(actions_, [&](size_t to) { return to == action ? Number() : entering_[to]; });
  for (size_t i = 0; i < count; ++i) worth[i] += (staying[i] + others) * leak;
}

template class Trellis<double>;
template class Trellis<Wide>;

}  // namespace pilot
