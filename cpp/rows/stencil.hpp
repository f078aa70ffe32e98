// Derivatives of the polynomial that fits the samples around each snapshot.
#pragma once

#include <vector>

#include "rows/segment.hpp"
#include "support/block.hpp"
#include "support/parallel.hpp"

namespace fastsindy {

// Fits 2·half_width + 1 samples, centred where the segment allows and one-sided at its ends. With
// degree == 2·half_width the polynomial interpolates, which gives finite differences of that order; a lower
// degree smooths (Savitzky–Golay). A half-width of 0 stands for "no stencil".
struct Stencil {
  Index half_width = 0;
  Index degree = 0;

  bool present() const { return half_width > 0; }
  bool interpolates() const { return degree == 2 * half_width; }
  Index width() const { return 2 * half_width + 1; }
};

// One thread's scratch space for applying a stencil to up to `capacity` snapshots at a time.
class StencilWindow {
 public:
  StencilWindow(Stencil stencil, Index states, Index capacity);

  // Reads snapshots [first, first + count) and their neighbours. The segment must have three rows, and
  // outlive the calls below. If it is shorter than the stencil, one polynomial serves all of it.
  void load(const Segment& segment, Index first, Index count);

  // These write state j of the loaded snapshots to out + j·stride, and may write on to the end of a pack.
  void copy_states(double* out, Index stride) const;
  void smooth_states(double* out, Index stride);                  // unless the stencil interpolates
  void differentiate(int derivative, double* out, Index stride);  // the first or the second

  // Lowers the weights of the loaded snapshots near an end, where a fitted polynomial is much noisier.
  void discount_ends(double* weights) const;

 private:
  void even_interior(int derivative, Index from, Index to, double* out, Index stride) const;
  void uneven_interior(int derivative, Index from, Index to, double* out, Index stride);
  void one_sided(int derivative, Index row, double* out, Index stride);

  Stencil stencil_;
  Index states_;
  Block samples_;                   // the states, then the times
  std::vector<double> central_[3];  // of the value and each derivative, on a grid of step 1
  std::vector<double> scalars_;
  std::vector<Pack> packs_;
  const Segment* segment_ = nullptr;
  Index origin_ = 0;  // the row of the segment that samples_ starts with
  Index first_ = 0;
  Index count_ = 0;
};

// Writes a derivative at the segment's snapshots [begin, end) to the columns of `out`.
void differentiate(const Segment& segment, Stencil stencil, int derivative, Eigen::Ref<Matrix> out,
                   Execution& execution);

}  // namespace fastsindy
