#include "reduce/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "reduce/products.hpp"

namespace fastsindy {
namespace {

// Entry (i, j) of the result needs the inner product of columns i and j above row i. Rows are finished a
// stripe at a time, so that nearly all of it is a tile of products over whole packs.
constexpr Index kStripeRows = 8;
constexpr int kStripeLeft = 4;
constexpr int kStripeRight = kRegisters == 32 ? 4 : 2;
constexpr Index kBandRows = 8 * kStripeRows;  // finished between two meetings of the threads
constexpr Index kTaskColumns = 32;

// Finishes the rows of the stripe at `top` in `Columns` columns that lie right of it.
template <int Columns>
void solve_stripe(Matrix& a, Index top, Index first, const Vector& reciprocals) {
  const Index height = std::min(kStripeRows, a.rows() - top);
  const double* left[kStripeRows];
  const double* right[Columns];
  for (Index i = 0; i < kStripeRows; ++i) left[i] = &a(0, top + std::min(i, height - 1));
  for (Index c = 0; c < Columns; ++c) right[c] = &a(0, first + c);
  double known[kStripeRows][Columns];
  for (Index i = 0; i < kStripeRows; i += kStripeLeft)
    inner_products<kStripeLeft, Columns>(left + i, right, top, known[i]);
  for (Index i = 0; i < height; ++i) {
    double entries[Columns];
    FASTSINDY_UNROLL
    for (Index c = 0; c < Columns; ++c)
      entries[c] = (a(top + i, first + c) - known[i][c]) * reciprocals[top + i];
    for (Index below = i + 1; below < height; ++below) {
      const double coupling = left[below][top + i];
      FASTSINDY_UNROLL
      for (Index c = 0; c < Columns; ++c) known[below][c] += coupling * entries[c];
    }
    FASTSINDY_UNROLL
    for (Index c = 0; c < Columns; ++c) a(top + i, first + c) = entries[c];
  }
}

void solve_stripes(Matrix& a, Index top, Index bottom, Index first, Index stop, const Vector& reciprocals) {
  for (; top < bottom; top += kStripeRows) {
    Index j = first;
    for (; j + kStripeRight <= stop; j += kStripeRight) solve_stripe<kStripeRight>(a, top, j, reciprocals);
    for (; j < stop; ++j) solve_stripe<1>(a, top, j, reciprocals);
  }
}

bool factor_diagonal(Matrix& a, Index top, Index bottom, Vector& reciprocals) {
  for (Index j = top; j < bottom; ++j) {
    for (Index i = top; i <= j; ++i) {
      const double rest = a(i, j) - a.col(i).head(i).dot(a.col(j).head(i));
      if (i == j && !(rest > 0)) return false;
      a(i, j) = i == j ? std::sqrt(rest) : rest * reciprocals[i];
    }
    reciprocals[j] = 1 / a(j, j);
  }
  return true;
}

}  // namespace

bool cholesky_in_place(Matrix& products, Execution& execution) {
  Vector reciprocals(products.rows());
  for (Index band = 0; band < products.rows(); band += kBandRows) {
    const Index band_end = std::min(band + kBandRows, products.rows());
    for (Index top = band; top < band_end; top += kStripeRows) {
      const Index bottom = std::min(top + kStripeRows, band_end);
      if (!factor_diagonal(products, top, bottom, reciprocals)) return false;
      solve_stripes(products, top, bottom, bottom, band_end, reciprocals);
    }
    const Index rest = products.cols() - band_end;
    const auto operations = static_cast<double>(4 * rest * kBandRows * band_end);
    execution.parallel_for(ceil_div(rest, kTaskColumns), operations, [&](Index task) {
      const Index first = band_end + task * kTaskColumns;
      solve_stripes(products, band, band_end, first, std::min(first + kTaskColumns, products.cols()),
                    reciprocals);
    });
  }
  return true;
}

}  // namespace fastsindy
