// The parts of the report. One with nothing to say is empty.
#pragma once

#include "api/report/drawing.hpp"
#include "api/report/study.hpp"

namespace pilot {

// Keeps every figure, and sets as many as the page has room for.
class Gallery {
 public:
  Html show(Figure figure, const Html& caption = {});

  std::vector<Figure> figures;

 private:
  size_t bytes_ = 0;
};

// Its first columns are set left, and the others right. Rows past its room are counted, not shown.
class Listing {
 public:
  explicit Listing(const std::vector<std::string>& heads, size_t left_columns = 1);

  void add(const std::vector<Html>& cells);
  Html whole() const;

 private:
  size_t left_columns_;
  Html head_;
  Html rows_;
  size_t left_out_ = 0;
};

Html note(std::string_view words);
// An action's name with its colour; "any" for none.
Html chip(const Model& policy, std::optional<size_t> action);
// A dash if there is none.
Html decimal(std::optional<double> value, int decimals);

// rule_sections.cpp
Html summary_section(const Study& study);
Html actions_section(const Study& study, Gallery& gallery);
Html rules_section(const Study& study, Gallery& gallery);
Html folds_section(const Study& study, Gallery& gallery);

// fit_sections.cpp
Html fit_section(const Study& study, Gallery& gallery);
Html groups_section(const Study& study, Gallery& gallery);
Html front_section(const Study& study, Gallery& gallery);
Html durations_section(const Study& study, Gallery& gallery);

// output_section.cpp
Html outputs_section(const Study& study, Gallery& gallery);

}  // namespace pilot
