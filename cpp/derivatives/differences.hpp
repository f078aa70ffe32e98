// How fast the differences of a sample shrink with their order.
#pragma once

#include "derivatives/sample.hpp"

namespace fastsindy {

// The factor by which the k-th difference multiplies the variance of white noise: C(2k, k).
double difference_gain(Index k);

inline constexpr Index kRoughnessOrder = 6;

// An expression for the `count` sixth differences that start at x[0], x[1]...
inline auto sixth_differences(const double* x, Index count) {
  const auto from = [&](Index i) { return Eigen::ArrayXd::Map(x + i, count); };
  return from(0) + from(6) - 6 * (from(1) + from(5)) + 15 * (from(2) + from(4)) - 20 * from(3);
}

// Row k, from 1 to 12, holds each column's mean square k-th difference over its noise gain, so that white
// noise gives its variance in every row. Row 0 holds ones, and orders with too few differences are left out.
// On an uneven grid these are divided differences.
Matrix difference_levels(const Sample& sample);

}  // namespace fastsindy
