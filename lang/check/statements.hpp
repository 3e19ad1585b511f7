// The passes over a program's statements, in the order that check() runs them.
#pragma once

#include <memory>

#include "lang/check/link.hpp"
#include "lang/check/lowering.hpp"

namespace pilot {

// declarations.cpp: all that has to stand before its use.
void lower_declaration(Lowering& lowering, const Statement& statement, const Scope& scope);

// behaviour.cpp
void lower_start(Lowering& lowering);
void lower_observations(Lowering& lowering);
void lower_rules(Lowering& lowering);
size_t action_index(const Model& model, const Word& name);

// compile.cpp. The result holds the model, and can lower more expressions in its scope.
std::unique_ptr<Lowering> check(const Program& program);

}  // namespace pilot
