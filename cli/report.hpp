// Where a report goes: the options that `report` and `synth` share.
#pragma once

#include "api/report/page.hpp"
#include "cli/command.hpp"

namespace pilot::cli {

struct ReportPaths {
  std::string page;
  std::string figures;  // a folder

  bool any() const { return !page.empty() || !figures.empty(); }
  Option figures_option();
  // Fails now if the folder cannot be made.
  void check() const;
  // No figure takes the place of one of `inputs`.
  void write(const Report& report, const Model& policy,
             const std::vector<std::string>& inputs) const;
};

}  // namespace pilot::cli
