// What a choice made on a factor from moments has to pass.
#pragma once

#include "optimize/auto_select_search.hpp"

namespace fastsindy::selection {

// Throws CoarseFactor unless every add, drop and swap would raise the fit's cost on the true sums too.
// `problem` gives the errors of the target's sums, and the true floor lies from `least_floor` to
// `most_floor`.
void prove_choice(const SubsetFit& fit, const Target& target, const Criterion& criterion,
                  const LeastSquares& problem, double least_floor, double most_floor);

}  // namespace fastsindy::selection
