// The datad module and the gaze example, on DATAD's real sample and on synthetic drivers.
#include <cmath>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "runtime/data/load.hpp"
#include "runtime/eval/evaluate.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using Row = std::map<std::string, double>;

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

// Without pilot's reader.
std::vector<Row> rows_of(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file >> std::ws, line);
  if (line.ends_with('\r')) line.pop_back();
  const std::vector<std::string> headers = cells_of(line);
  std::vector<Row> rows;
  while (std::getline(file, line)) {
    Row& row = rows.emplace_back();
    const std::vector<std::string> cells = cells_of(line);
    for (size_t i = 0; i < cells.size(); ++i)
      row[headers[i]] = std::strtod(cells[i].c_str(), nullptr);
  }
  return rows;
}

struct Car {
  int number = 0;
  double screen_x = missing_value;
  double screen_y = missing_value;
  double distance = missing_value;
  double speed = missing_value;
  double yaw = missing_value;
};

// The fixation object, and those to its left and right.
std::array<Car, 3> objects_of(const Row& row, double gaze_x, double gaze_y) {
  std::vector<Car> visible;
  for (int i = 1; i <= 9; ++i) {
    const std::string car = "Car" + std::to_string(i);
    const std::string world = i == 9 ? "Car9_Obs" : car;
    if (row.at(car + "_screen_X") == 0) continue;
    visible.push_back({i, row.at(car + "_screen_X"), row.at(car + "_screen_Y"),
                       std::hypot(row.at(world + "_x") - row.at("main_car_x"),
                                  row.at(world + "_y") - row.at("main_car_y")),
                       row.at(world + "_speed(km/h)"), row.at(world + "_yaw")});
  }
  if (visible.empty()) return {};
  const Car fixation = std::ranges::min(visible, {}, [&](const Car& car) {
    return std::hypot(car.screen_x - gaze_x, car.screen_y - gaze_y);
  });
  Car left;
  Car right;
  for (const Car& car : visible) {
    if (car.screen_x < fixation.screen_x && !(car.screen_x <= left.screen_x)) left = car;
    if (car.screen_x > fixation.screen_x && !(car.screen_x >= right.screen_x)) right = car;
  }
  return {fixation, left, right};
}

Row features_of(const Row& row, double gaze_x, double gaze_y) {
  Row features{{"steer", row.at("steering")},
               {"accelerator", row.at("accelerator")},
               {"brake", row.at("brake")},
               {"ego_speed", row.at("main_car_speed(km/h)")},
               {"ego_yaw", row.at("main_car_yaw")},
               {"last_x", gaze_x},
               {"last_y", gaze_y}};
  const std::array<std::string, 3> names{"fixation", "left", "right"};
  const std::array<Car, 3> cars = objects_of(row, gaze_x, gaze_y);
  for (size_t i = 0; i < 3; ++i) {
    features[names[i] + "_distance"] = cars[i].distance;
    features[names[i] + "_speed"] = cars[i].speed;
    features[names[i] + "_yaw"] = cars[i].yaw;
    features[names[i] + ".screen_x"] = cars[i].screen_x;
    features[names[i] + ".screen_y"] = cars[i].screen_y;
  }
  return features;
}

std::string example(const std::string& name) {
  return " '" + source_path("examples/gaze/" + name + ".pilot") + "' ";
}

std::string succeed(const Scratch& folder, const std::string& command) {
  const Outcome outcome = shell(folder, command);
  INFO(command << "\n" << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

}  // namespace

TEST_CASE("the 22 features of the real sample are those worked out separately") {
  const std::string path = task_path("datad/feature_0.csv");
  if (path.empty()) return;
  const Model model = compile(parse_file(source_path("examples/gaze/paper.pilot")));
  CHECK(model.features.size() == 14);
  const Table table = load(model, std::array{path});
  const auto values = [&](const std::string& name) {
    REQUIRE(model.find(name) != nullptr);
    return evaluate(model.graph, std::array{model.find(name)->node}, table)[0];
  };

  const std::vector<Row> rows = rows_of(path);
  REQUIRE(rows.size() == table.frames());
  std::map<std::string, Series> computed;
  size_t lacking = 0;
  for (size_t t = 0; t < rows.size(); ++t) {
    const Row expected = t == 0 ? features_of(rows[t], 2870, 505)
                                : features_of(rows[t], rows[t - 1].at("ScreenPoint2D_x"),
                                              rows[t - 1].at("ScreenPoint2D_y"));
    if (std::isunordered(expected.at("left_speed"), expected.at("right_speed"))) ++lacking;
    for (const auto& [name, value] : expected) {
      if (t == 0) computed[name] = values(name);
      if (computed[name][t] == Approx(value).epsilon(1e-12)) continue;
      INFO(name << " on frame " << t << ": " << computed[name][t] << " against " << value);
      REQUIRE((std::isnan(value) && std::isnan(computed[name][t])));
    }
  }
  CHECK(computed.size() == 22);
  CHECK(lacking == 516);
  const Series gaze = values("gaze_y");
  for (size_t t = 1; t < rows.size(); ++t) {
    const auto repeats = [&](const char* name) { return rows[t].at(name) == rows[t - 1].at(name); };
    REQUIRE(std::isnan(gaze[t]) == (repeats("ScreenPoint2D_x") && repeats("ScreenPoint2D_y")));
  }

  // The cars' numbers on some frames, as pandas finds them; 0 is none.
  const std::map<size_t, std::array<double, 3>> numbers{
      {1, {4, 1, 6}}, {77, {1, 2, 4}}, {190, {3, 0, 2}}, {330, {4, 0, 0}}, {545, {9, 3, 0}}};
  const std::array found{values("fixation.index"), values("left.index"), values("right.index")};
  for (const auto& [frame, cars] : numbers) {
    for (size_t i = 0; i < 3; ++i) CHECK(std::fmax(found[i][frame], 0) == cars[i]);
  }
}

TEST_CASE("the real sample runs as it is through every command, and all stays finite") {
  const std::string path = task_path("datad/feature_0.csv");
  if (path.empty()) return;
  const std::string data = " '" + path + "' ";
  const Scratch folder;
  succeed(folder, "pilot synth" + example(GENERATE("paper", "targets")) + data + "-o gaze.pilot");
  for (const char* command : {"eval", "simulate --figures --rollouts 8"}) {
    const std::string json =
        succeed(folder, "pilot " + (command + (" gaze.pilot" + data)) + "--json");
    CHECK(contains(json, "log_likelihood"));
    CHECK(!contains(json, "null"));
  }
  const std::string csv = succeed(folder, "pilot simulate gaze.pilot" + data + "--rollouts 20");
  CHECK(std::ranges::count(csv, '\n') == 20 * 562 + 1);
  for (const char* fault : {",\n", ",,", "inf"}) CHECK(!contains(csv, fault));
  succeed(folder, "pilot simulate gaze.pilot" + data + "--heat-map heat.png --rollouts 8");
  CHECK(folder.read("heat.png").starts_with("\x89PNG"));
  succeed(folder, "pilot export gaze.pilot -o gaze.h --verify" + data);
}

TEST_CASE("a synthetic driver is the same whoever else is generated, in the sample's layout") {
  const Scratch folder;
  succeed(folder, "generate_gaze" + example("truth") + "both 1 2");
  succeed(folder, "generate_gaze" + example("truth") + "one 2 2");
  succeed(folder, "diff -r both/synthetic_driver_2 one/synthetic_driver_2");
  CHECK(succeed(folder, "cksum both/*/*.csv | cut -d' ' -f1 | sort -u | wc -l") == "20\n");
  CHECK(shell(folder, "generate_gaze" + example("truth") + "none 2 1").status == 2);
  const std::string path = task_path("datad/feature_0.csv");
  if (path.empty()) return;
  CHECK(succeed(folder, "head -n 1 one/*/urban_basic.csv") ==
        succeed(folder, "head -n 1 '" + path + "' | tr -d '\\r'"));
}

TEST_CASE("on held-out synthetic drivers the learned policy comes close to the true one") {
  const Scratch folder;
  succeed(folder, "generate_gaze" + example("truth") + "train 1 3");
  succeed(folder, "generate_gaze" + example("truth") + "test 4 5");
  succeed(folder, "pilot synth" + example("targets") + "train -o learned.pilot");
  const auto figures = [&](const std::string& policy) {
    return nlohmann::json::parse(succeed(
        folder, "pilot simulate" + policy + "test --figures --train train --rollouts 16 --json"));
  };
  const nlohmann::json learned = figures(" learned.pilot ");
  const nlohmann::json truth = figures(example("truth"));
  INFO(folder.read("learned.pilot"));
  const double floor = truth["log_likelihood"]["constant_rates"];
  const double ceiling = truth["log_likelihood"]["policy"];
  REQUIRE(ceiling > floor);
  CHECK(learned["log_likelihood"]["policy"].get<double>() >= floor + 0.9 * (ceiling - floor));
  const auto second_mse = [](const nlohmann::json& all) {
    REQUIRE(all["horizons"][2]["seconds"].get<double>() == Approx(1).margin(0.02));
    return all["horizons"][2]["policy"]["trajectory_mse"].get<double>();
  };
  CHECK(second_mse(learned) <= 1.1 * second_mse(truth));
}

}  // namespace pilot::test
