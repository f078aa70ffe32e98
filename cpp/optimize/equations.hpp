// Each target's own least-squares problem: at unit norm, on the independent terms that it is allowed, and
// with its fixed terms subtracted.
#pragma once

#include "optimize/problem.hpp"
#include "optimize/triangle.hpp"

namespace fastsindy {

// A term this close to the span of earlier ones, at unit norm, is dependent.
inline constexpr double kDependenceTolerance = 1e-12;

// What one column of a problem stands for.
struct Variable {
  Index target;
  Index term;
  double unit;    // a value of 1 is this coefficient in the data's units...
  double share;   // ...and this share |ξ|‖θ‖/‖y‖ of the target...
  double scaled;  // ...and this coefficient in the terms that the ridge applies to, normalized or not
  bool kept;      // no optimizer may drop it
};

struct Equation {
  Index target = 0;
  double norm = 1;  // ‖y‖ before fixed terms were subtracted, which `problem` is divided by
  // Kept terms first, then others that constraints name, then the rest, so that of dependent terms the ones
  // that the user asked for stay. Without constraints, in the library's order.
  std::vector<Variable> variables;
  LeastSquares problem;
  Vector full_fit;  // problem.solve(), found for all targets at once
};

struct Equations {
  std::vector<Equation> each;
  Indices dependent;
};

// Dependence is judged without the ridge.
Equations equations_of(const Problem& problem, Ridge ridge, Execution& execution);

}  // namespace fastsindy
