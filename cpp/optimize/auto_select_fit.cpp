#include "optimize/auto_select_fit.hpp"

#include <utility>

namespace fastsindy::selection {
namespace {

// Removes from `vector` its part in the span of an orthonormal basis, and returns that part's coordinates.
// The second pass is what makes Gram-Schmidt as accurate as reflections.
Vector project_out(const MatrixView& basis, Eigen::Ref<Vector> vector) {
  Vector coordinates = Vector::Zero(basis.cols());
  for (int pass = 0; pass < 2; ++pass) {
    for (Index i = 0; i < basis.cols(); ++i) {
      const double part = basis.col(i).dot(vector);
      vector -= part * basis.col(i);
      coordinates[i] += part;
    }
  }
  return coordinates;
}

}  // namespace

Terms::Terms(const UnitTriangle& triangle)
    : columns(triangle.r), gram(count(), count()), inverse(triangle.inverse()) {
  constexpr Index kPanel = 64;
  for (Index first = 0; first < count(); first += kPanel) {
    triangle.checkpoint();
    const Index end = std::min(first + kPanel, count());
    const auto right = columns.block(0, first, end, count() - first);
    gram.block(first, first, count() - first, end - first).noalias() =
        right.transpose() * right.leftCols(end - first);
  }
  gram.triangularView<Eigen::StrictlyUpper>() = gram.transpose();
}

Target::Target(const Terms& candidates, Vector in_span, double unreachable)
    : terms(candidates),
      column(std::move(in_span)),
      least_rss(unreachable),
      overlap(terms.columns.transpose() * column) {}

SubsetFit::SubsetFit(const Target& target, Indices chosen)
    : subset(std::move(chosen)),
      basis(target.terms.count(), size()),
      inverse(Matrix::Zero(size(), size())),
      residual(target.column) {
  for (Index i = 0; i < size(); ++i) {
    basis.col(i) = target.terms.columns.col(subset[i]);
    const Vector coordinates = project_out(basis.leftCols(i), basis.col(i));
    const double length = basis.col(i).norm();
    basis.col(i) /= length;
    inverse.col(i).head(i).noalias() = inverse.topLeftCorner(i, i) * (coordinates / -length);
    inverse(i, i) = 1 / length;
  }
  coefficients = inverse * project_out(basis, residual);
  rss = target.least_rss + residual.squaredNorm();
}

Neighbours::Neighbours(const Target& target, const SubsetFit& fit) {
  const Terms& terms = target.terms;
  Matrix overlaps(terms.count(), fit.size());
  for (Index i = 0; i < fit.size(); ++i) overlaps.col(i) = terms.gram.col(fit.subset[i]);
  Matrix coordinates = overlaps * fit.inverse;
  novelty = terms.gram.diagonal() - coordinates.rowwise().squaredNorm();
  pull = target.overlap - coordinates * (fit.basis.transpose() * target.column);

  // Inner products cancel for a term that lies almost in the subset's span, so its column is projected.
  for (const Index term : fit.subset) novelty[term] = 1;
  const double cancelled = 1e-12 * fit.inverse.norm();
  for (Index term = 0; term < terms.count(); ++term) {
    if (novelty[term] > cancelled) continue;
    Vector rest = terms.columns.col(term);
    coordinates.row(term) = project_out(fit.basis, rest);
    novelty[term] = rest.squaredNorm();
    pull[term] = rest.dot(fit.residual);
  }
  for (const Index term : fit.subset) novelty[term] = 0;

  regression = fit.inverse * coordinates.transpose();
  uniqueness = fit.inverse.rowwise().norm().cwiseInverse();
  signal = fit.coefficients.cwiseProduct(uniqueness);
}

}  // namespace fastsindy::selection
