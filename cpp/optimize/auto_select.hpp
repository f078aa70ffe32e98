// Chooses each equation's terms by weighing the fit against a price for each term, with no threshold.
#pragma once

#include <optional>

#include "optimize/problem.hpp"

namespace fastsindy {

// What is known beyond the factor.
struct Evidence {
  std::vector<int> complexity;  // of each term
  Index rows;
  double independent_rows;
  // Of each target; as in Python's TargetQuality.
  std::vector<double> truncation;
  std::vector<bool> smooth;
  // As in Factor, for the rows' noise alone. Empty when it is not known.
  Matrix noise_r;
  Vector noise_residual;
};

Solution auto_select(const Problem& problem, const Evidence& evidence, Execution& execution);

// For each target, terms × candidates: the best model found of each size, up to a few terms more than the one
// that `auto_select` picks, by plain least squares. Nothing is proven.
std::vector<Matrix> selection_path(const Problem& problem, const Evidence& evidence, Execution& execution);

}  // namespace fastsindy
