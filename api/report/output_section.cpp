// Whether the outputs that the policy draws look like the recorded ones.
#include <algorithm>

#include "api/report/charts.hpp"
#include "api/report/heat_map.hpp"
#include "api/report/horizons.hpp"
#include "api/report/sections.hpp"
#include "api/report/wording.hpp"

namespace pilot {
namespace {

constexpr size_t most_drawn_outputs = 8;
constexpr size_t most_drawn_frames = 1500;
constexpr size_t most_columns = 4;  // of figures in a table, so that it fits on a sheet

Html residual_figures(const Study& study, Gallery& gallery) {
  if (study.residuals.empty()) return {};
  const Model& policy = study.policy;
  Listing table({"Output", "Action", "Bias", "RMS", "In the middle 50 %", "In the middle 95 %",
                 "Auto\u00ADcorrelation"},
                2);
  const auto number = [](std::optional<double> value) {
    return value ? html("{:.3g}", *value) : Html{"–"};
  };
  for (const Residuals& one : study.residuals) {
    const Output& output = policy.outputs[one.output];
    table.add({escaped(titled(output.name, output.unit.text())),
               chip(policy, one.action),
               number(one.bias),
               number(one.rms),
               {percent_text(one.within_50())},
               {percent_text(one.within_95())},
               decimal(one.autocorrelation, 2)});
  }
  const std::vector<size_t> drawn = drawn_outputs(policy);
  Html charts;
  for (size_t i = 0; i < std::min(drawn.size(), most_drawn_outputs); ++i) {
    std::vector<Residuals> own = study.residuals;
    std::erase_if(own, [&](const Residuals& one) { return one.output != drawn[i]; });
    if (!own.empty()) charts += gallery.show(residual_chart(policy, own, i + 1));
  }
  return html(R"(<h3>Residuals</h3>{}<div class="row">{}</div>{})",
              note("Where each recorded value falls in the distribution of its action. If that is "
                   "right, the "
                   "line is level; a U says that it is too narrow, a hump too wide, and a slope "
                   "that it is off "
                   "centre. A high autocorrelation calls for a mean that reads the frame before."),
              charts, table.whole());
}

// Of the columns from `first` on.
Html horizon_table(const Study& study, size_t first) {
  const auto cells_of = [&](const HorizonScores& scores) {
    std::vector<HorizonCell> cells = horizon_cells(study.policy, scores);
    cells.resize(std::min(cells.size(), first + most_columns));
    cells.erase(cells.begin(), cells.begin() + static_cast<ptrdiff_t>(first));
    return cells;
  };
  std::vector<std::string> heads{"Horizon", "Predictor"};
  for (const HorizonCell& cell : cells_of(study.horizons->horizons[0].scores[0]))
    heads.push_back(cell.title);
  Listing table(heads, 2);
  for (const Horizon& horizon : study.horizons->horizons) {
    for (const HorizonScores& scores : horizon.scores) {
      std::vector row{escaped(&scores == horizon.scores.data() ? horizon_name(horizon) : ""),
                      escaped(scores.predictor)};
      for (const HorizonCell& cell : cells_of(scores))
        row.push_back(
            html("{}{}<br><small>{}</small>", cell.differs ? "* " : "", cell.value, cell.interval));
      table.add(row);
    }
  }
  return table.whole();
}

Html horizon_tables(const Study& study) {
  if (!study.horizons) return {};
  const size_t columns = horizon_cells(study.policy, study.horizons->horizons[0].scores[0]).size();
  if (columns == 0) return {};
  Html tables = html(
      "<h3>Prediction by horizon</h3>{}",
      note(fmt::format("Rollouts start from the recording and run on by themselves. Under each "
                       "figure is its 95 % interval, and a * marks "
                       "a baseline that clearly differs from the policy.{}{}",
                       study.horizon_frames < study.table.frames()
                           ? " The figures rest on " +
                                 counted(double(study.horizon_frames), "frame") + " of the data."
                           : "",
                       columns > most_drawn_outputs
                           ? fmt::format(" These are the first {}.", most_drawn_outputs)
                           : "")));
  for (size_t first = 0; first < std::min(columns, most_drawn_outputs); first += most_columns)
    tables += horizon_table(study, first);
  return tables;
}

Html rollout_figures(const Study& study, Gallery& gallery) {
  const Model& policy = study.policy;
  Episode first = study.table.episodes[0];
  first.end = std::min(first.end, first.begin + most_drawn_frames);
  const Table table = study.table.subset({&first, 1});
  // From the second frame, so that `prev` has a value.
  const Stretch stretch{table.frames() > 1 ? 1U : 0U, table.frames()};
  const Html other{" <code>pilot simulate</code> draws any other episode or span."};
  Html figures{"<h3>Rollouts</h3>"};
  if (has_point(policy)) {
    figures += gallery.show(
        heat_map(policy, table, stretch, {.rollouts = 128, .backdrop = study.sources.backdrop}),
        html("Where the policy puts the point when it runs by itself on the recorded inputs. "
             "The <a href=\"#episodes\">episodes</a> below each show their own.{}",
             other));
  }
  if (drawn_outputs(policy).size() > most_drawn_outputs)
    return figures +=
           html("<p><code>pilot simulate --trace</code> draws the outputs over time.</p>");
  return figures += gallery.show(trace_figure(policy, table, stretch, {.rollouts = 128}),
                                 html("The outputs that it draws by itself, over time.{}", other));
}

}  // namespace

Html outputs_section(const Study& study, Gallery& gallery) {
  if (drawn_outputs(study.policy).empty()) return {};
  Html section = residual_figures(study, gallery);
  if (study.no_rollouts) return section;
  section += rollout_figures(study, gallery);
  return section += horizon_tables(study);
}

}  // namespace pilot
