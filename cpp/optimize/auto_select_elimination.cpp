#include "optimize/auto_select_elimination.hpp"

#include <algorithm>
#include <limits>

namespace fastsindy::selection {
namespace {

// A fit whose coefficients are inverse · coordinates, where the coordinates are the target's in some
// orthonormal basis of the subset's span.
class ShrinkingFit {
 public:
  ShrinkingFit(const Target& target, Indices start) : subset(std::move(start)) {
    const auto size = static_cast<Index>(subset.size());
    if (size == 0 || subset.back() == size - 1) {
      inverse_ = target.terms.inverse.topLeftCorner(size, size);
      coordinates_ = target.column.head(size);
      rss = target.least_rss + target.column.tail(target.column.size() - size).squaredNorm();
    } else {
      const SubsetFit fit(target, subset);
      inverse_ = fit.inverse;
      coordinates_ = fit.basis.transpose() * target.column;
      rss = fit.rss;
    }
  }

  Vector losses_of_dropping() const { return losses(active(), coordinates_.head(active().cols())); }

  static Vector losses(const MatrixView& inverse, const VectorView& coordinates) {
    Vector lengths = Vector::Zero(inverse.rows());
    for (Index j = 0; j < inverse.cols(); ++j) lengths += inverse.col(j).cwiseAbs2();
    return (inverse * coordinates).cwiseAbs2().cwiseQuotient(lengths);
  }

  // Reflects the basis so that its last vector is the one that only this term reaches, then discards it.
  void drop(Index place) {
    const Index size = active().cols();
    const Index last = size - 1;
    Vector normal = active().row(place).normalized();
    normal[last] += normal[last] < 0 ? -1 : 1;
    const double scale = 1 / std::abs(normal[last]);
    coordinates_.head(size) -= scale * normal.dot(coordinates_.head(size)) * normal;
    const Vector along = scale * (active() * normal);
    for (Index j = 0; j < last; ++j) inverse_.col(j).head(size) -= normal[j] * along;
    rss += coordinates_[last] * coordinates_[last];
    inverse_.row(place).head(last) = inverse_.row(last).head(last);
    subset[place] = subset[last];
    subset.pop_back();
  }

  Indices subset;
  double rss;

 private:
  MatrixView active() const {
    const auto size = static_cast<Index>(subset.size());
    return inverse_.topLeftCorner(size, size);
  }

  Matrix inverse_;
  Vector coordinates_;
};

// Elimination takes cubic time, so of many terms only those that matter most in a joint fit take part.
Indices shortlist(const Target& target, const Criterion& criterion, int complexity) {
  constexpr std::size_t kMany = 160;
  constexpr Index kShortlist = 48;
  Indices subset;
  for (Index term = 0; term < target.terms.count(); ++term) {
    const bool offered = criterion.complexity[term] <= complexity && std::isfinite(criterion.prices[term]);
    if (offered || criterion.kept[term]) subset.push_back(term);
  }
  if (subset.size() <= kMany) return subset;

  const Index end = subset.back() + 1;
  const Vector losses =
      ShrinkingFit::losses(target.terms.inverse.topLeftCorner(end, end), target.column.head(end));
  std::ranges::sort(subset, std::greater{}, [&](Index term) {
    return criterion.kept[term] ? std::numeric_limits<double>::infinity() : losses[term];
  });
  subset.resize(std::min<std::size_t>(subset.size(), kShortlist + criterion.kept.count()));
  std::ranges::sort(subset);
  return subset;
}

}  // namespace

Indices eliminate(const Target& target, const Criterion& criterion, int complexity) {
  ShrinkingFit fit(target, shortlist(target, criterion, complexity));
  Indices best = criterion.smallest();
  double least_cost = std::numeric_limits<double>::infinity();
  double refunded = 0;
  while (true) {
    const auto size = static_cast<Index>(fit.subset.size());
    const double cost = criterion.misfit(fit.rss) - refunded;
    if (size <= criterion.most_terms && cost < least_cost) {
      least_cost = cost;
      best = fit.subset;
    }
    // To first order in the loss; a large loss is compared as if it were small, which keeps their order.
    const Vector losses = fit.losses_of_dropping() * (criterion.evidence / (fit.rss + criterion.floor));
    Index weakest = size;
    double least_change = std::numeric_limits<double>::infinity();
    for (Index place = 0; place < size; ++place) {
      const double change = losses[place] - criterion.prices[fit.subset[place]];
      if (criterion.kept[fit.subset[place]] || !(change < least_change)) continue;
      least_change = change;
      weakest = place;
    }
    if (weakest == size) break;
    refunded += criterion.prices[fit.subset[weakest]];
    fit.drop(weakest);
  }
  std::ranges::sort(best);
  return best;
}

}  // namespace fastsindy::selection
