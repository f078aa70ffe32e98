// One row for each snapshot: the terms there, and a target that is given or comes from a stencil.
#pragma once

#include "rows/rows.hpp"
#include "rows/snapshots.hpp"

namespace fastsindy {

class PointwiseRows final : public Rows {
 public:
  // A segment without targets gets the stencil's derivative of order `order`. A stencil that smooths also
  // smooths the states in the terms, whose noise would bias the fit. The program must outlive this.
  PointwiseRows(const Program& program, std::vector<Segment> segments, int order, Stencil stencil);

  Index count() const override { return numbering_.count(); }
  Index terms() const override { return program_.terms(); }
  Index targets() const override { return targets_; }
  std::unique_ptr<RowReader> reader(Index capacity) const override;
  double operations_per_row() const override;

 private:
  class Reader;

  const Program& program_;
  std::vector<Segment> segments_;
  int order_;
  Stencil stencil_;
  Index targets_ = 0;
  bool weighted_ = false;
  RowNumbering numbering_;
};

}  // namespace fastsindy
