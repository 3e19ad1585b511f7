// Where each of a model's numbers may lie, and how it moves.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"
#include "synth/fit/grain.hpp"

namespace pilot {

struct Domain {
  Parameter::Role role = Parameter::Role::Factor;
  double scale = 1;  // the spread of what it is anchored to
  double low = -infinity;
  double high = infinity;
  std::shared_ptr<const Grain> grain;  // of the output, if this is its spread

  // What is positive moves by its logarithm, and a probability by its log-odds.
  double moved(double from, double distance) const;
  // The derivative of that by the distance.
  double stretch(double value) const;
};

// By parameter. Anchors are measured at these values.
std::vector<Domain> domains_of(const Model& model, const Table& table,
                               std::span<const double> values);

// The given starts, and a guess for each other number. Actions that began alike would stay alike,
// so each begins elsewhere, rising in declared order.
std::vector<double> first_guess(const Model& model, const Table& table);

// The finite values, in order, of what a parameter is anchored to; a sample of them if many.
std::vector<double> anchor_values(const Model& model, const Table& table, size_t parameter,
                                  std::span<const double> values);

// The parameters that these nodes read, in order.
std::vector<size_t> parameters_in(const Graph& graph, std::span<const NodeId> roots);

}  // namespace pilot
