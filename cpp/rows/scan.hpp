// Single passes over the caller's arrays that find where a trajectory must be cut.
#pragma once

#include <vector>

#include "support/parallel.hpp"
#include "support/table.hpp"

namespace fastsindy {

// The rows that hold a NaN or an infinity, in order, up to `most` of them.
std::vector<Index> non_finite_rows(const Table& table, Index most, Execution& execution);

// The ends of a vector of times.
struct TimeSpan {
  double first;
  double last;
  Index rows;

  double step() const { return rows > 1 ? (last - first) / static_cast<double>(rows - 1) : 1; }
};

// Whether `times`, the rows of `whole` from `offset` on, lie on its even grid as far as their own rounding
// lets one tell.
bool is_even_grid(const Table& times, const TimeSpan& whole, Index offset, Execution& execution);

// The first row whose time is not after the one before it, or the number of rows.
Index first_unordered_row(const Table& times, Execution& execution);

// The rows that follow a step several times longer than the steps around it. The times must increase.
std::vector<Index> rows_after_gaps(const Table& times, Execution& execution);

}  // namespace fastsindy
