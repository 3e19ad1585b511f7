// The marginal likelihood of a whole model as a function of its holes, in double precision. It
// serves the sketch's own numbers, which may stand anywhere.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/eval/evaluate.hpp"

namespace pilot {

class Likelihood {
 public:
  struct Result {
    double value = 0;
    std::vector<double> gradient;
    std::vector<double> information;  // about the gradient's squares, summed over the frames
    std::vector<double> visits;       // by action: its expected frames
    double switches = 0;
  };

  // `leak` is the chance of a switch that the rules forbid. See Emissions for `label_noise`.
  Likelihood(const Model& model, const Table& table, double leak, double label_noise = 0);

  double value(std::span<const double> parameters) const { return run(parameters, false).value; }
  Result with_gradient(std::span<const double> parameters) const { return run(parameters, true); }

  // Whether it reads the parameter at all.
  bool reads(size_t parameter) const { return read_[parameter]; }

 private:
  Result run(std::span<const double> parameters, bool backward) const;

  struct Parts;

  const Model& model_;
  const Table& table_;
  double label_noise_;
  std::vector<bool> read_;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace pilot
