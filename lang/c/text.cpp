#include "lang/c/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

namespace pilot::c {
namespace {

// The keywords of C and C++, and the macros that compilers and everyday headers define.
constexpr const char* reserved_words = R"(
alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit
continue decltype default delete do double dynamic_cast else enum explicit export extern false float
for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or
or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof
static static_assert static_cast struct switch template this thread_local throw true try typedef
typeid typename typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor
xor_eq int32_t uint32_t uint64_t size_t linux unix i386 complex imaginary noreturn errno stdin stdout
stderr math_errhandling I NULL EOF BUFSIZ NAN INFINITY MAXFLOAT MATH_ERRNO MATH_ERREXCEPT EDOM ERANGE
EILSEQ NDEBUG RAND_MAX MB_CUR_MAX MB_LEN_MAX CHAR_BIT DECIMAL_DIG CLOCKS_PER_SEC TIME_UTC
EXIT_SUCCESS EXIT_FAILURE SEEK_SET SEEK_CUR SEEK_END FILENAME_MAX FOPEN_MAX TMP_MAX PATH_MAX
BYTE_ORDER BIG_ENDIAN LITTLE_ENDIAN PDP_ENDIAN FD_SETSIZE NFDBITS WNOHANG WUNTRACED WSTOPPED WEXITED
WCONTINUED WNOWAIT)";

// Families of macros: a stem, then nothing or a suffix for the floating type.
constexpr const char* float_macros = R"(
HUGE_VAL SNAN M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2
M_SQRT1_2)";
constexpr const char* float_suffixes =
    "f l F L f32 f64 f128 f32x f64x F32 F64 F128 F32X F64X _F32 _F64 _F128 _F32X _F64X";
constexpr const char* integer_types = R"(
CHAR SCHAR UCHAR SHRT USHRT INT UINT LONG ULONG LLONG ULLONG SIZE PTRDIFF WCHAR WINT SIG_ATOMIC
INTMAX UINTMAX INTPTR UINTPTR)";
constexpr const char* macro_prefixes = "FP_ FLT_ DBL_ LDBL_ __";

std::set<std::string> list_reserved() {
  std::set<std::string> all;
  for (const std::string& word : words(reserved_words)) all.insert(word);
  for (const std::string& stem : words(float_macros)) {
    all.insert(stem);
    for (const std::string& suffix : words(float_suffixes)) all.insert(stem + suffix);
  }
  std::vector<std::string> integers = words(integer_types);
  for (const std::string& kind : words("INT UINT INT_LEAST UINT_LEAST INT_FAST UINT_FAST")) {
    for (const std::string& bits : words("8 16 32 64")) integers.push_back(kind + bits);
  }
  for (const std::string& type : integers) {
    for (const char* limit : {"_MIN", "_MAX", "_WIDTH"}) all.insert(type + limit);
  }
  return all;
}

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// A name of the compiler's or the C library's own, such as `_Bool`, `__LINE__` or `FP_NAN`.
bool is_implementations(const std::string& name) {
  static const std::vector<std::string> prefixes = words(macro_prefixes);
  if (name.size() > 1 && name[0] == '_' && is_upper(name[1])) return true;
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
    return name.starts_with(prefix) && (prefix == "__" || std::ranges::none_of(name, is_lower));
  });
}

}  // namespace

std::vector<std::string> words(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string Scope::claim(std::string_view wanted) {
  static const std::set<std::string> reserved = list_reserved();
  std::string name = identifier(wanted);
  if (is_implementations(name)) name += '_';
  while (reserved.contains(name) || !taken_.insert(name).second) name += '_';
  return name;
}

std::string identifier(std::string_view text) {
  std::string name;
  for (const char letter : text) {
    if (is_upper(letter) || is_lower(letter) || is_digit(letter) || letter == '_') {
      name += letter;
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  return name;
}

std::string comment(std::string_view text) {
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    // U+2000 to U+207F holds the marks that reorder or break lines, which compilers warn of.
    const bool mark = rest.starts_with("\xE2\x80") || rest.starts_with("\xE2\x81");
    if (mark) i += 2;
    const char letter = mark || static_cast<unsigned char>(rest[0]) < ' ' ? ' ' : rest[0];
    safe += letter;
    if (letter == '$') safe += '$';
    if (rest.starts_with("*/") || rest.starts_with("/*") || rest.starts_with("??")) safe += ' ';
  }
  // A backslash before the end of a line would join the next one to it.
  std::ranges::replace(safe, '\\', '|');
  return safe;
}

std::string comment_block(std::string_view text, size_t indent) {
  constexpr size_t width = 97;
  std::string block;
  std::string line = std::string(indent, ' ') + "/*";
  for (const std::string& word : words(comment(text))) {
    if (line.size() + 1 + word.size() > width && line.size() > indent + 2) {
      block += line + "\n";
      line = std::string(indent + 2, ' ');
    }
    line += " " + word;
  }
  return block + line + " */\n";
}

std::string string_literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\' || letter == '?') quoted += '\\';
    if (letter == '$') quoted += '$';
    quoted += byte < ' ' || byte > '~' ? fmt::format("\\{:03o}", byte) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string literal(double value, bool single) {
  if (single) value = static_cast<float>(value);
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value))
    return std::string(value < 0 ? "-" : "") + (single ? "INFINITY" : "HUGE_VAL");
  std::string text =
      single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return single ? text + "f" : text;
}

}  // namespace pilot::c
