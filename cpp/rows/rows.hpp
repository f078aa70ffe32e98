// What a formulation hands to a reduction: the rows of [Θ | Y], a block at a time.
#pragma once

#include <memory>
#include <span>

#include "support/lookahead.hpp"

namespace fastsindy {

// One thread's scratch space for producing rows.
class RowReader {
 public:
  virtual ~RowReader() = default;

  // Produces rows [first, first + count), already multiplied by the square roots of their weights. `count` is
  // at most the capacity. Returns distinct columns of Blocks, terms then targets, the same ones on every
  // call. The caller may overwrite them up to the capacity; entries past `count` are unspecified.
  virtual std::span<double* const> read(Index first, Index count) = 0;

  // Where in memory the rows after those last read come from, if the reader knows.
  Lookahead& lookahead() { return lookahead_; }

 private:
  Lookahead lookahead_;
};

// Immutable, so threads share it. A row depends on its index alone.
class Rows {
 public:
  virtual ~Rows() = default;

  virtual Index count() const = 0;
  virtual Index terms() const = 0;
  virtual Index targets() const = 0;
  virtual std::unique_ptr<RowReader> reader(Index capacity) const = 0;

  // Roughly the floating-point operations that it takes to produce one row.
  virtual double operations_per_row() const { return 8.0 * static_cast<double>(terms() + targets()); }
};

}  // namespace fastsindy
