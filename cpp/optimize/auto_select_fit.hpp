// Least squares on a subset of the terms, and what adding, dropping or swapping one term would make of it.
#pragma once

#include "optimize/triangle.hpp"

namespace fastsindy::selection {

// Independent terms, which equations can share.
struct Terms {
  explicit Terms(const UnitTriangle& triangle);

  Index count() const { return columns.cols(); }

  Matrix columns;  // upper triangular, each of about unit length
  Matrix gram;
  Matrix inverse;
};

struct Target {
  Target(const Terms& candidates, Vector in_span, double unreachable);

  const Terms& terms;
  Vector column;
  double least_rss;  // the squared residual that no term can lower
  Vector overlap;    // its inner product with each term
};

struct SubsetFit {
  SubsetFit(const Target& target, Indices chosen);

  Index size() const { return static_cast<Index>(subset.size()); }

  Indices subset;
  Matrix basis;  // Q and T⁻¹, where the chosen columns are QT
  Matrix inverse;
  Vector coefficients;
  Vector residual;
  double rss;
};

// Below, `term` counts among all the terms and `place` within the fit's subset.
struct Neighbours {
  Neighbours(const Target& target, const SubsetFit& fit);

  bool can_add(Index term) const { return novelty[term] > 0; }
  double gain_of_adding(Index term) const { return pull[term] * pull[term] / novelty[term]; }
  double loss_of_dropping(Index place) const { return signal[place] * signal[place]; }
  double loss_of_swapping(Index place, Index term) const {
    const double freed = regression(place, term) * uniqueness[place];
    const double new_pull = pull[term] + freed * signal[place];
    return loss_of_dropping(place) - new_pull * new_pull / (novelty[term] + freed * freed);
  }

  Matrix regression;  // of each term on the subset
  Vector novelty;     // the squared length of what that leaves of the term; 0 within the subset
  Vector pull;        // its inner product with the residual
  Vector uniqueness;  // the length of what the other chosen terms leave of each
  Vector signal;      // the target's component along that
};

}  // namespace fastsindy::selection
