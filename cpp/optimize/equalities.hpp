// Linear equalities, solved for some of their variables.
#pragma once

#include <vector>

#include "optimize/staircase.hpp"

namespace fastsindy {

// Each row says ξ[pivot] + Σ weights·ξ = total, over variables that are no row's pivot.
struct SolvedEqualities {
  Indices pivots;
  Matrix weights;  // 0 in the pivots' columns, and exactly 0 wherever the original weights cancel
  Vector totals;
  bool consistent = true;  // false if the equalities that were left over contradict these
};

// Gauss–Jordan elimination on weights·ξ = totals, with pivots among the variables that are not `pinned`.
// Whether weights cancel is judged against their own sizes, so the result does not depend on units.
SolvedEqualities solve_equalities(const Matrix& weights, const Vector& totals,
                                  const std::vector<bool>& pinned);

}  // namespace fastsindy
