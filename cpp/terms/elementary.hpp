// Functions of whole columns. Each works in packs, so it may read and write on to the end of the last one.
#pragma once

#include "support/simd.hpp"
#include "terms/program.hpp"

namespace fastsindy {

template <class Function, class... Columns>
EIGEN_ALWAYS_INLINE void fill_column(double* out, Index rows, Function function, Columns... columns) {
  for (Index i = 0; i < rows; i += kLanes) function(Pack::load(columns + i)...).store(out + i);
}

// For kMin to kAtan2, and for kAbs onwards, which ignore `y`. Good to a few units in the last place.
void fill_elementary(Op op, const double* x, const double* y, Index rows, double* out);

void fill_sin_and_cos(const double* angles, Index rows, double* sines, double* cosines);

}  // namespace fastsindy
