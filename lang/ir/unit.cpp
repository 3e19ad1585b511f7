#include "lang/ir/unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

namespace pilot {
namespace {

struct Definition {
  std::string_view name;
  long double scale;
  std::string_view in_terms_of;  // its own name, for a dimension
  bool takes_prefix;
};

constexpr long double degree = std::numbers::pi_v<long double> / 180;

// clang-format off
constexpr auto definitions = std::to_array<Definition>({
    {"m", 1, "m", true},         {"kg", 1, "kg", false},     {"s", 1, "s", true},
    {"A", 1, "A", true},         {"K", 1, "K", true},        {"mol", 1, "mol", true},
    {"cd", 1, "cd", true},       {"rad", 1, "rad", true},    {"px", 1, "px", false},
    {"g", 1e-3L, "kg", true},    {"Hz", 1, "1/s", true},     {"N", 1, "kg*m/s^2", true},
    {"Pa", 1, "N/m^2", true},    {"J", 1, "N*m", true},      {"W", 1, "J/s", true},
    {"C", 1, "A*s", true},       {"V", 1, "W/A", true},      {"F", 1, "C/V", true},
    {"ohm", 1, "V/A", true},     {"Ω", 1, "V/A", true},      {"S", 1, "A/V", true},
    {"Wb", 1, "V*s", true},      {"T", 1, "Wb/m^2", true},   {"H", 1, "Wb/A", true},
    {"sr", 1, "rad^2", true},    {"lm", 1, "cd*sr", true},   {"lx", 1, "lm/m^2", true},
    {"Bq", 1, "1/s", true},      {"Gy", 1, "J/kg", true},    {"Sv", 1, "J/kg", true},
    {"kat", 1, "mol/s", true},   {"min", 60, "s", false},    {"h", 3600, "s", false},
    {"deg", degree, "rad", false}, {"°", degree, "rad", false}, {"%", 0.01L, "1", false},
    {"ft", 0.3048L, "m", false}, {"mph", 0.44704L, "m/s", false},
});

constexpr auto prefixes = std::to_array<std::pair<std::string_view, int>>({
    {"", 0}, {"Q", 30}, {"R", 27}, {"Y", 24}, {"Z", 21}, {"E", 18}, {"P", 15}, {"T", 12}, {"G", 9},
    {"M", 6}, {"k", 3}, {"h", 2}, {"da", 1}, {"d", -1}, {"c", -2}, {"m", -3}, {"u", -6}, {"µ", -6},
    {"μ", -6}, {"n", -9}, {"p", -12}, {"f", -15}, {"a", -18}, {"z", -21}, {"y", -24}, {"r", -27},
    {"q", -30},
});
// clang-format on

bool close(long double a, long double b) { return std::fabs(a - b) <= 1e-15L * std::fabs(b); }

void accumulate(std::map<std::string, double>& powers, const std::string& name, double exponent) {
  powers[name] += exponent;
  if (powers[name] == 0) powers.erase(name);
}

bool take(std::string_view& text, std::string_view token) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

std::string take_name(std::string_view& text) {
  size_t length = std::min(text.find_first_of(" \t*/^()"), text.size());
  for (const std::string_view mark : {"·", "²", "³"}) length = std::min(length, text.find(mark));
  const std::string name(text.substr(0, length));
  text.remove_prefix(length);
  return name;
}

double take_exponent(std::string_view& text, Span where) {
  if (take(text, "²")) return 2;
  if (take(text, "³")) return 3;
  if (!take(text, "^")) return 1;
  take(text, "");
  double exponent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
  if (error != std::errc() || !(std::fabs(exponent) <= 1e4)) {
    throw UserError(where, "expected a small number after `^` in the unit");
  }
  text.remove_prefix(static_cast<size_t>(end - text.begin()));
  return exponent;
}

[[noreturn]] void unknown(const std::string& name, Span where, std::vector<std::string> known) {
  if (name.empty()) throw UserError(where, "expected a unit, such as [m/s^2]");
  for (const Definition& definition : definitions) known.emplace_back(definition.name);
  // Most short names are near some unit, so only a longer one can be a slip.
  const std::string hint =
      name.size() > 3 && !name.starts_with("deg") ? suggestion(name, known) : "";
  const bool ascii = std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
  throw UserError(where, fmt::format("unknown unit `{}` ({}){}", name,
                                     ascii ? "`unit " + name + "` would declare it"
                                           : "declare one with an ASCII name, as in `unit degC`",
                                     hint));
}

}  // namespace

std::optional<Unit> Unit::named(const std::string& name, const std::set<std::string>& declared) {
  Unit unit;
  if (name == "1") return unit;
  unit.names_ = unit.dimension_ = {{name, 1}};
  if (declared.contains(name)) return unit;
  for (const auto& [prefix, exponent] : prefixes) {
    if (!name.starts_with(prefix)) continue;
    for (const Definition& base : definitions) {
      if (name.substr(prefix.size()) != base.name || (exponent != 0 && !base.takes_prefix))
        continue;
      unit.dimension_ = {{std::string(base.name), 1}};
      if (base.in_terms_of != base.name) unit.dimension_ = parse(base.in_terms_of, {}).dimension_;
      unit.scale_ = base.scale * std::pow(10.0L, exponent);
      return unit;
    }
  }
  return std::nullopt;
}

Unit Unit::parse(std::string_view text, Span where, const std::set<std::string>& declared) {
  std::vector<std::pair<Unit, double>> outer;  // for each open parenthesis: what precedes it
  Unit product;
  for (double sign = 1;; sign = take(text, "/") ? -1 : 1) {
    if (sign > 0 && !take(text, "*")) take(text, "·");
    while (take(text, "(")) outer.emplace_back(std::exchange(product, {}), std::exchange(sign, 1));
    const std::string name = take_name(text);
    const std::optional<Unit> factor = named(name, declared);
    if (!factor) unknown(name, where, {declared.begin(), declared.end()});
    product = product * factor->power(sign * take_exponent(text, where));
    for (; !outer.empty() && take(text, ")"); outer.pop_back()) {
      product =
          outer.back().first * product.power(outer.back().second * take_exponent(text, where));
    }
    if (take(text, "") && text.empty()) break;
  }
  if (!outer.empty()) throw UserError(where, "expected `)` in the unit");
  if (!std::isnormal(static_cast<double>(product.scale_))) {
    throw UserError(where, "this unit is too large or too small to compute with");
  }
  return product;
}

std::optional<Unit> Unit::try_parse(std::string_view text) {
  try {
    return parse(text, {});
  } catch (const UserError&) {
    return std::nullopt;
  }
}

Unit Unit::operator*(const Unit& other) const {
  Unit product = *this;
  for (const auto& [name, exponent] : other.names_) accumulate(product.names_, name, exponent);
  for (const auto& [name, exponent] : other.dimension_) {
    accumulate(product.dimension_, name, exponent);
  }
  product.scale_ *= other.scale_;
  return product;
}

Unit Unit::power(double exponent) const {
  Unit result;
  for (const auto& [name, old] : names_) accumulate(result.names_, name, old * exponent);
  for (const auto& [name, old] : dimension_) accumulate(result.dimension_, name, old * exponent);
  result.scale_ = std::pow(scale_, static_cast<long double>(exponent));
  return result;
}

bool Unit::operator==(const Unit& other) const {
  return same_dimension(other) && close(scale_, other.scale_);
}

bool Unit::is_si() const { return close(scale_, 1); }

std::string Unit::text() const {
  std::string above;
  std::string below;
  for (const auto& [name, exponent] : names_) {
    const double size = std::fabs(exponent);
    const std::string factor = size == 1 ? name : fmt::format("{}^{}", name, size);
    if (exponent < 0) {
      below += "/" + factor;
    } else {
      above += (above.empty() ? "" : "*") + factor;
    }
  }
  return (above.empty() && !below.empty() ? "1" : above) + below;
}

}  // namespace pilot
