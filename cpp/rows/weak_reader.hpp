// Evaluates the terms a block of samples at a time, and adds each block to the windows that overlap it.
#pragma once

#include <array>
#include <optional>

#include "rows/weak.hpp"
#include "rows/weak_unbiased.hpp"

namespace fastsindy {

class WeakRows::Reader final : public RowReader {
 public:
  Reader(const WeakRows& rows, Index capacity);

  std::span<double* const> read(Index first, Index count) override;

 private:
  // Windows [first, first + count) of one segment go to the rows from `at` on.
  void integrate(Index segment, Index first, Index count, Index at);
  void load(const Segment& segment, Index first, Index count);
  void measure_roughness(const Segment& segment, Index first, Index count);
  const WeakKernel& kernel(Index segment, Index window);
  void apply_weights(const Segment& segment, double weight, Index count, Index at);

  const WeakRows& rows_;
  Index block_size_;
  Snapshots snapshots_;
  UnbiasedPowers unbiased_;
  Block neighbours_;  // the states of a block, with a margin
  // For each sample: its squared distance from the centre, the inverse of its weight, and its roughness.
  Block extras_;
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
