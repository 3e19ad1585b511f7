// The parts of a header that differ from policy to policy. Each sets variables of the templates.
#pragma once

#include <string>
#include <vector>

#include "lang/c/expander.hpp"
#include "lang/c/plan.hpp"

namespace pilot::c {

// The types and constants, and how the state starts. Gives the actions' names in C.
std::vector<std::string> write_declarations(const Plan& plan, Expander& out);

// The bodies of the functions.
void write_functions(const Plan& plan, const std::vector<std::string>& actions, Expander& out);

}  // namespace pilot::c
