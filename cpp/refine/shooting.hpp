// Many runs of one model along a track: their paths, and their least-squares problem.
#pragma once

#include "reduce/factor.hpp"
#include "refine/stepper.hpp"

namespace fastsindy {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Runs {
  std::vector<Index> firsts;   // rows of the track
  std::vector<Index> lengths;  // in rows, the first included
  RowMatrix starts;            // runs × states
};

struct Paths {
  RowMatrix states;          // the runs end to end, with NaN in the rows that one did not reach
  std::vector<Index> stuck;  // the runs that ended as Fate::kStuck
};

Paths follow_runs(const Motion& motion, const Track& track, const Runs& runs, Execution& execution);

inline constexpr double kLostMisfit = 3;

// The misfit of the runs, linearised in the coefficients, with each run's start eliminated.
struct Shot {
  Factor factor;        // of [∂path/∂coefficients | x − path], with weights
  RowMatrix starts;     // the best for these coefficients
  RowMatrix responses;  // for each run, ∂start/∂coefficients as states × coefficients
  Vector growth;        // how far each run magnifies a change of its start, in spreads; NaN if it is lost
};

// Moves each start by Gauss–Newton steps until it suits the coefficients. `weights` multiply the misfit of
// each measured state. A run that ends early, or whose weighted misfit is above kLostMisfit in root mean
// square, is lost and adds no rows.
Shot shoot_runs(const Motion& motion, const Track& track, const Runs& runs, const Vector& weights,
                Execution& execution);

}  // namespace fastsindy
