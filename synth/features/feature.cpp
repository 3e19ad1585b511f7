#include "synth/features/feature.hpp"

namespace pilot {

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
