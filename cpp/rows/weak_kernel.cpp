#include "rows/weak_kernel.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fastsindy {
namespace {

using Samples = Eigen::ArrayXd;

// Calls visit(q, q's derivative of this order, dual) for the polynomials q that are orthogonal under
// `measure`, by Stieltjes' recurrence. Adding c·dual to a kernel is the least change that adds c to its sum
// with q.
template <class Visit>
void for_each_polynomial(const Samples& s, const Samples& measure, Index degree, int order,
                         const Visit& visit) {
  const Samples zero = Samples::Zero(s.size());
  std::array<Samples, 3> previous = {zero, zero, zero};
  std::array<Samples, 3> current = {zero + 1, zero, zero};
  Samples dual;
  double previous_norm = 1;
  for (Index k = 0; k <= degree; ++k) {
    const double norm = (measure * current[0].square()).sum();
    dual = measure * current[0] * (1 / norm);
    visit(current[0], current[order], dual);
    const double shift = (dual * s * current[0]).sum();
    for (int d = 0; d <= order; ++d) {
      previous[d] = (s - shift) * current[d] - norm / previous_norm * previous[d];
      if (d > 0) previous[d] += d * current[d - 1];
    }
    std::swap(previous, current);
    previous_norm = norm;
  }
}

// The trapezoid rule's weights over the usable samples, in half steps; none if a hole is too wide to bridge.
Samples cells_of(const Samples& times, const Eigen::ArrayX<bool>& usable, double step) {
  const Index size = times.size();
  const auto time = [&](Index i) {
    return i < 0 ? times[0] - step : (i < size ? times[i] : times[size - 1] + step);
  };
  Samples cells = Samples::Zero(size);
  Index last = -1;
  for (Index i = 0; i <= size; ++i) {
    if (i < size && !usable[i]) continue;
    if (i - last - 1 > widest_hole(size)) return {};
    const double steps = (time(i) - time(last)) / step;
    if (i < size) cells[i] += steps;
    if (last >= 0) cells[last] += steps;
    last = i;
  }
  return cells;
}

}  // namespace

WeakKernel WeakKernel::on(const Samples& times, const Eigen::ArrayX<bool>& usable, int order, bool flat,
                          bool noise_only) {
  const Index size = times.size();
  const double span = times[size - 1] - times[0];
  const double step = span / static_cast<double>(size - 1);
  const Samples cell = cells_of(times, usable, step);
  if (cell.size() == 0) {
    const Samples zeros = Samples::Zero(size + kLanes);
    return {zeros, zeros, zeros};
  }
  const double radius = span / 2 + step;  // φ vanishes a step beyond each end, so that every sample counts
  const Samples s = (times - times[0] - span / 2) / radius;

  const Samples bump = 1 - s.square();
  const double power = flat ? 2 : 8;
  Samples common = cell;
  if (!flat) common *= bump.cube().square();
  common /= (common * bump.square()).sum();

  WeakKernel kernel{common * bump.square(), {}, {}, size / 2};
  while (!usable[kernel.anchor]) ++kernel.anchor;
  if (order == 1) {
    kernel.derivative = 2 * power * common * s * bump;
  } else {
    kernel.derivative = 2 * power * common * (2 * (power - 1) * s.square() - bump);
  }

  // Quadrature is only approximate in a narrow window or on an uneven grid, so it is corrected.
  constexpr Index kDegree = 10;
  const Index degree = flat ? std::min(order + 2 + size / 6, kDegree) : kDegree;
  Samples measure = cell;
  if (!flat) measure *= bump.square().square();
  for_each_polynomial(s, measure, std::min(usable.count() - 1, degree), order,
                      [&](const Samples& q, const Samples& slope, const Samples& dual) {
                        kernel.derivative += (kernel.average * slope - kernel.derivative * q).sum() * dual;
                      });
  kernel.magnitude = kernel.average;
  if (noise_only) {
    double sign = 1;
    for (Index i = 0; i < size; ++i) {
      if (usable[i]) sign = -sign;
      kernel.average[i] *= sign;
      kernel.derivative[i] *= sign;
    }
    for_each_polynomial(s, measure, std::min(usable.count() / 2, kDegree), 0,
                        [&](const Samples& q, const Samples&, const Samples& dual) {
                          for (Samples* weights : {&kernel.average, &kernel.derivative})
                            *weights -= (*weights * q).sum() * dual;
                        });
  }
  kernel.derivative /= std::pow(radius, order);
  for (Samples* weights : {&kernel.average, &kernel.derivative, &kernel.magnitude}) {
    weights->conservativeResize(size + kLanes);
    weights->tail(kLanes).setZero();
  }
  return kernel;
}

}  // namespace fastsindy
