// The weights that turn samples into a derivative, for one snapshot (Real = double) or a pack of them.
#pragma once

#include <type_traits>
#include <utility>

#include "support/simd.hpp"

namespace fastsindy {

template <class Real>
Real uniform(double value) {
  if constexpr (std::is_same_v<Real, Pack>) {
    return Pack::all(value);
  } else {
    return value;
  }
}

// Differentiates the interpolating polynomial at nodes[at], which is 0, in barycentric form. The weight of
// that node is left 0, because the weights are applied to differences from its sample.
template <class Real>
void interpolating_weights(const Real* nodes, Index count, Index at, int derivative, Real* weights) {
  const Real one = uniform<Real>(1);
  Real total = uniform<Real>(0);
  for (Index j = 0; j < count; ++j) {
    weights[j] = uniform<Real>(0);
    if (j == at) continue;
    Real above = one;
    Real below = nodes[j];
    for (Index k = 0; k < count; ++k) {
      if (k == j || k == at) continue;
      above = above * nodes[k];
      below = below * (nodes[k] - nodes[j]);
    }
    weights[j] = above / below;
    total = total + weights[j];
  }
  if (derivative == 1) return;
  for (Index j = 0; j < count; ++j) {
    if (j != at) weights[j] = uniform<Real>(2) * weights[j] * (one / nodes[j] - total);
  }
}

// The least-squares polynomial's value or derivative at 0, through the polynomials that are orthogonal on the
// nodes. `scratch` holds 2·count values.
template <class Real>
void smoothing_weights(const Real* nodes, Index count, Index degree, int derivative, Real* weights,
                       Real* scratch) {
  const Real zero = uniform<Real>(0);
  Real* current = scratch;
  Real* previous = scratch + count;
  for (Index i = 0; i < count; ++i) {
    weights[i] = previous[i] = zero;
    current[i] = uniform<Real>(1);
  }
  struct Derivatives {
    Real value, first, second;
  };
  Derivatives now{uniform<Real>(1), zero, zero};
  Derivatives before{zero, zero, zero};
  Real previous_square = uniform<Real>(1);
  for (Index k = 0; k <= degree; ++k) {
    Real square = zero;
    Real moment = zero;
    for (Index i = 0; i < count; ++i) {
      square = square + current[i] * current[i];
      moment = moment + current[i] * current[i] * nodes[i];
    }
    const Real share = (derivative == 0 ? now.value : (derivative == 1 ? now.first : now.second)) / square;
    const Real centre = moment / square;
    const Real ratio = square / previous_square;
    for (Index i = 0; i < count; ++i) {
      weights[i] = weights[i] + share * current[i];
      previous[i] = (nodes[i] - centre) * current[i] - ratio * previous[i];
    }
    std::swap(current, previous);
    before = std::exchange(now, {zero - centre * now.value - ratio * before.value,
                                 now.value - centre * now.first - ratio * before.first,
                                 now.first + now.first - centre * now.second - ratio * before.second});
    previous_square = square;
  }
}

}  // namespace fastsindy
