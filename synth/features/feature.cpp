#include "synth/features/feature.hpp"

namespace pilot {

Expr applied(const Function& function, std::vector<Expr> arguments) {
  if (function.is_extreme() && arguments[0].is_call(function.name)) {
    arguments[0].args.push_back(arguments[1]);
    return arguments[0];
  }
  if (function.frames > 0) arguments.push_back(number_expr(static_cast<double>(function.frames)));
  return call_expr(function.name, std::move(arguments));
}

Expr Feature::expr() const {
  if (function == nullptr) return given;
  std::vector<Expr> parts;
  for (const Feature* argument : arguments) parts.push_back(argument->expr());
  return applied(*function, std::move(parts));
}

const Feature* substitute(const Feature* feature, const Feature* model) {
  if (feature->function != model->function || &feature->type() != &model->type()) return nullptr;
  if (feature->function == nullptr) return feature;
  const Feature* found = nullptr;
  for (size_t i = 0; i < feature->arguments.size(); ++i) {
    if (feature->arguments[i] == model->arguments[i]) continue;
    if (found != nullptr) return nullptr;
    found = substitute(feature->arguments[i], model->arguments[i]);
    if (found == nullptr) return nullptr;
  }
  return found;
}

}  // namespace pilot
