// A cache-sized, column-major scratch matrix: the only form in which Θ ever exists.
#pragma once

#include "support/simd.hpp"

namespace fastsindy {

// Starts zeroed. Columns are aligned, and each has at least kLanes entries of slack after its rows, so a
// loop may work in whole packs from any row.
class Block {
 public:
  Block(Index rows, Index columns) : values_(Matrix::Zero(padded(rows), columns)) {}

  double* column(Index j) { return values_.data() + j * stride(); }
  const double* column(Index j) const { return values_.data() + j * stride(); }
  Index stride() const { return values_.rows(); }
  Index columns() const { return values_.cols(); }

 private:
  // An odd number of cache lines, so that neighbouring columns fall into different cache sets.
  static Index padded(Index rows) {
    constexpr Index kLine = 8;
    return (round_up(ceil_div(rows, kLine), 2) + 1) * kLine;
  }

  Matrix values_;
};

}  // namespace fastsindy
