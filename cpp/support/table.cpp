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

// Transposes squares of kLanes rows, each of adjacent values, and returns how many rows that covered. A row
// narrower than a pack is read on into the next one, so such rows must be packed and the last is left out.
template <class Scalar>
Index split_in_squares(const Table& table, const char* from, Index count, double* out, Index stride) {
  constexpr Index kSize = sizeof(Scalar);
  const Index columns = table.columns;
  const Index row_stride = table.row_stride;
  const Index width = std::min(columns, kLanes);
  if (width < kLanes && (row_stride != columns * kSize || 2 * width < kLanes)) return 0;
  const Index covered = (width < kLanes ? count - 1 : count) / kLanes * kLanes;
  for (Index i = 0; i < covered; i += kLanes) {
    for (Index next = 0; next < columns; next += kLanes) {
      const Index j = std::min(next, columns - width);
      Pack rows[kLanes];
      Pack lanes[kLanes];
      FASTSINDY_UNROLL
      for (Index k = 0; k < kLanes; ++k) {
        double values[kLanes];
        const char* row = from + (i + k) * row_stride + j * kSize;
        for (Index c = 0; c < kLanes; ++c) values[c] = Table::read<Scalar>(row + c * kSize);
        rows[k] = Pack::load(values);
      }
      transpose(rows, lanes);
      FASTSINDY_UNROLL
      for (Index k = 0; k < kLanes; ++k) {
        if (k < width) lanes[k].store(out + (j + k) * stride + i);
      }
    }
  }
  return covered;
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
  const Index done =
      table.column_stride == kSize ? split_in_squares<Scalar>(table, from, count, out, stride) : 0;
  for (Index start = done; start < count; start += kRowsInCache) {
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
