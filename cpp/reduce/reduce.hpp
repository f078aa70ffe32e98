// The two ways from rows to their factor. Each gives the same bits for the same rows and thread count.
#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include "reduce/factor.hpp"
#include "reduce/moment_plan.hpp"
#include "rows/rows.hpp"
#include "support/parallel.hpp"

namespace fastsindy {

// A column of [Θ | Y] holds NaN or infinity in `row`, or its norm overflows and `row` is negative.
struct NonFiniteEntry : std::runtime_error {
  NonFiniteEntry(Index row, Index column, double value)
      : std::runtime_error("an entry is not finite"), row(row), column(column), value(value) {}
  Index row;
  Index column;
  double value;
};

// By Householder reflections, as factors of `parts` consecutive stretches: stretch i starts at row
// i·count / parts. Throws NonFiniteEntry for the first such row.
std::vector<Factor> reduce_by_reflections(const Rows& rows, Index parts, Execution& execution);

// By moments and Cholesky, with the bound on its error. Nothing where that cannot work: entries that are not
// finite, squares out of range, or terms that are nearly dependent.
std::optional<Factor> reduce_by_moments(const Rows& rows, const MomentPlan& plan, Execution& execution);

}  // namespace fastsindy
