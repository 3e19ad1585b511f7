// Synthetic outputs of actions that take turns, and the laws that are found for them.
#pragma once

#include "benchmarks/support/hidden.hpp"
#include "tests/synth/recordings.hpp"

namespace pilot::test {

struct Frame {
  size_t index;
  double action;
  double last;  // the output before, even if it was lost
  double& x;    // noise, unless it is changed
  Random& random;
};

// Columns x and y. An action lasts about 40 frames. `lost` says which outputs are not recorded.
inline std::string signal(
    size_t actions, const std::function<double(Frame)>& output, size_t frames = 2000,
    const std::function<bool(size_t)>& lost = [](size_t) { return false; }) {
  Random random(11);
  std::string csv = "x,y\n";
  size_t action = 0;
  double y = 0;
  for (size_t t = 0; t < frames; ++t) {
    if (random.below(40) == 0) action = (action + 1) % actions;
    double x = random.gaussian();
    y = output({t, static_cast<double>(action), y, x, random});
    csv += lost(t) ? fmt::format("{},\n", x) : fmt::format("{},{}\n", x, y);
  }
  return csv;
}

inline std::string hidden_sketch(const std::string& actions, const std::string& law,
                                 const std::string& unit = "") {
  return fmt::format(
      "actions {}\ninput x\noutput y{}\nobserve *: y ~ {}\nrule * -> * when chance(?)\n", actions,
      unit, law);
}

inline std::string law_of(const std::string& policy, const std::string& action) {
  const std::string lead = "observe " + action + ": y ~ ";
  INFO(policy);
  REQUIRE(contains(policy, lead));
  const size_t begin = policy.find(lead) + lead.size();
  return policy.substr(begin, policy.find('\n', begin) - begin);
}

// The numbers in an action's law, in order.
inline std::vector<double> arguments(const std::string& policy, const std::string& action) {
  const std::string law = law_of(policy, action);
  std::vector<double> numbers;
  for (size_t at = 1; at < law.size(); ++at) {
    char* end = nullptr;
    const double number = std::strtod(&law[at], &end);
    const bool starts = (law[at - 1] == ' ' || law[at - 1] == '(') && law[at] != ' ';
    if (starts && end != &law[at]) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace pilot::test
