// Running another program, and a folder for its files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pilot {

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string file(const char* name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

// With no shell. All that it prints goes to the log. Gives whether it succeeded. If it cannot
// start, the UserError says `what` it is, and gives the `advice`.
bool run_program(std::vector<std::string> command, const std::string& log, std::string_view what,
                 std::string_view advice);

}  // namespace pilot
