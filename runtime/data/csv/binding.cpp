// Which field of a file holds each column that a program names.
#include "runtime/data/csv/binding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lang/syntax/diagnostic.hpp"
#include "runtime/data/csv/text.hpp"

namespace pilot::csv {

Binding::Binding(const Layout& layout, std::span<const std::string> names)
    : layout_(layout), names_(names) {
  for (const std::string& name : names) name_keys_.push_back(header_key(name));
  for (const std::string& header : layout.headers) header_keys_.push_back(header_key(header));
}

std::optional<size_t> Binding::find(const std::string& name) const {
  const std::string key = header_key(name);
  const std::string exact = composed(name);
  std::vector<size_t> same;
  std::vector<size_t> alike;
  for (size_t field = 0; field < header_keys_.size(); ++field) {
    if (header_keys_[field] != key) continue;
    (composed(layout_.headers[field]) == exact ? same : alike).push_back(field);
  }
  // A program that tells `x` from `X` gets only what it wrote.
  for (size_t i = 0; i < names_.size(); ++i) {
    if (name_keys_[i] == key && composed(names_[i]) != exact) alike.clear();
  }
  const auto& found = same.empty() ? alike : same;
  if (found.size() > 1) {
    throw Fault{layout_.header_line, found[1],
                fmt::format("column {} stands twice, as fields {} and {}; rename one", shown(name),
                            found[0] + 1, found[1] + 1)};
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::string Binding::nearest(const std::string& name) const {
  std::vector<std::string> unknown;
  for (size_t field = 0; field < header_keys_.size(); ++field) {
    const std::string& header = layout_.headers[field];
    if (!is_known(field) && shown(header) == '`' + header + '`') unknown.push_back(header);
  }
  return suggestion(name, unknown);
}

bool Binding::has_misspelling(const std::string& name) const {
  const std::string key = header_key(name);
  for (size_t field = 0; field < header_keys_.size(); ++field) {
    const std::string& other = header_keys_[field];
    const auto start = std::ranges::mismatch(key, other).in1 - key.begin();
    const auto end =
        std::mismatch(key.rbegin(), key.rend() - start, other.rbegin(), other.rend() - start)
            .first -
        key.rbegin();
    // They differ in one place, by two letters at most, and share two at least.
    const auto differing = std::max(std::ssize(key), std::ssize(other)) - start - end;
    if (differing <= 2 && start + end >= 2 && !is_known(field)) return true;
  }
  return false;
}

bool Binding::is_known(size_t field) const {
  return std::ranges::count(name_keys_, header_keys_[field]) > 0;
}

Fault Binding::absent(const std::string& name) const {
  const auto& headers = layout_.headers;
  Fault fault{layout_.header_line, 0, "there is no column " + shown(name)};
  const auto garbled = std::ranges::find_if_not(headers, is_utf8);
  if (const std::string near = nearest(name); !near.empty()) {
    fault.cause += near;
  } else if (garbled != headers.end()) {
    fault.field = garbled - headers.begin();
    fault.cause += fmt::format(", and {} is not UTF-8; save the file as UTF-8", shown(*garbled));
  } else {
    constexpr size_t listed = 12;
    fault.cause += "; the header has ";
    for (size_t i = 0; i < std::min(headers.size(), listed); ++i) {
      fault.cause += (i > 0 ? ", " : "") + shown(headers[i]);
    }
    if (headers.size() > listed)
      fault.cause += fmt::format(" and {} more", headers.size() - listed);
  }
  return fault;
}

}  // namespace pilot::csv
