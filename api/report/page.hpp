// One HTML page about a policy on some data. It loads nothing, and stays under 5 MB.
#pragma once

#include "api/report/drawing.hpp"

namespace pilot {

struct Study;

struct Report {
  std::string html;
  std::vector<Figure> figures;  // all but those of the episodes, which the page's script draws
};

Report report_of(const Study& study, const std::string& title);

}  // namespace pilot
