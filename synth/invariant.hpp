// A check that stays in release builds, since a broken invariant would give a wrong policy.
#pragma once

#include <stdexcept>
#include <string>

namespace pilot {

inline void invariant(bool holds, const char* statement) {
  if (!holds) throw std::logic_error(std::string("broken invariant: ") + statement);
}

}  // namespace pilot
