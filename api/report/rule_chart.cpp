#include "api/report/rule_chart.hpp"

#include <algorithm>
#include <cmath>

#include "api/report/plot.hpp"
#include "api/report/wording.hpp"

namespace pilot {
namespace {

constexpr double width = 280;
constexpr double height = 140;
constexpr double zero_row = 14;  // below a logarithmic scale
constexpr double tallest_bar = 20;

// Wilson's 95 % interval.
std::pair<double, double> share_interval(const Curve::Bin& bin) {
  constexpr double z = 1.96;
  const double fired = std::min(bin.fired, bin.tried);
  const double reach = z * std::sqrt(fired * (1 - fired / bin.tried) + z * z / 4);
  const double middle = fired + z * z / 2;
  return {(middle - reach) / (bin.tried + z * z), (middle + reach) / (bin.tried + z * z)};
}

// Logarithmic where more than a few stray firings would otherwise lie flat on zero.
Axis chance_axis(const Curve& curve) {
  double top = 1e-9;
  for (const Curve::Knot& knot : curve.line) top = std::max(top, knot.chance);
  for (const Curve::Bin& bin : curve.bins) {
    // A lone firing among few tries says little, and may lie at the scale's end.
    const double share = bin.fired >= 3 ? share_interval(bin).second : bin.fired / (bin.tried + 20);
    top = std::max({top, bin.predicted / bin.tried, share});
  }
  double all = 0;
  double flat = 0;
  double least = top;
  for (const Curve::Bin& bin : curve.bins) {
    const double firings = std::max(bin.fired, bin.predicted);
    all += firings;
    if (firings / bin.tried < top / 25) flat += firings;
    if (bin.fired >= 0.5) least = std::min(least, bin.fired / bin.tried);
    if (bin.predicted >= 0.05) least = std::min(least, bin.predicted / bin.tried);
  }
  const bool logarithmic = flat > std::clamp(all / 20, 2.5, 10.0) && least < top / 25;
  // A line that levels off not far below is shown whole.
  double lowest = least;
  for (const Curve::Knot& knot : curve.line) lowest = std::min(lowest, knot.chance);
  if (lowest > least / 30) least = lowest;
  return {.low = logarithmic ? least / 2 : 0,
          .high = std::min(1.0, top * (logarithmic ? 1.5 : 1.1)),
          .from = logarithmic ? height - zero_row : height,
          .to = 0,
          .logarithmic = logarithmic,
          .text = [](double tick) { return number_text(100 * tick) + " %"; }};
}

class Chart {
 public:
  Chart(const Curve& curve, std::string colour, const std::string& heading)
      : curve_(curve),
        colour_(std::move(colour)),
        plot_{{curve.low, curve.high, 0, width}, chance_axis(curve)} {
    const Quantity& quantity = curve.quantity;
    plot_.y.title = "chance a frame";
    plot_.x.title = titled(quantity.measure.text, quantity.unit);
    if (quantity.flag) {
      plot_.x = {-0.6, 1.6, 0, width, false, true, plot_.x.title, [](double tick) {
                   return tick == 0 ? "false" : "true";
                 }};
    }
    draw_axes();
    draw_thresholds();
    draw_rule();
    draw_data();
    const Font font{.size = 11.5, .bold = true, .room = width};
    drawing.text({0, -2 - font.height_of(heading)}, heading, font);
    drawing.legend(drawing.low().x, width - drawing.low().x, keys_);
    if (curve.outside >= 0.005) {
      drawing.text({drawing.low().x, drawing.high().y + 9},
                   percent_text(curve.outside) + " of tries are missing or off the scale.",
                   {.size = 11, .opacity = 0.8});
    }
  }

  Drawing drawing;

 private:
  Point at(double value, double chance) const {
    const bool none = chance < plot_.y.low;
    return {plot_.x.pixel(value), none ? height : plot_.y.pixel(chance)};
  }

  // The tries stand as bars between the plot and its scale.
  void draw_axes() {
    constexpr double ground = height + 7 + tallest_bar;
    plot_.draw_levels(drawing);
    if (plot_.y.logarithmic) {
      drawing.line({-4, height}, {width, height}, {.opacity = 0.12, .dashed = true});
      drawing.text({-7, height}, "0", {.size = 11, .anchor = 1, .opacity = 0.75});
    }
    const auto density = [](const Curve::Bin& bin) { return bin.tried / (bin.high - bin.low); };
    const double most = density(std::ranges::max(curve_.bins, {}, density));
    for (const Curve::Bin& bin : curve_.bins) {
      const bool flag = curve_.quantity.flag;
      drawing.patch(box_between({plot_.x.pixel(flag ? bin.value - 0.2 : bin.low) + 0.4, ground},
                                {plot_.x.pixel(flag ? bin.value + 0.2 : bin.high) - 0.4,
                                 ground - 1 - (tallest_bar - 1) * density(bin) / most}),
                    {.opacity = 0.22});
    }
    drawing.text({-7, ground - 7}, "tries", {.size = 11, .anchor = 1, .opacity = 0.75});
    draw_scale(drawing, plot_.x, ground);
  }

  void draw_thresholds() {
    const Pen band{.colour = colour_, .opacity = 0.2};
    const Pen mark{.opacity = 0.55, .dashed = true};
    std::string banded;
    for (const Estimate& estimate : curve_.thresholds) {
      const Interval& interval = estimate.interval;
      if (interval.high < curve_.low || interval.low > curve_.high) continue;
      Box box =
          box_between({plot_.x.pixel(interval.low), 0}, {plot_.x.pixel(interval.high), height});
      box.width = std::max(box.width, 1.5);
      // A wide one would cover the chart, and the other intervals.
      if (box.width > width / 3) box = {{box.centre.x, 3}, box.width, 6};
      drawing.patch(box, band);
      banded = estimate.kind == Estimate::Kind::Gap ? "decides the same" : "its 95 % interval";
    }
    for (const double threshold : curve_.quantity.thresholds) {
      const bool inside = threshold >= curve_.low && threshold <= curve_.high;
      const double x = plot_.x.pixel(threshold);
      if (inside) drawing.line({x, 0}, {x, height}, mark);
      keys_.push_back({Key::Mark::Line, inside ? mark : Pen{.opacity = 0},
                       "threshold " + number_text(threshold, curve_.high - curve_.low) +
                           (inside ? "" : ", beyond the data")});
    }
    if (!banded.empty()) keys_.push_back({Key::Mark::Patch, band, banded});
  }

  // The line's chance at a value.
  double on_line(double value) const {
    const auto knot = std::ranges::lower_bound(curve_.line, value, {}, &Curve::Knot::value);
    return knot == curve_.line.end() ? missing_value : knot->chance;
  }

  void draw_rule() {
    std::vector<Point> points;
    for (const auto [value, chance] : curve_.line) points.push_back(at(value, chance));
    if (!points.empty()) {
      drawing.line(points, {colour_, 2.2});
      keys_.insert(keys_.begin(), {Key::Mark::Line, {colour_, 2.2}, "the rule"});
    }
    // Where other quantities go along with this one, the frames of a bin are not on the line.
    const auto strays = [&](const Curve::Bin& bin) {
      return !(std::fabs(at(0, bin.predicted / bin.tried).y - at(0, on_line(bin.value)).y) < 9);
    };
    const auto few = std::min<ptrdiff_t>(2, std::ssize(curve_.bins) / 5);
    if (!points.empty() && std::ranges::count_if(curve_.bins, strays) <= few) return;
    for (const Curve::Bin& bin : curve_.bins)
      drawing.ring(at(bin.value, bin.predicted / bin.tried), 3.8, {colour_, 1.5});
    keys_.push_back({Key::Mark::Ring, {colour_, 1.5}, "expected there"});
  }

  void draw_data() {
    std::vector<Point> dots;
    std::vector<Point> whiskers;
    for (const Curve::Bin& bin : curve_.bins) {
      const double share = bin.fired / bin.tried;
      const auto [low, high] = share_interval(bin);
      if (share <= plot_.y.high * 1.001) dots.push_back(at(bin.value, share));
      whiskers.insert(whiskers.end(), {at(bin.value, low), at(bin.value, high), {missing_value}});
      if (share <= plot_.y.high * 1.001) continue;
      const Point tip = at(bin.value, share) + Point{0, -4};
      drawing.area(std::array{tip, tip + Point{-3.5, 6}, tip + Point{3.5, 6}}, {});
    }
    drawing.line(whiskers, {.opacity = 0.35});
    drawing.dots(dots, {.width = 4.5});
    keys_.push_back({Key::Mark::Dot, {.width = 4.5}, "recorded, 95 % interval"});
  }

  const Curve& curve_;
  std::string colour_;
  Plot plot_;
  std::vector<Key> keys_;
};

}  // namespace

Figure rule_chart(const Model& policy, const Line& line, const Curve& curve, size_t place) {
  const std::string pair = end_name(policy, line.from) + " → " + end_name(policy, line.to);
  return Chart(curve, line.to ? action_colour(*line.to) : blue, pair)
      .drawing.figure(fmt::format("rule-{}-{}", line_number(policy, line), place),
                      "Chance of " + pair + " against " + curve.quantity.measure.text);
}

}  // namespace pilot
