// Writes synthetic drives through traffic lights, as CSV. The driver follows truth.pilot.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

namespace {

enum Action { Accelerate, Cruise, Brake, Wait };
constexpr std::array action_names{"accelerate", "cruise", "brake", "wait"};
constexpr std::array pedal_means{55.0, 20.0, -45.0, -15.0};  // %; below 0 is the brake
constexpr std::array accelerations{6.0, 0.0, -9.0, -9.0};    // km/h a second
constexpr double step = 0.2;                                 // s
constexpr int frames_per_trip = 250;

class Trip {
 public:
  Trip(std::mt19937_64& random, double braking_time)
      : random_(random), braking_time_(braking_time) {
    limit_ = 10 * std::floor(uniform(3, 8));
    speed_ = uniform(0, 0.6 * limit_);
    next_light();
  }

  void write(unsigned long number) {
    for (int frame = 0; frame < frames_per_trip; ++frame) {
      action_ = decide();
      const double pedal = std::normal_distribution(pedal_means[action_], 7.0)(random_);
      fmt::print("{},{:.1f},{:.2f},{},{:.2f},{},{:.1f},{}\n", number, frame * step, speed_, limit_,
                 distance_, red() ? "red" : "green", pedal, action_names[action_]);
      move(pedal - pedal_means[action_]);
    }
  }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  bool chance(double p) { return uniform(0, 1) < p; }
  bool above(double a, double b, double soft) { return chance(1 / (1 + std::exp((b - a) / soft))); }
  bool red() const { return red_for_ > 0; }

  void next_light() {
    distance_ = uniform(130, 300);
    red_for_ = chance(0.75) ? uniform(5, 22) : 0;
  }

  Action decide() {
    if (action_ == Brake || action_ == Wait) {
      if (!red() && chance(0.3)) return Accelerate;
      return action_ == Brake && above(2, speed_, 0.4) ? Wait : action_;
    }
    if (red() && above(braking_time_, 3.6 * distance_ / speed_, 0.15)) return Brake;
    return action_ == Accelerate && above(speed_ - limit_, -3, 0.7) ? Cruise : action_;
  }

  void move(double pedal_error) {
    speed_ = std::max(0.0, speed_ + (accelerations[action_] + 0.1 * pedal_error) * step);
    distance_ -= speed_ / 3.6 * step;
    if (distance_ < 100) red_for_ -= step;
    if (distance_ < 0) next_light();
  }

  std::mt19937_64& random_;
  double braking_time_;  // s from the light
  Action action_ = Accelerate;
  double limit_;         // km/h
  double speed_;         // km/h
  double distance_ = 0;  // m
  double red_for_ = 0;   // s, which run once the car is near
};

}  // namespace

int main(int argc, char** argv) {
  const unsigned long trips = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 0;
  if (trips == 0 || argc > 4) {
    fmt::print(
        stderr,
        "usage: generate_stop TRIPS [SEED] [SECONDS] > drives.csv\n"
        "Synthetic trips of 250 frames. The driver brakes SECONDS before a red light (4).\n");
    return 2;
  }
  std::mt19937_64 random(argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 1);
  const double braking_time = argc > 3 ? std::strtod(argv[3], nullptr) : 4;
  fmt::print("trip,time(s),speed(km/h),limit(km/h),distance(m),light,pedal(%),action\n");
  for (unsigned long number = 1; number <= trips; ++number)
    Trip(random, braking_time).write(number);
  return std::fflush(stdout) == 0 ? 0 : 1;
}
