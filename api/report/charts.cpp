#include "api/report/charts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "api/report/picture.hpp"
#include "api/report/wording.hpp"

namespace pilot {
namespace {

Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
Point direction(Point a) { return 1 / std::hypot(a.x, a.y) * a; }
Point across(Point a) { return {a.y, -a.x}; }
Html at(Point point) { return html("{:.1f},{:.1f} ", point.x, point.y); }

Html text_at(Point point, std::string_view style, std::string_view words) {
  return html(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", point.x, point.y, style,
              words);
}

Html svg(Point corner, Point size, std::string_view description, const Html& content) {
  return html(
      R"(<svg viewBox="{0:.0f} {1:.0f} {2:.0f} {3:.0f}" width="{2:.0f}" role="img" aria-label="{4}">{5}</svg>)",
      corner.x, corner.y, size.x, size.y, description, content);
}

// Grid lines, their numbers and the axes' titles.
Html grid(const Axis& x, const Axis& y, const std::vector<double>& x_ticks,
          const std::vector<double>& y_ticks, std::string_view x_title, std::string_view y_title) {
  Html marks;
  for (const double tick : y_ticks) {
    marks += html(R"(<path class="grid" d="M{}H{}"/>)", at({x.from, y.pixel(tick)}), x.to);
    marks +=
        text_at({x.from - 6, y.pixel(tick) + 4}, "tick end", number_text(tick, y.high - y.low));
  }
  for (const double tick : x_ticks) {
    marks += html(R"(<path class="axis" d="M{}v5"/>)", at({x.pixel(tick), y.from}));
    marks += text_at({x.pixel(tick), y.from + 18}, "tick", number_text(tick, x.high - x.low));
  }
  marks += html(R"(<path class="axis" d="M{}H{}"/>)", at({x.from, y.from}), x.to);
  marks += text_at({(x.from + x.to) / 2, y.from + 36}, "", clipped(x_title, 64));
  marks += html(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                text_at({-(y.from + y.to) / 2, 12}, "tick", y_title));
  return marks;
}

// A quadratic Bézier curve with a head at its end.
Html arrow(Point from, Point via, Point to, double width, std::string_view colour, bool dashed) {
  const Point ahead = direction(to - via);
  const Point neck = to - (8 + width) * ahead;
  const Point wing = (3.5 + 0.8 * width) * across(ahead);
  return html(
      R"(<path d="M{}Q{}{}" fill="none" stroke="{}" stroke-width="{:.1f}"{}/><path d="M{}{}{}z" fill="{}"/>)",
      at(from), at(via), at(neck), colour, width, Html{dashed ? R"( stroke-dasharray="5 4")" : ""},
      at(to), at(neck + wing), at(neck - wing), colour);
}

// Where the line from a box's centre towards a point leaves it, with a little room.
Point rim(const Box& box, Point towards) {
  const Point way = towards - box.centre;
  return box.centre +
         std::min((box.width / 2 + 4) / std::fabs(way.x), (box.height / 2 + 4) / std::fabs(way.y)) *
             way;
}

}  // namespace

Html state_diagram(const Model& policy, const Explanation& seen, std::span<const size_t> rules) {
  constexpr size_t longest_name = 22;
  const auto count = static_cast<double>(policy.actions.size());
  const Point radii{std::max(190.0, 46 * count), count < 3 ? 0 : std::max(115.0, 27 * count)};
  std::vector<Box> boxes;
  Point low;
  Point high;
  for (const Action& action : policy.actions) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(boxes.size()) / count;
    const Box& box = boxes.emplace_back(
        Box{{-radii.x * std::cos(angle), -radii.y * std::sin(angle)},
            std::max(76.0, 28 + 9.5 * double(std::min(action.name.size(), longest_name))),
            44});
    low = {std::min(low.x, box.low().x - 55), std::min(low.y, box.low().y - 45)};
    high = {std::max(high.x, box.high().x + 30), std::max(high.y, box.high().y + 45)};
  }

  std::map<std::pair<size_t, size_t>, double> switches;
  std::map<size_t, double> from_any;
  for (const size_t i : rules) {
    const Line& line = seen.rules[i].line;
    if (line.to && !line.from && !line.catch_all) {
      from_any[*line.to] += seen.rules[i].fired;
      continue;
    }
    const bool always = line.rules.size() == 1 && !line.catch_all;
    for (const size_t rule : always ? line.rules : fired_rules(seen, line))
      switches[{policy.rules[rule].from, policy.rules[rule].to}] +=
          seen.hindsight.counts[rule].fired;
  }
  double most = 1;
  for (const auto& entry : switches) most = std::max(most, entry.second);
  for (const auto& entry : from_any) most = std::max(most, entry.second);
  const auto width = [&](double fired) { return 1.2 + 2.8 * std::sqrt(fired / most); };
  Html drawing;
  Html counts;
  for (const auto& [action, fired] : from_any) {
    const Box& box = boxes[action];
    const Point out = direction(box.centre);
    const Point head = rim(box, box.centre + out);
    const Point tail = head + 36 * out;
    const Point label = tail + Point{36 * out.x, 4 + 10 * out.y};
    drawing += arrow(tail, tail, head, width(fired), action_colour(action), fired < 0.5);
    counts += text_at(label, "halo", "any: " + count_text(fired));
    low = {std::min(low.x, label.x - 45), std::min(low.y, label.y - 18)};
    high = {std::max(high.x, label.x + 45), std::max(high.y, label.y + 10)};
  }
  for (const auto& [pair, fired] : switches) {
    const Box& a = boxes[pair.first];
    const Box& b = boxes[pair.second];
    Point via = a.centre + Point{0, -80};
    Point from = a.centre + Point{-20, -26};
    Point to = a.centre + Point{20, -26};
    if (pair.first != pair.second) {
      const double bend = switches.contains({pair.second, pair.first}) ? 42 : 0;
      via = 0.5 * (a.centre + b.centre) + bend * across(direction(b.centre - a.centre));
      from = rim(a, via);
      to = rim(b, via);
    }
    drawing += arrow(from, via, to, width(fired), action_colour(pair.second), fired < 0.5);
    // Off the middle, where arrows across the ring would cross.
    counts +=
        text_at(0.36 * from + 0.48 * via + 0.16 * to + Point{0, 4}, "halo", count_text(fired));
  }
  if (policy.start) {
    const Box& first = boxes[*policy.start];
    const Point tail = first.low() + Point{-26, -18};
    drawing += arrow(tail, tail, first.low(), 1.2, "#555", false);
    drawing += text_at(tail + Point{-4, -5}, "tick", "start");
  }
  double frames = 0;
  for (const ActionUse& use : seen.actions) frames += use.frames;
  for (size_t a = 0; a < boxes.size(); ++a) {
    const Box& box = boxes[a];
    drawing += html(
        R"(<rect x="{0:.1f}" y="{1:.1f}" width="{2}" height="{3}" rx="10" fill="#fff" stroke="{4}" stroke-width="2.5"{5}/>)",
        box.low().x, box.low().y, box.width, box.height, action_colour(a),
        Html{seen.actions[a].reachable ? "" : R"( stroke-dasharray="5 4")"});
    drawing +=
        text_at(box.centre + Point{0, -2}, "name", clipped(policy.actions[a].name, longest_name));
    drawing +=
        text_at(box.centre + Point{0, 14}, "tick", percent_text(seen.actions[a].frames / frames));
  }
  return svg(low, high - low, "State diagram", drawing += counts);
}

Html curve_chart(const Curve& curve, const std::string& colour, bool whole_rule) {
  const Axis x{curve.low, curve.high, 46, 430};
  const Axis y{0, 1, 160, 12};
  const double most = std::ranges::max(curve.bins, {}, &Curve::Bin::tried).tried;
  const double width = (x.to - x.from) / static_cast<double>(curve.bins.size());
  Html bars;
  Html dots;
  Html means;
  double left = x.from;
  for (const Curve::Bin& bin : curve.bins) {
    left += width;
    if (bin.tried < 0.5) continue;
    bars += html("M{}v-{:.1f}h-{:.1f}V{}", at({left, y.from}), 1 + 90 * bin.tried / most, width - 1,
                 y.from);
    means += at({x.pixel(bin.value), y.pixel(bin.predicted / bin.tried)});
    dots += html(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"><title>fired on {} of {}</title></circle>)",
        x.pixel(bin.value), y.pixel(bin.fired / bin.tried),
        std::min(4.0, 1.6 + 0.8 * std::log10(1 + bin.tried)), count_text(bin.fired),
        counted(bin.tried, "frame"));
  }
  Html drawing = html(R"(<path class="bars" d="{}"/>)", bars);
  const std::string title =
      curve.measure.text + (curve.unit.empty() ? "" : " [" + curve.unit + "]");
  const double spacing = 25 + 8 * double(number_text(curve.low, curve.high - curve.low).size());
  drawing += grid(x, y, x.ticks(std::max(45.0, spacing - 25)), {0, 0.5, 1}, title, "probability");
  drawing += html(R"(<path class="mark" d="M{}V{}"/>)",
                  at({x.pixel(curve.measure.threshold), y.from}), y.to);
  if (curve.softness) {
    Html line;
    for (int pixel = int(x.from); pixel <= x.to; pixel += 2)
      line += at({double(pixel), y.pixel(curve.probability(x.value(pixel)))});
    drawing += html(R"(<polyline class="line" stroke="{}" points="{}"/>)", colour, line);
  }
  if (whole_rule || !curve.softness)
    drawing += html(R"(<polyline class="mean" points="{}"/>)", means);
  drawing += html(R"(<g class="dots">{}</g>)", dots);
  if (curve.outside >= 0.005) {
    drawing += text_at({(x.from + x.to) / 2, y.from + 52}, "tick",
                       percent_text(curve.outside) + " of tries are off the scale or missing");
  }
  return svg({}, {450, 218}, "Probability against " + title, drawing);
}

Html front_chart(const std::vector<FrontMember>& members) {
  std::vector<Point> points;
  for (const FrontMember& member : members) {
    if (std::isfinite(member.log_likelihood))
      points.push_back({double(member.size), member.log_likelihood});
  }
  const auto [worst, best] = std::ranges::minmax(points, {}, &Point::y);
  const double margin = std::max(1.0, (best.y - worst.y) / 12);
  const Axis x{-0.4, points.back().x + 0.4, 84, 440};
  const Axis y{worst.y - margin, best.y + margin, 200, 10};
  std::vector<double> sizes = x.ticks(24);
  std::erase_if(sizes, [](double size) { return size != std::floor(size); });
  Html line;
  Html dots;
  for (const Point point : points) {
    const Point pixel{x.pixel(point.x), y.pixel(point.y)};
    line += at(pixel);
    dots += html(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4"/>)", pixel.x, pixel.y);
  }
  Html drawing = grid(x, y, sizes, y.ticks(30), "comparisons", "total log-likelihood");
  drawing += html(R"(<polyline class="line" stroke="#0072b2" points="{}"/><g class="dots">{}</g>)",
                  line, dots);
  return svg({}, {450, 244}, "Fit against size", drawing);
}

}  // namespace pilot
