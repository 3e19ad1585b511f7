#include "api/python/bridge.hpp"

#include "api/jobs/uses.hpp"

namespace pilot::python {
namespace {

py::str decoded(const std::string& bytes, const char* errors) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), errors);
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

// Memory that NumPy takes over through the buffer protocol, which ties us to no version of it.
struct Cells {
  Series numbers;
  std::vector<int32_t> codes;
};

template <class Value, class Cell>
Strided<Value> cells_of(const py::buffer_info& buffer, const bool* absent) {
  return Strided<Value>(static_cast<const Cell*>(buffer.ptr), buffer.size, buffer.strides.at(0),
                        absent);
}

// By the buffer's format, in the letters of Python's `struct`.
template <class Value>
Strided<Value> strided(const py::buffer_info& buffer, const bool* absent = nullptr) {
  const char code = buffer.format.back();
  if (code == 'd') return cells_of<Value, double>(buffer, absent);
  if (code == 'f') return cells_of<Value, float>(buffer, absent);
  switch (std::islower(code) != 0 ? -buffer.itemsize : buffer.itemsize) {
    case -1: return cells_of<Value, int8_t>(buffer, absent);
    case -2: return cells_of<Value, int16_t>(buffer, absent);
    case -4: return cells_of<Value, int32_t>(buffer, absent);
    case -8: return cells_of<Value, int64_t>(buffer, absent);
    case 1: return cells_of<Value, uint8_t>(buffer, absent);
    case 2: return cells_of<Value, uint16_t>(buffer, absent);
    case 4: return cells_of<Value, uint32_t>(buffer, absent);
    default: return cells_of<Value, uint64_t>(buffer, absent);
  }
}

// `given` is a Column of _data.py.
void fill(SheetColumn& column, const py::tuple& given, std::vector<py::buffer_info>& buffers) {
  const auto request = [&](const py::object& array) -> const py::buffer_info& {
    return buffers.emplace_back(py::buffer(array).request());
  };
  const auto kind = given[0].cast<std::string>();
  if (kind == "texts") {
    column.kind = SheetColumn::Kind::Texts;
    column.codes = strided<int32_t>(request(given[1]));
    for (const py::handle level : given[3]) column.levels.push_back(level.cast<Text>());
    return;
  }
  const void* absent = given[2].is_none() ? nullptr : request(given[2]).ptr;
  column.kind = kind == "dates" ? SheetColumn::Kind::Dates : SheetColumn::Kind::Numbers;
  column.numbers = strided<double>(request(given[1]), static_cast<const bool*>(absent));
}

// Each of `sheets` is (name, rows, headers, the columns that are read by their places).
std::unique_ptr<View> view_of_sheets(const py::list& sheets) {
  auto view = std::make_unique<View>();
  auto& all = view->recordings.emplace<std::vector<Sheet>>();
  for (const py::handle given : sheets) {
    const auto [name, rows, headers, columns] =
        given.cast<std::tuple<Text, size_t, std::vector<Text>, py::dict>>();
    Sheet& sheet = all.emplace_back(Sheet{name});
    for (const Text& header : headers) sheet.columns.push_back(jobs::unread_column(header, rows));
    for (const auto& [place, column] : columns)
      fill(sheet.columns.at(place.cast<size_t>()), column.cast<py::tuple>(), view->buffers);
  }
  return view;
}

void raise_error(const char* message, const jobs::Json& faults) {
  const py::module_ errors = py::module_::import("pilot._errors");
  py::list diagnostics;
  for (const jobs::Json& fault : faults)
    diagnostics.append(errors.attr("Diagnostic")(**to_python(fault)));
  const py::object type = errors.attr("Error");
  PyErr_SetObject(type.ptr(), type(readable_text(message), diagnostics).ptr());
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const UserError& error) {
    raise_error(error.what(), jobs::to_json(error)["errors"]);
  } catch (const jobs::UsageError& error) {
    raise_error(UserError(error.what()).what(), jobs::Json::array());
  }
}

}  // namespace

std::string bytes_of(const py::str& text) {
  PyObject* bytes = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (bytes == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::bytes>(bytes);
}

py::str exact_text(const std::string& bytes) { return decoded(bytes, "surrogateescape"); }

py::str readable_text(const std::string& bytes) { return decoded(bytes, "replace"); }

py::object to_python(const jobs::Json& value) {
  if (value.is_object()) {
    py::dict all;
    for (const auto& entry : value.items())
      all[readable_text(entry.key())] = to_python(entry.value());
    return all;
  }
  if (value.is_array()) {
    py::list all;
    for (const jobs::Json& item : value) all.append(to_python(item));
    return all;
  }
  if (value.is_string()) return readable_text(value.get<std::string>());
  if (value.is_boolean()) return py::bool_(value.get<bool>());
  if (value.is_number_float()) return py::float_(value.get<double>());
  if (value.is_number()) return py::int_(value.get<int64_t>());
  return py::none();
}

py::list to_python(std::vector<jobs::NamedCells> columns) {
  py::list all;
  for (auto& [name, numbers, codes, levels] : columns) {
    all.append(py::make_tuple(name, Cells{std::move(numbers), std::move(codes)},
                              levels ? to_python(jobs::Json(*levels)) : py::none()));
  }
  return all;
}

Warn Call::warn() {
  return [this](const std::string& warning) {
    const std::scoped_lock lock(mutex);
    warnings.push_back(warning);
  };
}

void Options::finish() const {
  if (!left_.empty())
    throw py::type_error("unexpected keyword argument " +
                         py::repr(left_.begin()->first).cast<std::string>());
}

void define_bridge(py::module_& module) {
  py::register_local_exception_translator(translate);
  py::class_<Cells>(module, "Cells", py::buffer_protocol()).def_buffer([](Cells& cells) {
    return cells.codes.empty() ? py::buffer_info(cells.numbers.data(), std::ssize(cells.numbers))
                               : py::buffer_info(cells.codes.data(), std::ssize(cells.codes));
  });
  py::class_<View>(module, "View")
      .def_static("of_sheets", &view_of_sheets)
      .def_static("of_paths", [](const std::vector<Text>& paths) {
        auto view = std::make_unique<View>();
        view->recordings = std::vector<std::string>(paths.begin(), paths.end());
        return view;
      });
  py::class_<Call>(module, "Call")
      .def(py::init())
      .def("interrupt", [](Call& call) { call.interrupted = true; })
      .def_property_readonly("warnings",
                             [](Call& call) {
                               const std::scoped_lock lock(call.mutex);
                               return to_python(jobs::Json(call.warnings));
                             })
      .def_property_readonly("progress", [](Call& call) {
        const std::scoped_lock lock(call.mutex);
        return std::tuple(call.stage, call.candidates, call.size);
      });
}

}  // namespace pilot::python
