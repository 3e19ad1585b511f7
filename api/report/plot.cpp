#include "api/report/plot.hpp"

#include <algorithm>
#include <cmath>

#include "api/report/wording.hpp"

namespace pilot {
namespace {

const Pen axis_pen{.opacity = 0.45};

}  // namespace

double Axis::pixel(double value) const {
  value = std::min(std::max(value, low), high);
  const double share =
      logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  return from + share * (to - from);
}

std::vector<double> Axis::ticks(double spacing) const {
  const double most = std::fabs(to - from) / spacing;
  std::vector<double> values;
  if (logarithmic) {
    const double decades = std::log10(high / low);
    const int stride = static_cast<int>(std::ceil(decades / most));
    for (int power = int(std::floor(std::log10(high * 1.001))); std::pow(10, power + 1) > low;
         power -= stride) {
      for (const double digit : {5, 2, 1}) {
        const double value = digit * std::pow(10, power);
        if ((digit == 1 || 3.3 * decades < most) && value > low / 1.001 && value < high * 1.001)
          values.push_back(value);
      }
    }
    return values;
  }
  const double rough = (high - low) / most;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = std::max(whole ? 1.0 : 0.0, power * (rough <= 2 * power   ? 2
                                                           : rough <= 5 * power ? 5
                                                                                : 10));
  for (int i = 0; i <= most; ++i) {
    const double value = (std::ceil(low / step) + i) * step;
    if (value <= high + step * 1e-9) values.push_back(value);
  }
  return values;
}

std::string Axis::label(double tick) const {
  return text ? text(tick) : number_text(tick, logarithmic ? infinity : high - low);
}

Axis axis_over(std::span<const double> values, double from, double to) {
  double low = infinity;
  double high = -infinity;
  for (const double value : values) {
    if (!(std::fabs(value) < 1e150)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) low = high = 0;
  const double margin = high - low > 1e-12 * std::fabs(low) + 1e-150
                            ? (high - low) / 16
                            : std::max(1.0, std::fabs(low) / 16);
  return {low - margin, high + margin, from, to};
}

std::pair<double, double> bulk_of(Series values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {missing_value, missing_value};
  const auto ranked = [&](size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<ptrdiff_t>(rank));
    return values[rank];
  };
  const size_t few = values.size() < 8 ? 0 : values.size() / 100 + 1;
  const double low = ranked(few);
  const double high = ranked(values.size() - 1 - few);
  if (high > low)
    std::erase_if(values,
                  [&](double value) { return std::max(low - value, value - high) > high - low; });
  const auto [least, most] = std::ranges::minmax(values);
  return {least, most};
}

std::string titled(const std::string& name, const std::string& unit) {
  return unit.empty() ? name : name + " [" + unit + "]";
}

void draw_scale(Drawing& drawing, const Axis& x, double level) {
  const Font font{.size = 11, .anchor = 0.5, .opacity = 0.75};
  double spacing = 40;
  for (const double tick : x.ticks(spacing))
    spacing = std::max(spacing, x.logarithmic || x.whole ? 0 : font.width_of(x.label(tick)) + 12);
  drawing.line({x.from, level}, {x.to, level}, axis_pen);
  for (const double tick : x.ticks(spacing)) {
    drawing.line({x.pixel(tick), level}, {x.pixel(tick), level + 4}, axis_pen);
    drawing.text({x.pixel(tick), level + 13}, x.label(tick), font);
  }
  drawing.text({(x.from + x.to) / 2, level + 31}, x.title, {.anchor = 0.5, .room = x.to - x.from});
}

void Plot::draw_levels(Drawing& drawing, bool grid) const {
  const Font font{.size = 11, .anchor = 1, .opacity = 0.75};
  double widest = 0;
  for (const double tick : y.ticks(22)) {
    const double level = y.pixel(tick);
    drawing.line({x.from - 4, level}, {grid ? x.to : x.from, level},
                 grid ? Pen{.opacity = 0.12} : axis_pen);
    drawing.text({x.from - 7, level}, y.label(tick), font);
    widest = std::max(widest, font.width_of(y.label(tick)));
  }
  const Box box = area();
  drawing.text_upwards({x.from - widest - 19, box.centre.y}, y.title, {.room = box.height + 40});
}

void Plot::draw(Drawing& drawing, bool grid) const {
  draw_levels(drawing, grid);
  draw_scale(drawing, x, area().high().y);
}

}  // namespace pilot
