// Writes a synthetic study of drivers' glances, as CSV. Each driver follows truth.pilot, but looks
// away more or less often than the next.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

namespace {

enum Area { Road, Mirror, Display };
constexpr std::array area_names{"road", "mirror", "display"};
constexpr double step = 0.1;  // s
constexpr int trips_per_driver = 3;
constexpr int frames_per_trip = 600;

class Driver {
 public:
  explicit Driver(unsigned long number) : number_(number), random_(number) {
    habit_ = std::exp(normal(0.3));
  }

  void write(int trip) {
    const double usual_speed = uniform(30, 110);
    const double cabin = uniform(18, 25);
    double speed = usual_speed;
    double to_turn = uniform(5, 30);
    bool message = false;
    Area area = Road;
    for (int frame = 0, dwell = 1; frame < frames_per_trip; ++frame) {
      const Area next = decide(area, dwell, speed, to_turn, message);
      dwell = next == area && frame > 0 ? dwell + 1 : 1;
      area = next;
      fmt::print("{},{}-{},{:.1f},{:.1f},{:.1f},{},{:.1f},{}\n", number_, number_, trip,
                 frame * step, speed, to_turn, message ? "message" : "map", cabin,
                 area_names[area]);
      speed += 0.01 * (usual_speed - speed) + normal(0.8);
      to_turn = to_turn > step ? to_turn - step : uniform(15, 30);
      if (happens(message ? 0.15 : 0.05)) message = !message;
    }
  }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double normal(double sd) { return std::normal_distribution(0.0, sd)(random_); }
  bool happens(double per_second) { return uniform(0, 1) < -std::expm1(-per_second * step); }

  Area decide(Area area, int dwell, double speed, double to_turn, bool message) {
    if (area == Mirror) return dwell > 4 && happens(3) ? Road : area;
    if (area == Display) return happens(std::exp2((speed - 70) / 30)) ? Road : area;
    if (happens(habit_ * (to_turn < 4 ? 0.8 : 0.04))) return Mirror;
    return happens(habit_ * (message ? 0.4 : 0.05)) ? Display : Road;
  }

  unsigned long number_;
  std::mt19937_64 random_;
  double habit_;  // a factor on the rates of looking away
};

}  // namespace

int main(int argc, char** argv) {
  const unsigned long first = argc == 3 ? std::strtoul(argv[1], nullptr, 10) : 0;
  const unsigned long last = argc == 3 ? std::strtoul(argv[2], nullptr, 10) : 0;
  if (first == 0 || last < first) {
    fmt::print(stderr,
               "usage: generate_study FIRST LAST > glances.csv\n"
               "The synthetic drivers with these numbers, from 1: three trips of a minute each.\n");
    return 2;
  }
  fmt::print("driver,trip,time(s),speed(km/h),to_turn(s),screen,cabin(C),area\n");
  for (unsigned long number = first; number <= last; ++number) {
    Driver driver(number);
    for (int trip = 1; trip <= trips_per_driver; ++trip) driver.write(trip);
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
