#include "lang/c/expander.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "lang/c/templates.hpp"

namespace pilot::c {
namespace {

std::string leading_name(std::string_view text) {
  const auto in_name = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, in_name)};
}

}  // namespace

Expander::Expander(const std::string& prefix, bool single) : prefix_(prefix + "_") {
  for (const std::string& name : words(templates::public_names)) global(name);
  set("prefix", prefix);
  set("real", single ? "float" : "double");
  set("f", single ? "f" : "");
  set("narrow", single ? "(float)" : "");
  set_flag("single", single);
}

void Expander::set(const std::string& variable, std::string value) {
  if (value.ends_with('\n')) value.pop_back();
  variables_[variable] = std::move(value);
}

const Scope& Expander::close_scope() {
  for (const auto& [name, text] : templates::helpers()) {
    global(name);
    global(name + std::string(wide_suffix));
  }
  for (const std::string_view text :
       {templates::stages, templates::plain_belief, templates::aged_belief, templates::calls}) {
    for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
      if (const std::string name = leading_name(text.substr(at + 1)); !name.empty()) global(name);
    }
  }
  return scope_;
}

const std::string& Expander::global(const std::string& name) {
  const auto [entry, fresh] = globals_.try_emplace(name);
  if (fresh) entry->second = claim(name);
  return entry->second;
}

void Expander::define(const std::string& name) {
  const bool wide = name.ends_with(wide_suffix);
  const auto helper =
      templates::helpers().find(name.substr(0, name.size() - (wide ? wide_suffix.size() : 0)));
  if (helper == templates::helpers().end() || !defined_.insert(name).second) return;

  std::map<std::string, std::string> own = {{"self", global(name)}, {"variant", ""}};
  if (wide) own = {{"self", global(name)}, {"variant", "_wide"}, {"real", "double"}, {"f", ""}};
  for (auto& [variable, value] : own) std::swap(variables_[variable], value);
  const std::string definition = expand(helper->second);
  for (auto& [variable, value] : own) std::swap(variables_[variable], value);
  helpers_ += definition;
}

bool Expander::strip_conditions(std::string_view& line) const {
  while (line.starts_with('?') || line.starts_with('!')) {
    const std::string flag = leading_name(line.substr(1));
    if (flags_.at(flag) != line.starts_with('?')) return false;
    line.remove_prefix(flag.size() + 2);
  }
  return true;
}

std::string Expander::substitute(std::string_view text) {
  std::string result;
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
    if (text.starts_with('$')) {
      result += '$';
      text.remove_prefix(1);
    } else if (text.starts_with('{')) {
      const std::string variable = leading_name(text.substr(1));
      result += substitute(std::string(variables_.at(variable)));
      text.remove_prefix(variable.size() + 2);
    } else {
      std::string name = leading_name(text);
      text.remove_prefix(name.size());
      if (constexpr std::string_view variant = "${variant}"; text.starts_with(variant)) {
        name += variables_.at("variant");
        text.remove_prefix(variant.size());
      }
      define(name);
      result += global(name);
    }
  }
  return result += text;
}

std::string Expander::expand(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (!strip_conditions(line)) continue;
    const std::string expanded = substitute(line);
    if (line.empty() || !expanded.empty()) result += expanded + "\n";
  }
  return result;
}

}  // namespace pilot::c
