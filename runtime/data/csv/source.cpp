// Reads a file or standard input from start to end, in blocks of whole rows.
#include "runtime/data/csv/source.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "lang/syntax/diagnostic.hpp"
#include "runtime/data/csv/rows.hpp"

namespace pilot::csv {
namespace {

constexpr size_t head_bytes = size_t{64} << 10U;
constexpr size_t least_rows = 16;
// Small enough to be still in the processor's cache when it is split.
constexpr size_t block_bytes = size_t{256} << 10U;

UserError unreadable(const std::string& name) {
  return {name, "cannot read it: " + std::generic_category().message(errno)};
}

int keep_open(std::FILE* /*file*/) { return 0; }

size_t whole_lines(std::string_view text) {
  return text.find_last_of("\r\n", text.find_last_not_of('\r')) + 1;
}

// Without the rows at its end that hold nothing but separators.
size_t before_empty_rows(std::string_view text, char separator) {
  const size_t last = text.find_last_not_of(std::string{separator} + " \r\n");
  if (last == std::string_view::npos) return 0;
  return std::min(text.find_first_not_of("\r\n", text.find_first_of("\r\n", last)), text.size());
}

void assign(Buffer& buffer, std::string_view text) {
  std::ranges::copy(text, buffer.resize(text.size()));
}

}  // namespace

char* Buffer::resize(size_t size) {
  if (bytes_.size() < size + overread) bytes_.resize(size + overread);
  size_ = size;
  return bytes_.data();
}

std::string file_name(const std::string& path) { return path == "-" ? "stdin" : path; }

ByteSource::ByteSource(const std::string& path)
    : name_(file_name(path)),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"),
            path == "-" ? keep_open : std::fclose) {
  if (!file_) throw unreadable(name_);
}

// At the end of the file, makes sure of a last line end.
void ByteSource::fill(Buffer& buffer, size_t size, Wait wait) {
  size_t got = buffer.text().size();
  if (at_end_ || size <= got) return;
  char* const bytes = buffer.resize(size);
  pollfd file{.fd = fileno(file_.get()), .events = POLLIN};
  while (got < size && !at_end_ && (wait != Wait::Never || poll(&file, 1, 0) > 0)) {
    const ssize_t count = ::read(file.fd, bytes + got, size - got);
    if (count < 0 && errno != EINTR && errno != EAGAIN) throw unreadable(name_);
    if (count < 0) {
      poll(&file, 1, -1);
      continue;
    }
    got += count;
    at_end_ = count == 0;
    if (wait == Wait::ForSome) wait = Wait::Never;
  }
  buffer.resize(got);
  if (at_end_ && got > 0 && !buffer.text().ends_with('\n')) buffer.resize(got + 1)[got] = '\n';
}

// What has been read, less a byte-order mark.
std::string_view ByteSource::decoded_head() {
  const std::string_view start = ahead_.text().substr(0, 16);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    throw UserError(name_, "the file is in UTF-16; save it as UTF-8");
  }
  if (start.substr(0, start.find('\n')).find('\0') != std::string_view::npos) {
    throw UserError(name_,
                    "the file is not UTF-8 text, but perhaps a workbook, compressed or UTF-16; "
                    "save it as CSV in UTF-8");
  }
  if (start.starts_with("\xEF\xBB\xBF")) used_ = 3;
  return ahead_.text().substr(used_);
}

std::string_view ByteSource::head(const std::function<bool(std::string_view)>& enough) {
  while (enough && !at_end_ && ahead_.text().size() < head_bytes) {
    fill(ahead_, head_bytes, Wait::ForSome);
    const std::string_view text = decoded_head();
    if (const auto lines = text.substr(0, whole_lines(text)); enough(lines)) return lines;
  }
  for (size_t size = head_bytes;; size *= 2) {
    fill(ahead_, size);
    const std::string_view text = decoded_head();
    // Long lines or long comments must not crowd out the rows that show the layout.
    Splitter lines(text.substr(0, at_end_ ? text.size() : whole_lines(text)), '\t');
    const std::string_view whole = lines.rest();
    size_t rows = 0;
    while (rows < least_rows && lines.next(false)) {
      if (lines.row().size() > longest_row) throw too_long(lines.line());
      rows += lines.row().empty() || lines.row().starts_with('#') ? 0 : 1;
    }
    if (rows == least_rows || at_end_) return whole;
    if (text.size() - whole.size() > longest_row + 2) throw too_long(lines.lines_passed());
    if (size > 2 * longest_row) return whole;
  }
}

void ByteSource::read(Buffer& block, char separator) {
  assign(block, ahead_.text().substr(used_));
  used_ = 0;
  size_t whole = 0;
  for (size_t size = block_bytes; whole == 0; size *= 2) {
    fill(block, size);
    whole = at_end_ ? block.text().size() : whole_rows(block.text(), separator);
    if (at_end_) break;
    if (whole == 0 && block.text().size() > longest_row + 2) throw too_long(0);
  }
  give(block, whole);
}

void ByteSource::read_arrived(Buffer& block, char separator, bool hold_empty) {
  assign(block, ahead_.text().substr(used_));
  used_ = 0;
  size_t whole = 0;
  for (Wait wait = Wait::Never; whole == 0; wait = Wait::ForSome) {
    if (block.text().size() > longest_row + 2) throw too_long(0);
    fill(block, block.text().size() + block_bytes, wait);
    whole = at_end_ ? block.text().size() : whole_rows(block.text(), separator);
    if (at_end_) break;
    if (hold_empty) whole = before_empty_rows(block.text().substr(0, whole), separator);
  }
  give(block, whole);
}

// Keeps for later what the block holds beyond this size.
void ByteSource::give(Buffer& block, size_t size) {
  assign(ahead_, block.text().substr(size));
  block.resize(size);
}

}  // namespace pilot::csv
