// The public header's calls on a policy.
#include <algorithm>

#include "api/jobs/eval.hpp"
#include "api/jobs/explain.hpp"
#include "api/jobs/export.hpp"
#include "api/jobs/report.hpp"
#include "api/library/inside.hpp"
#include "api/show/columns.hpp"
#include "lang/c/emit.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot::inline v1 {
namespace {

Mode mode_of(Belief belief) {
  switch (belief) {
    case Belief::Policy: return Mode::Policy;
    case Belief::Smooth: return Mode::Smooth;
    case Belief::Viterbi: return Mode::Viterbi;
    case Belief::Filter: break;
  }
  return Mode::Filter;
}

template <class Work>
auto on_data(const Model& model, const auto& data, Work work) {
  return guarded([&] {
    Call call(data, &model);
    return work(call);
  });
}

Rows rows_of(std::vector<jobs::NamedCells> columns, const Call& call) {
  Rows rows{.warnings = call.warnings};
  for (auto& [name, numbers, codes, levels] : columns) {
    if (levels) {
      rows.columns.push_back({name, {}, std::move(codes), std::move(*levels)});
    } else {
      rows.columns.push_back(
          {name, codes.empty() ? std::move(numbers) : Series(codes.begin(), codes.end())});
    }
  }
  return rows;
}

jobs::Simulated simulated(const Model& model, const Call& call, jobs::SimulateOptions wanted,
                          const SimulationOptions& options) {
  wanted.label = wanted.figures ? call.label : "";
  wanted.episode = options.episode;
  wanted.from = options.from;
  wanted.frames = options.frames;
  wanted.rollouts = options.rollouts;
  wanted.seed = options.seed;
  wanted.scene = options.scene;
  jobs::Simulated result;
  with_threads(options.threads,
               [&] { result = jobs::simulate(model, *call.recordings, wanted, call.warn); });
  return result;
}

}  // namespace

Policy::Policy(std::shared_ptr<const Model> model, std::string text)
    : model_(std::move(model)), text_(std::make_shared<const std::string>(std::move(text))) {}

Policy Policy::parse(const std::string& text, const std::string& path) {
  return guarded(
      [&] { return Policy(std::make_shared<const Model>(jobs::policy_from({path, text})), text); });
}

Policy Policy::read(const std::string& path) {
  return guarded([&] {
    const auto model = std::make_shared<const Model>(jobs::read_policy(path));
    return Policy(model, model->program.source->text);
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
  return on_data(*model_, data, [&](Call& call) {
    jobs::Run ran = jobs::run(*model_, *call.recordings, {.mode = mode_of(belief)}, call.warn);
    const Table& table = ran.table;
    Decisions result{.warnings = call.warnings};
    const size_t rows = table.rows();
    result.actions.resize(rows);
    const Episode* episode = nullptr;
    for (size_t row = 0; row < rows; ++row) {
      const size_t t = table.frame_of_row(row);
      result.actions[row] = static_cast<uint8_t>(ran.decided.actions[t]);
      if (episode == nullptr || t < episode->begin || t >= episode->end) {
        episode = &table.episode_of(t);
        if (t == episode->begin) result.episodes.push_back(row);
      }
      if (!table.order.empty())
        std::ranges::copy(ran.decided.beliefs.at(t), std::back_inserter(result.probabilities));
    }
    if (table.order.empty()) result.probabilities = std::move(ran.decided.beliefs.p);
    return result;
  });
}

Scores Policy::evaluate(const Data& data) const {
  return on_data(*model_, data, [&](Call& call) {
    const Fit fit = jobs::evaluate(*model_, *call.recordings,
                                   {.label = call.label, .breakdown = false}, call.warn)
                        .whole;
    Scores result{.frames = fit.figures.frames, .warnings = call.warnings};
    const jobs::Json all = jobs::to_json(fit);
    for (const auto& entry : all.items()) {
      if (entry.value().is_number_float()) result.figures[entry.key()] = entry.value();
    }
    result.kappa.insert(fit.figures.kappa.begin(), fit.figures.kappa.end());
    return result;
  });
}

Rows Policy::decide(const Data& data, Belief belief) const {
  return on_data(*model_, data, [&](Call& call) {
    return rows_of(
        to_columns(jobs::run(*model_, *call.recordings, {.mode = mode_of(belief)}, call.warn)),
        call);
  });
}

Findings Policy::assess(const Data& data) const {
  return on_data(*model_, data, [&](Call& call) {
    return findings_of(jobs::evaluate(*model_, *call.recordings, {.label = call.label}, call.warn),
                       call);
  });
}

Findings Policy::explain(const Data& data) const {
  return on_data(*model_, data, [&](Call& call) {
    return findings_of(jobs::explain(*model_, *call.recordings, {.label = call.label}, call.warn),
                       call);
  });
}

Findings Policy::explain(const Data& data, size_t frame, const std::string& episode) const {
  return on_data(*model_, data, [&](Call& call) {
    return findings_of(
        jobs::explain(*model_, *call.recordings,
                      {.label = call.label, .frame = frame, .episode = episode}, call.warn),
        call);
  });
}

ReportPage Policy::report(const Data& data, const std::optional<Data>& train,
                          const std::string& scene) const {
  return on_data(*model_, data, [&](Call& call) {
    const Call training(train, model_.get());
    return page_of(jobs::report(*model_, *call.recordings, {call.label, training.recordings, scene},
                                call.warn),
                   call.warnings);
  });
}

Rows Policy::simulate(const Data& data, const SimulationOptions& options) const {
  return on_data(*model_, data, [&](Call& call) {
    return rows_of(to_columns(simulated(*model_, call, {.draws = true}, options)), call);
  });
}

Findings Policy::simulation_figures(const Data& data, const SimulationOptions& options,
                                    const std::optional<Data>& train) const {
  return on_data(*model_, data, [&](Call& call) {
    const Call training(train, model_.get());
    jobs::SimulateOptions wanted{.figures = true};
    wanted.train = training.recordings;
    return findings_of(simulated(*model_, call, wanted, options), call);
  });
}

Picture Policy::heat_map(const Data& data, const SimulationOptions& options) const {
  return on_data(*model_, data, [&](Call& call) {
    return Picture{simulated(*model_, call, {.heat_map = true}, options).heat_map.svg.markup,
                   call.warnings};
  });
}

Picture Policy::trace(const Data& data, const SimulationOptions& options) const {
  return on_data(*model_, data, [&](Call& call) {
    return Picture{simulated(*model_, call, {.trace = true}, options).trace.svg.markup,
                   call.warnings};
  });
}

ExportedC Policy::export_c(const std::string& file, bool single_precision,
                           const std::optional<Data>& verify) const {
  return on_data(*model_, verify, [&](Call& call) {
    const jobs::Exported made = jobs::export_c(
        *model_, call.recordings, {.file = file, .single = single_precision}, call.warn);
    return ExportedC{made.bytes, findings_of(made, call)};
  });
}

Studied Policy::repair(const Data& data, const std::string& what,
                       const StudyOptions& options) const {
  return study_of(*model_, data, what, options);
}

}  // namespace pilot::inline v1
