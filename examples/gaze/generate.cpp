// Writes synthetic takeovers in DATAD's layout. The gaze in them is a rollout of a given policy.
#include <fmt/compile.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <numbers>

#include "examples/gaze/traffic.hpp"
#include "lang/syntax/files.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/simulate/simulate.hpp"

namespace gaze {
namespace {

using pilot::Series;
using pilot::UserError;

constexpr size_t frames = 1000;
constexpr size_t cars = 9;
constexpr size_t last_driver = 999;

// One trial, column by column.
class Sheet {
 public:
  Sheet() {
    headers_ = {"time",     "steering",        "accelerator",   "brake",
                "TOR_flag", "Handchange_flag", "Collision_flag"};
    for (size_t car = 0; car <= cars; ++car) {
      const std::string name = car == 0      ? "main_car"
                               : car == cars ? "Car9_Obs"
                                             : fmt::format("Car{}", car);
      for (const char* field :
           {"id", "x", "y", "z", "speed(km/h)", "accx", "accy", "pitch", "yaw", "roll"})
        headers_.push_back(name + "_" + field);
    }
    headers_.insert(headers_.end(), {"Stare_obj", "Stare_area"});
    for (const char axis : {'X', 'Y'}) {
      for (size_t car = 1; car <= cars; ++car)
        headers_.push_back(fmt::format("Car{}_screen_{}", car, axis));
    }
    headers_.insert(headers_.end(), {"ScreenPoint2D_x", "ScreenPoint2D_y"});
    columns_.resize(headers_.size());
  }

  Series& operator[](const std::string& header) {
    const auto place = std::ranges::find(headers_, header);
    if (place == headers_.end()) throw UserError("DATAD has no column `" + header + "`");
    return columns_[static_cast<size_t>(place - headers_.begin())];
  }

  void add_row(const std::vector<double>& cells) {
    for (size_t i = 0; i < columns_.size(); ++i) columns_[i].push_back(cells.at(i));
  }

  // Most cells repeat the one above, whose text is used again.
  std::string csv(const std::vector<std::string_view>& areas) const {
    std::string text = fmt::format("{}\n", fmt::join(headers_, ","));
    text.reserve(frames * 2000);
    std::vector<std::string> cells(columns_.size());
    const auto area =
        static_cast<size_t>(std::ranges::find(headers_, "Stare_area") - headers_.begin());
    for (size_t t = 0; t < frames; ++t) {
      for (size_t i = 0; i < cells.size(); ++i) {
        if (i == area) {
          cells[i] = areas[t];
        } else if (t == 0 || columns_[i][t] != columns_[i][t - 1]) {
          cells[i].clear();
          fmt::format_to(std::back_inserter(cells[i]), FMT_COMPILE("{}"), columns_[i][t]);
        }
        text.append(cells[i]).push_back(i + 1 < cells.size() ? ',' : '\n');
      }
    }
    return text;
  }

 private:
  std::vector<std::string> headers_;
  std::vector<Series> columns_;
};

// The driving simulator keeps floats, and the files hold all their digits.
double as_saved(double value) { return static_cast<float>(value); }

std::vector<double> vehicle_cells(const Traffic& traffic, Dice& dice) {
  const auto tremor = [&](double size) { return dice.between(-size, size); };
  std::vector<double> cells;
  for (size_t i = 0; i <= cars; ++i) {
    const Vehicle& car = traffic.vehicles[i];
    for (const double value :
         {800.0 + static_cast<double>(i), car.x, car.y, 0.004 + tremor(1e-3), car.speed * 3.6,
          car.acceleration * std::cos(car.yaw), car.acceleration * std::sin(car.yaw) + tremor(1e-2),
          -0.05 * car.acceleration + tremor(2e-3), car.yaw * 180 / std::numbers::pi + tremor(5e-3),
          tremor(1e-3)})
      cells.push_back(as_saved(value));
  }
  return cells;
}

// The projection that fits DATAD's sample; 0, 0 off the screen.
std::pair<double, double> on_screen(const Vehicle& own, const Vehicle& car) {
  const double dx = car.x - own.x;
  const double dy = car.y - own.y;
  const double depth = dx * std::cos(own.yaw) + dy * std::sin(own.yaw) - 2;
  const double x =
      std::round(2870 + 506 * (dy * std::cos(own.yaw) - dx * std::sin(own.yaw) + 0.18) / depth);
  if (depth < 0.7 || depth > 150 || x <= 0 || x >= 5740) return {0, 0};
  return {x, std::round(503 + 150 / depth)};
}

// Steps are uneven, and the vehicles' columns are renewed on about one frame in three.
Sheet drive(const Scenario& scenario, const Driver& driver, Dice& dice) {
  Sheet sheet;
  Traffic traffic(scenario, driver, dice);
  std::vector<double> vehicles = vehicle_cells(traffic, dice);
  double milliseconds = 1.7e12 + std::floor(dice.between(0, 1e9));
  for (size_t t = 0; t < frames; ++t) {
    const Vehicle& own = traffic.vehicles[0];
    const bool collides = std::ranges::any_of(traffic.vehicles, [&](const Vehicle& car) {
      return &car != &own && std::fabs(car.x - own.x) < 4 && std::fabs(car.y - own.y) < 1.6;
    });
    std::vector<double> row{
        milliseconds / 1000,
        as_saved(own.steering + dice.between(-1e-3, 1e-3)),
        as_saved(std::max(0.0, own.acceleration) / Traffic::hardest_acceleration),
        as_saved(std::max(0.0, -own.acceleration) / Traffic::hardest_braking),
        1,
        traffic.taken_over() ? 1.0 : 0.0,
        collides ? 1.0 : 0.0};
    row.insert(row.end(), vehicles.begin(), vehicles.end());
    const size_t screen = row.size() + 2;
    row.resize(screen + 2 * cars + 2);
    for (size_t i = 0; i < cars; ++i)
      std::tie(row[screen + i], row[screen + cars + i]) = on_screen(own, traffic.vehicles[i + 1]);
    sheet.add_row(row);

    const double step = std::floor(8 + 20 * std::pow(dice.between(0, 1), 2.2));
    milliseconds += step;
    traffic.advance(step / 1000);
    if (dice.between(0, 1) < 0.35) vehicles = vehicle_cells(traffic, dice);
  }
  return sheet;
}

void look(Sheet& sheet, const pilot::Model& policy, uint64_t seed) {
  std::vector<Series*> gaze;
  for (const size_t i : pilot::drawn_outputs(policy)) {
    const auto column = policy.outputs[i].column;
    if (!column) throw UserError("the policy must observe columns, not values derived from them");
    gaze.push_back(&sheet[policy.columns[*column].header]);
    std::ranges::fill(*gaze.back(), pilot::missing_value);
  }
  pilot::Table table{.episodes = {{"", "", 0, frames}}};
  for (const pilot::Column& column : policy.columns) table.columns.push_back(sheet[column.header]);
  pilot::Simulator(policy, table, seed).run({0, frames}, 0, 1, [&](const pilot::Draws& draws) {
    for (size_t i = 0; i < gaze.size(); ++i) (*gaze[i])[draws.frame] = draws.outputs[i][0];
  });
}

// Fills in Stare_obj, the last car within 80 px of the gaze, and gives each frame's Stare_area.
std::vector<std::string_view> label_gaze(Sheet& sheet) {
  const Series& x = sheet["ScreenPoint2D_x"];
  const Series& y = sheet["ScreenPoint2D_y"];
  Series& object = sheet["Stare_obj"];
  for (size_t car = 1; car <= cars; ++car) {
    const Series& car_x = sheet[fmt::format("Car{}_screen_X", car)];
    const Series& car_y = sheet[fmt::format("Car{}_screen_Y", car)];
    for (size_t t = 0; t < frames; ++t) {
      if (car_x[t] != 0 && std::hypot(car_x[t] - x[t], car_y[t] - y[t]) < 80)
        object[t] = static_cast<double>(car);
    }
  }
  std::vector<std::string_view> areas;
  for (size_t t = 0; t < frames; ++t) {
    const auto within = [&](double left, double top, double width, double height) {
      return x[t] >= left && x[t] <= left + width && y[t] >= top && y[t] <= top + height;
    };
    areas.emplace_back(within(700, 570, 670, 430)    ? "LB"
                       : within(2890, 210, 650, 190) ? "MB"
                       : within(4719, 560, 670, 430) ? "RB"
                       : x[t] < 2870                 ? "LF"
                                                     : "RF");
  }
  return areas;
}

void generate(const pilot::Model& policy, const std::filesystem::path& folder, size_t first,
              size_t last) {
  const size_t trials = scenarios().size();
  pilot::parallel_for((last - first + 1) * trials, [&](size_t job) {
    const size_t driver = first + job / trials;
    const Scenario& scenario = scenarios()[job % trials];
    const uint64_t seed = (last_driver + 1) * (job % trials + 1) + driver;
    Dice dice(seed);
    Sheet sheet = drive(scenario, Driver(driver), dice);
    look(sheet, policy, seed);
    const auto place = folder / fmt::format("synthetic_driver_{}", driver);
    std::filesystem::create_directories(place);
    pilot::write_file(place / fmt::format("{}.csv", scenario.name), sheet.csv(label_gaze(sheet)));
  });
}

// 0 if the text is no driver's number.
size_t driver_number(std::string_view text) {
  size_t number = 0;
  const bool whole = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
  return whole && number <= last_driver ? number : 0;
}

}  // namespace
}  // namespace gaze

int main(int argc, char** argv) {
  const size_t first = argc == 5 ? gaze::driver_number(argv[3]) : 0;
  const size_t last = argc == 5 ? gaze::driver_number(argv[4]) : 0;
  if (first == 0 || last < first) {
    std::fputs(
        "usage: generate_gaze POLICY FOLDER FIRST LAST\n"
        "Writes ten synthetic takeovers of 1,000 frames for each of the drivers FIRST to LAST,\n"
        "who are numbered from 1 to 999.\n",
        stderr);
    return 2;
  }
  try {
    gaze::generate(pilot::compile_policy(pilot::parse_file(argv[1])), argv[2], first, last);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
