// Units of measure: products of named units, each with a scale and a dimension.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "lang/syntax/diagnostic.hpp"

namespace pilot {

class Unit {
 public:
  // Dimensionless.
  Unit() = default;

  // Reads what stands between the brackets. `declared` holds the program's own dimensions.
  static Unit parse(std::string_view text, Span where, const std::set<std::string>& declared = {});
  static std::optional<Unit> try_parse(std::string_view text);

  Unit operator*(const Unit& other) const;
  Unit power(double exponent) const;

  bool same_dimension(const Unit& other) const { return dimension_ == other.dimension_; }
  bool dimensionless() const { return dimension_.empty(); }
  // Same dimension and scale, however spelt.
  bool operator==(const Unit& other) const;
  bool is_si() const;
  // The size of this unit in `other`, of the same dimension.
  double in(const Unit& other) const { return static_cast<double>(scale_ / other.scale_); }

  // Such as "km/h", without brackets; empty for a plain number.
  std::string text() const;

 private:
  using Powers = std::map<std::string, double>;
  static std::optional<Unit> named(const std::string& name, const std::set<std::string>& declared);

  Powers names_;
  Powers dimension_;
  long double scale_ = 1;
};

}  // namespace pilot
