// The curve whose derivative is the total-variation regularised one.
#pragma once

#include "support/parallel.hpp"

namespace fastsindy {

struct Trend {
  Vector values;
  double degrees_of_freedom;  // two, and one for each jump of the slope
};

// The piecewise linear z that minimises ½ Σ (z_i − x_i)² + penalty · Σ |jump in slope at sample i|, in time
// and memory linear in the samples. `steps` holds the positive time from each sample to the next. There must
// be three samples, and x and the steps should be scaled to about 1. `tolerance` is the share by which the
// sum may exceed its least.
Trend total_variation_trend(const VectorView& x, const VectorView& steps, double penalty, double tolerance,
                            Execution& execution);

}  // namespace fastsindy
