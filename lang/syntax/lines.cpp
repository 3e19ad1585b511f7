#include "lang/syntax/lines.hpp"

#include <algorithm>
#include <cctype>

namespace pilot {
namespace {

struct Line {
  size_t begin = 0;
  size_t end = 0;
  std::string_view code;  // trimmed
  std::string comment;
  int opened = 0;  // parentheses, less those closed
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

Line scan(std::string& code, size_t begin) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  Line line{begin, std::min(code.find('\n', begin), code.size())};
  bool quoted = false;
  for (size_t i = begin; i < line.end; ++i) {
    if (code[i] == '"') quoted = !quoted;
    if (quoted) {
      if (code[i] == '\\') ++i;
    } else if (code[i] == '#') {
      line.comment = trimmed(std::string_view(code).substr(i, line.end - i));
      std::fill_n(&code[i], line.end - i, ' ');
    } else if (code.compare(i, 2, no_break_space) == 0) {
      code[i] = code[i + 1] = ' ';
    } else {
      line.opened += static_cast<int>(code[i] == '(') - static_cast<int>(code[i] == ')');
    }
  }
  line.code = trimmed(std::string_view(code).substr(begin, line.end - begin));
  if (quoted) line.opened = -1'000'000;  // ends the statement, so that the fault is found here
  return line;
}

bool starts_with_connective(std::string_view code) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const std::string_view word(code.begin(), std::ranges::find_if_not(code, in_name));
  return word == "and" || word == "or";
}

}  // namespace

std::string with_plain_newlines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") plain += text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}

Lines split_lines(const Source& source) {
  Lines result{source.text, {}};
  std::vector<Line> lines;
  for (size_t begin = 0; begin < result.code.size(); begin = lines.back().end + 1) {
    lines.push_back(scan(result.code, begin));
  }

  for (size_t first = 0; first < lines.size();) {
    size_t last = first;
    int depth = lines[first].opened;
    for (size_t next = first + 1; !lines[first].code.empty() && next < lines.size(); ++next) {
      if (lines[next].code.empty()) continue;
      const bool goes_on =
          depth > 0 || lines[last].code.ends_with(',') || starts_with_connective(lines[next].code);
      if (depth < 0 || !goes_on) break;
      depth += lines[next].opened;
      last = next;
    }
    Statement statement{.comment = lines[last].comment,
                        .span = {&source, lines[first].begin, lines[last].end}};
    for (; first < last; ++first) {
      result.code[lines[first].end] = ' ';
      if (!lines[first].comment.empty()) statement.inner_comments.push_back(lines[first].comment);
    }
    result.statements.push_back(std::move(statement));
    first = last + 1;
  }
  return result;
}

}  // namespace pilot
