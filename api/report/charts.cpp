#include "api/report/charts.hpp"

#include <algorithm>
#include <cmath>

#include "api/report/plot.hpp"
#include "api/report/wording.hpp"

namespace pilot {
namespace {

struct Row {
  std::string name;
  Pooled figure;
  Series parts;  // shown faintly
};

// A dot and its interval in each row, against a line at 0. Many rows go without their names.
Drawing row_chart(const std::vector<Row>& rows, const std::string& title) {
  Series values{0};
  for (const auto& [name, figure, parts] : rows) {
    values.insert(values.end(), {figure.value, figure.low, figure.high});
    values.insert(values.end(), parts.begin(), parts.end());
  }
  Axis x = axis_over(values, 0, 280);
  x.title = title;
  const bool named = rows.size() <= 40;
  const Font font{.size = 11, .anchor = 1, .room = 130};
  Drawing drawing;
  double top = 0;
  for (const auto& [name, figure, parts] : rows) {
    const double text = named ? font.height_of(name) : 240 / static_cast<double>(rows.size());
    const double height = text + (rows.size() < 8 ? 16 : 0);
    const double y = top + height / 2;
    const std::string colour = figure.value < 0 ? orange : blue;
    if (named) {
      drawing.text({-8, y - text / 2 + 7}, name, font);
      drawing.line({x.from, y}, {x.to, y}, {.opacity = 0.1});
    }
    for (const double part : parts) {
      if (std::isfinite(part)) drawing.ring({x.pixel(part), y + 9}, 2.2, {.opacity = 0.55});
    }
    if (figure.high > figure.low)
      drawing.line({x.pixel(figure.low), y}, {x.pixel(figure.high), y}, {colour, 2.5});
    drawing.dots(std::array{Point{x.pixel(figure.value), y}}, {colour, named ? 8.0 : 4.0});
    top += height;
  }
  drawing.line({x.pixel(0), -4}, {x.pixel(0), top + 4}, {.opacity = 0.55, .dashed = true});
  draw_scale(drawing, x, top + 4);
  return drawing;
}

}  // namespace

Figure front_chart(const std::vector<FrontMember>& members) {
  const bool by_kappa = members.back().kappa.has_value();
  Series fits;
  for (const FrontMember& member : members)
    fits.push_back(by_kappa ? member.kappa.value_or(missing_value) : member.log_likelihood);
  Plot plot{{-0.4, static_cast<double>(members.back().size) + 0.4, 0, 320},
            axis_over(fits, 180, 0)};
  plot.x.whole = true;
  plot.x.title = "comparisons";
  plot.y.title = by_kappa ? "Cohen's kappa" : "total log-likelihood";
  std::vector<Point> points;
  for (size_t i = 0; i < members.size(); ++i) {
    if (std::isfinite(fits[i])) points.push_back(plot.at(double(members[i].size), fits[i]));
  }
  Drawing drawing;
  plot.draw(drawing);
  drawing.line(points, {blue, 2});
  drawing.dots(points, {blue, 7});
  return drawing.figure("front", "Fit against size");
}

Figure group_chart(std::string name, std::span<const GroupFit> policy,
                   std::span<const GroupFit> baseline) {
  std::vector<Row> rows;
  for (size_t g = 0; g < policy.size(); ++g) {
    const double gain = 1000 * (policy[g].fit.log_likelihood - baseline[g].fit.log_likelihood) /
                        static_cast<double>(policy[g].fit.figures.frames);
    if (!std::isnan(gain)) rows.push_back({policy[g].name, {gain, gain, gain}});
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.figure.value; });
  return row_chart(rows, "gain in log-likelihood per 1,000 frames")
      .figure(std::move(name), "Gain by group");
}

Figure held_out_chart(const CrossValidation& result) {
  // Only the first baseline: "always stay" is so far off that it would hide the interval.
  const auto frames = [](const Fold& fold) {
    return static_cast<double>(fold.assessed[0].held_out->figures.frames);
  };
  double all = 0;
  Row row{"over " + result.pooled[1].name};
  for (const Fold& fold : result.folds) {
    all += frames(fold);
    const auto fit = [&](size_t i) { return fold.assessed[i].held_out->log_likelihood; };
    row.parts.push_back(1000 * (fit(0) - fit(1)) / frames(fold));
  }
  const auto [value, low, high] = result.pooled[1].policy_gain;
  row.figure = {1000 * value / all, 1000 * low / all, 1000 * high / all};
  Drawing drawing = row_chart({row}, "held-out gain per 1,000 frames");
  drawing.legend(drawing.low().x, 280 - drawing.low().x,
                 {{Key::Mark::Line, {value < 0 ? orange : blue, 2.5}, "all folds, 95 % interval"},
                  {Key::Mark::Ring, {.opacity = 0.55}, "one fold"}});
  return drawing.figure("held-out", "Held-out gain");
}

Figure stability_chart(const Model& policy, std::span<const Recurrence> recurrences, size_t folds) {
  constexpr double width = 440;
  const double cell = std::min(13.0, 110 / static_cast<double>(folds));
  const double left = cell * static_cast<double>(folds) + 8;
  const Pen found{.colour = blue};
  const Pen related{.colour = blue, .opacity = 0.4};
  const Pen absent{.opacity = 0.12};
  Drawing drawing;
  double y = 0;
  const Line* last = nullptr;
  for (const Recurrence& one : recurrences) {
    if (last == nullptr || last->rules != one.line.rules) {
      y += 8;
      y += 3 + drawing.text({0, y}, rule_name(policy, one.line), {.bold = true, .room = width});
    }
    last = &one.line;
    for (size_t k = 0; k < folds; ++k) {
      drawing.patch({{cell * (static_cast<double>(k) + 0.5), y}, 0.85 * cell, 11},
                    k < one.found     ? found
                    : k < one.related ? related
                                      : absent);
    }
    const std::string range = range_text(one);
    y +=
        2 + drawing.text(
                {left, y},
                one.text + (range.empty() ? "" : "; " + range) +
                    (one.is_doubtful(folds) ? " (doubtful)" : ""),
                {.size = 11.5, .opacity = one.is_doubtful(folds) ? 0.65 : 1, .room = width - left});
  }
  drawing.legend(0, width,
                 {{Key::Mark::Patch, found, "a fold found it"},
                  {Key::Mark::Patch, related, "in another form"},
                  {Key::Mark::Patch, absent, "not at all"}});
  return drawing.figure("stability", "Folds that found each comparison again");
}

Figure duration_chart(const Model& policy, const Durations& durations, size_t action) {
  const Series& recorded = durations.recorded[action];
  const Series& simulated = durations.simulated[action];
  const double longest =
      1.2 * std::fmax(std::fmax(quantile_of(recorded, 0.995), durations.marks[0]),
                      quantile_of(simulated, 0.995));
  const double shortest = std::fmin(recorded[0], quantile_of(simulated, 0));
  const std::string& name = policy.actions[action].name;
  const Plot plot{{.low = std::clamp(shortest / 1.3, longest / 1e6, longest / 10),
                   .high = longest,
                   .to = 230,
                   .logarithmic = true,
                   .title = titled("time in " + name, durations.in_seconds ? "s" : "frames")},
                  {0, 1, 120, 0, false, false, "visits that last longer",
                   [](double tick) { return number_text(100 * tick) + " %"; }}};
  const auto steps = [&](const Series& lengths) {
    std::vector<Point> points{plot.at(plot.x.low, 1)};
    for (int i = 1; i <= 230 && !lengths.empty(); ++i) {
      const double length = plot.x.low * std::pow(plot.x.high / plot.x.low, i / 230.0);
      const Point next = plot.at(length, share_over(lengths, length));
      if (points.back().y + 0.3 < next.y || i == 230)
        points.insert(points.end(), {{next.x, points.back().y}, next});
    }
    return points;
  };
  Drawing drawing;
  plot.draw(drawing);
  const Pen real{.width = 1.4};
  const Pen drawn{action_colour(action), 2.2};
  drawing.line(steps(simulated), drawn);
  drawing.line(steps(recorded), real);
  drawing.legend(drawing.low().x, 230 - drawing.low().x,
                 {{Key::Mark::Line, real, "recorded"},
                  {Key::Mark::Line, drawn, simulated.empty() ? "simulated: none" : "simulated"}});
  return drawing.figure(fmt::format("durations-{}", action + 1), "Durations of " + name);
}

Figure residual_chart(const Model& policy, std::vector<Residuals> by_action, size_t place) {
  constexpr size_t most_lines = 8;
  constexpr size_t bins = 10;
  const bool all = by_action.size() <= most_lines;
  std::ranges::stable_sort(by_action, std::greater(), &Residuals::frames);
  by_action.resize(std::min(by_action.size(), most_lines));
  std::vector<std::array<double, bins>> shares(by_action.size());
  double top = 2.0 / bins;
  for (size_t i = 0; i < shares.size(); ++i) {
    const auto& ranks = by_action[i].ranks;
    for (size_t rank = 0; rank < ranks.size(); ++rank)
      shares[i][rank * bins / ranks.size()] += ranks[rank];
    top = std::max(top, 1.05 * std::ranges::max(shares[i]));
  }
  const std::string& name = policy.outputs[by_action[0].output].name;
  const auto percent = [](double tick) { return number_text(100 * tick) + " %"; };
  const Plot plot{
      {0, 1, 0, 320, false, false, "place of " + name + " in its distribution", percent},
      {0, top, 140, 0, false, false, "share of frames", percent}};
  Drawing drawing;
  plot.draw(drawing);
  std::vector<Key> keys{{Key::Mark::Line, {.opacity = 0.7, .dashed = true}, "if it is right"}};
  drawing.line(plot.at(0, 1.0 / bins), plot.at(1, 1.0 / bins), keys[0].pen);
  for (size_t i = 0; i < shares.size(); ++i) {
    std::vector<Point> points;
    for (size_t bin = 0; bin < bins; ++bin)
      points.push_back(plot.at((static_cast<double>(bin) + 0.5) / bins, shares[i][bin]));
    keys.push_back({Key::Mark::Line,
                    {action_colour(by_action[i].action), 1.8},
                    policy.actions[by_action[i].action].name});
    drawing.line(points, keys.back().pen);
  }
  if (!all) keys.push_back({Key::Mark::Line, {.opacity = 0}, "(the commonest actions)"});
  drawing.legend(drawing.low().x, 320 - drawing.low().x, keys);
  return drawing.figure(fmt::format("residuals-{}", place), "Residuals of " + name);
}

}  // namespace pilot
