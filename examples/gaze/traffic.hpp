// Synthetic traffic: ten takeover scenarios on a straight road of three lanes, and who drives them.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string_view>
#include <vector>

namespace gaze {

// The standard's distributions differ between libraries; this gives the same data everywhere.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }

 private:
  std::mt19937_64 engine_;
};

enum Lane : uint8_t { left_lane, middle_lane, right_lane };

// From `time` after the request on, a car heads for this speed, at this rate.
struct SpeedChange {
  std::vector<size_t> cars;
  double kmh = 0;
  double rate = 0;
  double time = 0;
};

struct LaneChange {
  size_t car = 0;
  double time = 0;
  Lane lane = left_lane;
};

struct Scenario {
  std::string_view name;
  double kmh = 0;
  // Car 9: a wreck in town, a motorcycle on the highway.
  double obstacle_ahead = 0;
  Lane obstacle_lane = right_lane;
  double obstacle_kmh = 0;
  std::vector<SpeedChange> speed_changes;
  std::vector<LaneChange> lane_changes;
};

const std::vector<Scenario>& scenarios();

struct Driver {
  explicit Driver(uint64_t number);

  double reaction = 0;  // s
  double braking = 0;   // m/s^2
  double headway = 0;   // s
  double patience = 0;  // s behind a slow car
  double agility = 0;   // rad of heading for each m off the lane's middle
  bool prefers_left = false;
};

// In m, s and rad; y grows to the right.
struct Vehicle {
  double x = 0;
  double y = 0;
  double speed = 0;
  double yaw = 0;
  double acceleration = 0;
  double steering = 0;  // of the full lock

  Lane lane = middle_lane;  // the one that it heads for
  double wanted_speed = 0;
  double rate = 2;
};

class Traffic {
 public:
  static constexpr double hardest_braking = 9;
  static constexpr double hardest_acceleration = 3;

  Traffic(const Scenario& scenario, const Driver& driver, Dice& dice);

  void advance(double seconds);

  std::array<Vehicle, 10> vehicles;  // the driver's own, then cars 1 to 9
  bool taken_over() const { return time_ > reaction_; }

 private:
  const Vehicle* leader(const Vehicle& follower) const;
  bool is_free(Lane lane) const;
  void follow_script();
  void choose_lane(double seconds);

  const Scenario& scenario_;
  Driver driver_;
  double reaction_;
  double time_ = 0;
  double held_up_ = 0;
};

}  // namespace gaze
