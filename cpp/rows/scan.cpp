#include "rows/scan.hpp"

#include <algorithm>
#include <cmath>

#include "support/block.hpp"

namespace fastsindy {
namespace {

constexpr Index kScanRows = 512;
constexpr Index kScanTaskRows = 128 * kScanRows;

// Calls visit(task, first row, rows) for consecutive blocks, each as a column-major array.
template <class Visit>
void scan_blocks(const Table& table, Execution& execution, const Visit& visit) {
  const auto operations = static_cast<double>(8 * table.rows * table.columns);
  execution.parallel_for(ceil_div(table.rows, kScanTaskRows), operations, [&](Index task) {
    Eigen::ArrayXXd block(std::min(kScanRows, table.rows), table.columns);
    const Index stop = std::min(table.rows, (task + 1) * kScanTaskRows);
    for (Index first = task * kScanTaskRows; first < stop; first += kScanRows) {
      const Index count = std::min(kScanRows, stop - first);
      table.copy_rows(first, count, block.data(), block.rows());
      visit(task, first, block.topRows(count));
    }
  });
}

}  // namespace

std::vector<Index> non_finite_rows(const Table& table, Index most, Execution& execution) {
  std::vector<std::vector<Index>> by_task(ceil_div(table.rows, kScanTaskRows));
  scan_blocks(table, execution, [&](Index task, Index first, const auto& block) {
    if (std::ssize(by_task[task]) >= most || (block * 0.0).sum() == 0) return;
    for (Index i = 0; i < block.rows(); ++i) {
      if (!block.row(i).allFinite()) by_task[task].push_back(first + i);
    }
  });
  std::vector<Index> rows;
  for (const auto& found : by_task) rows.insert(rows.end(), found.begin(), found.end());
  rows.resize(std::min<Index>(most, std::ssize(rows)));
  return rows;
}

bool is_even_grid(const Table& times, double tolerance, Execution& execution) {
  const double start = times(0, 0);
  const double step =
      (times(times.rows - 1, 0) - start) / static_cast<double>(std::max<Index>(times.rows - 1, 1));
  const Eigen::ArrayXd ramp = Eigen::ArrayXd::LinSpaced(kScanRows, 0, kScanRows - 1) * step;
  std::atomic<bool> even = true;
  scan_blocks(times, execution, [&](Index /*task*/, Index first, const auto& block) {
    const auto offsets = block.col(0) - start - static_cast<double>(first) * step - ramp.head(block.rows());
    if (std::isnan(block.sum()) || !(offsets.abs().maxCoeff() <= tolerance)) even = false;
  });
  return even;
}

Index first_unordered_row(const Table& times) {
  for (Index row = 1; row < times.rows; ++row) {
    if (!(times(row, 0) > times(row - 1, 0))) return row;
  }
  return times.rows;
}

std::vector<Index> rows_after_gaps(const Table& times) {
  constexpr double kGapRatio = 5;
  constexpr Index kNeighbours = 8;
  const Index last = times.rows - 1;
  const auto mean_step = [&](Index from, Index to) {
    return to > from ? (times(to, 0) - times(from, 0)) / static_cast<double>(to - from) : 0.0;
  };
  std::vector<Index> rows;
  for (Index row = 1; row <= last && last > 1; ++row) {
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
