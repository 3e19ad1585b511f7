// Pointwise formulas compiled to native vector code, in single precision.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <vector>

#include "lang/ir/graph.hpp"

namespace pilot {

// A kernel's frames come in multiples of this, which no host's vectors exceed.
inline constexpr size_t kernel_lanes = 16;

template <class T>
struct LaneAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{kernel_lanes * sizeof(float)};

  LaneAllocator() = default;
  template <class U>
  LaneAllocator(const LaneAllocator<U>& /*other*/) {}
  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), alignment)); }
  void deallocate(T* memory, size_t /*count*/) { operator delete(memory, alignment); }
  bool operator==(const LaneAllocator&) const = default;
};

using Floats = std::vector<float, LaneAllocator<float>>;

// Op::Column and Op::Param are the kernel's arguments, so one kernel serves every formula of its
// shape. Op::Sigmoid stays within exp(-30) of 0 and 1, and Op::Log needs a normal positive number.
struct KernelSource {
  Graph graph;
  std::vector<NodeId> sums;    // added up over the frames
  std::vector<NodeId> stores;  // written for each frame
};

struct KernelCall {
  const float* const* columns = nullptr;
  const float* parameters = nullptr;
  size_t frames = 0;
  double* sums = nullptr;
  float* const* stores = nullptr;
};

using Kernel = std::function<void(const KernelCall&)>;
using Compiler = std::function<Kernel(const KernelSource&)>;

// Compiles with LLVM's ORC for the host, from any thread. Its kernels live as long as it does.
Compiler jit_compiler();

// While it lives, this thread takes numbers too small for a float as 0, and is not slowed by them.
class FlushTiny {
 public:
  FlushTiny();
  ~FlushTiny();
  FlushTiny(const FlushTiny&) = delete;
  FlushTiny& operator=(const FlushTiny&) = delete;

 private:
  unsigned saved_ = 0;
};

// Compiles each shape once.
class KernelCache {
 public:
  explicit KernelCache(Compiler compiler = jit_compiler(), bool keeps = true)
      : compiler_(std::move(compiler)), keeps_(keeps) {}

  Kernel get(const std::string& shape, const std::function<KernelSource()>& source);

  size_t compiled() const { return compiled_; }
  double compile_seconds() const { return seconds_; }

 private:
  struct Entry {
    std::once_flag once;
    Kernel kernel;
  };
  Kernel compile(const KernelSource& source);

  Compiler compiler_;
  bool keeps_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::atomic<size_t> compiled_ = 0;
  std::atomic<double> seconds_ = 0;
};

}  // namespace pilot
