// Reads a file or standard input from start to end, in blocks of whole rows.
#include "runtime/data/csv/source.hpp"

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
void ByteSource::fill(Buffer& buffer, size_t size) {
  const size_t old = buffer.text().size();
  if (at_end_ || size <= old) return;
  const size_t got = std::fread(buffer.resize(size) + old, 1, size - old, file_.get());
  if (std::ferror(file_.get()) != 0) throw unreadable(name_);
  buffer.resize(old + got);
  at_end_ = old + got < size;
  if (at_end_ && old + got > 0 && !buffer.text().ends_with('\n')) {
    buffer.resize(old + got + 1)[old + got] = '\n';
  }
}

std::string_view ByteSource::head() {
  fill(ahead_, head_bytes);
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
  for (size_t size = head_bytes;; fill(ahead_, size *= 2)) {
    const std::string_view text = ahead_.text().substr(used_);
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
  assign(ahead_, block.text().substr(whole));
  block.resize(whole);
}

}  // namespace pilot::csv
