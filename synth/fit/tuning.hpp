// The numbers that steer the fit of hidden actions, each with its reason.
#pragma once

#include <cstddef>

namespace pilot {

struct FitTuning {
  // EM stops at a step that gains less a frame: a hundredth of what tells two optima apart.
  double tolerance = 2e-5;
  // Where EM is this slow, it is on a ridge, and L-BFGS is the quicker.
  size_t rounds = 50;
  // Split-and-merge moves in a row that gain little. The ranking puts most good ones first.
  size_t moves = 12;
  // A test of misfit, in standard errors, that an action with the right law seldom fails.
  double misfit = 4;
  // An action that another can stand in for at a smaller loss may be of more use elsewhere.
  double spare_loss = 200;
  // What a fit to other frames of the same recordings may lack, a frame. Starts by hand lack more.
  double drift = 0.05;
  // The frames to either side whose scores say which half of a split a frame goes to: fewer than
  // most actions last.
  size_t smoothing = 3;

  // A value that holds this share of the frames, and ten times that of its neighbours, is an atom.
  double atom_share = 0.001;
  // A wild cell lies this many times as far from all others as the outermost ten from each other.
  // Even in Cauchy's tails, only one recording in ten has such a gap.
  double wild_gap = 10;

  // What choosing laws looks at, so that its cost does not grow with the data.
  size_t frames = 12'000;
  // And what its last rounds do, which start near the end.
  size_t revised_frames = 100'000;
  // The features that are tried for a number: the given ones, and their simplest functions.
  size_t features = 200;
  // Terms in a mean that a person can still read.
  size_t terms = 4;
  // The least degrees of freedom of a chosen `student_t`. Below, it has no variance: rollouts fly
  // far outside the data, and one action's tails stand in for what should be another action.
  double heaviest_tails = 2;
  // What an action must add to the held-out fit, as a share of what all the actions add. In much
  // data any action is significant.
  double worth = 0.02;
  // And in standard errors: an action that is not there loses on held-out frames, so little will
  // do.
  double significant = 1.5;
  size_t most_actions = 12;

  double least_gain(size_t count) const { return 0.01 + tolerance * static_cast<double>(count); }
  // By less, two fits may be one optimum with the actions renamed.
  double clear_gain(size_t count) const { return 1 + 10 * tolerance * static_cast<double>(count); }
  // By less, an optimum is about as good as another, and a search need not go on.
  double large_gain(size_t count) const { return 1 + 50 * tolerance * static_cast<double>(count); }
};

inline constexpr FitTuning fit_tuning;

}  // namespace pilot
