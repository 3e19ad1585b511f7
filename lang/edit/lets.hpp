// Brings the numbers that a policy keeps in `let`s to where reopening finds them.
#pragma once

#include "lang/syntax/syntax.hpp"

namespace pilot {

// A `let` of arithmetic that is read once is written out where it is read.
void write_out_lets(Program& program);

// Whether the statement names one number, which is only ever a whole chance, threshold, softness or
// argument of a distribution.
bool is_shared_number(const Program& program, const Statement& let);

}  // namespace pilot
