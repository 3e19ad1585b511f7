// A fit either runs or fails.
#include "synth/fit/minimize.hpp"

#include <stdexcept>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

// A bowl around 3, which throws at its second evaluation if it is given what to throw.
Minimum bowl(const std::exception_ptr& failure, const Effort& effort = {}) {
  size_t calls = 0;
  const auto objective = [&](std::span<const double> point, std::span<double> gradient) {
    if (failure && ++calls == 2) std::rethrow_exception(failure);
    gradient[0] = 2 * (point[0] - 3);
    return (point[0] - 3) * (point[0] - 3);
  };
  return minimize(std::array{Coordinate()}, objective, effort);
}

TEST_CASE("minimize reaches the minimum, and swallows no failure") {
  CHECK(bowl(nullptr).point[0] == Approx(3));
  CHECK_THROWS_AS(bowl(std::make_exception_ptr(std::bad_alloc())), std::bad_alloc);
  CHECK_THROWS_AS(bowl(std::make_exception_ptr(std::logic_error("bug"))), std::logic_error);
  CHECK_THROWS_AS(bowl(std::make_exception_ptr(UserError("bad data"))), UserError);
  CHECK_THROWS_AS(bowl(nullptr, {.tolerance = -1}), std::invalid_argument);
}

}  // namespace
}  // namespace pilot::test
