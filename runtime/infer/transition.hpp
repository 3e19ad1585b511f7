// One frame of the Markov chain over actions, forwards and backwards, in any kind of number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace pilot {

// A rule, with its condition's probability and the complement on every frame. The edges out of
// one action stand in the order that they are tried.
template <class Real>
struct Edge {
  uint32_t from = 0;
  uint32_t to = 0;
  const Real* fires = nullptr;
  const Real* passes = nullptr;
  // If wanted: how likely it is, given all the data, that the rule was tried and fired or passed.
  Real* fired = nullptr;
  Real* passed = nullptr;
  bool constant = false;  // `fires` and `passes` hold one value, for all frames

  size_t place(size_t frame) const { return constant ? 0 : frame; }
};

// Moves the mass in `staying` by the rules: what fires is added to `moved`, and the rest stays.
// `asked`, if given, takes the mass that each rule was tried on.
template <class Number, class Real>
void advance(std::span<const Edge<Real>> edges, size_t frame, Number* staying, Number* moved,
             Number* asked = nullptr) {
  for (const Edge<Real>& edge : edges) {
    const Number mass = staying[edge.from];
    if (asked != nullptr) *asked++ = mass;
    moved[edge.to] += mass * edge.fires[edge.place(frame)];
    staying[edge.from] = mass * edge.passes[edge.place(frame)];
  }
}

// From the worth of each action after the rules, `later`, to its worth before them. `earlier`
// starts as a copy of `later`. `split` takes an edge's place and the worth of firing and passing.
template <class Number, class Real, class Split>
void retreat(std::span<const Edge<Real>> edges, size_t frame, const Number* later, Number* earlier,
             Split split) {
  for (size_t i = edges.size(); i-- > 0;) {
    const Edge<Real>& edge = edges[i];
    const Number fired = later[edge.to] * edge.fires[edge.place(frame)];
    const Number passed = earlier[edge.from] * edge.passes[edge.place(frame)];
    split(i, fired, passed);
    earlier[edge.from] = fired + passed;
  }
}

}  // namespace pilot
