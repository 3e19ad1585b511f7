// Hands kernels to LLVM's ORC, and wraps the code that comes back.
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <stdexcept>

#include "jit/emit.hpp"

namespace pilot {
namespace {

// Sums are kept in floats for only this many frames.
constexpr size_t block = 2048;

void must(llvm::Error error) {
  if (error) throw std::runtime_error("LLVM: " + llvm::toString(std::move(error)));
}

template <class T>
T must(llvm::Expected<T> result) {
  must(result.takeError());
  return std::move(*result);
}

class Orc {
 public:
  Kernel compile(const KernelSource& source) {
    std::call_once(started_, [this] { start(); });
    const std::string name = "kernel" + std::to_string(count_++);
    auto context = std::make_unique<llvm::LLVMContext>();
    auto module = std::make_unique<llvm::Module>(name, *context);
    emit_kernel(source, name, lanes_, *module);
    must(jit_->addIRModule({std::move(module), std::move(context)}));
    return [code = must(jit_->lookup(name)).toPtr<KernelCode>(),
            sums = source.sums.size()](const KernelCall& call) {
      const FlushTiny flush;
      std::fill_n(call.sums, sums, 0.0);
      for (size_t begin = 0; begin < call.frames; begin += block) {
        code(call.columns, call.parameters, call.stores, call.sums, begin,
             std::min(begin + block, call.frames));
      }
    };
  }

 private:
  void start() {
    static const bool failed =
        llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
    if (failed) throw std::runtime_error("LLVM has no back end for this machine");
    const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
    lanes_ = features.lookup("avx512f") ? 16 : features.lookup("avx2") ? 8 : 4;
    auto host = must(llvm::orc::JITTargetMachineBuilder::detectHost());
    host.setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
    jit_ = must(llvm::orc::LLJITBuilder()
                    .setJITTargetMachineBuilder(std::move(host))
                    .setSupportConcurrentCompilation(true)
                    .create());
  }

  std::once_flag started_;
  std::unique_ptr<llvm::orc::LLJIT> jit_;
  unsigned lanes_ = 0;
  std::atomic<size_t> count_ = 0;
};

}  // namespace

Compiler jit_compiler() {
  return
      [orc = std::make_shared<Orc>()](const KernelSource& source) { return orc->compile(source); };
}

}  // namespace pilot
