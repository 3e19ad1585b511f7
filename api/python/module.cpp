// pilot._core: a function for each job. Each reads its options, and runs the job without the GIL.
#include <numeric>

#include "api/jobs/check.hpp"
#include "api/jobs/eval.hpp"
#include "api/jobs/explain.hpp"
#include "api/jobs/export.hpp"
#include "api/jobs/fmt.hpp"
#include "api/jobs/init.hpp"
#include "api/jobs/report.hpp"
#include "api/jobs/synth.hpp"
#include "api/jobs/uses.hpp"
#include "api/python/bridge.hpp"
#include "api/report/png.hpp"
#include "api/show/policy.hpp"
#include "lang/syntax/files.hpp"
#include "runtime/data/csv/values.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot::python {
namespace {

auto released(const auto& work) {
  const py::gil_scoped_release release;
  return work();
}

auto released(size_t threads, const auto& work) {
  const py::gil_scoped_release release;
  decltype(work()) result;
  with_threads(threads, [&] { result = work(); });
  return result;
}

std::optional<Recordings> if_any(const View* view) {
  return view == nullptr ? std::nullopt : std::optional(view->recordings);
}

py::tuple picture_of(const Figure& figure) {
  return py::make_tuple(readable_text(figure.svg.markup), figure.width);
}

py::tuple page_of(const Report& report) {
  py::dict figures;
  for (const Figure& figure : report.figures)
    figures[readable_text(figure.name)] = picture_of(figure);
  return py::make_tuple(readable_text(report.html), figures);
}

py::tuple init(const View& data, const py::dict& given) {
  StarterOptions options;
  Options(given)
      .take("label", options.label)
      .take("observe", options.observe)
      .take("ignore", options.ignore)
      .take("actions", options.actions)
      .take("episode", options.episode)
      .take("group", options.group)
      .take("time", options.time)
      .finish();
  const Starter made = released([&] { return jobs::init(data.recordings, options); });
  return py::make_tuple(exact_text(made.sketch), to_python(jobs::Json(made.notes)),
                        to_python(jobs::Json(made.warnings)));
}

py::tuple check(Call& call, const Text& text, const Text& path, const View* data,
                const py::dict& given) {
  jobs::CheckOptions options;
  Options(given).take("label", options.label).take("base_sketches", options.base_sketches).finish();
  const Source source{path, text};
  return findings_of(
      released([&] { return jobs::check(source, if_any(data), options, call.warn()); }));
}

py::tuple synthesize(Call& call, const Model& sketch, const View& data, const py::dict& given) {
  jobs::SynthOptions options{.breakdown = true};
  size_t threads = 0;
  Options(given)
      .take("label", options.label)
      .take("repair", options.repair)
      .take("read_as", options.read_as)
      .take("seed", options.seed)
      .take("max_size", options.max_size)
      .take("time_limit", options.time_limit)
      .take("validate", options.validate)
      .take("folds", options.folds)
      .take("front", options.front)
      .take("report", options.report)
      .take("threads", threads)
      .finish();
  jobs::SynthHooks hooks;
  hooks.interrupted = [&] { return call.interrupted.load(); };
  hooks.progress = [&](const Progress& now) {
    const std::scoped_lock lock(call.mutex);
    call.stage = now.stage;
    call.candidates = now.candidates;
    call.size = now.size;
  };
  const jobs::Summary summary = released(threads, [&] {
    return jobs::synthesize(sketch, data.recordings, options, hooks, call.warn());
  });
  py::list front;
  for (const FrontMember& member : summary.front)
    front.append(py::make_tuple(member.size, exact_text(member.text)));
  return py::make_tuple(exact_text(summary.synthesis.text), findings_of(summary), py::tuple(front),
                        page_of(summary.report));
}

py::tuple evaluate(Call& call, const Model& policy, const View& data, const py::dict& given) {
  jobs::EvalOptions options;
  Options(given).take("label", options.label).finish();
  return findings_of(
      released([&] { return jobs::evaluate(policy, data.recordings, options, call.warn()); }));
}

py::list run(Call& call, const Model& policy, const View& data, const std::string& mode) {
  const jobs::RunOptions options{.mode = jobs::mode_named(mode)};
  return to_python(released(
      [&] { return to_columns(jobs::run(policy, data.recordings, options, call.warn())); }));
}

py::tuple explain(Call& call, const Model& policy, const View& data, const py::dict& given) {
  jobs::ExplainOptions options;
  Options(given)
      .take("label", options.label)
      .take("frame", options.frame)
      .take("episode", options.episode)
      .finish();
  return findings_of(
      released([&] { return jobs::explain(policy, data.recordings, options, call.warn()); }));
}

py::tuple report(Call& call, const Model& policy, const View& data, const View* train,
                 const py::dict& given) {
  jobs::ReportOptions options{.train = if_any(train)};
  Options(given).take("label", options.label).take("scene", options.scene).finish();
  return page_of(
      released([&] { return jobs::report(policy, data.recordings, options, call.warn()); }));
}

py::object simulate(Call& call, const Model& policy, const View& data, const View* train,
                    const std::string& what, const py::dict& given) {
  jobs::SimulateOptions options{.draws = what == "draws",
                                .figures = what == "figures",
                                .heat_map = what == "heat_map",
                                .trace = what == "trace"};
  options.train = if_any(train);
  size_t threads = 0;
  Options(given)
      .take("label", options.label)
      .take("episode", options.episode)
      .take("start", options.from)
      .take("frames", options.frames)
      .take("rollouts", options.rollouts)
      .take("scene", options.scene)
      .take("seed", options.seed)
      .take("threads", threads)
      .finish();
  jobs::Simulated result = released(
      threads, [&] { return jobs::simulate(policy, data.recordings, options, call.warn()); });
  if (options.draws) return to_python(to_columns(std::move(result)));
  if (options.figures) return findings_of(result);
  return picture_of(options.heat_map ? result.heat_map : result.trace);
}

py::tuple export_c(Call& call, const Model& policy, const View* verify, const Text& file,
                   bool single) {
  const jobs::ExportOptions options{.file = file, .single = single};
  const jobs::Exported made =
      released([&] { return jobs::export_c(policy, if_any(verify), options, call.warn()); });
  return py::make_tuple(py::bytes(made.bytes), findings_of(made));
}

// The action that the loader takes each label for.
std::vector<int> actions_of(const Model& policy, const std::vector<std::string>& labels) {
  Model bare;
  bare.program = policy.program;
  bare.actions = policy.actions;
  std::vector<int32_t> codes(labels.size());
  std::iota(codes.begin(), codes.end(), 0);
  const Sheet sheet{
      "y", {{.header = "y", .kind = SheetColumn::Kind::Texts, .codes = codes, .levels = labels}}};
  const Table table = jobs::table_for(bare, std::vector{sheet}, {.label = "y"});
  return {table.labels.begin(), table.labels.end()};
}

void define_program(py::module_& module) {
  py::class_<Model>(module, "Program")
      .def(py::init([](const Text& text, const Text& path, bool is_policy) {
        const Source source{path, text};
        return released(
            [&] { return is_policy ? jobs::policy_from(source) : jobs::sketch_from(source); });
      }))
      .def_property_readonly(
          "text", [](const Model& model) { return exact_text(model.program.source->text); })
      .def_property_readonly(
          "path", [](const Model& model) { return exact_text(model.program.source->path); })
      .def_property_readonly(
          "standalone_text",
          [](const Model& model) { return exact_text(jobs::standalone_text(model)); })
      .def_property_readonly("actions", [](const Model& model) {
        py::list names;
        for (const Action& action : model.actions) names.append(action.name);
        return names;
      });
  py::class_<jobs::Use>(module, "Use")
      .def(py::init())
      .def_readonly("names", &jobs::Use::names)
      .def_readonly("second", &jobs::Use::second);
  module.def("uses", [](const Model& model, const std::vector<Text>& headers, const Text& label,
                        bool only_runs) {
    return jobs::uses(model, {headers.begin(), headers.end()}, label, only_runs);
  });
  module.def("picture_file", [](const Text& path, const std::string& svg, double width) {
    return py::bytes(released([&] { return picture_file(path, {"", width, {svg}}); }));
  });
  module.def("is_missing", [](const Text& cell) { return csv::is_missing(cell); });
  module.def("actions_of", &actions_of);
  module.def("format", [](const Model& model) {
    return exact_text(jobs::format(parse(model.program.source->text)).text);
  });
  module.def("rules", [](const Model& policy) { return to_python(jobs::rules_json(policy)); });
  module.def("card", [](const Model& policy) { return readable_text(jobs::policy_card(policy)); });
  module.def("read_source",
             [](const Text& path) { return exact_text(jobs::read_source(path).text); });
  module.def("write_file",
             [](const Text& path, const std::string& bytes) { write_file(path, bytes); });
}

}  // namespace
}  // namespace pilot::python

PYBIND11_MODULE(_core, module) {
  namespace python = pilot::python;
  module.attr("__version__") = PILOT_VERSION;
  python::define_bridge(module);
  python::define_program(module);
  module.def("init", &python::init);
  module.def("check", &python::check);
  module.def("synthesize", &python::synthesize);
  module.def("evaluate", &python::evaluate);
  module.def("run", &python::run);
  module.def("explain", &python::explain);
  module.def("report", &python::report);
  module.def("simulate", &python::simulate);
  module.def("export_c", &python::export_c);
}
