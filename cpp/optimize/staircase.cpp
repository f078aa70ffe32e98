#include "optimize/staircase.hpp"

#include <algorithm>
#include <cmath>

#include "support/simd.hpp"

namespace fastsindy {
namespace {

// A few columns stored row by row. Reflections then need no sums across a register, however short they are,
// and the panel stays in cache while every earlier reflection passes over it.
constexpr Index kStairWidth = 4 * kLanes;
using StairPanel = Eigen::Matrix<double, Eigen::Dynamic, kStairWidth, Eigen::RowMajor>;

// I − vvᵀ, on the rows from `first`.
struct StairReflection {
  Index first;
  Vector v;
};

template <int Packs>
void reflect_packs(const StairReflection& reflection, double* top) {
  const Index length = reflection.v.size();
  const double* v = reflection.v.data();
  Pack sums[Packs];
  for (Pack& sum : sums) sum = Pack::all(0);
  for (Index i = 0; i < length; ++i) {
    FASTSINDY_UNROLL
    for (Index k = 0; k < Packs; ++k) {
      sums[k] = multiply_add(Pack::all(v[i]), Pack::load(top + i * kStairWidth + k * kLanes), sums[k]);
    }
  }
  for (Pack& sum : sums) sum = -sum;
  for (Index i = length - 1; i >= 0; --i) {
    const Pack weight = Pack::all(v[i]);
    FASTSINDY_UNROLL
    for (Index k = 0; k < Packs; ++k) {
      double* entries = top + i * kStairWidth + k * kLanes;
      multiply_add(weight, sums[k], Pack::load(entries)).store(entries);
    }
  }
}

// Reflects the panel's columns from `begin` to `end`, and perhaps others.
void reflect_panel(const StairReflection& reflection, StairPanel& panel, Index begin, Index end) {
  double* top = &panel(reflection.first, 0);
  const Index pack = begin / kLanes;
  if (end <= (pack + 1) * kLanes) {
    reflect_packs<1>(reflection, top + pack * kLanes);
  } else {
    reflect_packs<kStairWidth / kLanes>(reflection, top);
  }
}

void load_panel(std::span<const ShortColumn> columns, Index rows, StairPanel& panel) {
  if (std::ssize(columns) <= kLanes) {
    panel.topLeftCorner(rows, kLanes).setZero();
  } else {
    panel.topRows(rows).setZero();
  }
  for (Index j = 0; j < std::ssize(columns); ++j) {
    for (Index i = 0; i < std::ssize(columns[j]); ++i) panel(i, j) = columns[j][i];
  }
}

Index tallest(std::span<const ShortColumn> columns) {
  Index height = 0;
  for (const ShortColumn& column : columns) height = std::max<Index>(height, std::ssize(column));
  return height;
}

}  // namespace

Triangulation triangulate(std::span<const ShortColumn> columns, Index terms, double tolerance,
                          Execution& execution) {
  const Index targets = std::ssize(columns) - terms;
  Triangulation result{{}, Matrix::Zero(terms, terms), Matrix(), Vector(targets)};
  result.independent.reserve(terms);
  std::vector<StairReflection> reflections;
  reflections.reserve(terms);
  StairPanel panel(tallest(columns), kStairWidth);
  Index rank = 0;
  Index height = 0;  // of the tallest term so far

  for (Index start = 0; start < std::ssize(columns); start += kStairWidth) {
    if (start > 0) execution.checkpoint();
    const Index width = std::min(kStairWidth, std::ssize(columns) - start);
    const Index rows = std::max(height, tallest(columns.subspan(start, width)));
    load_panel(columns.subspan(start, width), rows, panel);
    for (const StairReflection& reflection : reflections) reflect_panel(reflection, panel, 0, width);

    for (Index j = 0; j < width; ++j) {
      const auto column = panel.col(j);
      if (start + j >= terms) {
        const Index target = start + j - terms;
        if (target == 0) result.y.resize(rank, targets);
        result.y.col(target) = column.head(rank);
        result.residual[target] = column.segment(rank, rows - rank).norm();
        continue;
      }
      height = std::max<Index>(height, std::ssize(columns[start + j]));
      Vector v = column.segment(rank, height - rank);
      const double norm = v.norm();
      if (norm <= tolerance) continue;
      result.r.col(rank).head(rank) = column.head(rank);
      result.r(rank, rank) = v[0];
      if (v.size() > 1) {
        result.r(rank, rank) = -std::copysign(norm, v[0]);
        v[0] -= result.r(rank, rank);
        v *= 1 / std::sqrt(norm * std::abs(v[0]));
        reflections.push_back({rank, std::move(v)});
        if (j + 1 < width) reflect_panel(reflections.back(), panel, j + 1, width);
      }
      result.independent.push_back(start + j);
      ++rank;
    }
  }
  if (rank < terms) result.r = result.r.topLeftCorner(rank, rank).eval();
  return result;
}

}  // namespace fastsindy
