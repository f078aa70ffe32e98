// Noise in the terms makes wrong ones useful: they cancel some of the noise in the right ones. Taking the
// noise's inner products off the data's leaves those of the signal, where they have no such use.
#pragma once

#include "optimize/auto_select_fit.hpp"

namespace fastsindy::selection {

// The noise of a target, in the rows of the terms' noise.
struct TargetNoise {
  Vector column;
  double power;  // its whole squared norm
};

// The terms whose Gram matrix is RᵀR − NᵀN, except that every direction keeps a twentieth of its power.
class Denoised {
 public:
  // `noise` is N: a column for each of the noisy terms, at their scale.
  Denoised(const Terms& noisy, const Matrix& noise);

  const Terms& terms() const { return terms_; }
  Target target(const Target& noisy, const TargetNoise& noise) const;

 private:
  Matrix relative_noise_;  // W = N R⁻¹, shrunk where it would take too much
  Matrix shrinkage_;       // U, with UᵀU = I − WᵀW
  Terms terms_;
};

}  // namespace fastsindy::selection
