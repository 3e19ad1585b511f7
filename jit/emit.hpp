// Writes a kernel as vector LLVM IR that needs no optimizing pass.
#pragma once

#include <string>

#include "jit/kernel.hpp"

namespace llvm {
class Module;
}

namespace pilot {

// Covers the frames from `begin` to `end`, of which there is at least one, and adds to the sums.
using KernelCode = void(const float* const* columns, const float* parameters, float* const* stores,
                        double* sums, size_t begin, size_t end);

void emit_kernel(const KernelSource& source, const std::string& name, unsigned lanes,
                 llvm::Module& module);

}  // namespace pilot
