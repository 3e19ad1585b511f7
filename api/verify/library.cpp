#include "api/verify/library.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <utility>

#include "lang/c/text.hpp"
#include "lang/syntax/files.hpp"

namespace pilot {
namespace {

constexpr size_t most_bytes = size_t{1} << 30U;

class TemporaryFolder {
 public:
  TemporaryFolder() {
    const char* parent = std::getenv("TMPDIR");
    const std::string pattern = std::string(parent != nullptr && *parent != 0 ? parent : "/tmp");
    path_ = pattern + "/pilot-XXXXXX";
    if (mkdtemp(path_.data()) != nullptr) return;
    throw UserError(pattern,
                    fmt::format("cannot make a temporary folder: {}", std::strerror(errno)));
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string file(const char* name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

// With no shell. All that it prints goes to the log.
bool run_compiler(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) {
    throw UserError(fmt::format("cannot run the C compiler `{}`: {}; install one, or name it in CC",
                                command[0], std::strerror(error)));
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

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
  if (!run_compiler(command, folder.file("log"))) {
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
