// Which of the sketch's actions each found one is. The likelihood of the laws cannot say.
#pragma once

#include "synth/fit/baum_welch.hpp"

namespace pilot {

// For each of the sketch's actions, the found one that it takes.
using Naming = std::vector<size_t>;

// The one to prefer: nearest to the starts that were given, and otherwise rising. If the rules and
// `start` speak for another, that comes second. Only actions whose laws are alike change places or,
// if a search chose the laws, those whose `observe` lines are the same in its sketch.
std::vector<Naming> namings(const Laws& laws, const Hmm& hmm, const Model* sketch = nullptr);

// The laws' own numbers move only between actions whose laws are alike.
Hmm renamed(const Laws& laws, const Hmm& hmm, const Naming& naming);

}  // namespace pilot
