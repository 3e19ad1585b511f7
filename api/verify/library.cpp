#include "api/verify/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "api/system/process.hpp"
#include "lang/c/text.hpp"
#include "lang/syntax/files.hpp"

namespace pilot {
namespace {

constexpr size_t most_bytes = size_t{1} << 30U;

template <class Function>
Function* function(const SharedLibrary& library, const std::string& name) {
  return reinterpret_cast<Function*>(library.symbol(name));
}

}  // namespace

std::string build_library(const std::string& source, const std::string& flags) {
  const TemporaryFolder folder;
  write_file(folder.file("policy.c"), source);
  const char* named = std::getenv("CC");
  std::vector<std::string> command = c::words(named != nullptr ? named : "");
  if (command.empty()) command = {"cc"};
  for (const std::string& flag : c::words(flags + " -shared -fPIC -fno-semantic-interposition")) {
    command.push_back(flag);
  }
  command.insert(command.end(), {folder.file("policy.c"), "-o", folder.file("policy.so"), "-lm"});
  if (!run_program(command, folder.file("log"), "the C compiler",
                   "install one, or name it in CC")) {
    constexpr size_t shown = 4000;
    throw UserError(fmt::format("`{}` could not compile the exported C:\n{}", command[0],
                                read_file(folder.file("log"), most_bytes).substr(0, shown)));
  }
  return read_file(folder.file("policy.so"), most_bytes);
}

SharedLibrary::SharedLibrary(const std::string& bytes) {
  const TemporaryFolder folder;
  write_file(folder.file("policy.so"), bytes);
  void* handle = dlopen(folder.file("policy.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw UserError(fmt::format("cannot load the compiled C: {}", dlerror()));
  handle_.reset(handle, dlclose);
}

void* SharedLibrary::symbol(const std::string& name) const {
  void* address = dlsym(handle_.get(), name.c_str());
  if (address == nullptr) throw UserError(fmt::format("the compiled C does not export `{}`", name));
  return address;
}

CompiledPolicy::CompiledPolicy(const Model& model, SharedLibrary library, const std::string& name)
    : library_(std::move(library)),
      state_(function<size_t()>(library_, name + "_state_size")() / sizeof(double) + 1),
      init_(function<std::remove_pointer_t<decltype(init_)>>(library_, name + "_init")),
      run_(function<std::remove_pointer_t<decltype(run_)>>(library_, name + "_run")) {
  for (size_t i = 0; i < model.columns.size(); ++i) {
    if (model.columns[i].read) columns_.push_back(i);
  }
}

void CompiledPolicy::run(const Table& table, size_t begin, size_t frames, int32_t* actions,
                         double* p, double* transitions) {
  std::vector<const double*> columns;
  columns.reserve(columns_.size());
  for (const size_t i : columns_) columns.push_back(table.columns[i].data() + begin);
  run_(state_.data(), columns.data(), frames, actions, p, transitions);
}

}  // namespace pilot
