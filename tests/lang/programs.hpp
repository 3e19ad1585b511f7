// Small programs, and what they compute or are refused for.
#pragma once

#include <cmath>

#include "runtime/eval/evaluate.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {

inline constexpr double none = missing_value;

inline Model model_of(const std::string& text) {
  return compile(parse("actions A, B, C\n" + text));
}

// The value named `it` on each frame.
inline Series series_of(const std::string& text, std::vector<Series> columns = {{0}}) {
  const Model model = model_of(text);
  return evaluate(model.graph, std::array{model.find("it")->node}, table_of(std::move(columns)))[0];
}

inline double value_of(const std::string& expression) {
  return series_of("let it = " + expression)[0];
}

inline bool alike(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b)) ||
         (std::isfinite(b) && std::fabs(a - b) <= 1e-12 * std::fabs(b));
}

inline void check_series(const Series& found, const Series& wanted) {
  CAPTURE(found, wanted);
  CHECK(std::ranges::equal(found, wanted, alike));
}

inline void check_values(const std::vector<std::pair<std::string, double>>& cases,
                         const std::string& declarations = "") {
  for (const auto& [expression, wanted] : cases) {
    INFO(expression);
    check_series(series_of(declarations + "\nlet it = " + expression), {wanted});
  }
}

// Each case is a program and a part of its message; an empty part means that it is accepted.
inline void check_programs(const std::string& declarations,
                           const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, part] : cases) {
    const std::string message = compile_error("actions A, B, C\n" + declarations + "\n" + text);
    CAPTURE(text, part, message);
    CHECK((part.empty() ? message.empty() : contains(message, part)));
  }
}

}  // namespace pilot::test
