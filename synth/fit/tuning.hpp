// Fits the numbers of some predicates by L-BFGS, whatever likelihood they enter.
#pragma once

#include <functional>
#include <span>

#include "synth/fit/minimize.hpp"
#include "synth/objective/shapes.hpp"

namespace pilot {

// Gives the log-likelihood at the tokens' present numbers, and writes a slope for each token.
using TokenLikelihood = std::function<double(std::span<Slope>)>;

struct FreeToken {
  Token* token = nullptr;
  double switches = 1;  // about how many it decides, which tells how far a step may go
};

// Maximizes the log-likelihood less the price of sharpness, and gives the log-likelihood. Tied
// comparisons move as one.
double tune(std::span<const FreeToken> tokens, const TokenLikelihood& likelihood,
            const Effort& effort);

// Whether a fit may move it: it has numbers, and is not tied to one of the fixed comparisons.
bool is_free(const Token& token, std::span<const Token> fixed);

}  // namespace pilot
