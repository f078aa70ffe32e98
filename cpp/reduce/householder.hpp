// Folding rows into a triangle by Householder reflections: the reduction that is always safe.
#pragma once

#include <span>

#include "reduce/factor.hpp"
#include "support/lookahead.hpp"

namespace fastsindy {

// The factor of all the rows folded so far. Squares are taken as they come, so each column's norm must be 0
// or lie between kSmallestNorm and kLargestNorm.
class Householder {
 public:
  Householder(Index terms, Index targets);

  // The rows that a block should have at this width.
  static Index block_rows(Index columns);

  // Folds in `rows` rows, a multiple of kLanes, given as terms + targets columns, which it overwrites.
  // Their first `zero_columns` columns are known to be zero.
  void fold(std::span<double* const> columns, Index rows, Index zero_columns = 0,
            Lookahead* lookahead = nullptr);

  Factor factor() const;

 private:
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> r_;
  Vector squared_residual_;
};

inline constexpr double kSmallestNorm = 1e-100;
inline constexpr double kLargestNorm = 1e100;

}  // namespace fastsindy
