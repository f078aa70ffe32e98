// One row for each window: the terms averaged against a test function, and the derivative moved onto it.
#pragma once

#include <map>

#include "rows/rows.hpp"
#include "rows/snapshots.hpp"
#include "rows/weak_kernel.hpp"

namespace fastsindy {

struct WeakSettings {
  int order = 1;
  Stencil stencil;        // for the velocities of a second-order model
  double half_width = 0;  // in samples of `step`; a segment of another step gets as long a time
  double step = 1;
  Index widest = 0;  // the most samples on either side of a centre
  double usual = 1;  // the half-width in the stretches that hold most of the evidence
  // The half-width that noise calls for. A stretch that is far too short for it gets flat windows; none does
  // at 0.
  double desired = 0;
  // Of each state. Noise in the terms grows with the distance from the centre, so such windows weigh less.
  // Empty for equal weights.
  Vector centre;
  Vector spread;
  // The usual sum over the states of (sixth difference / spread)², over its noise gain. Windows that are much
  // rougher hold a spike, or motion too fast for the grid, and weigh less. 0 for no such weights.
  double roughness = 0;
  Vector noise;  // the deviation of each state's noise; empty to leave the powers of states as they are
};

// The greatest half-width in a stretch of this many samples. A window that filled the stretch would see its
// middle only, and stretches that are alike would then give one row between them.
Index room_for_windows(Index length);

// Where the windows of a segment lie. This follows from the whole stretch alone, and a chunk gets the windows
// whose centres are in its [begin, end).
struct WindowLayout {
  WindowLayout(const Segment& segment, const WeakSettings& settings);

  Index start_of(Index window) const { return first_centre + window * stride - half_width; }

  Index half_width;
  bool flat;  // as for WeakKernel
  Index stride;
  Index first_centre;
  Index count;
  double weight;  // evens out the noise between segments with different windows
};

class WeakRows final : public Rows {
 public:
  // With `noise_only`, the kernels alternate in sign. The program must outlive this.
  WeakRows(const Program& program, std::vector<Segment> segments, WeakSettings settings, bool noise_only);

  Index count() const override { return numbering_.count(); }
  Index terms() const override { return program_.terms(); }
  Index targets() const override { return segments_.front().x.columns; }
  std::unique_ptr<RowReader> reader(Index capacity) const override;
  double operations_per_row() const override;

 private:
  class Reader;

  // An even grid is taken to have steps of 1. `weights` may be absent.
  WeakKernel kernel_on(const Table& times, const Table& weights, Index first,
                       const WindowLayout& layout) const;

  const Program& program_;
  std::vector<Segment> segments_;
  WeakSettings settings_;
  bool noise_only_;
  std::vector<WindowLayout> layouts_;
  std::map<std::pair<Index, bool>, WeakKernel> even_kernels_;  // by half-width and flatness, for a step of 1
  RowNumbering numbering_;
};

// How many rows with independent errors the overlapping windows of these segments are worth.
double independent_windows(const std::vector<Segment>& segments, const WeakSettings& settings);

}  // namespace fastsindy
