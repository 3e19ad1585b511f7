#include "api/system/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "lang/syntax/diagnostic.hpp"

namespace pilot {

TemporaryFolder::TemporaryFolder() {
  const char* parent = std::getenv("TMPDIR");
  const std::string pattern = std::string(parent != nullptr && *parent != 0 ? parent : "/tmp");
  path_ = pattern + "/pilot-XXXXXX";
  if (mkdtemp(path_.data()) != nullptr) return;
  throw UserError(pattern, fmt::format("cannot make a temporary folder: {}", std::strerror(errno)));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

bool run_program(std::vector<std::string> command, const std::string& log, std::string_view what,
                 std::string_view advice) {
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
    throw UserError(
        fmt::format("cannot run {} `{}`: {}; {}", what, command[0], std::strerror(error), advice));
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace pilot
