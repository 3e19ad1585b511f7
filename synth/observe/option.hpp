// One answer that a `??` might get.
#pragma once

#include <string>

namespace pilot {

struct Option {
  // What a law's likelihood is of. Those of one output must agree, or its unit would decide
  // between the actions.
  enum class Measure { Density, Probability, DensityOrZero };

  std::string text;
  double length = 0;  // in nats
  // Of a law only.
  std::string family;
  Measure measure = Measure::Density;
  std::string light;     // the same with normal tails, if it has others: quicker to search with
  bool constant = true;  // it is the same on every frame
  bool reads_past = false;
};

}  // namespace pilot
