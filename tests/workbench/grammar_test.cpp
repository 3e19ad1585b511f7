// The TextMate grammar knows the words that the language knows.
#include <nlohmann/json.hpp>
#include <regex>

#include "lang/check/builtins.hpp"
#include "lang/syntax/files.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

std::string source(const std::string& name) { return read_file(source_path(name), 1U << 20U); }

// As an editor does: the earliest match wins, and then the first pattern.
std::string scope_at_start(const std::string& line, const std::string& before = "") {
  static const auto grammar = nlohmann::json::parse(source("cli/editors/pilot.tmLanguage.json"));
  const std::string text = before + line;
  auto flags = std::regex_constants::match_continuous;
  if (!before.empty()) flags |= std::regex_constants::match_prev_avail;
  for (const auto& rule : grammar["patterns"]) {
    const std::regex pattern(rule.value("match", rule.value("begin", "")));
    if (std::regex_search(text.begin() + std::ssize(before), text.end(), pattern, flags))
      return rule["name"];
  }
  return "none";
}

std::vector<std::string> words_in(const std::string& file, const std::string& pattern) {
  const std::string text = source(file);
  const std::regex word(pattern);
  std::vector<std::string> words(std::sregex_token_iterator(text.begin(), text.end(), word, 1), {});
  REQUIRE(words.size() >= 6);
  return words;
}

}  // namespace

TEST_CASE("the editor grammar marks every keyword, built-in and family") {
  for (const std::string& word : words_in("lang/syntax/grammar.hpp", R"re(Begins<"(\w+)")re")) {
    INFO(word);
    CHECK(scope_at_start(word + " x") == "keyword.other.statement.pilot");
    CHECK(scope_at_start(word + " > 1", "let y = ") == "none");
  }
  for (const std::string& word :
       words_in("lang/syntax/grammar.hpp", R"re((?:Key|Word)<"(\w+)")re")) {
    INFO(word);
    CHECK(scope_at_start(word + " x", "y ") != "none");
    CHECK((scope_at_start(word + " > 1", "y ") != "none") == is_reserved(word));
  }
  for (const std::string& word : builtin_names()) {
    INFO(word);
    CHECK(scope_at_start(word + "(x)", "y + ") == "support.function.builtin.pilot");
  }
  for (const std::string& word : words_in("lang/check/families.cpp", R"re(\{"(\w+)", \d)re")) {
    INFO(word);
    CHECK(scope_at_start(word + "(x)", "y ~ ") == "support.function.distribution.pilot");
  }
  CHECK(scope_at_start("[km/h]") == "storage.type.unit.pilot");
  CHECK(scope_at_start("?? and") == "keyword.control.hole.pilot");
  CHECK(scope_at_start("2", "x") == "none");
}

}  // namespace pilot::test
