// bench_scale FOLDER FRAMES [SEED]: writes a synthetic unlabelled task with 14 features and 3
// actions, for timing the command line: sketch.pilot, truth.pilot, train.csv and test.csv.
#include <fmt/format.h>

#include <filesystem>

#include "benchmarks/support/planted.hpp"
#include "lang/syntax/diagnostic.hpp"
#include "lang/syntax/files.hpp"

using namespace pilot;

namespace {

std::string as_csv(const Table& table) {
  fmt::memory_buffer text;
  const auto out = std::back_inserter(text);
  for (size_t i = 0; i + 1 < table.columns.size(); ++i) fmt::format_to(out, "c{},", i);
  fmt::format_to(out, "y,trial\n");
  for (const Episode& episode : table.episodes) {
    for (size_t t = episode.begin; t < episode.end; ++t) {
      for (const Series& column : table.columns)
        fmt::format_to(out, "{},", static_cast<float>(column[t]));
      fmt::format_to(out, "{}\n", episode.name);
    }
  }
  return fmt::to_string(text);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw UserError("usage: bench_scale FOLDER FRAMES [SEED]");
  const std::string folder = argv[1];
  const bench::Planted planted =
      bench::plant(argc > 3 ? std::stoul(argv[3]) : 1,
                   {.actions = 3, .columns = 14, .frames = std::stoul(argv[2])});
  std::filesystem::create_directories(folder);
  write_file(folder + "/sketch.pilot", "episode \"trial\"\n" + planted.sketch);
  write_file(folder + "/truth.pilot", "episode \"trial\"\n" + planted.truth);
  write_file(folder + "/train.csv", as_csv(planted.training));
  write_file(folder + "/test.csv", as_csv(planted.held_out));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
