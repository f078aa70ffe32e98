// Joining factors: the one operation behind threads, streams, files, clusters and bootstrap samples.
#pragma once

#include <span>

#include "reduce/factor.hpp"
#include "support/parallel.hpp"

namespace fastsindy {

// The factor of all the factors' rows together, those of factor i multiplied by √weights[i]. The factors have
// one shape, and entries of any size.
Factor merge(std::span<const Factor> factors, const Vector& weights, Execution& execution);

// The factor of the rows of a dense [Θ | Y] with finite entries of any size.
Factor factorize(const MatrixView& rows, Index terms, Execution& execution);

// For each column, the power of two that brings its largest magnitude, `peaks`, near 1.
Vector unit_scales(const Vector& peaks);

// Undoes a scaling of the columns of the rows that the factor was made from.
void unscale(Factor& factor, const Vector& scales);

}  // namespace fastsindy
