#include "support/table.hpp"

#include <algorithm>

#include "support/simd.hpp"

namespace fastsindy {
namespace {

// With the width known, the compiler turns this loop into vector loads and shuffles.
template <class Scalar, Index Width>
void split_packed(const char* __restrict from, Index count, double* __restrict out, Index stride) {
  constexpr Index kSize = sizeof(Scalar);
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
  for (Index i = 0; i < count; ++i) {
    FASTSINDY_UNROLL
    for (Index j = 0; j < Width; ++j)
      out[j * stride + i] = Table::read<Scalar>(from + (i * Width + j) * kSize);
  }
}

template <class Scalar>
void copy_as(const Table& table, Index first, Index count, double* out, Index stride) {
  constexpr Index kSize = sizeof(Scalar);
  const char* from = table.data + first * table.row_stride;
  if (table.row_stride == kSize) {
    for (Index j = 0; j < table.columns; ++j) {
      split_packed<Scalar, 1>(from + j * table.column_stride, count, out + j * stride, stride);
    }
    return;
  }
  if (table.column_stride == kSize && table.row_stride == table.columns * kSize) {
    if (table.columns == 2) return split_packed<Scalar, 2>(from, count, out, stride);
    if (table.columns == 3) return split_packed<Scalar, 3>(from, count, out, stride);
    if (table.columns == 4) return split_packed<Scalar, 4>(from, count, out, stride);
  }
  constexpr Index kRowsInCache = 64;
  for (Index start = 0; start < count; start += kRowsInCache) {
    const Index stop = std::min(count, start + kRowsInCache);
    for (Index j = 0; j < table.columns; ++j) {
      for (Index i = start; i < stop; ++i) {
        out[j * stride + i] = Table::read<Scalar>(from + i * table.row_stride + j * table.column_stride);
      }
    }
  }
}

}  // namespace

void Table::copy_rows(Index first, Index count, double* out, Index stride) const {
  if (!present()) return;
  (single_precision ? copy_as<float> : copy_as<double>)(*this, first, count, out, stride);
}

}  // namespace fastsindy
