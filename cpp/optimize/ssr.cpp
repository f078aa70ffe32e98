#include "optimize/ssr.hpp"

#include <algorithm>
#include <cmath>

#include "optimize/regression.hpp"

namespace fastsindy {
namespace {

// A model on the way down: its residual without the ridge, which is within `low` and `high` of the truth.
struct SsrStep {
  Index terms;
  double residual;
  double low;
  double high;
};

SsrStep step_of(const Fit& fit) {
  const double residual = fit.residual();
  const double noise = fit.noise();
  const double low = std::sqrt(std::max(residual * residual - 2 * noise * noise, 0.0));
  const double high = std::sqrt(residual * residual + 2 * noise * noise);
  return {std::ssize(fit.support), std::max(residual, kRoundingShare), std::max(low, kRoundingShare),
          std::max(high, kRoundingShare)};
}

// The least important variable that is still `wanted` and may go, or −1.
Index weakest(const Fit& fit, const Indices& wanted, const Regression& regression, bool by_residual) {
  Vector scores = by_residual ? fit.problem.removal_costs() : Vector(fit.values.cwiseAbs());
  Vector doubts = fit.error();
  if (by_residual && !fit.problem.is_exact()) {
    // A cost is |ξ_i|/w_i, and w_i² = G⁻¹_ii is itself uncertain by the share eᵀs.
    const UnitTriangle& triangle = *fit.problem.triangle;
    const Vector& sensitivity = triangle.sensitivity(Sharpness::kDiagonal);
    if (sensitivity.size() == 0) throw CoarseFactor("which term SSR drops");
    const double share = sensitivity.dot(triangle.error);
    doubts = (1 + share) * doubts.cwiseQuotient(triangle.inverse().rowwise().norm()) + share * scores;
  }
  Index least = -1;
  for (Index i = 0; i < scores.size(); ++i) {
    const Variable& variable = regression.variables[fit.support[i]];
    scores[i] *= by_residual ? 1 : variable.scaled;
    doubts[i] *= by_residual ? 1 : variable.scaled;
    if (variable.kept || !std::ranges::binary_search(wanted, fit.support[i])) {
      scores[i] = HUGE_VAL;
    } else if (least < 0 || scores[i] < scores[least]) {
      least = i;
    }
  }
  for (Index i = 0; i < scores.size() && least >= 0; ++i) {
    if (i != least && scores[i] - doubts[i] < scores[least] + doubts[least])
      throw CoarseFactor("which term SSR drops");
  }
  return least < 0 ? -1 : fit.support[least];
}

Index before_largest_jump(const std::vector<SsrStep>& path) {
  const auto jump = [&](Index i) { return path[i + 1].residual / path[i].residual; };
  Index best = 0;
  for (Index i = 1; i + 1 < std::ssize(path); ++i) {
    if (jump(i) >= jump(best)) best = i;
  }
  for (Index i = 0; i + 1 < std::ssize(path); ++i) {
    if (i != best && path[i].low < path[i].high &&
        path[i + 1].high / path[i].low > path[best + 1].low / path[best].high) {
      throw CoarseFactor("where the residual jumps most");
    }
  }
  return best;
}

Index least_penalized(const std::vector<SsrStep>& path, double penalty) {
  const auto loss = [&](const SsrStep& step) {
    return step.residual * step.residual + penalty * static_cast<double>(step.terms);
  };
  return std::ranges::min_element(path, {}, loss) - path.begin();
}

}  // namespace

Solution ssr(const Problem& problem, const SsrSettings& settings, Execution& execution) {
  const Regressions plain(problem, 0, execution);
  const Regressions ridged(problem, settings.ridge, execution);
  const Regressions& last = settings.unbias ? plain : ridged;
  return last.solution([&](Index i) {
    const Regression& regression = ridged[i];
    Fit fit = regression.full_fit();
    Fit unbiased = plain[i].full_fit();
    Indices wanted = fit.support;  // an equality may need a term for longer than it is wanted
    std::vector<Indices> supports{fit.support};
    std::vector<SsrStep> path{step_of(unbiased)};
    for (Index round = 0; round / std::ssize(regression.equations) < settings.most_rounds; ++round) {
      execution.checkpoint();
      const Index dropped =
          weakest(settings.by_residual ? unbiased : fit, wanted, regression, settings.by_residual);
      if (std::erase(wanted, dropped) == 0) break;
      fit = regression.refit(fit, wanted);
      unbiased = settings.ridge.weight > 0 ? plain[i].refit(unbiased, fit.support) : fit;
      supports.push_back(fit.support);
      path.push_back(step_of(unbiased));
    }
    const Index best = settings.penalty
                           ? least_penalized(path, *settings.penalty / regression.norm / regression.norm)
                           : before_largest_jump(path);
    Fit chosen = last[i].fit(supports[best]);
    chosen.fits = fit.fits;
    return chosen;
  });
}

}  // namespace fastsindy
