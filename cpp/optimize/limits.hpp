// Least squares under bounds and linear equalities.
#pragma once

#include <optional>

#include "optimize/triangle.hpp"

namespace fastsindy {

// low ≤ ξ ≤ high and weights·ξ = totals. The equalities may repeat each other.
struct Limits {
  Vector low;
  Vector high;
  Matrix weights;
  Vector totals;

  bool empty() const { return low.size() == 0; }

  // The limits on these variables when all the others are 0.
  Limits on(const Indices& variables) const;

  // Whether any ξ meets the limits.
  bool can_be_met(Execution& execution) const;

  // The variables that the equalities alone hold at 0.
  Indices held_at_zero() const;
};

// The best ξ within the limits, or nothing if there is none. It meets the bounds exactly, and the equalities
// to the rounding of their terms.
std::optional<Vector> solve_within(const LeastSquares& problem, const Limits& limits, Execution& execution);

}  // namespace fastsindy
