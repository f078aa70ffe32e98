// Evaluates the terms a block of samples at a time, and adds each block to the windows that overlap it.
#pragma once

#include <array>
#include <optional>

#include "rows/weak.hpp"

namespace fastsindy {

class WeakRows::Reader final : public RowReader {
 public:
  Reader(const WeakRows& rows, Index capacity);

  std::span<double* const> read(Index first, Index count) override;

 private:
  // Windows [first, first + count) of one segment go to the rows from `at` on.
  void integrate(Index segment, Index first, Index count, Index at);
  void load(const Segment& segment, Index first, Index count);
  const WeakKernel& kernel(Index segment, Index window);
  void apply_weights(const Segment& segment, double weight, Index count, Index at);

  const WeakRows& rows_;
  Index block_size_;
  Snapshots snapshots_;
  Block extras_;  // for each sample, its squared distance from the centre and the inverse of its weight
  std::vector<double*> integrands_;  // the terms, then the extras
  Block sums_;                       // of the integrands, then the targets
  std::vector<double*> columns_;

  // A window has a kernel of its own on an uneven grid, or if it holds a sample of weight 0. Fewer than this
  // many windows share a sample.
  struct CachedKernel {
    Index segment = -1;
    Index window = -1;
    std::optional<WeakKernel> own;
  };
  std::array<CachedKernel, 12> kernels_;
};

}  // namespace fastsindy
