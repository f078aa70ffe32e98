// Summing the distinct inner products of [Θ | Y]: the fast reduction.
#pragma once

#include <span>

#include "reduce/moment_plan.hpp"
#include "support/lookahead.hpp"

namespace fastsindy {

// The sums of one plan over all the rows added so far. Their rounding error does not grow with the rows.
class Moments {
 public:
  explicit Moments(const MomentPlan& plan);

  // The rows that a block should have.
  static Index block_rows();

  // The bound on each sum's error, and on Cholesky's, relative to the norms of its two columns.
  static double relative_error(const MomentPlan& plan);

  // Adds `rows` rows, a multiple of kLanes and at most block_rows.
  void add(std::span<double* const> columns, Index rows, Lookahead& lookahead);

  // The sums, at the plan's positions.
  Vector sums() const;

 private:
  const MomentPlan& plan_;
  Vector recent_;  // of the last few blocks, and what rounding kept out of total_
  Vector total_;
  Index blocks_ = 0;
};

}  // namespace fastsindy
