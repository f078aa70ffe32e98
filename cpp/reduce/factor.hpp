// All that least squares needs from any number of rows [Θ | Y].
#pragma once

#include "support/types.hpp"

namespace fastsindy {

// With p terms and k targets, ‖Θξ − y_j‖² = ‖r[:, :p] ξ − r[:, p + j]‖² + residual[j]² for every ξ.
// Entries are in the data's units, so their squares may overflow: normalise columns before working on them.
struct Factor {
  // p × (p + k), upper triangular. Singular when terms are dependent, and then a row under a dependent term
  // need not vanish.
  Matrix r;
  Vector residual;
  // p + k entries. The inner product of columns i and j of [Θ | Y] that this factor implies is within
  // error[i]·error[j] of the true one. Zero for a factor made by reflections, which is as good as QR.
  Vector error;

  Index terms() const { return r.rows(); }
  Index targets() const { return r.cols() - r.rows(); }
};

}  // namespace fastsindy
