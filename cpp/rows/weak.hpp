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
  // Of each state. Noise in the terms grows with the distance from the centre, so such windows weigh less.
  // Empty for equal weights.
  Vector centre;
  Vector spread;
};

// Where the windows of a segment lie. This follows from the whole stretch alone, and a chunk gets the windows
// whose centres are in its [begin, end).
struct WindowLayout {
  WindowLayout(const Segment& segment, const WeakSettings& settings);

  Index start_of(Index window) const { return first_centre + window * stride - half_width; }

  Index half_width;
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
  WeakKernel kernel_on(const Table& times, const Table& weights, Index first, Index width) const;

  const Program& program_;
  std::vector<Segment> segments_;
  WeakSettings settings_;
  bool noise_only_;
  std::vector<WindowLayout> layouts_;
  std::map<Index, WeakKernel> even_kernels_;  // by half-width, for a step of 1
  RowNumbering numbering_;
};

// How many rows with independent errors the overlapping windows of these segments are worth.
double independent_windows(const std::vector<Segment>& segments, const WeakSettings& settings);

}  // namespace fastsindy
