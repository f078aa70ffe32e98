// A primal-dual interior-point method with Mehrotra's corrector. With D the map from values to jumps in
// slope, the optimum has z = x − Dᵀν and Dz = rise − fall, where |ν| ≤ penalty, and `rise` and `fall` are
// zero unless ν is at its upper or lower bound.
#include "derivatives/total_variation.hpp"

#include <algorithm>

namespace fastsindy {
namespace {

using Series = Eigen::ArrayXd;

// Solves the Newton system DΔz = push + freedom·Δν, Δz = −DᵀΔν by a Riccati recursion over (value, slope).
// The usual banded Cholesky of DDᵀ fails on long straight pieces: its condition is their length to the
// fourth.
class NewtonSweep {
 public:
  explicit NewtonSweep(const VectorView& steps)
      : values(steps.size() + 1),
        dual(steps.size() - 1),
        steps_(steps),
        gains_(3, steps.size() - 1),
        freedom_(steps.size() - 1) {}

  // The cost of the samples still to come is ½ (zz z² + 2 zs z s + ss s²) − for_z z − for_s s. This finds the
  // quadratic part, which serves every `push`.
  template <class Expression>
  void factorise(const Expression& freedom) {
    freedom_ = freedom;
    double zz = 1;
    double zs = 0;
    double ss = 0;
    double rigid = 0;
    for (Index i = steps_.size() - 1;; --i) {
      const double step = steps_[i];
      ss += step * (2 * zs + step * zz);
      zs += step * zz;
      zz += 1;
      if (i == 0) break;
      const double stiffness = 1 / (1 + freedom_[i - 1] * ss);
      zz -= freedom_[i - 1] * zs * zs * stiffness;
      zs *= stiffness;
      ss *= stiffness;
      gains_.col(i - 1) << stiffness, zs, ss;
      rigid += stiffness;
    }
    degrees_of_freedom = static_cast<double>(values.size()) - rigid;
    start_ << ss, -zs, -zs, zz;
    start_ /= zz * ss - zs * zs;
  }

  void solve(const Series& push) {
    double for_z = 0;
    double for_s = 0;
    for (Index i = dual.size() - 1; i >= 0; --i) {
      const double stiffness = gains_(0, i);
      const double zs = gains_(1, i);
      dual[i] = for_s * stiffness - gains_(2, i) * push[i];
      for_z -= zs * push[i] + freedom_[i] * zs * for_s;
      for_s = dual[i] + steps_[i] * for_z;
    }
    values[0] = start_(0, 0) * for_z + start_(0, 1) * for_s;
    double slope = start_(1, 0) * for_z + start_(1, 1) * for_s;
    for (Index i = 0; i < dual.size(); ++i) {
      values[i + 1] = values[i] + steps_[i] * slope;
      dual[i] -= gains_(1, i) * values[i + 1] + gains_(2, i) * slope;
      slope += push[i] + freedom_[i] * dual[i];
    }
    values[dual.size() + 1] = values[dual.size()] + steps_[dual.size()] * slope;
  }

  Series values;  // Δz
  Series dual;    // Δν
  double degrees_of_freedom = 2;

 private:
  const VectorView& steps_;
  Eigen::Array3Xd gains_;
  Series freedom_;
  Eigen::Matrix2d start_;  // from (for_z, for_s) at the first sample to its value and slope
};

// One of the two bounds on ν: the room left to it, and its multiplier. `sign` is +1 for the upper one.
struct DualBound {
  double sign;
  Series room;
  Series multiplier;
  Series aim;     // the next multiplier, were ν to stay put
  Series change;  // of the multiplier, in a full step

  // Returns the reciprocal of the longest step that keeps the room and the multiplier positive.
  double follow(const Series& dual) {
    change = aim + multiplier * (sign * dual / room - 1);
    return (sign * dual / room).max(-change / multiplier).maxCoeff();
  }
  double gap_after(double step, const Series& dual) const {
    return ((room - step * sign * dual) * (multiplier + step * change)).sum();
  }
};

}  // namespace

Trend total_variation_trend(const VectorView& x, const VectorView& steps, double penalty, double tolerance,
                            Execution& execution) {
  constexpr int kMostIterations = 200;
  const Index inner = x.size() - 2;
  const Series slopes = (x.tail(inner + 1) - x.head(inner + 1)).array() / steps.array();
  const Series jumps = slopes.tail(inner) - slopes.head(inner);
  const double typical = jumps.abs().mean();
  Trend trend{x, typical > 0 ? static_cast<double>(x.size()) : 2};
  if (typical * penalty < 1e-200) return trend;

  execution.checkpoint();
  const Series room = Series::Constant(inner, penalty);
  DualBound rise{1, room, jumps.max(0.0) + typical, {}, {}};
  execution.checkpoint();
  DualBound fall{-1, room, (-jumps).max(0.0) + typical, {}, {}};
  execution.checkpoint();
  NewtonSweep newton(steps);
  Series push;
  const auto longest_step = [&] {
    execution.checkpoint();
    push = rise.aim - rise.multiplier - fall.aim + fall.multiplier;
    newton.solve(push);
    execution.checkpoint();
    return 1 / std::max({rise.follow(newton.dual), fall.follow(newton.dual), 1.0});
  };

  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const double gap = (rise.room * rise.multiplier + fall.room * fall.multiplier).sum();
    const double variation = (rise.multiplier + fall.multiplier).sum();
    if (gap <= tolerance * ((trend.values - x).squaredNorm() + penalty * variation) + 1e-32) break;

    execution.checkpoint();
    newton.factorise(rise.multiplier / rise.room + fall.multiplier / fall.room);
    rise.aim.setZero(inner);
    fall.aim.setZero(inner);
    const double trial = longest_step();
    const double shrink = (rise.gap_after(trial, newton.dual) + fall.gap_after(trial, newton.dual)) / gap;
    const double centre = shrink * shrink * gap / static_cast<double>(2 * inner);
    for (DualBound* bound : {&rise, &fall}) {
      bound->aim = (centre + trial * bound->sign * newton.dual * bound->change) / bound->room;
    }
    const double step = 0.99 * longest_step();
    trend.values.array() += step * newton.values;
    trend.degrees_of_freedom = newton.degrees_of_freedom;
    for (DualBound* bound : {&rise, &fall}) {
      bound->room -= step * bound->sign * newton.dual;
      bound->multiplier += step * bound->change;
    }
  }
  return trend;
}

}  // namespace fastsindy
