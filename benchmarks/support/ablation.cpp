#include "benchmarks/support/ablation.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <variant>

#include "lang/syntax/diagnostic.hpp"
#include "runtime/eval/evaluate.hpp"

namespace pilot::bench {
namespace {

// The same formula through the block evaluator's primitives, with no native code made for it.
Kernel interpreted(const KernelSource& source) {
  std::vector<NodeId> roots = source.sums;
  roots.insert(roots.end(), source.stores.begin(), source.stores.end());
  return [source, order = source.graph.needed(roots)](const KernelCall& call) {
    constexpr size_t block = 128;
    thread_local Series memory;
    memory.resize(std::max(memory.size(), source.graph.size() * block));
    const auto at = [&](NodeId id) { return &memory[id * block]; };
    std::fill_n(call.sums, source.sums.size(), 0.0);
    for (size_t begin = 0; begin < call.frames; begin += block) {
      const size_t lanes = std::min(block, call.frames - begin);
      for (const NodeId id : order) {
        const Node& node = source.graph[id];
        if (node.op == Op::Column) {
          std::copy_n(call.columns[node.index()] + begin, lanes, at(id));
        } else if (is_pointwise(node.op)) {
          apply_lanes(node.op, at(node.args[0]), at(node.args[1]), at(node.args[2]), at(id), lanes);
        } else if (begin == 0) {
          std::fill_n(at(id), lanes,
                      node.op == Op::Param ? call.parameters[node.index()] : node.value);
        }
        // As a kernel's sigmoid does.
        if (node.op == Op::Sigmoid)
          std::transform(at(id), at(id) + lanes, at(id),
                         [](double p) { return std::max(p, 1e-13); });
      }
      for (size_t i = 0; i < source.sums.size(); ++i)
        call.sums[i] += std::reduce(at(source.sums[i]), at(source.sums[i]) + lanes);
      for (size_t i = 0; i < source.stores.size(); ++i)
        std::copy_n(at(source.stores[i]), lanes, call.stores[i] + begin);
    }
  };
}

using Number = std::variant<double Tuning::*, size_t Tuning::*>;

const std::map<std::string, Number> numbers{
    {"join", &Tuning::join},
    {"novelty", &Tuning::novelty},
    {"analogy", &Tuning::analogy},
    {"independence", &Tuning::independence},
    {"significance", &Tuning::significance},
    {"reading_cost", &Tuning::reading_cost},
    {"handful", &Tuning::handful},
    {"sharpness", &Tuning::sharpness},
    {"final_sharpness", &Tuning::final_sharpness},
    {"unseen_switches", &Tuning::unseen_switches},
    {"evidence", &Tuning::evidence},
    {"stray", &Tuning::stray},
    {"balance", &Tuning::balance},
    {"predicates", &Tuning::predicates},
    {"feature_nodes", &Tuning::feature_nodes},
    {"longest_window", &Tuning::longest_window},
    {"sources", &Tuning::sources},
    {"panel_frames", &Tuning::panel_frames},
    {"shelf_features", &Tuning::shelf_features},
    {"timed_runs", &Tuning::timed_runs},
    {"shortlist", &Tuning::shortlist},
    {"optimism", &Tuning::optimism},
    {"doubt", &Tuning::doubt},
    {"evaluations", &Tuning::evaluations},
    {"tolerance", &Tuning::tolerance},
    {"patience", &Tuning::patience},
    {"work", &Tuning::work},
    {"annealing", &Tuning::annealing},
    {"temperature", &Tuning::temperature},
};

}  // namespace

bool change(Settings& settings, const std::string& word) {
  const auto* mutation = std::ranges::find(mutation_names, word);
  const auto number = numbers.find(word.substr(0, word.find('=')));
  if (mutation != mutation_names.end()) {
    settings.mutations[static_cast<size_t>(mutation - mutation_names.begin())] = false;
  } else if (word == "modes" || word == "switches") {
    settings.modes = word == "modes";
  } else if (word == "cache") {
    settings.cache_kernels = false;
  } else if (word == "jit") {
    settings.compiler = interpreted;
  } else if (number != numbers.end()) {
    const double value = std::stod(word.substr(word.find('=') + 1));
    std::visit(
        [&]<class T>(T Tuning::* member) { settings.tuning.*member = static_cast<T>(value); },
        number->second);
  } else {
    return false;
  }
  return true;
}

}  // namespace pilot::bench
