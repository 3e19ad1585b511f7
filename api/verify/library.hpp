// Exported C, built by the system's C compiler and loaded into this process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// The bytes of a shared library, built by $CC or else cc. Spaces part the flags. Throws UserError.
std::string build_library(const std::string& source, const std::string& flags);

class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& bytes);

  void* symbol(const std::string& name) const;

 private:
  std::shared_ptr<void> handle_;
};

// One state of a policy that emit_c_library wrote under this name.
class CompiledPolicy {
 public:
  CompiledPolicy(const Model& model, SharedLibrary library, const std::string& name);

  void start_episode() { init_(state_.data()); }

  // Steps through these frames. Any of the results may be null; docs/export.md gives their layout.
  void run(const Table& table, size_t begin, size_t frames, int32_t* actions, double* p,
           double* transitions);

 private:
  SharedLibrary library_;
  std::vector<size_t> columns_;
  std::vector<double> state_;
  void (*init_)(void*);
  void (*run_)(void*, const double* const*, size_t, int32_t*, double*, double*);
};

}  // namespace pilot
