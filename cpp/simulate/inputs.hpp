// The inputs of a simulation, as functions of time.
#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include "support/types.hpp"

namespace fastsindy {

// Writes one value for each input. Time counts from the start of the simulation.
using Inputs = std::function<void(double time, double* values)>;

// Piecewise cubics, as SciPy's CubicSpline holds them. It remembers the last piece, so each thread needs a
// copy.
class SplineInputs {
 public:
  // Column piece·inputs + j of `cubics` is input j's polynomial in (time - knots[piece]), highest power
  // first.
  SplineInputs(Vector knots, Matrix cubics) : knots_(std::move(knots)), cubics_(std::move(cubics)) {
    if (knots_.size() < 2 || cubics_.rows() != 4)
      throw std::invalid_argument("expected cubics between knots");
  }

  Index count() const { return cubics_.cols() / (knots_.size() - 1); }

  void operator()(double time, double* values) {
    if (time < knots_[piece_] || time > knots_[piece_ + 1]) {
      piece_ = std::upper_bound(knots_.begin() + 1, knots_.end() - 1, time) - knots_.begin() - 1;
    }
    const double offset = time - knots_[piece_];
    const Index inputs = count();
    for (Index j = 0; j < inputs; ++j) {
      const auto cubic = cubics_.col(piece_ * inputs + j);
      values[j] = ((cubic[0] * offset + cubic[1]) * offset + cubic[2]) * offset + cubic[3];
    }
  }

 private:
  Vector knots_;
  Matrix cubics_;
  Index piece_ = 0;
};

}  // namespace fastsindy
