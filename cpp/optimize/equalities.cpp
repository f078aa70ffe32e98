#include "optimize/equalities.hpp"

#include <cmath>

namespace fastsindy {
namespace {

constexpr double kCancellation = 1e-13;

// The row's largest weight on a variable that is not pinned, or −1 if it has none.
Index largest_free_weight(const Matrix& rows, Index row, const std::vector<bool>& pinned) {
  Index pivot = -1;
  double largest = 0;
  for (Index j = 0; j < std::ssize(pinned); ++j) {
    if (pinned[j] || std::abs(rows(row, j)) <= largest) continue;
    largest = std::abs(rows(row, j));
    pivot = j;
  }
  return pivot;
}

}  // namespace

SolvedEqualities solve_equalities(const Matrix& weights, const Vector& totals,
                                  const std::vector<bool>& pinned) {
  const Index size = weights.cols();
  Matrix rows(weights.rows(), size + 1);
  rows.leftCols(size) = weights;
  rows.col(size) = totals;
  Matrix magnitudes = rows.cwiseAbs();  // of all that was summed into each entry
  SolvedEqualities result;
  Indices solved;
  for (Index row = 0; row < rows.rows(); ++row) {
    const Index pivot = largest_free_weight(rows, row, pinned);
    if (pivot < 0) {
      if (rows.row(row).head(size).isZero(0) && rows(row, size) != 0) result.consistent = false;
      continue;
    }
    const double divisor = rows(row, pivot);
    rows.row(row) /= divisor;
    magnitudes.row(row) /= std::abs(divisor);
    for (Index other = 0; other < rows.rows(); ++other) {
      const double multiple = rows(other, pivot);
      if (other == row || multiple == 0) continue;
      for (Index j = 0; j <= size; ++j) {
        if (rows(row, j) == 0) continue;
        rows(other, j) -= multiple * rows(row, j);
        magnitudes(other, j) += std::abs(multiple * rows(row, j));
        if (std::abs(rows(other, j)) <= kCancellation * magnitudes(other, j)) {
          rows(other, j) = magnitudes(other, j) = 0;
        }
      }
    }
    result.pivots.push_back(pivot);
    solved.push_back(row);
  }
  const Matrix reduced = rows(solved, Eigen::indexing::all);
  result.weights = reduced.leftCols(size);
  result.totals = reduced.col(size);
  for (const Index pivot : result.pivots) result.weights.col(pivot).setZero();
  return result;
}

}  // namespace fastsindy
