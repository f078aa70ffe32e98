// From inner products to the triangular factor.
#pragma once

#include "support/parallel.hpp"

namespace fastsindy {

// Overwrites the upper trapezoid of the p × (p + k) matrix [ΘᵀΘ | ΘᵀY] with [R | R⁻ᵀΘᵀY], where RᵀR = ΘᵀΘ,
// and keeps the zeros below it. Returns false if ΘᵀΘ is not positive definite as rounded.
bool cholesky_in_place(Matrix& products, Execution& execution);

}  // namespace fastsindy
