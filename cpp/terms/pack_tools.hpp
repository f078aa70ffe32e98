// The lane-wise comparisons, bit operations and polynomials that the elementary functions are made of.
#pragma once

#include <array>

#include "support/simd.hpp"

namespace fastsindy::math {

EIGEN_ALWAYS_INLINE Pack all(double x) { return Pack::all(x); }

// A mask has all the bits of a lane set, or none. A comparison with NaN is false.
EIGEN_ALWAYS_INLINE Pack less(Pack a, Pack b) { return {packets::pcmp_lt(a.value, b.value)}; }
EIGEN_ALWAYS_INLINE Pack at_most(Pack a, Pack b) { return {packets::pcmp_le(a.value, b.value)}; }
EIGEN_ALWAYS_INLINE Pack both(Pack a, Pack b) { return {packets::pand(a.value, b.value)}; }
EIGEN_ALWAYS_INLINE Pack between(double low, Pack x, double high) {
  return both(at_most(all(low), x), at_most(x, all(high)));
}
EIGEN_ALWAYS_INLINE Pack select(Pack mask, Pack yes, Pack no) {
  return {packets::pselect(mask.value, yes.value, no.value)};
}
EIGEN_ALWAYS_INLINE bool every(Pack mask) { return both(mask, all(1)).sum() == kLanes; }

EIGEN_ALWAYS_INLINE Pack abs(Pack x) { return {packets::pabs(x.value)}; }
// For a `size` that is not negative.
EIGEN_ALWAYS_INLINE Pack with_sign_of(Pack x, Pack size) {
  return {packets::por(both(x, all(-0.0)).value, size.value)};
}

// The whole number nearest to a·b, which must be below 2^51 in size.
EIGEN_ALWAYS_INLINE Pack rounded_product(Pack a, Pack b) {
  const Pack no_fraction = all(0x1.8p52);
  return multiply_add(a, b, no_fraction) - no_fraction;
}

// Σ coefficients[i] x^i.
template <std::size_t Size>
EIGEN_ALWAYS_INLINE Pack polynomial(Pack x, const std::array<double, Size>& coefficients) {
  Pack sum = all(coefficients.back());
  FASTSINDY_UNROLL
  for (std::size_t i = 2; i <= Size; ++i) sum = multiply_add(sum, x, all(coefficients[Size - i]));
  return sum;
}

// 1/n! for n = first, first + step, ..., each times `ratio` more than the one before.
template <std::size_t Size>
constexpr std::array<double, Size> taylor_series(int first, int step, double ratio) {
  std::array<double, Size> series{};
  double factorial = 1;
  double factor = 1;
  int n = 1;
  for (int wanted = first; double& coefficient : series) {
    while (n < wanted) factorial *= ++n;
    coefficient = factor / factorial;
    factor *= ratio;
    wanted += step;
  }
  return series;
}

}  // namespace fastsindy::math
