// A policy draws its own actions and outputs: the rollouts, their figures, and pictures of them.
#pragma once

#include <optional>

#include "api/jobs/job.hpp"
#include "api/report/drawing.hpp"
#include "runtime/metrics/horizon.hpp"
#include "runtime/metrics/residuals.hpp"
#include "runtime/metrics/visits.hpp"
#include "runtime/simulate/rollouts.hpp"

namespace pilot::jobs {

struct SimulateOptions {
  // What is wanted.
  bool draws = false;
  bool figures = false;
  bool heat_map = false;
  bool trace = false;

  std::string episode;  // only this one
  size_t from = 0;      // the recording is followed until this frame of each episode
  size_t frames = SIZE_MAX;
  std::optional<size_t> rollouts;  // by default 1 for draws, 64 for figures and 256 for pictures
  size_t seed = 0;
  std::string scene;  // a PNG or JPEG file, to lie under the pictures

  // For the figures.
  std::string label;
  std::optional<Recordings> train;  // what the baselines are fitted on, if not on what is scored
};

struct SimulatedFigures {
  size_t rollouts = 0;
  bool trained_apart = false;              // the baselines had data of their own
  std::optional<HorizonFigures> horizons;  // if there are outputs to draw
  Durations durations;
  std::vector<Residuals> residuals;
};

struct Simulated {
  Model policy;
  Rollouts draws;
  std::optional<SimulatedFigures> figures;
  // Of the first episode.
  Figure heat_map;
  Figure trace;
};

Simulated simulate(Model policy, const Recordings& data, const SimulateOptions& options,
                   const Warn& warn);

// Of the figures, which must be there.
Json to_json(const Simulated& simulated);
std::string to_text(const Simulated& simulated);

}  // namespace pilot::jobs
