#include "rows/scan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/block.hpp"

namespace fastsindy {
namespace {

constexpr Index kScanRows = 512;
constexpr Index kScanTaskRows = 128 * kScanRows;

}  // namespace

std::vector<Index> non_finite_rows(const Table& table, Index most, Execution& execution) {
  std::vector<std::vector<Index>> by_task(ceil_div(table.rows, kScanTaskRows));
  const auto operations = static_cast<double>(8 * table.rows * table.columns);
  execution.parallel_for(std::ssize(by_task), operations, [&](Index task) {
    Eigen::ArrayXXd block(std::min(kScanRows, table.rows), table.columns);
    const Index stop = std::min(table.rows, (task + 1) * kScanTaskRows);
    for (Index first = task * kScanTaskRows; first < stop && std::ssize(by_task[task]) < most;
         first += kScanRows) {
      const Index count = std::min(kScanRows, stop - first);
      table.copy_rows(first, count, block.data(), block.rows());
      if ((block.topRows(count) * 0.0).sum() == 0) continue;
      for (Index i = 0; i < count; ++i) {
        if (!block.row(i).allFinite()) by_task[task].push_back(first + i);
      }
    }
  });
  std::vector<Index> rows;
  for (const auto& found : by_task) rows.insert(rows.end(), found.begin(), found.end());
  rows.resize(std::min<Index>(most, std::ssize(rows)));
  return rows;
}

bool is_even_grid(const Table& times, const TimeSpan& whole, Index offset, Execution& execution) {
  const double step = whole.step();
  if (!(step > 0) || !std::isfinite(step) || !std::isfinite(whole.first)) return false;
  constexpr double kNegligibleJitter = 1e-9;  // of a step
  const double largest = std::max(std::abs(whole.first), std::abs(whole.last));
  const double ulp = std::nextafter(largest, std::numeric_limits<double>::infinity()) - largest;
  const double rounding = 2 * ulp * (times.single_precision ? 0x1p29 : 1);
  const double tolerance = std::min(std::max(rounding, kNegligibleJitter * step), step / 4);

  using Values = Eigen::Array<double, kScanRows, 1>;
  static const Values kRamp = Values::LinSpaced(0, kScanRows - 1);
  std::atomic<bool> even = true;
  const auto check = [&](Index task) {
    Values block;
    const Index stop = std::min(times.rows, (task + 1) * kScanTaskRows);
    for (Index first = task * kScanTaskRows; first < stop && even; first += kScanRows) {
      const Index count = std::min(kScanRows, stop - first);
      times.copy_rows(first, count, block.data(), kScanRows);
      const auto jitter =
          (block.head(count) - whole.first - (kRamp.head(count) + static_cast<double>(offset + first)) * step)
              .abs();
      if (std::isnan(block.head(count).sum()) || !(jitter.maxCoeff() <= tolerance)) even = false;
    }
  };
  if (times.rows <= kScanTaskRows) {
    check(0);
  } else {
    execution.parallel_for(ceil_div(times.rows, kScanTaskRows), 8 * static_cast<double>(times.rows), check);
  }
  return even;
}

Index first_unordered_row(const Table& times, Execution& execution) {
  for (Index row = 1; row < times.rows; ++row) {
    if (row % kScanTaskRows == 0) execution.checkpoint();
    if (!(times(row, 0) > times(row - 1, 0))) return row;
  }
  return times.rows;
}

std::vector<Index> rows_after_gaps(const Table& times, Execution& execution) {
  constexpr double kGapRatio = 5;
  constexpr Index kNeighbours = 8;
  const Index last = times.rows - 1;
  const auto mean_step = [&](Index from, Index to) {
    return to > from ? (times(to, 0) - times(from, 0)) / static_cast<double>(to - from) : 0.0;
  };
  std::vector<Index> rows;
  for (Index row = 1; row <= last && last > 1; ++row) {
    if (row % kScanTaskRows == 0) execution.checkpoint();
    const double least_gap = (times(row, 0) - times(row - 1, 0)) / kGapRatio;
    // Looking no further back than the last gap lets gaps that lie close together all be found.
    const Index from = std::max(row - 1 - kNeighbours, rows.empty() ? 0 : rows.back());
    if (least_gap <= mean_step(from, row - 1)) continue;
    if (least_gap > std::min(mean_step(row, std::min(row + kNeighbours, last)),
                             2 * mean_step(row, std::min(row + 2, last)))) {
      rows.push_back(row);
    }
  }
  return rows;
}

}  // namespace fastsindy
