// Any bytes are a UserError or a sound table, and cutting them into blocks changes no row.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "runtime/data/csv/short_number.hpp"
#include "runtime/data/csv/split.hpp"
#include "runtime/data/load.hpp"
#include "runtime/data/survey.hpp"
#include "tests/fuzz/require.hpp"

namespace {

using namespace pilot;

void check_cuts(std::string text) {
  text += '\n';
  const size_t size = text.size();
  text.append(csv::overread, '\0');
  for (const char separator : {',', '\t', ' '}) {
    std::vector<size_t> ends{0};
    for (csv::Splitter rows({text.data(), size}, separator); rows.next();) {
      double quick = 0;
      double general = 0;
      const std::string_view cell = rows.cell(rows.size() - 1);
      const bool number = csv::read_number(cell, general);
      require(csv::read_cell_number(cell, quick) == number &&
                  (!number || std::bit_cast<uint64_t>(quick) == std::bit_cast<uint64_t>(general)),
              "both number readers agree");
      ends.push_back(size - rows.rest().size());
    }
    for (const size_t part : {size / 3, size / 2, size - 1}) {
      const size_t cut = csv::whole_rows({text.data(), part}, separator);
      require(std::ranges::binary_search(ends, cut), "blocks end where rows do");
    }
  }
}

void check_table(const Model& model, const Table& table) {
  size_t frames = 0;
  for (const Episode& episode : table.episodes) {
    require(episode.begin == frames && episode.end > frames, "episodes lie end to end");
    frames = episode.end;
  }
  require(frames > 0 && table.lines.size() == frames, "a line for each frame");
  for (size_t row = 0; row < table.rows(); ++row) {
    const size_t frame = table.frame_of_row(row);
    require(frame < frames && table.is_row(frame), "each row has a frame");
    require(row == 0 || table.lines[table.frame_of_row(row - 1)] < table.lines[frame],
            "lines rise");
  }
  for (const Episode& episode : table.episodes) {
    for (size_t t = episode.begin + 1; t < episode.end && model.clock; ++t) {
      const Series& clock = table.columns[*model.clock];
      require(!(clock[t] < clock[t - 1]), "time runs forwards");
    }
  }
  require(table.labels.empty() || table.labels.size() == frames, "a label for each frame");
  for (const int8_t label : table.labels) {
    require(label >= unlabelled && label < std::ssize(model.actions), "labels are actions");
  }
  for (size_t i = 0; i < model.columns.size(); ++i) {
    require(table.columns[i].size() == (model.columns[i].read ? frames : 0), "columns are whole");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::vector<Model> models{
      compile(parse("actions A, B\ninput x\nrule A -> B when x > 1")),
      compile(parse(R"(actions A = 1, B = "b"
                       label "l" missing 9
                       episode "e"
                       time "t" [ms]
                       input x missing "?"
                       input r
                       output y
                       observe *: y ~ normal(0, 1)
                       rule A -> B when x > 1 and r == "é")"))};
  static const int file = memfd_create("csv", 0);
  static const std::vector<std::string> paths{"/proc/self/fd/" + std::to_string(file)};
  require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == static_cast<ssize_t>(size),
          "the input can be written");

  const auto attempt = [](const auto& work) {
    try {
      work();
    } catch (const UserError& error) {
      for (const Diagnostic& one : error.diagnostics()) {
        const std::string& message = one.text;
        require(message.starts_with(paths[0]) || message.starts_with("error: " + paths[0]),
                "an error names the file", message);
        require(std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }),
                "an error is one line of plain text", message);
      }
    }
  };
  check_cuts({data, data + size});
  for (const Model& model : models) {
    attempt([&] { check_table(model, load(model, paths, {.outputs_optional = true})); });
  }
  attempt([&] {
    const Survey found = survey(paths);
    for (const ColumnSurvey& column : found.columns)
      require(column.cells.size() == found.file_ends.back(), "a survey has every row");
  });
  return 0;
}
