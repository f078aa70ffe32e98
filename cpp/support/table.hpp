// A caller's two-dimensional array, read in place.
#pragma once

#include <cstring>

#include "support/types.hpp"

namespace fastsindy {

// Float64 or float32 values at any byte strides. Owns nothing. A table without columns stands for "absent".
struct Table {
  const char* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_stride = 0;
  Index column_stride = 0;
  bool single_precision = false;

  bool present() const { return columns > 0; }

  double operator()(Index row, Index column) const {
    const char* address = data + row * row_stride + column * column_stride;
    return single_precision ? read<float>(address) : read<double>(address);
  }

  // Writes rows [first, first + count) of column j to out + j·stride, and nothing beyond them.
  void copy_rows(Index first, Index count, double* out, Index stride) const;

  template <class Scalar>
  static double read(const char* address) {
    Scalar value;
    std::memcpy(&value, address, sizeof value);
    return value;
  }
};

}  // namespace fastsindy
