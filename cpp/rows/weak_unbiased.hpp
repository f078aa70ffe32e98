// Noise of variance σ² raises the mean of x² by σ², and that of x³ by 3σ²x, which no length of record
// averages away. Hermite polynomials, x² − σ² and x³ − 3σ²x and so on, have the clean powers as their means.
#pragma once

#include "rows/snapshots.hpp"

namespace fastsindy {

// One thread's scratch space for putting them in the place of the powers of states.
class UnbiasedPowers {
 public:
  // `noise` holds the deviation of each state's noise, or nothing.
  UnbiasedPowers(const Program& program, const Vector& noise, Index capacity);

  // Overwrites the first `count` rows of the evaluated terms that hold such a power.
  void apply(Snapshots& snapshots, Index count);

 private:
  struct Power {
    Index slot;
    Index exponent;
  };
  struct Term {
    Index position;
    std::vector<Power> powers;
  };

  double* column(Snapshots& snapshots, Power power);

  Vector noise_;
  std::vector<Term> terms_;
  Index highest_ = 1;
  Block polynomials_{0, 0};  // for each state, those of degree 2 to highest_
};

}  // namespace fastsindy
