// Reads a file or standard input from start to end, in blocks of whole rows.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pilot::csv {

// Text with the room after it that a Splitter needs.
class Buffer {
 public:
  std::string_view text() const { return {bytes_.data(), size_}; }
  // Keeps the text so far, and gives its start.
  char* resize(size_t size);

 private:
  std::vector<char> bytes_;
  size_t size_ = 0;
};

// What messages call the path.
std::string file_name(const std::string& path);

class ByteSource {
 public:
  // Throws UserError, as reading does.
  explicit ByteSource(const std::string& path);

  // The first lines, from which the layout is found. It waits for no more of them than `enough`,
  // if that is given, accepts. Throws Fault.
  std::string_view head(const std::function<bool(std::string_view)>& enough = {});
  // Passes over the start of the head.
  void skip(size_t bytes) { used_ += bytes; }
  // The next rows. Throws Fault.
  void read(Buffer& block, char separator);
  // Those that have arrived, waiting only if there are none. With `hold_empty`, empty rows wait for
  // the row after them, which shows what they are.
  void read_arrived(Buffer& block, char separator, bool hold_empty);
  bool finished() const { return at_end_ && used_ == ahead_.text().size(); }

 private:
  enum class Wait : uint8_t { Never, ForSome, ForAll };

  void fill(Buffer& buffer, size_t size, Wait wait = Wait::ForAll);
  std::string_view decoded_head();
  void give(Buffer& block, size_t size);

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Buffer ahead_;  // read from the file, and from `used_` on not yet given out
  size_t used_ = 0;
  bool at_end_ = false;
};

}  // namespace pilot::csv
