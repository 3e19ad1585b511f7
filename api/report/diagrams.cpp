#include "api/report/diagrams.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "api/report/wording.hpp"

namespace pilot {
namespace {

using Pair = std::pair<size_t, size_t>;

Point direction(Point a) { return 1 / std::hypot(a.x, a.y) * a; }
Point across(Point a) { return {a.y, -a.x}; }

void draw_arrow(Drawing& drawing, Point from, Point via, Point to, const Pen& pen) {
  const Point ahead = direction(to - via);
  const Point neck = to - (8 + pen.width) * ahead;
  const Point wing = (3 + 0.8 * pen.width) * across(ahead);
  drawing.bend(from, via, neck, pen);
  drawing.area(std::array{to, neck + wing, neck - wing}, pen);
}

// Where the line from a box's centre towards a point leaves it, with a little room.
Point rim(const Box& box, Point towards) {
  const Point way = towards - box.centre;
  return box.centre +
         std::min((box.width / 2 + 4) / std::fabs(way.x), (box.height / 2 + 4) / std::fabs(way.y)) *
             way;
}

// Each row's cells are shaded by their share of it.
Drawing matrix(const Model& policy, const std::vector<Series>& counts, const std::string& rows,
               const std::string& columns, bool counted = true) {
  const auto count = static_cast<double>(counts.size());
  const bool numbered = counted && count <= 12;
  const Font figure{.size = 11, .anchor = 0.5};
  double side = numbered ? 44 : std::max(11.0, 420 / count);
  for (const Series& row : counts) {
    if (numbered) side = std::max(side, 8 + figure.width_of(count_text(std::ranges::max(row))));
  }
  for (const Action& action : policy.actions) {
    if (count <= 5) side = std::max(side, std::min(76.0, Font().width_of(action.name) + 3));
  }
  const Point cell{side, numbered ? 38 : side};
  const Font name{.size = numbered ? 12.0 : 9.0, .anchor = 1};
  const bool level = std::ranges::all_of(
      policy.actions, [&](const Action& action) { return name.width_of(action.name) < side - 2; });
  Drawing drawing;
  for (size_t a = 0; a < counts.size(); ++a) {
    const double total = std::reduce(counts[a].begin(), counts[a].end());
    const Point middle = (static_cast<double>(a) + 0.5) * cell;
    const std::string& words = policy.actions[a].name;
    drawing.text({-7, middle.y}, words, name);
    if (level) drawing.text({middle.x, -11}, words, {.size = name.size, .anchor = 0.5});
    if (!level) drawing.text_upwards({middle.x, -6 - name.width_of(words) / 2}, words, name);
    for (size_t b = 0; b < counts.size(); ++b) {
      if (counts[a][b] < 0.05) continue;
      const Point at{(static_cast<double>(b) + 0.5) * cell.x, middle.y};
      const double share = counts[a][b] / total;
      drawing.patch({at, cell.x - 1, cell.y - 1},
                    {.colour = a == b ? blue : orange,
                     .opacity = numbered ? 0.06 + 0.5 * share : 0.15 + 0.85 * std::sqrt(share)});
      if (!numbered) continue;
      drawing.text(at + Point{0, -6}, count_text(counts[a][b]), figure);
      drawing.text(at + Point{0, 8}, percent_text(share),
                   {.size = 9.5, .anchor = 0.5, .opacity = 0.8});
    }
  }
  drawing.outline(box_between({}, count * cell), {.opacity = 0.3});
  drawing.text({count * cell.x / 2, drawing.low().y - 11}, columns, {.anchor = 0.5, .bold = true});
  drawing.text_upwards({drawing.low().x - 11, count * cell.y / 2}, rows, {.bold = true});
  return drawing;
}

bool has_rule(const Model& policy, Pair pair) {
  return std::ranges::any_of(policy.rules,
                             [&](const Rule& rule) { return Pair(rule.from, rule.to) == pair; });
}

bool has_data(const Explanation& seen) {
  return std::ranges::any_of(seen.actions, [](const ActionUse& use) { return use.frames > 0; });
}

Drawing switch_matrix(const Model& policy, const Explanation& seen) {
  std::vector counts(policy.actions.size(), Series(policy.actions.size()));
  for (size_t i = 0; i < policy.rules.size(); ++i)
    counts[policy.rules[i].from][policy.rules[i].to] += seen.hindsight.counts[i].fired;
  for (const auto& [pair, count] : seen.forbidden) {
    if (!has_rule(policy, pair)) counts[pair.first][pair.second] += count;
  }
  return matrix(policy, counts, "from", "to", has_data(seen));
}

class Ring {
 public:
  Ring(const Model& policy, const Explanation& seen) : policy_(policy), seen_(seen) {
    place_boxes();
    count_switches();
    for (const auto& [action, fired] : from_any_) draw_any(action, fired);
    for (const auto& [pair, fired] : switches_) draw_switch(pair, fired);
    place_counts();
    for (const auto& [at, words] : counts_)
      drawing.text(at, words, {.size = 11.5, .anchor = 0.5, .on_paper = true});
    draw_boxes();
  }

  Drawing drawing;

 private:
  struct Arrow {
    static constexpr int steps = 40;
    Point from;
    Point via;
    Point to;
    std::string count;

    Point at(int step) const {
      const double t = static_cast<double>(step) / steps;
      return (1 - t) * (1 - t) * from + 2 * t * (1 - t) * via + t * t * to;
    }
  };

  void place_boxes() {
    const auto count = static_cast<double>(policy_.actions.size());
    Point largest;
    for (const Action& action : policy_.actions) {
      const Box& box =
          boxes_.emplace_back(Box{{},
                                  std::clamp(name_.width_of(action.name), 52.0, name_.room) + 18,
                                  name_.height_of(action.name) + 26});
      largest = {std::max(largest.x, box.width), std::max(largest.y, box.height)};
    }
    const Point radii{std::max(3.0, count) * (18 + largest.x / 4),
                      count < 3 ? 0 : count * (20 + largest.y / 4)};
    for (size_t a = 0; a < boxes_.size(); ++a) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(a) / count;
      boxes_[a].centre = {-radii.x * std::cos(angle), -radii.y * std::sin(angle)};
    }
  }

  void count_switches() {
    for (const RuleUse& use : seen_.rules) {
      const Line& line = use.line;
      if (line.to && !line.from && !line.catch_all) {
        from_any_[*line.to] += use.fired;
        continue;
      }
      const bool always = line.rules.size() == 1 && !line.catch_all;
      for (const size_t rule : always ? line.rules : fired_rules(seen_, line))
        switches_[{policy_.rules[rule].from, policy_.rules[rule].to}] +=
            seen_.hindsight.counts[rule].fired;
    }
    for (const auto& [pair, count] : seen_.forbidden) {
      if (!has_rule(policy_, pair)) switches_[pair] = count;
    }
    for (const auto& entry : switches_) most_ = std::max(most_, entry.second);
    for (const auto& entry : from_any_) most_ = std::max(most_, entry.second);
  }

  Pen pen(size_t to, double fired) const {
    if (!has_data(seen_)) return {action_colour(to), 2};
    return {action_colour(to), 1 + 3.5 * std::sqrt(fired / most_), 1, fired < 0.5};
  }

  void draw_any(size_t action, double fired) {
    const Box& box = boxes_[action];
    const Point out = direction(box.centre);
    const Point head = rim(box, box.centre + out);
    const Point tail = head + 34 * out;
    draw_arrow(drawing, tail, tail, head, pen(action, fired));
    counts_.emplace_back(tail + Point{34 * out.x, 10 * out.y},
                         has_data(seen_) ? "any: " + count_text(fired) : "any");
  }

  void draw_switch(Pair pair, double fired) {
    const Box& a = boxes_[pair.first];
    const Box& b = boxes_[pair.second];
    const Point top = a.centre + Point{0, -a.height / 2 - 4};
    Point via = top + Point{0, -54};
    Point from = top + Point{-18, 0};
    Point to = top + Point{18, 0};
    if (pair.first != pair.second) {
      const double bend = switches_.contains({pair.second, pair.first}) ? 26 : 0;
      via = 0.5 * (a.centre + b.centre) + bend * across(direction(b.centre - a.centre));
      from = rim(a, via);
      to = rim(b, via);
    }
    const bool ruled = has_rule(policy_, pair);
    draw_arrow(drawing, from, via, to, ruled ? pen(pair.second, fired) : Pen{ink, 1, 0.6, true});
    if (!has_data(seen_)) return;
    arrows_.push_back({from, via, to, count_text(fired) + (ruled ? "" : ", no rule")});
  }

  // Each count goes where its arrow is clear of the other arrows and counts, and else near the
  // middle.
  void place_counts() {
    for (const Arrow& arrow : arrows_) {
      const auto merit = [&](int step) {
        const Point at = arrow.at(step);
        double clear = 22;
        const auto keep_off = [&](Point other, double room) {
          clear = std::min(clear, std::hypot(0.7 * (at.x - other.x), at.y - other.y) - room);
        };
        for (const Arrow& other : arrows_) {
          for (int i = 0; i <= Arrow::steps && &other != &arrow; ++i) keep_off(other.at(i), 0);
        }
        for (const auto& count : counts_) keep_off(count.first, 14);
        return clear - 0.2 * std::abs(step - Arrow::steps / 2);
      };
      int best = 6;
      for (int step = best; step < Arrow::steps - 8; ++step)
        best = merit(step) > merit(best) ? step : best;
      counts_.emplace_back(arrow.at(best), arrow.count);
    }
  }

  void draw_boxes() {
    if (policy_.start) {
      const Point corner = boxes_[*policy_.start].low();
      const Point tail = corner + Point{-20, -16};
      draw_arrow(drawing, tail, tail, corner, {.opacity = 0.7});
      drawing.text(tail + Point{0, -8}, "start", {.size = 11, .anchor = 0.5, .opacity = 0.75});
    }
    double frames = 0;
    for (const ActionUse& use : seen_.actions) frames += use.frames;
    for (size_t a = 0; a < boxes_.size(); ++a) {
      const Box& box = boxes_[a];
      drawing.outline(box, {action_colour(a), 2.5, 1, !seen_.actions[a].reachable}, 9);
      drawing.text({box.centre.x, box.low().y + (has_data(seen_) ? 14 : 21)},
                   policy_.actions[a].name, name_);
      if (!has_data(seen_)) continue;
      drawing.text({box.centre.x, box.high().y - 12},
                   percent_text(seen_.actions[a].frames / frames),
                   {.size = 11, .anchor = 0.5, .opacity = 0.75});
    }
  }

  const Model& policy_;
  const Explanation& seen_;
  const Font name_{.size = 13, .anchor = 0.5, .bold = true, .room = 150};
  std::vector<Box> boxes_;
  std::map<Pair, double> switches_;
  std::map<size_t, double> from_any_;
  double most_ = 1;
  std::vector<Arrow> arrows_;
  std::vector<std::pair<Point, std::string>> counts_;
};

}  // namespace

Figure state_diagram(const Model& policy, const Explanation& seen) {
  return (fits_a_ring(policy) ? Ring(policy, seen).drawing : switch_matrix(policy, seen))
      .figure("states", "State diagram");
}

Figure state_diagram(const Model& policy) {
  Explanation once{.actions = std::vector(policy.actions.size(), ActionUse{.reachable = true})};
  once.hindsight.counts.resize(policy.rules.size());
  for (const Line& line : lines_of(policy)) {
    if (line.catch_all) continue;
    once.rules.push_back({.line = line, .fired = 1});
    for (const size_t rule : line.rules) once.hindsight.counts[rule].fired = 1;
  }
  return state_diagram(policy, once);
}

Figure confusion_matrix(const Model& policy, const Confusion& confusion) {
  std::vector<Series> counts;
  for (const std::vector<size_t>& row : confusion) counts.emplace_back(row.begin(), row.end());
  return matrix(policy, counts, "label", "rules alone").figure("confusion", "Confusion matrix");
}

}  // namespace pilot
