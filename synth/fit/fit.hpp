// Fits a model's numbers by maximum likelihood, and finds them short spellings.
#pragma once

#include "synth/features/statistics.hpp"
#include "synth/fit/domain.hpp"
#include "synth/fit/minimize.hpp"
#include "synth/objective/likelihood.hpp"

namespace pilot {

// The leak for a last fit: as good as none, unless a label may demand a forbidden switch.
double final_leak(const Table& table);

class NumberFit {
 public:
  NumberFit(const Model& model, const Table& table, std::vector<double> start, double leak,
            double label_noise = 0);

  // Maximizes the log-likelihood less the length of the widths, and gives that.
  double improve(const Effort& effort);
  // Tries thresholds across the data, for those whose gradient says little or nothing.
  void scan_thresholds(const std::function<bool()>& interrupted);
  // Lifts that length from each width that has a finite optimum without it.
  void release_widths(const Effort& effort);
  // Moves each number to the roundest that loses no more than the allowance, in nats.
  void shorten(double allowance, const std::function<bool()>& interrupted);

  double objective() const { return likelihood.value(values) - length(values); }
  // The gradient of the objective by the values themselves.
  Likelihood::Result with_gradient(std::span<const double> point) const;
  // Whether a spread has shrunk as far as it may, as on outputs that never change.
  bool at_floor(size_t parameter) const;

  // See Domain.
  double moved(size_t parameter, double from, double distance) const {
    return domains_[parameter].moved(from, distance);
  }
  double stretch(size_t parameter, double value) const {
    return domains_[parameter].stretch(value);
  }
  // The parameter that is a threshold's `soft`, if that is one.
  std::optional<size_t> width_of(size_t threshold) const;
  // Distances of about one standard error each, so that the units of the data do not matter.
  std::vector<double> step_sizes() const;

  std::vector<double> values;
  Likelihood likelihood;

 private:
  void improve_plain_chain(const Effort& effort);
  double length(std::span<const double> point) const;

  const Model& model_;
  const Table& table_;
  std::vector<size_t> free_;
  std::vector<Domain> domains_;
  std::vector<bool> described_;
};

}  // namespace pilot
