// Times a policy's exported C on recorded frames: bench_export POLICY DATA…
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "api/verify/library.hpp"
#include "lang/c/emit.hpp"
#include "runtime/data/load.hpp"

namespace {

using namespace pilot;

struct Call {
  const char* name;
  std::string statement;  // on the state s, the frame f and the generator rng; adds to sum
};

// Takes frames row by row, as a program that embeds the header has them.
constexpr const char* driver = R"(
double time_{0}(const double *rows, const size_t *ends, size_t episodes) {{
  static policy_state s;
  uint64_t rng = 1;
  double sum = 0;
  for (size_t e = 0, t = 0; e < episodes; ++e) {{
    policy_init(&s);
    for (; t < ends[e]; ++t) {{
      policy_frame f;
      memcpy(&f, rows + t * (sizeof f / sizeof(double)), sizeof f);
      {1}
    }}
  }}
  return sum;
}}
)";

std::vector<double> rows_of(const Model& model, const Table& table) {
  std::vector<double> rows;
  for (size_t t = 0; t < table.frames(); ++t) {
    for (size_t i = 0; i < model.columns.size(); ++i) {
      if (model.columns[i].read) rows.push_back(table.columns[i][t]);
    }
  }
  return rows;
}

void measure(const Model& model, const Table& table) {
  std::vector<Call> calls = {
      {"step", "sum += policy_step(&s, &f);"},
      {"decide", "sum += policy_decide(&s, &f); policy_record(&s, &f);"},
      {"simulate", "sum += policy_simulate(&s, &f, &rng);"},
  };
  if (!model.evidence.empty()) {
    // Alone, predict never learns the outputs: it is the time from a raw frame to a prediction.
    const std::string predict = R"(const policy_outputs out = policy_predict(&s, &f);
      for (size_t i = 0; i < sizeof out / sizeof sum; ++i) sum += ((const double *)&out)[i];)";
    calls.push_back({"predict", predict});
    calls.push_back({"predict_and_record", predict + "policy_record(&s, &f);"});
  }
  std::string source = emit_c(model, {"policy"});
  for (const Call& call : calls) source += fmt::format(driver, call.name, call.statement);
  const SharedLibrary library(build_library(source, "-O2"));

  const std::vector<double> rows = rows_of(model, table);
  std::vector<size_t> ends;
  ends.reserve(table.episodes.size());
  for (const Episode& episode : table.episodes) ends.push_back(episode.end);
  constexpr size_t least_runs = 5;
  const size_t runs = std::max(least_runs, 1'000'000 / table.frames());
  fmt::print("{} frames, cc -O2, the best of {} runs\n", table.frames(), runs);
  for (const Call& call : calls) {
    using Driver = double(const double*, const size_t*, size_t);
    auto* run = reinterpret_cast<Driver*>(library.symbol(std::string("time_") + call.name));
    double best = infinity;
    for (size_t i = 0; i < runs; ++i) {
      const auto start = std::chrono::steady_clock::now();
      run(rows.data(), ends.data(), ends.size());
      const std::chrono::duration<double, std::nano> took =
          std::chrono::steady_clock::now() - start;
      best = std::min(best, took.count());
    }
    fmt::print("{:<20}{:>8.1f} ns a frame\n", call.name,
               best / static_cast<double>(table.frames()));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) {
    fmt::print(stderr, "usage: bench_export POLICY DATA...\n");
    return 2;
  }
  const Model model = compile_policy(parse_file(argv[1]));
  const std::vector<std::string> data(argv + 2, argv + argc);
  measure(model, load(model, data, {.labels = false}));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
