// What an optimizer is given: a factor and the constraints on it, in the data's units.
#pragma once

#include "optimize/staircase.hpp"

namespace fastsindy {

// The constraints as arrays. With k targets and p terms, term i of target j is coefficient j·p + i.
struct Constraints {
  // k·p entries each. low == high fixes a coefficient, and a term that is not allowed is fixed at 0.
  Vector low;
  Vector high;
  Eigen::Array<bool, Eigen::Dynamic, 1> kept;  // never dropped, in addition to those that may not be 0
  Matrix weights;                              // one row for each equality: weights · coefficients = totals
  Vector totals;

  bool empty() const { return low.size() == 0; }
};

struct Problem {
  // As in Factor.
  Eigen::Map<const Matrix> r;
  Eigen::Map<const Vector> residual;
  Eigen::Map<const Vector> error;
  Constraints constraints;

  Index terms() const { return r.rows(); }
  Index targets() const { return residual.size(); }
};

// Adds weight·‖ξ‖² to every objective: in the data's units, or with ξ the coefficients of unit-norm terms.
struct Ridge {
  Ridge(double weight = 0, bool normalized = false) : weight(weight), normalized(normalized) {}

  double weight;
  bool normalized;
};

// A setting with one value for all coefficients, or one for each.
struct PerCoefficient {
  Matrix values;  // 1 × 1, or terms × targets

  double operator()(Index target, Index term) const {
    return values.size() == 1 ? values(0) : values(term, target);
  }
};

struct Solution {
  Matrix coefficients;  // terms × targets
  Indices dependent;    // terms that some equation dropped as combinations of others, ascending
  Index fits = 0;       // the most least-squares fits that led to any equation
};

}  // namespace fastsindy
