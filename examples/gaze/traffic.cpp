#include "examples/gaze/traffic.hpp"

#include <algorithm>
#include <cmath>

namespace gaze {
namespace {

constexpr double kmh = 1 / 3.6;
constexpr double lane_width = 3.5;
constexpr double car_length = 5;
constexpr double wheelbase = 2.8;
constexpr double full_lock = 1.2;

double middle_of(Lane lane) { return -294.75 + lane_width * static_cast<double>(lane); }

// A bicycle that steers for its lane, and brakes where the car ahead leaves it too little room.
void drive(Vehicle& car, const Vehicle* leader, const Driver& style, double seconds) {
  double wanted = std::clamp(2 * (car.wanted_speed - car.speed), -car.rate, car.rate);
  if (leader != nullptr) {
    const double room = std::max(0.0, leader->x - car.x - 2 * car_length);
    const double slack = style.braking * style.headway;
    const double safe =
        std::sqrt(slack * slack + leader->speed * leader->speed + 2 * style.braking * room) - slack;
    wanted = std::min(wanted, std::max(3 * (safe - car.speed), -style.braking));
  }
  car.acceleration += (wanted - car.acceleration) * std::min(1.0, 8 * seconds);
  car.speed = std::max(0.0, car.speed + car.acceleration * seconds);

  const double pace = std::max(car.speed, 5.0);
  const double heading =
      std::clamp(style.agility * 10 / pace * (middle_of(car.lane) - car.y), -0.3, 0.3);
  const double steering = 2.5 * (heading - car.yaw) * wheelbase / pace / full_lock;
  car.steering += (steering - car.steering) * std::min(1.0, 6 * seconds);
  car.yaw += car.speed * std::tan(car.steering * full_lock) / wheelbase * seconds;
  car.x += car.speed * std::cos(car.yaw) * seconds;
  car.y += car.speed * std::sin(car.yaw) * seconds;
}

}  // namespace

const std::vector<Scenario>& scenarios() {
  const auto urban = [](std::string_view name, std::vector<SpeedChange> speeds,
                        std::vector<LaneChange> lanes) {
    return Scenario{name, 60, 95, right_lane, 0, std::move(speeds), std::move(lanes)};
  };
  const std::vector<LaneChange> weaving{
      {9, 0.5, middle_lane}, {9, 3, right_lane}, {9, 5.5, middle_lane}, {9, 8, left_lane}};
  static const std::vector<Scenario> all{
      urban("urban_basic", {{{4}, 0, 7}, {{5, 6, 7, 8}, 0, 5}}, {}),
      urban("urban_forced_lane_change", {{{4}, 0, 7}, {{5, 6, 8}, 0, 5}},
            {{7, 1, middle_lane}, {7, 2.5, left_lane}}),
      urban("urban_adjacent_lane_accelerates",
            {{{4}, 0, 7}, {{5, 6, 7, 8}, 0, 5}, {{1, 2, 3}, 75, 2}}, {}),
      urban("urban_follower_changes_lane", {{{4, 6, 7}, 0, 5}, {{5}, 0, 5, 2}},
            {{5, 0.5, left_lane}}),
      urban("urban_leader_slows_and_changes_lane", {{{4, 5, 7, 8}, 0, 5}, {{6}, 35, 3}},
            {{6, 2, middle_lane}, {6, 3.5, left_lane}}),
      {"highway_basic", 80, 22, right_lane, 76, {}, weaving},
      {"highway_overtaking_from_behind",
       80,
       -18,
       right_lane,
       105,
       {{{9}, 70, 4, 4}},
       {{9, 3.5, middle_lane}}},
      {"highway_leader_changes_lane", 80, 18, middle_lane, 68, {}, {{9, 5, left_lane}}},
      {"highway_cut_in", 80, 16, right_lane, 78, {{{9}, 55, 3, 3}}, {{9, 1.5, middle_lane}}},
      {"highway_leader_stops", 80, 22, right_lane, 76, {{{4}, 5, 5, 1}}, weaving}};
  return all;
}

Driver::Driver(uint64_t number) {
  Dice dice(number);
  reaction = dice.between(0.4, 1.5);
  braking = dice.between(4.5, 8);
  headway = dice.between(0.4, 1.2);
  patience = dice.between(0.5, 3);
  agility = dice.between(0.05, 0.1);
  prefers_left = dice.between(0, 1) < 0.65;
}

Traffic::Traffic(const Scenario& scenario, const Driver& driver, Dice& dice)
    : scenario_(scenario), driver_(driver), reaction_(driver.reaction * dice.between(0.8, 1.2)) {
  const std::array<double, 10> ahead{0, 14, 3, -27, 42, -30, 6, -6, -35, scenario.obstacle_ahead};
  const std::array<Lane, 10> lanes{
      middle_lane, left_lane,  left_lane,  left_lane,  middle_lane,
      middle_lane, right_lane, right_lane, right_lane, scenario.obstacle_lane};
  for (size_t i = 0; i < vehicles.size(); ++i) {
    const double speed =
        (i == 9 ? scenario.obstacle_kmh : scenario.kmh) * kmh * dice.between(0.97, 1.03);
    vehicles[i] = {.x = -500 + ahead[i] * dice.between(0.85, 1.15),
                   .y = middle_of(lanes[i]),
                   .speed = speed,
                   .lane = lanes[i],
                   .wanted_speed = speed};
  }
}

const Vehicle* Traffic::leader(const Vehicle& follower) const {
  const Vehicle* nearest = nullptr;
  for (const Vehicle& other : vehicles) {
    if (other.x <= follower.x || std::fabs(other.y - middle_of(follower.lane)) > 2) continue;
    if (nearest == nullptr || other.x < nearest->x) nearest = &other;
  }
  return nearest;
}

bool Traffic::is_free(Lane lane) const {
  const Vehicle& own = vehicles[0];
  return std::ranges::none_of(vehicles, [&](const Vehicle& other) {
    const double ahead = other.x - own.x;
    const double closing = own.speed - other.speed;
    return other.lane == lane && ahead > std::min(0.0, 2 * closing) - 1.2 * car_length &&
           ahead < std::max(0.0, 2 * closing) + 2 * car_length;
  });
}

void Traffic::follow_script() {
  for (const SpeedChange& change : scenario_.speed_changes) {
    if (time_ < change.time) continue;
    for (const size_t car : change.cars) {
      vehicles[car].wanted_speed = change.kmh * kmh;
      vehicles[car].rate = change.rate;
    }
  }
  for (const LaneChange& change : scenario_.lane_changes) {
    if (time_ >= change.time) vehicles[change.car].lane = change.lane;
  }
}

void Traffic::choose_lane(double seconds) {
  Vehicle& own = vehicles[0];
  const Vehicle* ahead = leader(own);
  const bool slow =
      ahead != nullptr && ahead->x - own.x < 60 && ahead->speed < 0.92 * own.wanted_speed;
  held_up_ = slow ? held_up_ + seconds : 0;
  if (held_up_ < driver_.patience) return;
  const Lane first = driver_.prefers_left ? left_lane : right_lane;
  const Lane second = driver_.prefers_left ? right_lane : left_lane;
  const Lane wanted = own.lane != middle_lane ? middle_lane : is_free(first) ? first : second;
  if (!is_free(wanted)) return;
  own.lane = wanted;
  held_up_ = -2;
}

void Traffic::advance(double seconds) {
  time_ += seconds;
  follow_script();
  if (taken_over()) choose_lane(seconds);
  drive(vehicles[0], taken_over() ? leader(vehicles[0]) : nullptr, driver_, seconds);
  Driver others = driver_;
  others.braking = 7;
  others.headway = 0;
  others.agility = 0.08;
  // The motorcycle passes between the cars.
  for (size_t i = 1; i < vehicles.size(); ++i)
    drive(vehicles[i], i == 9 ? nullptr : leader(vehicles[i]), others, seconds);
}

}  // namespace gaze
