#include "cli/report.hpp"

#include <filesystem>

#include "api/jobs/report.hpp"
#include "cli/show.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  std::vector<std::string> train;
  jobs::ReportOptions options;
  ReportPaths paths;
};

void run(const Arguments& arguments) {
  if (!arguments.paths.any()) throw UsageError("--output or --figures is required");
  jobs::ReportOptions options = arguments.options;
  options.train = if_any(arguments.train);
  const Model policy = jobs::read_policy(arguments.policy);
  std::vector<std::string> inputs = arguments.data;
  inputs.insert(inputs.end(), arguments.train.begin(), arguments.train.end());
  if (!options.scene.empty()) inputs.push_back(options.scene);
  check_outputs({arguments.paths.page}, policy, inputs);
  arguments.paths.check();
  arguments.paths.write(jobs::report(policy, arguments.data, options, warn), policy, inputs);
}

}  // namespace

Option ReportPaths::figures_option() {
  return {"--figures", "FOLDER", "Write the report's figures here, each as an SVG file", &figures};
}

void ReportPaths::check() const {
  if (figures == "-") throw UsageError("--figures takes a folder");
  std::error_code error;
  if (!figures.empty()) std::filesystem::create_directories(figures, error);
  if (error) throw UserError(figures, "cannot make this folder: " + error.message());
}

void ReportPaths::write(const Report& report, const Model& policy,
                        const std::vector<std::string>& inputs) const {
  if (!page.empty()) deliver(page, report.html);
  if (figures.empty()) return;
  std::vector<std::string> paths;
  for (const Figure& figure : report.figures)
    paths.push_back(std::filesystem::path(figures) / (figure.name + ".svg"));
  paths.push_back(page);
  check_outputs(paths, policy, inputs);
  for (size_t i = 0; i < report.figures.size(); ++i)
    deliver(paths[i], report.figures[i].svg.markup);
}

Command report_command() {
  auto arguments = std::make_shared<Arguments>();
  return {
      "report",
      "Write one self-contained HTML page about a policy on some data, or its figures",
      "pilot report policy.pilot test/ -o report.html",
      {policy_option(arguments->policy),
       data_option(arguments->data),
       {"-o,--output", "PAGE.html", "Where to write the page", &arguments->paths.page},
       arguments->paths.figures_option(),
       {"--train", "DATA", "Fit the baselines on this, not on the data that is scored",
        &arguments->train},
       {"--scene", "PICTURE", "A PNG or JPEG of the screen, to lie under the gaze or other point",
        &arguments->options.scene},
       label_option(arguments->options.label)},
      [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
