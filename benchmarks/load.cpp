// Times load() and survey() on synthetic CSV files, beside pandas where it is installed, and the
// sorting of rows into episodes.
// From the top of the checkout: bench_load [MEGABYTES [PYTHON]]
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>

#include "runtime/data/load.hpp"
#include "runtime/data/survey.hpp"

namespace {

using namespace pilot;
namespace fs = std::filesystem;

struct Case {
  size_t columns = 0;
  size_t read = 0;
  size_t files = 1;
  bool full_precision = true;
};

// Rows repeat after a few megabytes, which is beyond what a cache or a branch predictor holds.
size_t write_files(const Case& c, size_t bytes, const fs::path& folder) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal(0, 100);
  std::string header;
  for (size_t i = 0; i < c.columns; ++i) header += fmt::format("c{},", i);
  header.back() = '\n';
  std::string rows;
  while (rows.size() < std::min<size_t>(bytes / c.files, 8'000'000)) {
    for (size_t i = 0; i < c.columns; ++i) {
      const double value = normal(random);
      rows += c.full_precision ? fmt::format("{},", value) : fmt::format("{:.4f},", value);
    }
    rows.back() = '\n';
  }
  const auto copies =
      std::llround(static_cast<double>(bytes) / static_cast<double>(c.files * rows.size()));
  fs::remove_all(folder);
  fs::create_directories(folder);
  for (size_t i = 0; i < c.files; ++i) {
    std::ofstream file(folder / fmt::format("{}.csv", i), std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << header;
    for (long long copy = 0; copy < copies; ++copy) file << rows;
  }
  return c.files * (header.size() + copies * rows.size());
}

std::vector<std::string> headers_read(const Case& c) {
  std::vector<std::string> headers;
  headers.reserve(c.read);
  for (size_t i = 0; i < c.read; ++i) headers.push_back(fmt::format("c{}", i * c.columns / c.read));
  return headers;
}

template <class Work>
double best_seconds(const Work& work) {
  double best = HUGE_VAL;
  for (int i = 0; i < 3; ++i) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

// NaN without pandas.
double pandas_seconds(const std::string& python, const Case& c, const fs::path& folder) {
  const std::string command = fmt::format("'{}' benchmarks/load_pandas.py '{}' {} 2>/dev/null",
                                          python, folder.string(), fmt::join(headers_read(c), " "));
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  double seconds = 0;
  return pipe && std::fscanf(pipe.get(), "%lf", &seconds) == 1 ? seconds : std::nan("");
}

void measure(const Case& c, size_t size, const std::string& python, const fs::path& folder) {
  const double megabytes = static_cast<double>(write_files(c, size, folder)) / 1e6;
  sync();
  std::string program = "actions A, B\n";
  for (const std::string& header : headers_read(c)) program += "input " + header + '\n';
  const Model model = compile(parse(program));
  const std::vector<std::string> paths{folder.string()};

  size_t frames = 0;
  const double loading = best_seconds([&] { frames = load(model, paths).frames(); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double surveying = best_seconds([&] { survey(paths); });
  const double ratio = pandas_seconds(python, c, folder) / loading;
  fmt::print("| {} of {} | {} | {:.0f} | {:.0f} | {} | {:.0f} | {:.0f} | {:.0f} |\n", c.read,
             c.columns, c.files, megabytes, megabytes / loading,
             std::isnan(ratio) ? "no pandas" : fmt::format("{:.1f}", ratio),
             static_cast<double>(usage.ru_maxrss) * 1024 / 1e6,
             static_cast<double>(frames * c.read * sizeof(double)) / 1e6, megabytes / surveying);
}

// The rows of 100 subjects with a clock, one subject after another or in turns.
void measure_sorting(size_t rows, const fs::path& folder) {
  constexpr size_t subjects = 100;
  const Model model = compile(parse("actions A, B\nepisode \"id\"\ntime \"t\"\ninput x\ninput y"));
  fs::create_directories(folder);
  const std::vector<std::string> paths{(folder / "rows.csv").string()};
  fmt::print("| {} |", rows);
  for (const bool in_turns : {false, true}) {
    std::mt19937_64 random(1);
    std::normal_distribution<double> normal(0, 100);
    std::ofstream file(paths[0], std::ios::binary);
    file << "id,t,x,y\n";
    for (size_t row = 0; row < rows; ++row) {
      const size_t each = rows / subjects;
      const size_t step = in_turns ? row / subjects : row % each;
      file << fmt::format("animal{},{:.2f},{:.4f},{:.4f}\n", in_turns ? row % subjects : row / each,
                          0.02 * static_cast<double>(step), normal(random), normal(random));
    }
    file.close();
    const double seconds = best_seconds([&] { load(model, paths); });
    fmt::print(" {:.0f} | {:.0f} |", static_cast<double>(fs::file_size(paths[0])) / 1e6 / seconds,
               1e9 * seconds / static_cast<double>(rows));
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(" {:.0f} |\n",
             static_cast<double>(usage.ru_maxrss) * 1024 / static_cast<double>(rows));
  fs::remove_all(folder);
}

}  // namespace

int main(int argc, char** argv) try {
  const size_t size = (argc > 1 ? std::stoul(argv[1]) : 1000) * 1'000'000;
  const std::string python = argc > 2 ? argv[2] : "/usr/bin/python3";
  const fs::path folder = fs::temp_directory_path() / fmt::format("pilot-bench-load-{}", getpid());
  fmt::print(
      "| Columns read | Files | MB | load, MB/s | Times pandas | Peak MB | Columns' MB "
      "| survey, MB/s |\n|---|---|---|---|---|---|---|---|\n");
  for (const Case& c : {Case{120, 30}, Case{120, 70}, Case{120, 50, 600}, Case{6, 4, 1, false}}) {
    // A process for each case, so that each has its own peak of memory.
    std::fflush(stdout);
    if (fork() == 0) {
      measure(c, size, python, folder);
      return 0;
    }
    int status = 1;
    wait(&status);
    fs::remove_all(folder);
    if (status != 0) return 1;
  }
  fmt::print(
      "\n| Rows | In order, MB/s | ns a row | Interleaved, MB/s | ns a row | Peak bytes a row |\n"
      "|---|---|---|---|---|---|\n");
  for (const size_t rows : {size / 1000, size / 100}) measure_sorting(rows, folder);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
