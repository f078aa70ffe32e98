// One row for each step of a flow: (z₁ − z₀)/h equals the mean of Θ Ξ along the path from z₀ to z₁.
#pragma once

#include "rows/rows.hpp"
#include "rows/snapshots.hpp"

namespace fastsindy {

// A quadrature rule on [0, 1] whose first and last nodes are the ends.
struct PathRule {
  Vector nodes;
  Vector weights;
  // The path leaves its chord, at node i, by h Σ_j bends(i, j) × (the derivative at node j).
  Matrix bends;
};

// The path between the two ends is not measured. It is found from an earlier estimate of the derivative, the
// guide, so that the rows stay linear in Ξ. An error of the guide enters them at about (hω)²/12 of its size.
class FlowMapRows final : public Rows {
 public:
  // A segment's targets are the states one `step` later, and inputs hold still meanwhile; without targets,
  // each snapshot leads to the next. The guide's derivative is `coefficients` (states × terms) times the
  // terms of `guide`. The programs must outlive this.
  FlowMapRows(const Program& program, std::vector<Segment> segments, PathRule rule, const Program& guide,
              Matrix coefficients);

  Index count() const override { return numbering_.count(); }
  Index terms() const override { return program_.terms(); }
  Index targets() const override { return coefficients_.rows(); }
  std::unique_ptr<RowReader> reader(Index capacity) const override;
  double operations_per_row() const override;

 private:
  class Reader;

  // Each sweep over the inner nodes gains one order, from a cubic's 4 up to the rule's own.
  Index sweeps() const { return std::max<Index>(2 * (rule_.nodes.size() - 3), 0); }

  const Program& program_;
  std::vector<Segment> segments_;
  PathRule rule_;
  const Program& guide_;
  Matrix coefficients_;
  RowNumbering numbering_;
};

}  // namespace fastsindy
