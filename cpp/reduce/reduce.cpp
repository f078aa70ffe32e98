#include "reduce/reduce.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reduce/cholesky.hpp"
#include "reduce/householder.hpp"
#include "reduce/merge.hpp"
#include "reduce/moments.hpp"

namespace fastsindy {
namespace {

struct ReadBlock {
  std::span<double* const> columns;
  Index first;
  Index rows;  // padded with zeros to whole packs
  Lookahead& lookahead;
};

// Calls consume(ReadBlock) for the blocks of one of `shares` consecutive shares of the rows.
template <class Consume>
void for_each_block(const Rows& rows, Index share, Index shares, Index block_rows, Execution& execution,
                    const Consume& consume) {
  const Index start = rows.count() * share / shares;
  const Index stop = rows.count() * (share + 1) / shares;
  if (start == stop) return;
  constexpr double kOperationsPerCheckpoint = 4e6;
  const auto width = static_cast<double>(rows.terms() + rows.targets());
  const double rows_per_checkpoint = kOperationsPerCheckpoint / (rows.operations_per_row() + width * width);
  const auto reader = rows.reader(std::min(block_rows, round_up(stop - start, kLanes)));
  Index unreported = 0;
  for (Index first = start; first < stop; first += block_rows) {
    const Index count = std::min(block_rows, stop - first);
    const Index padded = round_up(count, kLanes);
    const auto columns = reader->read(first, count);
    if (padded > count) {
      for (double* column : columns) std::fill(column + count, column + padded, 0.0);
    }
    consume(ReadBlock{columns, first, padded, reader->lookahead()});
    unreported += count;
    if (static_cast<double>(unreported) > rows_per_checkpoint)
      execution.checkpoint(std::exchange(unreported, 0));
  }
}

// Several shares a thread even out cores of unequal speed, where a share's own householder or sums cost
// little.
Index share_count(const Rows& rows, double operations, const Execution& execution) {
  const Index threads =
      std::min<Index>(execution.threads_for(operations), 1 + rows.count() / (2 * rows.terms()));
  if (threads == 1) return 1;
  constexpr Index kRowsPerTerm = 512;
  constexpr Index kLeastRows = Index{32} * 1024;
  return threads *
         std::clamp<Index>(rows.count() / threads / (kRowsPerTerm * rows.terms() + kLeastRows), 1, 8);
}

double operations_for(const Rows& rows, Index products) {
  return static_cast<double>(rows.count()) * (rows.operations_per_row() + 2 * static_cast<double>(products));
}

bool in_range(double norm) { return norm >= kSmallestNorm && norm <= kLargestNorm; }

// The largest magnitude in each column. Throws at the first entry that is not finite.
Vector survey(const Rows& rows, Execution& execution) {
  Vector peaks = Vector::Zero(rows.terms() + rows.targets());
  for_each_block(rows, 0, 1, Householder::block_rows(peaks.size()), execution, [&](const ReadBlock& block) {
    const auto& [columns, first, count, lookahead] = block;
    Index bad_row = count;
    Index bad_column = 0;
    for (Index j = 0; j < peaks.size(); ++j) {
      const auto values = Eigen::ArrayXd::Map(columns[j], count);
      peaks[j] = std::max(peaks[j], values.abs().maxCoeff());
      if ((values * 0.0).sum() == 0) continue;
      const Index row =
          std::find_if_not(columns[j], columns[j] + count, [](double x) { return std::isfinite(x); }) -
          columns[j];
      if (row < bad_row) {
        bad_row = row;
        bad_column = j;
      }
    }
    if (bad_row < count) throw NonFiniteEntry(first + bad_row, bad_column, columns[bad_column][bad_row]);
  });
  return peaks;
}

// The factors of `shares` shares, with the columns multiplied by `scales` unless that is empty.
std::vector<Factor> reflect_shares(const Rows& rows, Index shares, double operations, const Vector& scales,
                                   Execution& execution) {
  std::vector<Factor> factors(shares);
  execution.parallel_for(shares, operations, [&](Index share) {
    Householder householder(rows.terms(), rows.targets());
    for_each_block(rows, share, shares, Householder::block_rows(rows.terms() + rows.targets()), execution,
                   [&](const ReadBlock& block) {
                     for (Index j = 0; j < scales.size(); ++j)
                       Vector::Map(block.columns[j], block.rows) *= scales[j];
                     householder.fold(block.columns, block.rows, 0, &block.lookahead);
                   });
    factors[share] = householder.factor();
  });
  return factors;
}

Vector column_norms(const std::vector<Factor>& factors) {
  Vector squares = Vector::Zero(factors[0].r.cols());
  for (const Factor& factor : factors) {
    squares += factor.r.colwise().squaredNorm().transpose();
    squares.tail(factor.targets()) += factor.residual.cwiseAbs2();
  }
  return squares.cwiseSqrt();
}

}  // namespace

std::vector<Factor> reduce_by_reflections(const Rows& rows, Index parts, Execution& execution) {
  const double operations = operations_for(rows, rows.terms() * (rows.terms() + 2 * rows.targets()));
  const Index shares = parts > 1 ? parts : share_count(rows, operations, execution);
  std::vector<Factor> factors = reflect_shares(rows, shares, operations, {}, execution);

  // Ordinary data is read once. Only a result out of range, or a NaN, pays for a closer look.
  const Vector norms = column_norms(factors);
  if (!std::all_of(norms.begin(), norms.end(), in_range)) {
    const Vector peaks = survey(rows, execution);
    if (!norms.cwiseEqual(0).cwiseEqual(peaks.cwiseEqual(0)).all() ||
        !std::all_of(norms.begin(), norms.end(), [](double norm) { return norm == 0 || in_range(norm); })) {
      const Vector scales = unit_scales(peaks);
      factors = reflect_shares(rows, shares, operations, scales, execution);
      const Vector true_norms = column_norms(factors).cwiseQuotient(scales);
      for (Index j = 0; j < scales.size(); ++j) {
        if (!std::isfinite(2 * true_norms[j])) throw NonFiniteEntry(-1, j, true_norms[j]);
      }
      for (Factor& factor : factors) unscale(factor, scales);
    }
  }
  if (shares > parts) factors = {merge(factors, Vector::Ones(shares), execution)};
  return factors;
}

std::optional<Factor> reduce_by_moments(const Rows& rows, const MomentPlan& plan, Execution& execution) {
  if (plan.terms != rows.terms() || plan.targets != rows.targets()) {
    throw std::invalid_argument("the plan is for rows of another shape");
  }
  const double operations = operations_for(rows, plan.products);
  std::vector<Vector> shares(share_count(rows, operations, execution));
  execution.parallel_for(std::ssize(shares), operations, [&](Index share) {
    Moments moments(plan);
    for_each_block(rows, share, std::ssize(shares), Moments::block_rows(), execution,
                   [&](const ReadBlock& block) { moments.add(block.columns, block.rows, block.lookahead); });
    shares[share] = moments.sums();
  });
  for (std::size_t gap = 1; gap < shares.size(); gap *= 2) {  // in pairs, so that many threads add no error
    for (std::size_t i = 0; i + gap < shares.size(); i += 2 * gap) shares[i] += shares[i + gap];
  }
  const Vector& sums = shares[0];

  const Index width = plan.terms + plan.targets;
  const Vector squares = Vector::NullaryExpr(width, [&](Index j) { return sums[plan.position(j, j)]; });
  const Vector norms = squares.cwiseSqrt();
  if (!std::all_of(norms.begin(), norms.end(), in_range)) return std::nullopt;
  Factor factor{Matrix(plan.terms, width), {}, std::sqrt(Moments::relative_error(plan)) * norms};
  execution.parallel_for(width, 16 * static_cast<double>(factor.r.size()), [&](Index j) {
    for (Index i = 0; i < plan.terms; ++i) factor.r(i, j) = i <= j ? sums[plan.position(i, j)] : 0;
  });
  if (!cholesky_in_place(factor.r, execution)) return std::nullopt;
  if ((factor.r.diagonal().array() <= 4 * factor.error.head(plan.terms).array()).any()) return std::nullopt;
  const Vector explained = factor.r.rightCols(plan.targets).colwise().squaredNorm();
  const Vector unexplained = squares.tail(plan.targets) - explained;
  factor.residual = unexplained.cwiseMax(0).cwiseSqrt();
  // Rounding can leave less than nothing unexplained, and raising that to 0 is one more error in ‖y‖².
  auto target_error = factor.error.tail(plan.targets);
  target_error = (target_error.cwiseAbs2() - unexplained.cwiseMin(0)).cwiseSqrt();
  return factor;
}

}  // namespace fastsindy
