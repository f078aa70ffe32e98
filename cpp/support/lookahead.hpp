// Fetches the next block's data from memory while the present block is being summed.
#pragma once

#include <algorithm>
#include <vector>

#include "support/table.hpp"

namespace fastsindy {

// The processor's own prefetcher rests while a block is worked on in cache, and a burst of requests stalls
// like the reads themselves. So the worker asks for a few lines between its steps.
class Lookahead {
 public:
  void clear() {
    ranges_.clear();
    next_ = 0;
    lines_ = 0;
  }

  // Notes those of the rows [first, first + count) that the table has, if they lie close together.
  void add(const Table& table, Index first, Index count) {
    count = std::min(count, table.rows - first);
    if (count <= 0 || table.row_stride <= 0) return;
    const bool by_column = table.row_stride < table.column_stride;
    const Index runs = by_column ? table.columns : 1;
    if (table.row_stride * runs > 2 * table.columns * Index{sizeof(double)}) return;
    for (Index j = 0; j < runs; ++j) {
      const Index lines = count * table.row_stride / kLineBytes;
      ranges_.push_back({table.data + first * table.row_stride + j * table.column_stride, lines});
      lines_ += lines;
    }
  }

  Index lines() const { return lines_; }

  void fetch(Index lines) {
    for (; lines > 0 && next_ < ranges_.size(); ++next_) {
      Range& range = ranges_[next_];
      const Index taken = std::min(lines, range.lines);
      for (Index i = 0; i < taken; ++i)
        Eigen::internal::prefetch(reinterpret_cast<const double*>(range.from + i * kLineBytes));
      range = {range.from + taken * kLineBytes, range.lines - taken};
      lines -= taken;
      if (range.lines > 0) return;
    }
  }

 private:
  static constexpr Index kLineBytes = 64;
  struct Range {
    const char* from;
    Index lines;
  };

  std::vector<Range> ranges_;
  std::size_t next_ = 0;
  Index lines_ = 0;
};

}  // namespace fastsindy
