#include "optimize/sr3.hpp"

#include <cmath>
#include <utility>

#include "optimize/regression.hpp"

namespace fastsindy {
namespace {

// u, in the units of the relaxed regression's values, with a bound on its error.
struct SparseValues {
  Vector values;
  Vector error;
};

// The w step. Its objective is a ridge regression's with the penalty centred on u, which only moves the
// target.
Fit relax(const Regression& regression, const Fit& ridged, const Vector& stiffness, const SparseValues& u) {
  LeastSquares problem = ridged.problem;
  const UnitTriangle& triangle = *problem.triangle;
  Vector pull = stiffness.cwiseProduct(u.values);
  for (Index j = 0; j < pull.size(); ++j) {
    pull[j] = (pull[j] - triangle.r.col(j).head(j).dot(pull.head(j))) / triangle.r(j, j);
    if (u.error[j] == 0) continue;
    problem.y_error =
        std::max(problem.y_error, ridged.problem.y_error + stiffness[j] * u.error[j] / triangle.error[j]);
  }
  problem.y += pull;
  return regression.solve(ridged.support, std::move(problem));
}

// The u step: the proximal operator of λν R.
SparseValues sparsify(const Fit& w, const Regression& regression, const Sr3Settings& settings) {
  SparseValues u{w.values, w.error()};
  for (Index j = 0; j < u.values.size(); ++j) {
    const Variable& variable = regression.variables[j];
    const double weight = settings.weights(variable.target, variable.term) * settings.relaxation;
    if (variable.kept || weight == 0) continue;
    if (settings.power == 2) {
      u.values[j] /= 1 + 2 * weight;
      continue;
    }
    const double cut = (settings.power == 0 ? std::sqrt(2 * weight) : weight) / variable.scaled;
    const double excess = std::abs(u.values[j]) - cut;
    if (std::abs(excess) < u.error[j]) throw CoarseFactor("which side of the threshold a coefficient is on");
    if (excess <= 0) u.values[j] = u.error[j] = 0;
    if (excess > 0 && settings.power == 1) u.values[j] = std::copysign(excess, u.values[j]);
  }
  return u;
}

// The last w with u for its values. Under bounds or equalities, which u need not meet, the values that do and
// whose prediction is nearest to u's.
Fit settle(Fit w, const Vector& u, const Indices& support, const Regression& regression) {
  if (!w.limited) {
    w.problem.y_error += w.problem.triangle->error.dot(w.values.cwiseAbs() - u.cwiseAbs());
    w.values = u;
    return w;
  }
  if (!w.problem.is_exact()) throw CoarseFactor("the coefficients of SR3 under bounds or equalities");
  w.problem.y = w.problem.triangle->r.lazyProduct(u);
  return regression.refit(regression.solve(w.support, w.problem), support);
}

}  // namespace

Solution sr3(const Problem& problem, const Sr3Settings& settings, Execution& execution) {
  const Regressions plain(problem, 0, execution);
  const Regressions relaxed(problem, {1 / settings.relaxation, settings.normalized}, execution);
  return (settings.unbias ? plain : relaxed).solution([&](Index i) {
    const Regression& regression = relaxed[i];
    const Fit start = plain[i].full_fit();
    const Fit ridged = regression.full_fit();
    SparseValues u{start.values, start.error()};
    Vector scales(u.values.size());
    for (Index j = 0; j < scales.size(); ++j) {
      scales[j] = regression.variables[j].scaled;
      const double conversion = plain[i].variables[j].share / regression.variables[j].share;
      u.values[j] *= conversion;
      u.error[j] *= conversion;
    }
    const Vector stiffness = (scales / (regression.norm * std::sqrt(settings.relaxation))).cwiseAbs2();

    Fit w;
    Index round = 0;
    for (bool moving = true; moving && round < settings.most_rounds; ++round) {
      execution.checkpoint();
      w = relax(regression, ridged, stiffness, u);
      const SparseValues last = std::exchange(u, sparsify(w, regression, settings));
      const double excess =
          scales.cwiseProduct(u.values - last.values).norm() - settings.tolerance * settings.relaxation;
      if (std::abs(excess) < scales.cwiseProduct(u.error + last.error).norm())
        throw CoarseFactor("when SR3 stops");
      moving = excess >= 0;
    }

    Indices support;
    for (Index j = 0; j < u.values.size(); ++j) {
      if (u.values[j] != 0) support.push_back(j);
    }
    Fit fit = settings.unbias ? plain[i].refit(start, support)
                              : settle(std::move(w), u.values, support, regression);
    fit.fits = round;
    return fit;
  });
}

}  // namespace fastsindy
