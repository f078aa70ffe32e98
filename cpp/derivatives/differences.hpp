// How fast the differences of a sample shrink with their order.
#pragma once

#include "derivatives/sample.hpp"

namespace fastsindy {

// The factor by which the k-th difference multiplies the variance of white noise: C(2k, k).
double difference_gain(Index k);

// Row k, from 1 to 12, holds each column's mean square k-th difference over its noise gain, so that white
// noise gives its variance in every row. Row 0 holds ones, and orders with too few differences are left out.
// On an uneven grid these are divided differences.
Matrix difference_levels(const Sample& sample);

}  // namespace fastsindy
