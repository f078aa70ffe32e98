// One window of the weak form: the test function φ = (1 − s²)⁸ as weights on the window's samples.
#pragma once

#include "support/simd.hpp"

namespace fastsindy {

// The most samples in a row that a window of this many can step over.
constexpr Index widest_hole(Index width) { return width / 8; }

// Σ derivative[i]·x[i] = Σ average[i]·x⁽ᵏ⁾[i] for every polynomial x of degree 10, or of as high a degree as
// the window has samples for. All are followed by a pack of zeros.
struct WeakKernel {
  Eigen::ArrayXd average;     // φ, summing to 1
  Eigen::ArrayXd derivative;  // (−1)ᵏ φ⁽ᵏ⁾
  Eigen::ArrayXd magnitude;   // φ, even once the others alternate

  Index anchor = 0;  // a sample near the centre that is not left out

  // `times` rise, and are an odd number of at least three. `order` is k, 1 or 2. With `noise_only`, every
  // other sign is flipped, so that a smooth signal cancels while white noise passes as before. Samples that
  // are not `usable` get no weight, and nor does any other if they leave too wide a hole. A `flat` window has
  // φ = (1 − s²)² and passes far less noise for its width, but a narrow one is exact to degree k + 2 only.
  static WeakKernel on(const Eigen::ArrayXd& times, const Eigen::ArrayX<bool>& usable, int order, bool flat,
                       bool noise_only);
};

}  // namespace fastsindy
