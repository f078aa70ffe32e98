// The data as the core sees it.
#pragma once

#include <algorithm>
#include <vector>

#include "support/table.hpp"

namespace fastsindy {

// An unbroken stretch of one trajectory. The tables that are present have equally many rows. Rows are made
// only for the snapshots in [begin, end); the others are a margin that stencils and windows may read.
struct Segment {
  Table x;
  Table velocity;
  Table u;
  Table target;
  Table weight;
  Table times;       // from any origin; absent on an even grid
  double start = 0;  // the time of row 0
  double step = 1;
  Index begin = 0;
  Index end = 0;
  Index offset = 0;  // the position of row 0 in the whole stretch, of which this may be a chunk
  Index length = 0;  // the rows of the whole stretch
};

// Numbers the rows of several segments one after another.
class RowNumbering {
 public:
  void append(Index rows) { starts_.push_back(count() + rows); }
  Index count() const { return starts_.back(); }

  // Calls visit(segment, first row within it, rows, rows visited before) for each piece of a range.
  template <class Visit>
  void for_each_piece(Index first, Index rows, const Visit& visit) const {
    auto next = std::upper_bound(starts_.begin(), starts_.end(), first);
    for (Index done = 0; done < rows; ++next) {
      const Index piece = std::min(rows - done, *next - first - done);
      if (piece > 0) visit(next - starts_.begin() - 1, first + done - next[-1], piece, done);
      done += piece;
    }
  }

 private:
  std::vector<Index> starts_{0};
};

}  // namespace fastsindy
