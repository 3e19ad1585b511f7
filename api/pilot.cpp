#include "pilot/pilot.hpp"

#include <algorithm>

#include "api/recordings.hpp"
#include "lang/c/emit.hpp"
#include "runtime/eval/parallel.hpp"
#include "synth/analysis/assessment.hpp"
#include "synth/synthesize.hpp"

namespace pilot::inline v1 {
namespace {

// The engine's own error type stays inside the library.
template <class Work>
auto guarded(Work work) {
  try {
    return work();
  } catch (const UserError& error) {
    throw Error(error.what());
  }
}

Table table_for(const Model& model, const Data& data, std::vector<std::string>& warnings,
                LoadOptions options = {}) {
  options.warn = [&](const std::string& warning) { warnings.push_back(warning); };
  const auto* files = std::get_if<Files>(&data);
  if (files == nullptr) return load(model, std::get<std::vector<Recording>>(data), options);
  if (options.labels) options.label = files->label;
  return load(model, files->paths, options);
}

Mode mode_of(Belief belief) {
  switch (belief) {
    case Belief::Policy: return Mode::Policy;
    case Belief::Smooth: return Mode::Smooth;
    case Belief::Viterbi: return Mode::Viterbi;
    case Belief::Filter: break;
  }
  return Mode::Filter;
}

}  // namespace

const char* version() { return PILOT_VERSION; }

Policy::Policy(std::shared_ptr<const Model> model, std::string text)
    : model_(std::move(model)), text_(std::make_shared<const std::string>(std::move(text))) {}

Policy Policy::parse(const std::string& text, const std::string& path) {
  return guarded([&] {
    return Policy(std::make_shared<const Model>(compile_policy(pilot::parse(text, path))), text);
  });
}

Policy Policy::read(const std::string& path) {
  return guarded([&] {
    const Program program = parse_file(path);
    return Policy(std::make_shared<const Model>(compile_policy(program)), program.source->text);
  });
}

const std::string& Policy::text() const { return *text_; }

std::vector<std::string> Policy::actions() const {
  std::vector<std::string> names(model_->actions.size());
  std::ranges::transform(model_->actions, names.begin(), &Action::name);
  return names;
}

std::string Policy::c_header(const std::string& name, bool single_precision) const {
  return guarded([&] { return emit_c(*model_, {c_name(name), single_precision}); });
}

Decisions Policy::run(const Data& data, Belief belief) const {
  return guarded([&] {
    Decisions result;
    const Table table = table_for(*model_, data, result.warnings,
                                  {.labels = false, .outputs_optional = true, .groups = false});
    const Model model = with_step(*model_, table);
    Beliefs beliefs = infer(model, table, replay(model, table), mode_of(belief));
    result.actions.resize(table.frames());
    for (size_t t = 0; t < table.frames(); ++t)
      result.actions[t] = static_cast<int>(beliefs.likeliest(t));
    result.probabilities = std::move(beliefs.p);
    for (const Episode& episode : table.episodes) result.episodes.push_back(episode.begin);
    return result;
  });
}

Scores Policy::evaluate(const Data& data) const {
  return guarded([&] {
    Scores result;
    const Table table = table_for(*model_, data, result.warnings);
    const Model model = with_step(*model_, table);
    const Fit fit = fit_of(model, table, replay(model, table));
    const Figures& all = fit.figures;
    result.frames = all.frames;
    for (const auto& mean : all.means()) result.figures.insert(mean);
    if (fit.is_scored()) result.figures["total_log_likelihood"] = fit.log_likelihood;
    if (all.overall_kappa) result.figures["overall_kappa"] = *all.overall_kappa;
    if (all.macro_f1) result.figures["macro_f1"] = *all.macro_f1;
    result.kappa.insert(all.kappa.begin(), all.kappa.end());
    result.warnings.insert(result.warnings.end(), all.warnings.begin(), all.warnings.end());
    return result;
  });
}

Sketch::Sketch(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

Sketch Sketch::parse(const std::string& text, const std::string& path) {
  return guarded(
      [&] { return Sketch(std::make_shared<const Model>(compile(pilot::parse(text, path)))); });
}

Sketch Sketch::read(const std::string& path) {
  return guarded([&] { return Sketch(std::make_shared<const Model>(compile(parse_file(path)))); });
}

Learned Sketch::synthesize(const Data& data, const SearchOptions& options) const {
  return guarded([&] {
    Settings settings{.seed = options.seed, .max_size = options.max_size};
    if (options.interrupted) settings.interrupted = options.interrupted;
    std::vector<std::string> warnings;
    Synthesis found;
    with_threads(options.threads, [&] {
      found = pilot::synthesize(*model_, table_for(*model_, data, warnings), settings);
    });
    warnings.insert(warnings.end(), found.notes.begin(), found.notes.end());
    return Learned{Policy::parse(found.text), found.stop == Stop::Interrupted, std::move(warnings)};
  });
}

}  // namespace pilot::inline v1
