// Heat maps: points counted on a grid and blurred, and how well one map predicts another.
#pragma once

#include <vector>

#include "runtime/simulate/scene.hpp"

namespace pilot {

class Heat {
 public:
  explicit Heat(const Box& canvas);

  // A point beyond the canvas counts at its edge, and a missing one not at all.
  void add(Point point);
  void add(const Heat& other);

  // By a Gaussian whose standard deviation is a hundredth of the canvas's longer side, and scaled
  // to add up to 1, unless there is no point at all.
  Heat blurred() const;

  // Between the cells' centres, linearly.
  double at(Point point) const;
  const std::vector<double>& cells() const { return cells_; }

 private:
  template <class Visit>
  void around(Point point, Visit visit) const;

  Box canvas_;
  double step_;
  size_t columns_;
  size_t rows_;
  std::vector<double> cells_;
};

// Normalized scanpath saliency: by how many of its standard deviations the blurred map exceeds its
// mean, on average over the recorded points. `recorded` is not blurred.
double nss(const Heat& predicted, const Heat& recorded);

// The Kullback-Leibler divergence, in nats, of two blurred maps. A thousandth of the predicted one
// is spread evenly, so that a miss costs a finite amount.
double kl(const Heat& predicted, const Heat& recorded);

}  // namespace pilot
