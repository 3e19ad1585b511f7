// Between Python's objects and the jobs' types.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <mutex>

#include "api/show/columns.hpp"
#include "api/show/json.hpp"

namespace pilot::python {

namespace py = pybind11;

// Programs and paths keep bytes that are not UTF-8, as Python's own file names do.
std::string bytes_of(const py::str& text);
py::str exact_text(const std::string& bytes);
// All else is for reading, and gets a replacement character for them.
py::str readable_text(const std::string& bytes);

// A number that is not finite stays a number.
py::object to_python(const jobs::Json& value);
// (name, cells, levels) for each. The cells are buffers that own the memory.
py::list to_python(std::vector<jobs::NamedCells> columns);

py::tuple findings_of(const auto& result) {
  return py::make_tuple(to_python(to_json(result)), readable_text(to_text(result)));
}

// An argument that is taken as bytes_of() a str.
struct Text : std::string {};

// Recordings, with the buffers that they view.
struct View {
  Recordings recordings;
  std::vector<py::buffer_info> buffers;

  View() = default;
  View(const View&) = delete;
  View& operator=(const View&) = delete;
};

// What a job and its caller tell each other while it runs, perhaps on different threads.
struct Call {
  std::mutex mutex;
  std::vector<std::string> warnings;
  std::string stage = "loading";
  size_t candidates = 0;
  size_t size = 0;
  std::atomic<bool> interrupted = false;

  Warn warn();
};

// Keyword arguments, of which None is as if it were absent.
class Options {
 public:
  explicit Options(const py::dict& given) : left_(given.attr("copy")()) {}

  template <class Value>
  Options& take(const char* name, Value& target) {
    const py::object value = left_.attr("pop")(name, py::none());
    try {
      if (!value.is_none()) target = value.cast<Value>();
    } catch (const py::cast_error&) {
      throw py::type_error(std::string(name) + " cannot be " + py::repr(value).cast<std::string>());
    }
    return *this;
  }
  // Throws TypeError if one was not taken.
  void finish() const;

 private:
  py::dict left_;
};

void define_bridge(py::module_& module);

}  // namespace pilot::python

template <>
struct pybind11::detail::type_caster<pilot::python::Text> {
  PYBIND11_TYPE_CASTER(pilot::python::Text, const_name("str"));

  bool load(handle given, bool /*convert*/) {
    if (!isinstance<str>(given)) return false;
    value.assign(pilot::python::bytes_of(reinterpret_borrow<str>(given)));
    return true;
  }
};
