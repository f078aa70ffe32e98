#include "optimize/stlsq.hpp"

#include <cmath>

#include "optimize/regression.hpp"

namespace fastsindy {
namespace {

// The variables of a fit whose values reach their thresholds.
Indices above_threshold(const Fit& fit, const Regression& regression, const StlsqSettings& settings) {
  Indices survivors;
  survivors.reserve(fit.support.size());
  Vector margins(fit.values.size());
  for (Index i = 0; i < fit.values.size(); ++i) {
    const Variable& variable = regression.variables[fit.support[i]];
    const double threshold = settings.thresholds(variable.target, variable.term);
    const double excess =
        variable.kept || threshold == 0
            ? HUGE_VAL
            : std::abs(fit.values[i]) - threshold / (settings.relative ? variable.share : variable.scaled);
    if (excess >= 0) survivors.push_back(fit.support[i]);
    margins[i] = std::abs(excess);
  }
  fit.prove("which side of the threshold a coefficient is on",
            [&](const Vector& error) { return (error.array() <= margins.array()).all(); });
  return survivors;
}

}  // namespace

Solution stlsq(const Problem& problem, const StlsqSettings& settings, Execution& execution) {
  const auto choose = [&](const Regression& regression) {
    // 1. Fit by ordinary least squares.
    Fit fit = regression.full_fit();
    for (Index round = 0; round < settings.most_rounds; ++round) {
      // 2. Drop every coefficient below the threshold.
      const Indices survivors = above_threshold(fit, regression, settings);
      const std::size_t before = fit.support.size();
      // 3. Refit on the surviving terms.
      if (survivors.size() < before) fit = regression.refit(fit, survivors);
      // 4. Repeat until the support stops changing.
      if (fit.support.size() == before) break;
    }
    return fit;
  };
  return solve_each(problem, settings.ridge, execution, choose, settings.unbias);
}

}  // namespace fastsindy
