#include "lang/syntax/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "lang/syntax/diagnostic.hpp"

namespace pilot {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<FILE, decltype([](FILE* file) { std::fclose(file); })>;

[[noreturn]] void cannot(std::string_view act, const std::string& path, int code) {
  throw UserError(path, fmt::format("cannot {}: {}", act, std::generic_category().message(code)));
}

// Standard output or error, if that goes to this file.
FILE* open_stream(const std::string& path) {
  std::error_code ignored;
  if (path == "-" || fs::equivalent(path, "/dev/stdout", ignored)) return stdout;
  return fs::equivalent(path, "/dev/stderr", ignored) ? stderr : nullptr;
}

// Through symbolic links, so that a link stays one, even if its file is not there yet.
fs::path destination(const std::string& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  for (std::error_code absent; !error && fs::is_symlink(target, absent);)
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target, absent), error);
  if (error) cannot("write", path, error.value());
  if (fs::is_directory(target, error)) cannot("write", path, EISDIR);
  if (fs::exists(target, error) && access(target.c_str(), W_OK) != 0) cannot("write", path, errno);
  return target;
}

bool put(FILE* file, std::string_view bytes) {
  return (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size()) &&
         std::fflush(file) == 0;
}

// A new file beside the target, removed unless it takes the target's place.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : path_(path),
        target_(destination(path)),
        draft_(target_.parent_path() / fmt::format(".pilot-{:08x}.tmp", std::random_device()())),
        file_(std::fopen(draft_.c_str(), "wbx")) {
    if (!file_) cannot("write", path, errno);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { std::remove(draft_.c_str()); }

  void commit(std::string_view bytes) {
    std::error_code absent;
    const fs::file_status old = fs::status(target_, absent);
    if (!absent) fs::permissions(draft_, old.permissions(), absent);
    if (!put(file_.get(), bytes) || fsync(fileno(file_.get())) != 0 ||
        std::rename(draft_.c_str(), target_.c_str()) != 0) {
      cannot("write", path_, errno);
    }
  }

 private:
  std::string path_;
  fs::path target_;
  fs::path draft_;
  File file_;
};

}  // namespace

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored)) || open_stream(path) != nullptr ||
         path.starts_with("/dev/fd/");
}

std::string read_file(const std::string& path, size_t most_bytes) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) cannot("read", path, errno);
  std::string text;
  std::array<char, 65536> block{};
  while (const size_t got = std::fread(block.data(), 1, block.size(), file.get())) {
    text.append(block.data(), got);
    if (text.size() > most_bytes) {
      throw UserError(path, fmt::format("the file is over the limit of {} bytes", most_bytes));
    }
  }
  if (std::ferror(file.get()) != 0) cannot("read", path, errno);
  return text;
}

void write_file(const std::string& path, std::string_view bytes) {
  if (!is_stream(path)) {
    Draft(path).commit(bytes);
    return;
  }
  FILE* stream = open_stream(path);
  const File file(stream == nullptr ? std::fopen(path.c_str(), "ab") : nullptr);
  if (file) stream = file.get();
  if (stream == nullptr || !put(stream, bytes)) cannot("write", path, errno);
}

void check_output(const std::string& path, std::span<const std::string> inputs) {
  if (is_stream(path)) return;
  const Draft trial(path);
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(path, input, absent) ||
        destination(path) == fs::weakly_canonical(fs::absolute(input, absent), absent)) {
      throw UserError(path, "this run also uses that file; choose another name for the output");
    }
  }
}

}  // namespace pilot
