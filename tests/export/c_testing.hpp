// Compiling and running exported C in tests.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/testing.hpp"

namespace pilot::test {

inline constexpr const char* strict = "-Wall -Wextra -Wconversion -pedantic -Werror";

// Policies by the name of their header.
using Policies = std::map<std::string, std::string>;

// If it is not, the test is marked as skipped.
bool installed(const std::string& program);

// Those of gcc and clang that are installed, each as a C99 and as a C++17 compiler.
std::vector<std::string> every_compiler();

// Exports the policies, and gives what a program with this body of main() prints. In it, EXPECT(x)
// fails the test unless x holds, and NEAR(a, b, by) compares numbers.
std::string run_c(const Policies& policies, const std::string& body,
                  const std::string& compiler = "cc -std=c99", bool single = false);

}  // namespace pilot::test
