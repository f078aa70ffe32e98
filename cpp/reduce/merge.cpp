#include "reduce/merge.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "reduce/householder.hpp"
#include "support/block.hpp"

namespace fastsindy {
namespace {

// Folds in the rows of a matrix, with its columns scaled.
void fold_matrix(Householder& householder, const MatrixView& rows, const Vector& scales, bool triangular,
                 Execution& execution) {
  const Index capacity = std::min(Householder::block_rows(rows.cols()), round_up(rows.rows(), kLanes));
  Block block(capacity, rows.cols());
  std::vector<double*> columns(rows.cols());
  for (Index first = 0; first < rows.rows(); first += capacity) {
    execution.checkpoint();
    const Index count = std::min(capacity, rows.rows() - first);
    const Index padded = round_up(count, kLanes);
    for (Index j = 0; j < rows.cols(); ++j) {
      columns[j] = block.column(j);
      Vector::Map(columns[j], count) = rows.col(j).segment(first, count) * scales[j];
      std::fill(columns[j] + count, columns[j] + padded, 0.0);
    }
    householder.fold(columns, padded, triangular ? first : 0);
  }
}

Vector column_peaks(const MatrixView& rows) { return rows.cwiseAbs().colwise().maxCoeff().transpose(); }

}  // namespace

Vector unit_scales(const Vector& peaks) {
  return peaks.unaryExpr([](double peak) {
    constexpr int kWidestShift = 1022;
    return peak > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(peak), -kWidestShift, kWidestShift)) : 1.0;
  });
}

void unscale(Factor& factor, const Vector& scales) {
  factor.r *= scales.cwiseInverse().asDiagonal();
  factor.residual.array() /= scales.tail(factor.targets()).array();
  factor.error.array() /= scales.array();
}

Factor merge(std::span<const Factor> factors, const Vector& weights, Execution& execution) {
  if (factors.empty() || weights.size() != std::ssize(factors)) {
    throw std::invalid_argument("expected one weight for each of one or more factors");
  }
  const Index terms = factors[0].terms();
  const Index targets = factors[0].targets();
  Vector peaks = Vector::Zero(terms + targets);
  for (Index i = 0; i < weights.size(); ++i) {
    const Factor& part = factors[i];
    if (part.terms() != terms || part.targets() != targets)
      throw std::invalid_argument("factors differ in shape");
    execution.checkpoint();
    peaks = peaks.cwiseMax(std::sqrt(weights[i]) * column_peaks(part.r));
    peaks.tail(targets) = peaks.tail(targets).cwiseMax(std::sqrt(weights[i]) * part.residual);
  }

  const Vector scales = unit_scales(peaks);
  Householder householder(terms, targets);
  Vector squared_residual = Vector::Zero(targets);
  Vector squared_error = Vector::Zero(terms + targets);  // errors add like this by Cauchy–Schwarz
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    const Vector weighted = std::sqrt(weights[i]) * scales;
    fold_matrix(householder, factors[i].r, weighted, true, execution);
    squared_residual += factors[i].residual.cwiseProduct(weighted.tail(targets)).cwiseAbs2();
    squared_error += factors[i].error.cwiseProduct(weighted).cwiseAbs2();
  }
  execution.checkpoint();
  Factor merged = householder.factor();
  execution.checkpoint();
  merged.residual = (merged.residual.cwiseAbs2() + squared_residual).cwiseSqrt();
  merged.error = squared_error.cwiseSqrt();
  unscale(merged, scales);
  return merged;
}

Factor factorize(const MatrixView& rows, Index terms, Execution& execution) {
  if (rows.rows() == 0 || terms < 1 || terms > rows.cols())
    throw std::invalid_argument("expected rows and terms");
  const Vector scales = unit_scales(column_peaks(rows));
  Householder householder(terms, rows.cols() - terms);
  fold_matrix(householder, rows, scales, false, execution);
  Factor factor = householder.factor();
  unscale(factor, scales);
  return factor;
}

}  // namespace fastsindy
