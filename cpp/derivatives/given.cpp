#include "derivatives/given.hpp"

#include <Eigen/LU>
#include <cmath>
#include <utility>

#include "rows/stencil.hpp"

namespace fastsindy {
namespace {

Table table_of_block(const MatrixView& block) {
  constexpr auto kBytes = static_cast<Index>(sizeof(double));
  return {reinterpret_cast<const char*>(block.data()), block.rows(), block.cols(), kBytes,
          block.outerStride() * kBytes};
}

}  // namespace

Vector given_truncation(const Sample& sample, const Probe& so_far) {
  constexpr Stencil kFine{3, 6};
  const Index states = sample.states;
  StencilWindow fine(kFine, states, kRunLength);
  StencilWindow coarse({1, 2}, states, kRunLength);
  Block slopes(kRunLength, 3 * states);

  // Inner products of: a constant, the fine derivative, the leading errors of a central and of a one-sided
  // difference, and the target.
  using Products = Eigen::Matrix<double, 5, 5>;
  std::vector<Products> products(states, Products::Zero());
  Index row = 0;
  for (const Site& site : sample.sites) {
    const Index first = std::exchange(row, row + site.size());
    const Index count = site.run - 2 * kFine.half_width;
    if (count < 1) continue;
    Segment run;
    run.x = table_of_block(sample.values.block(first, 0, site.run, states));
    if (!sample.even) run.times = table_of_block(sample.times.segment(first, site.run));
    run.step = sample.times[first + site.run - 1] / static_cast<double>(site.run - 1);
    fine.load(run, kFine.half_width, count);
    coarse.load(run, kFine.half_width, count);
    fine.differentiate(1, slopes.column(0), slopes.stride());
    coarse.differentiate(1, slopes.column(states), slopes.stride());
    coarse.differentiate(2, slopes.column(2 * states), slopes.stride());
    const auto targets = sample.values.rightCols(states).middleRows(first + kFine.half_width, count);
    for (Index j = 0; j < states; ++j) {
      for (Index i = 0; i < count; ++i) {
        const double slope = slopes.column(j)[i];
        const Eigen::Vector<double, 5> entry(1, slope, slopes.column(states + j)[i] - slope,
                                             slopes.column(2 * states + j)[i] * run.step / 2, targets(i, j));
        products[j] += entry * entry.transpose();
      }
    }
  }

  Vector truncation = Vector::Zero(states);
  for (Index j = 0; j < states; ++j) {
    const Products& sums = products[j];
    const Eigen::Matrix4d inverse = sums.topLeftCorner<4, 4>().inverse();
    const Eigen::Vector4d fit = inverse * sums.col(4).head<4>();
    const double variance = std::max(sums(4, 4) - fit.dot(sums.col(4).head<4>()), 0.0) / sums(0, 0);
    const auto amount = [&](Index k) {
      const bool clear =
          fit[k] * fit[k] > 25 * variance * inverse(k, k) && std::abs(fit[k]) > 0.2 * std::abs(fit[1]);
      return clear && variance < 0.01 ? std::abs(fit[k] / fit[1]) : 0;
    };
    // The bound is a 15-sample moving slope's; collinear columns, as of a pure exponential, can give
    // anything.
    truncation[j] = std::min(amount(2), 40.0) * so_far.truncation(0, j);
    if (amount(3) > 0.5 && amount(3) < 2 && so_far.smooth[j])
      truncation[j] += std::sqrt(sums(3, 3) / sums(1, 1));
  }
  return truncation;
}

}  // namespace fastsindy
