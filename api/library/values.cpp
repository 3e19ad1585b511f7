// The public header's errors, JSON and rows.
#include <algorithm>
#include <cmath>

#include "api/library/inside.hpp"

namespace pilot::inline v1 {
namespace {

using jobs::Json;

// What is thrown. Error itself keeps the size that programs were built with.
struct DetailedError : Error {
  explicit DetailedError(const UserError& error) : Error(error.what()), details(error) {}
  UserError details;
};

const Json& node(const std::shared_ptr<const void>& pointer) {
  return *static_cast<const Json*>(pointer.get());
}

const Json& expect(const std::shared_ptr<const void>& pointer, bool is_right,
                   const std::string& wanted) {
  if (is_right) return node(pointer);
  throw std::out_of_range("this JSON " + std::string(node(pointer).type_name()) + " has no " +
                          wanted);
}

}  // namespace

const char* version() { return PILOT_VERSION; }

void rethrow(const UserError& error) { throw DetailedError(error); }

std::vector<Fault> Error::faults() const {
  const auto* detailed = dynamic_cast<const DetailedError*>(this);
  if (detailed == nullptr) return {{.cause = what(), .text = what()}};
  std::vector<Fault> all;
  for (const Diagnostic& one : detailed->details.diagnostics())
    all.push_back(
        {one.cause, one.file, one.line, one.column, one.end_line, one.end_column, one.text});
  return all;
}

ReportPage page_of(const Report& report, const std::vector<std::string>& warnings) {
  ReportPage page{report.html, {}, warnings};
  for (const Figure& figure : report.figures) page.figures[figure.name] = figure.svg.markup;
  return page;
}

JsonValue Inside::json(Json object) {
  return JsonValue(std::make_shared<const Json>(std::move(object)));
}

JsonValue::JsonValue(std::shared_ptr<const void> node) : node_(std::move(node)) {}

JsonValue JsonValue::operator[](const std::string& key) const {
  return JsonValue({node_, &expect(node_, has(key), "key `" + key + "`")[key]});
}

JsonValue JsonValue::operator[](size_t index) const {
  const Json& list = node(node_);
  return JsonValue({node_, &expect(node_, list.is_array() && index < list.size(),
                                   "item " + std::to_string(index))[index]});
}

bool JsonValue::has(const std::string& key) const { return node(node_).contains(key); }

std::vector<std::string> JsonValue::keys() const {
  std::vector<std::string> all;
  for (const auto& entry : expect(node_, node(node_).is_object(), "keys").items())
    all.push_back(entry.key());
  return all;
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> all;
  for (const Json& item : expect(node_, node(node_).is_structured(), "items"))
    all.push_back(JsonValue({node_, &item}));
  return all;
}

bool JsonValue::is_null() const { return node(node_).is_null(); }

bool JsonValue::flag() const { return expect(node_, node(node_).is_boolean(), "flag"); }

double JsonValue::number() const {
  return is_null() ? NAN : expect(node_, node(node_).is_number(), "number").get<double>();
}

std::string JsonValue::text() const { return expect(node_, node(node_).is_string(), "text"); }

std::string JsonValue::dump() const { return jobs::json_text(node(node_)); }

const Rows::Cells& Rows::operator[](const std::string& name) const {
  const auto found = std::ranges::find(columns, name, &Cells::name);
  if (found == columns.end()) throw std::out_of_range("there is no column `" + name + "`");
  return *found;
}

}  // namespace pilot::inline v1
