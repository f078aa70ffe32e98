// Noise in the terms makes wrong ones useful: they cancel some of the noise in the right ones. Taking the
// noise's inner products off the data's leaves those of the signal, where they have no such use.
#pragma once

#include "optimize/auto_select.hpp"
#include "optimize/auto_select_fit.hpp"
#include "optimize/equations.hpp"

namespace fastsindy::selection {

// The noise of a target, in the rows of the terms' noise.
struct TargetNoise {
  Vector column;
  double power;  // its whole squared norm
};

// Both at the equation's scale. The target's is less that of the fixed terms, as the target is.
TargetNoise noise_of_target(const Equation& equation, const Problem& problem, const Evidence& evidence);
Matrix noise_of_terms(const Equation& equation, const Evidence& evidence);

// The residual of the fit on all terms, over what the noise alone would leave of it.
double residual_over_noise(const Equation& equation, const Problem& problem, const Evidence& evidence);

// The terms whose Gram matrix is RᵀR − NᵀN, except that every direction keeps 7% of its power.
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
