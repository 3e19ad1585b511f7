// Figures by horizon, heat maps and scenes, against values that follow from their definitions.
#include "runtime/metrics/horizon.hpp"

#include <cmath>
#include <numbers>

#include "runtime/eval/parallel.hpp"
#include "runtime/simulate/heat.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

// A point that moves `speed` to the right on each frame, between two objects.
Model mover(const std::string& speed, const std::string& sd = "1e-9") {
  return compile_policy(parse(R"(actions GO
    output at_x [px]
    output at_y [px]
    let screen_width = 1000 [px]
    let screen_height = 1000 [px]
    objects posts(x [px], y [px] = 500, width [px], height [px])
    member near of posts (x = 100)
    member far of posts (x = 400, width = 381, height = 10)
    member nowhere of posts
    observe GO: at_x ~ normal(prev(at_x, 0) + )" +
                              speed + ", " + sd + ")\nobserve GO: at_y ~ normal(500, " + sd + ")"));
}

// From 100 to 200, by 10.
Table ramp() {
  Series x;
  for (int t = 0; t <= 10; ++t) x.push_back(100 + 10 * t);
  return table_of({x, Series(x.size(), 500)});
}

HorizonFigures score(const Model& policy, const Table& table) {
  const Model rates = mover("7");
  return horizon_figures(policy, {rates, output_means(policy, table)}, table, stretches_of(table),
                         70, 0);
}

Heat spot(Point point) {
  Heat heat(Box{{500, 500}, 1000, 1000});
  heat.add(point);
  return heat;
}

}  // namespace

TEST_CASE("errors and accuracy by horizon are those of their definitions") {
  const HorizonFigures figures = score(mover("10"), ramp());
  // Ten frames have one before them, so no run of 100 fits.
  REQUIRE(figures.horizons.size() == 3);
  const Horizon& one = figures.horizons[0];
  CHECK(one.starts == 10);
  CHECK(one.scores[0].trajectory_mse->value == Approx(0).margin(1e-9));
  CHECK(one.scores[1].trajectory_mse->value == Approx(9));
  CHECK(one.scores[2].trajectory_mse->value == Approx(100));
  CHECK(one.scores[3].trajectory_mse->value == Approx(850));
  CHECK(one.scores[2].mse[0].value == 100);
  CHECK(one.scores[2].mse[1].value == 0);
  // The far post's edge is the nearer from 160 on.
  CHECK(one.scores[0].object_accuracy->value == 1);
  CHECK(one.scores[2].object_accuracy->value == Approx(0.9));

  const Horizon& ten = figures.horizons[1];
  CHECK(ten.frames == 10);
  CHECK(ten.starts == 1);
  CHECK(ten.scores[1].trajectory_mse->value == Approx(9 * 38.5));
  CHECK(ten.scores[2].trajectory_mse->value == Approx(100 * 38.5));
  CHECK(ten.scores[1].object_accuracy->value == Approx(0.8));
  CHECK(ten.scores[2].object_accuracy->value == Approx(0.5));
  CHECK(ten.scores[0].kl->value < 0.002);
  CHECK(ten.scores[0].nss->value > ten.scores[2].nss->value);
  CHECK(!figures.horizons[2].frames);
}

TEST_CASE("a horizon's interval is Student's over the groups, and a difference is paired") {
  // Four people of 10 steps each, who move by 10, 11, 12 and 13 a frame.
  Table table = table_of({{}, Series(44, 500)});
  table.episodes.clear();
  for (size_t person = 0; person < 4; ++person) {
    table.episodes.push_back({.begin = 11 * person, .end = 11 * person + 11});
    for (size_t t = 0; t <= 10; ++t) table.columns[0].push_back(double(100 + (10 + person) * t));
  }
  const HorizonFigures figures = score(mover("10"), table);
  const HorizonScore& stays = figures.horizons[0].scores[2].mse[0];
  // The errors are 100, 121, 144 and 169, and the policy's 0, 1, 4 and 9.
  CHECK(stays.value == Approx(133.5));
  CHECK(stays.high - stays.value == Approx(3.182 * 29.715 / 2).epsilon(0.01));
  CHECK(stays.over_policy.value == Approx(130));
  CHECK(stays.over_policy.low == Approx(130 - 3.182 * 25.82 / 2).epsilon(0.01));
  CHECK(figures.horizons[0].scores[0].mse[0].low == 0);
  CHECK(score(mover("10"), ramp()).horizons.back().scores[2].mse[0].high == infinity);
}

TEST_CASE("a frame with no recorded point is not scored, and the gaze stays where last seen") {
  Table table = ramp();
  table.columns[0][5] = missing_value;
  const HorizonFigures figures = score(mover("10"), table);
  CHECK(figures.horizons[0].scores[2].trajectory_mse->value == Approx((8 * 100 + 400) / 9.0));
  // This policy has nothing to go on after the gap, and the figure must not hide that.
  CHECK(std::isnan(figures.horizons[0].scores[0].trajectory_mse->value));
  CHECK(!figures.warnings.empty());
}

TEST_CASE("a point beyond the screen counts at its edge") {
  const Table table = table_of({{900, 900}, {500, 500}});
  CHECK(score(mover("1e6"), table).horizons[0].scores[0].trajectory_mse->value ==
        Approx(100 * 100));
}

TEST_CASE("figures do not depend on the threads") {
  const auto figures = [](size_t threads) {
    std::vector<double> all;
    with_threads(threads, [&] {
      for (const Horizon& horizon : score(mover("10", "30"), ramp()).horizons) {
        const HorizonScores& own = horizon.scores[0];
        all.insert(all.end(), {own.trajectory_mse->value, own.object_accuracy->value,
                               own.nss->value, own.kl->value});
      }
    });
    return all;
  };
  CHECK(figures(1) == figures(4));
}

TEST_CASE("NSS and KL of single points are those of Gaussians") {
  const Heat here = spot({500, 500});
  // One standard deviation apart; that the blur is cut off adds a little.
  CHECK(kl(spot({510, 500}).blurred(), here.blurred()) == Approx(0.51).margin(0.01));
  const double cells = 202 * 202;
  const double peak = 1 / (2 * std::numbers::pi * 4);
  const double expected = (peak - 1 / cells) / std::sqrt(peak / 2 / cells - 1 / (cells * cells));
  CHECK(nss(here.blurred(), here) == Approx(expected).epsilon(1e-3));
  CHECK(nss(spot({100, 100}).blurred(), here) < 0);
  CHECK(std::isfinite(kl(spot({-infinity, 1e300}).blurred(), here.blurred())));
}

TEST_CASE("two outputs form a point by their names and unit") {
  const auto forms_point = [](const std::string& x, const std::string& y, const std::string& unit) {
    return point_outputs(compile_policy(parse("actions A\noutput " + y + " [m]\noutput " + x +
                                              unit + "\nobserve A: " + x + " ~ normal(0, 1)" +
                                              "\nobserve A: " + y + " ~ normal(0, 1)")));
  };
  CHECK(forms_point("x", "y", "[m]").value().x == 1);
  CHECK(forms_point("handX", "handY", "[m]"));
  CHECK(!forms_point("hand_x", "hand_y", "[s]"));
  CHECK(!forms_point("hand_x", "foot_y", "[m]"));
  CHECK(!forms_point("max", "may", "[m]"));
}

}  // namespace pilot::test
