// The public header's calls that make a sketch, check one or learn from one.
#include "api/jobs/check.hpp"
#include "api/jobs/fmt.hpp"
#include "api/jobs/init.hpp"
#include "api/library/inside.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot::inline v1 {
namespace {

jobs::Summary searched(const Model& model, Call& call, jobs::SynthOptions wanted,
                       const StudyOptions& options) {
  wanted.label = call.label;
  wanted.read_as = options.read_as;
  wanted.seed = options.search.seed;
  wanted.max_size = options.search.max_size;
  wanted.time_limit = options.time_limit.value_or(infinity);
  wanted.validate = options.validate;
  wanted.folds = options.folds;
  wanted.front = options.front;
  if (options.report) wanted.report = "<policy>";
  jobs::SynthHooks hooks{.interrupted = options.search.interrupted};
  if (options.progress) {
    hooks.progress = [&](const Progress& now) {
      options.progress({std::string(now.stage), now.candidates, now.size});
    };
  }
  jobs::Summary summary;
  with_threads(options.search.threads, [&] {
    summary = jobs::synthesize(model, *call.recordings, wanted, hooks, call.warn);
  });
  return summary;
}

}  // namespace

Sketch::Sketch(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

Sketch Sketch::parse(const std::string& text, const std::string& path) {
  return guarded(
      [&] { return Sketch(std::make_shared<const Model>(jobs::sketch_from({path, text}))); });
}

Sketch Sketch::read(const std::string& path) {
  return guarded([&] { return parse(jobs::read_source(path).text, path); });
}

const std::string& Sketch::text() const { return model_->program.source->text; }

Drafted Sketch::init(const Data& data, const InitOptions& options) {
  return guarded([&] {
    const Call call(data, nullptr);
    Starter made =
        jobs::init(*call.recordings, {.label = options.label.empty() ? call.label : options.label,
                                      .observe = options.observe,
                                      .actions = options.actions,
                                      .ignore = options.ignore,
                                      .episode = options.episode,
                                      .group = options.group,
                                      .time = options.time});
    return Drafted{parse(made.sketch), std::move(made.notes)};
  });
}

Findings Sketch::check(const std::string& text, const std::optional<Data>& data,
                       const std::string& path, bool base_sketches) {
  return guarded([&] {
    Call call(data, nullptr);
    const jobs::Checked checked =
        jobs::check({path, text}, call.recordings,
                    {.label = call.label, .base_sketches = base_sketches}, call.warn);
    return findings_of(checked, call);
  });
}

std::string Sketch::format(const std::string& text, const std::string& path) {
  return guarded([&] { return jobs::format(pilot::parse(text, path)).text; });
}

Learned Sketch::synthesize(const Data& data, const SearchOptions& options) const {
  return guarded([&] {
    Call call(data, model_.get());
    const Synthesis found = searched(*model_, call, {.scores = false}, {options}).synthesis;
    return Learned{Policy::parse(found.text), found.stop == Stop::Interrupted, call.warnings};
  });
}

Studied Sketch::study(const Data& data, const StudyOptions& options) const {
  return study_of(*model_, data, "", options);
}

Studied study_of(const Model& model, const Data& data, const std::string& repair,
                 const StudyOptions& options) {
  return guarded([&] {
    Call call(data, &model);
    const jobs::Summary summary =
        searched(model, call, {.repair = repair, .breakdown = true}, options);
    Studied study{Policy::parse(summary.synthesis.text),
                  {},
                  findings_of(summary, call),
                  page_of(summary.report, {})};
    for (const FrontMember& member : summary.front)
      study.front.emplace(member.size, Policy::parse(member.text));
    return study;
  });
}

}  // namespace pilot::inline v1
