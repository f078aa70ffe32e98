// Householder QR of columns that end in zeros, as columns taken from a triangle do.
#pragma once

#include <span>
#include <vector>

#include "support/parallel.hpp"

namespace fastsindy {

using Indices = std::vector<Index>;

// A column down to its last entry that may be nonzero. Its norm is of order 1 at most.
using ShortColumn = std::span<const double>;

inline ShortColumn short_column(const Matrix& matrix, Index column, Index height) {
  return {matrix.data() + column * matrix.rows(), static_cast<std::size_t>(height)};
}

struct Triangulation {
  Indices independent;  // positions among the terms given: the columns of r
  Matrix r;             // square and upper triangular, with zeros below the diagonal
  Matrix y;             // the targets, in r's rows
  Vector residual;      // the norm of the rest of each target
};

// Factors the first `terms` columns, and takes the others along as targets. A term within `tolerance` of the
// span of the earlier ones is left out. No work is spent on the zeros, so the cost is least when the columns
// grow in height slowly.
Triangulation triangulate(std::span<const ShortColumn> columns, Index terms, double tolerance,
                          Execution& execution);

}  // namespace fastsindy
