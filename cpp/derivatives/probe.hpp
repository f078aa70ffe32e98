// How noisy the data is and how finely it is sampled, from a few of its rows.
#pragma once

#include "derivatives/sample.hpp"

namespace fastsindy {

inline constexpr Index kStencils = 5;  // central differences of accuracy 2, 4, ... 10

// Vectors have an entry for each column of the sample, and matrices a row for each stencil too.
struct Probe {
  Vector centre;
  Vector spread;               // the standard deviation; 0 for a constant
  Vector noise;                // the most white noise that there can be, as a share of the spread
  Eigen::ArrayX<bool> smooth;  // whether differences still shrink at the highest order, so `noise` is signal
  Eigen::ArrayX<bool> white;   // whether the column cannot be told from white noise
  Matrix truncation;           // each stencil's error without noise, as a share of the derivative
  Matrix error;                // its error with noise; infinite where the runs are too short to tell
  Vector given_truncation;     // of each given derivative that a low-order stencil appears to have made
  Vector roughness;   // the mean square sixth difference over its noise gain, as a share of the variance
  bool masked;        // as in the sample
  double time_scale;  // the time in which the states move by half their spread
};

// `derivative` is 1 or 2.
Probe probe(Sample sample, int derivative);

}  // namespace fastsindy
