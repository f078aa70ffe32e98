// Stepwise sparse regression (Boninsegna, Nüske and Clementi, 2018): drops one term at a time, and takes the
// model just before the largest jump in the residual.
#pragma once

#include <optional>

#include "optimize/problem.hpp"

namespace fastsindy {

struct SsrSettings {
  // Whether the term to drop is the one missed least, or the one with the least coefficient.
  bool by_residual;
  // Takes the model with the least squared residual + penalty · terms instead. Needs an exact factor.
  std::optional<double> penalty;
  Ridge ridge;
  Index most_rounds;  // for each equation
  bool unbias;
};

Solution ssr(const Problem& problem, const SsrSettings& settings, Execution& execution);

}  // namespace fastsindy
