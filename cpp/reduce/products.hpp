// The register-tiled inner products that both reductions spend their time in.
#pragma once

#include <algorithm>

#include "support/simd.hpp"

namespace fastsindy {

// Sets sums[a·Right + b] to the lane-wise sum of left[a][i]·right[b][i] over `rows`, a multiple of kLanes.
template <int Left, int Right>
EIGEN_ALWAYS_INLINE void lane_products(const double* const* left, const double* const* right, Index rows,
                                       Pack* sums) {
  // A small tile keeps several copies of each sum, or it would wait on the latency of its multiply-adds.
  constexpr int kSums = Left * Right;
  constexpr int kCopies = kSums <= 2 ? 4 : kSums <= 6 ? 2 : 1;
  Pack copies[kCopies][kSums];
  FASTSINDY_UNROLL
  for (int k = 0; k < kCopies * kSums; ++k) copies[k / kSums][k % kSums] = Pack::all(0);
  const auto add_row = [&](Index row, int copy) FASTSINDY_INLINE_LAMBDA {
    Pack x[Left];
    FASTSINDY_UNROLL
    for (int a = 0; a < Left; ++a) x[a] = in_register(Pack::load(left[a] + row));
    FASTSINDY_UNROLL
    for (int b = 0; b < Right; ++b) {
      const Pack y = in_register(Pack::load(right[b] + row));
      FASTSINDY_UNROLL
      for (int a = 0; a < Left; ++a)
        copies[copy][a * Right + b] = multiply_add(x[a], y, copies[copy][a * Right + b]);
    }
  };
  Index row = 0;
  if constexpr (kCopies > 1) {
    for (; row + kCopies * kLanes <= rows; row += kCopies * kLanes) {
      FASTSINDY_UNROLL
      for (int copy = 0; copy < kCopies; ++copy) add_row(row + copy * kLanes, copy);
    }
  }
  for (; row < rows; row += kLanes) add_row(row, 0);
  FASTSINDY_UNROLL
  for (int k = 0; k < kSums; ++k) {
    sums[k] = copies[0][k];
    FASTSINDY_UNROLL
    for (int copy = 1; copy < kCopies; ++copy) sums[k] = sums[k] + copies[copy][k];
  }
}

// The same products summed across lanes, as ceil(Left·Right / kLanes) packs padded with zeros.
template <int Left, int Right>
EIGEN_ALWAYS_INLINE void packed_products(const double* const* left, const double* const* right, Index rows,
                                         Pack* products) {
  constexpr Index kSums = Index{Left} * Right;
  constexpr Index kPacks = ceil_div(kSums, kLanes);
  Pack sums[kPacks * kLanes];
  lane_products<Left, Right>(left, right, rows, sums);
  FASTSINDY_UNROLL
  for (Index k = kSums; k < kPacks * kLanes; ++k) sums[k] = Pack::all(0);
  FASTSINDY_UNROLL
  for (Index k = 0; k < kPacks; ++k) products[k] = lane_sums(sums + k * kLanes);
}

// The same products as exactly Left·Right numbers.
template <int Left, int Right>
EIGEN_ALWAYS_INLINE void inner_products(const double* const* left, const double* const* right, Index rows,
                                        double* products) {
  constexpr Index kSums = Index{Left} * Right;
  Pack packs[kSums];
  if constexpr (kSums % kLanes == 0) {
    packed_products<Left, Right>(left, right, rows, packs);
    FASTSINDY_UNROLL
    for (Index k = 0; k < kSums / kLanes; ++k) packs[k].store(products + k * kLanes);
  } else {
    lane_products<Left, Right>(left, right, rows, packs);
    FASTSINDY_UNROLL
    for (Index k = 0; k < kSums; ++k) products[k] = packs[k].sum();
  }
}

}  // namespace fastsindy
