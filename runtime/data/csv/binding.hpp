// Which field of a file holds each column that a program names.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/csv/layout.hpp"

namespace pilot::csv {

class Binding {
 public:
  // `names` are all the headers that the program knows, read or not.
  Binding(const Layout& layout, std::span<const std::string> names);

  // The header written just so or, failing that, the one with the same header_key() that is not
  // nearer to another of the names. Throws Fault if there are two.
  std::optional<size_t> find(const std::string& name) const;

  // "; did you mean `x`?", among the headers that the program does not know; or nothing.
  std::string nearest(const std::string& name) const;
  // Whether such a header is only a slip of the keyboard away from the name.
  bool has_misspelling(const std::string& name) const;
  // For a name that find() does not find.
  Fault absent(const std::string& name) const;

 private:
  bool is_known(size_t field) const;

  const Layout& layout_;
  std::span<const std::string> names_;
  std::vector<std::string> name_keys_;
  std::vector<std::string> header_keys_;
};

}  // namespace pilot::csv
