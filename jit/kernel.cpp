#include "jit/kernel.hpp"

#include <chrono>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace pilot {

#ifdef __SSE__
FlushTiny::FlushTiny() : saved_(_mm_getcsr()) {
  constexpr unsigned results_and_arguments = 0x8040;
  _mm_setcsr(saved_ | results_and_arguments);
}
FlushTiny::~FlushTiny() { _mm_setcsr(saved_); }
#else
FlushTiny::FlushTiny() = default;
FlushTiny::~FlushTiny() = default;
#endif

Kernel KernelCache::compile(const KernelSource& source) {
  const auto start = std::chrono::steady_clock::now();
  Kernel kernel = compiler_(source);
  seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ++compiled_;
  return kernel;
}

Kernel KernelCache::get(const std::string& shape, const std::function<KernelSource()>& source) {
  if (!keeps_) return compile(source());
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[shape];
  lock.unlock();
  std::call_once(entry.once, [&] { entry.kernel = compile(source()); });
  return std::cref(entry.kernel);
}

}  // namespace pilot
