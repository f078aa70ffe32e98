#include "optimize/triangle.hpp"

#include <algorithm>
#include <cmath>

namespace fastsindy {
namespace {

// Below this many terms or right-hand sides, packing for Eigen's blocked solver costs more than it saves.
constexpr Index kBlockedSolveTerms = 24;
constexpr Index kBlockedSolveTargets = 4;
constexpr Index kInverseBlock = 64;

void substitute_back(const Matrix& r, Eigen::Ref<Vector> b) {
  for (Index j = b.size() - 1; j >= 0; --j) {
    b[j] /= r(j, j);
    b.head(j) -= b[j] * r.col(j).head(j);
  }
}

// Solves with the leading corner of r that has b's height.
void solve_corner(const Matrix& r, Eigen::Ref<Matrix> b) {
  if (b.rows() >= kBlockedSolveTerms && b.cols() >= kBlockedSolveTargets) {
    r.topLeftCorner(b.rows(), b.rows()).triangularView<Eigen::Upper>().solveInPlace(b);
  } else {
    for (Index j = 0; j < b.cols(); ++j) substitute_back(r, b.col(j));
  }
}

// At least the 1-norm of each row of r⁻¹: back substitution in which nothing cancels.
Vector comparison_row_sums(const Matrix& r) {
  Vector sums = Vector::Ones(r.cols());
  for (Index j = r.cols() - 1; j >= 0; --j) {
    sums[j] /= std::abs(r(j, j));
    sums.head(j) += sums[j] * r.col(j).head(j).cwiseAbs();
  }
  return sums;
}

}  // namespace

void UnitTriangle::checkpoint() const {
  if (execution_ != nullptr && size() > kInverseBlock) execution_->checkpoint();
}

void UnitTriangle::solve_in_place(Matrix& b) const { solve_corner(r, b); }

Matrix UnitTriangle::inverse() const {
  Matrix result = Matrix::Identity(size(), size());
  const Index block = size() < kBlockedSolveTerms ? 1 : kInverseBlock;
  for (Index start = 0; start < size(); start += block) {
    checkpoint();
    const Index end = std::min(start + block, size());
    solve_corner(r, result.block(0, start, end, end - start));
  }
  return result;
}

Vector UnitTriangle::inverse_gram_times_error(Sharpness sharpness) const {
  if (sharpness != Sharpness::kComparison && inverse_.size() == 0) inverse_ = inverse();
  if (sharpness == Sharpness::kEntrywise) {
    Vector sums(size());
    for (Index start = 0; start < size(); start += kInverseBlock) {
      checkpoint();
      const Index count = std::min(kInverseBlock, size() - start);
      const auto nonzero = inverse_.rightCols(size() - start);  // in these rows
      const Matrix inverse_gram = nonzero.middleRows(start, count) * nonzero.transpose();
      sums.segment(start, count) = inverse_gram.cwiseAbs().lazyProduct(error);
    }
    return sums;
  }
  // With w the norms of r⁻¹'s rows, |G⁻¹|_ij ≤ w_i w_j. The same bound holds over any convex set, because
  // there the change δ has δᵀGδ ≤ (e·|δ|)(e·|ξ| + e_y), and |δ_i|² ≤ w_i² δᵀGδ.
  Vector w = sharpness == Sharpness::kComparison ? comparison_row_sums(r) : inverse_.rowwise().norm();
  w *= w.dot(error);
  return w;
}

const Vector& UnitTriangle::sensitivity(Sharpness sharpness) const {
  const auto level = static_cast<std::size_t>(sharpness);
  std::unique_lock lock(mutex_, std::try_to_lock);
  // The thread that waits may be the one that can see an interrupt.
  while (!lock && !lock.try_lock_for(std::chrono::milliseconds(10))) checkpoint();
  if (!known_[level]) {
    Vector first_order = inverse_gram_times_error(sharpness);
    const double feedback = first_order.dot(error);
    if (feedback < 0.5) sensitivity_[level] = std::move(first_order /= 1 - feedback);
    known_[level] = true;
  }
  return sensitivity_[level];
}

void UnitTriangle::prove_rank() const {
  if (error.isZero(0)) return;
  for (const Sharpness sharpness : {Sharpness::kComparison, Sharpness::kDiagonal, Sharpness::kEntrywise}) {
    if (sensitivity(sharpness).size() > 0) return;
  }
  throw CoarseFactor("that the terms are independent");
}

LeastSquares LeastSquares::on(const Indices& columns, Execution& execution) const {
  std::vector<ShortColumn> chosen;
  chosen.reserve(columns.size() + 1);
  for (const Index column : columns) chosen.push_back(short_column(triangle->r, column, column + 1));
  chosen.emplace_back(y.data(), y.size());
  Triangulation qr = triangulate(chosen, std::ssize(columns), 0, execution);
  if (qr.independent.size() < columns.size()) throw std::invalid_argument("the terms are not independent");
  Vector error(qr.r.cols());
  for (Index j = 0; j < error.size(); ++j) error[j] = triangle->error[columns[j]];
  return {std::make_shared<UnitTriangle>(std::move(qr.r), std::move(error), &execution), qr.y.col(0),
          std::hypot(residual, qr.residual[0]), y_error};
}

Vector LeastSquares::solve() const {
  Vector coefficients = y;
  substitute_back(triangle->r, coefficients);
  return coefficients;
}

Vector LeastSquares::removal_costs() const {
  return solve().cwiseAbs().cwiseQuotient(triangle->inverse().rowwise().norm());
}

double LeastSquares::residual_at(const Vector& coefficients) const {
  Vector misfit = y;
  for (Index j = 0; j < size(); ++j) misfit.head(j + 1) -= coefficients[j] * triangle->r.col(j).head(j + 1);
  return std::hypot(misfit.norm(), residual);
}

}  // namespace fastsindy
