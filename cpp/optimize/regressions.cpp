#include <algorithm>
#include <numeric>

#include "optimize/regression.hpp"

namespace fastsindy {
namespace {

constexpr double kCoefficientAccuracy = 1e-9;

// For each target, the first target that equalities couple it with.
Indices coupled_groups(const Problem& problem) {
  const Constraints& constraints = problem.constraints;
  Indices group(problem.targets());
  std::iota(group.begin(), group.end(), 0);
  for (Index row = 0; row < constraints.totals.size(); ++row) {
    Index joined = -1;
    for (Index at = 0; at < constraints.low.size(); ++at) {
      if (constraints.weights(row, at) == 0 || constraints.low[at] == constraints.high[at]) continue;
      const Index own = group[at / problem.terms()];
      if (joined < 0) joined = own;
      std::ranges::replace(group, Index{std::max(joined, own)}, Index{std::min(joined, own)});
      joined = std::min(joined, own);
    }
  }
  return group;
}

// Dependent terms are held at 0, which the constraints may not allow.
void check_dependent_terms_can_go(const Problem& problem, const Equations& equations, Execution& execution) {
  const Constraints& constraints = problem.constraints;
  Vector low = constraints.low;
  Vector high = constraints.high;
  Eigen::Array<bool, Eigen::Dynamic, 1> dropped = low.array() != high.array();
  for (const Equation& equation : equations.each) {
    for (const Variable& variable : equation.variables) {
      dropped[variable.target * problem.terms() + variable.term] = false;
    }
  }
  const Limits limits{dropped.select(low.cwiseMax(0), low), dropped.select(high.cwiseMin(0), high),
                      constraints.weights, constraints.totals};
  if (!limits.can_be_met(execution)) throw std::invalid_argument(kUnmetByDependence);
}

}  // namespace

Regressions::Regressions(const Problem& problem, Ridge ridge, Execution& execution)
    : problem_(problem), execution_(execution) {
  Equations equations = equations_of(problem, ridge, execution);
  if (!equations.dependent.empty() && !problem.constraints.empty()) {
    check_dependent_terms_can_go(problem, equations, execution);
  }
  dependent_ = std::move(equations.dependent);
  const Indices group = coupled_groups(problem);
  each_.reserve(group.size());
  for (Index first = 0; first < problem.targets(); ++first) {
    if (group[first] != first) continue;
    std::vector<Equation> members;
    for (Index target = first; target < problem.targets(); ++target) {
      if (group[target] == first) members.push_back(std::move(equations.each[target]));
    }
    each_.emplace_back(std::move(members), problem, execution);
  }
}

void Regressions::for_each(const std::function<void(Index)>& body) const {
  const double operations = 4 * static_cast<double>(problem_.r.size() * problem_.targets());
  execution_.parallel_for(size(), operations, body);
}

Solution Regressions::solution(const std::function<Fit(Index)>& choose) const {
  Solution solution{Matrix(problem_.terms(), problem_.targets()), dependent_};
  Indices fits(size());
  for_each([&](Index i) {
    const Fit fit = choose(i);
    fits[i] = fit.fits;
    fit.prove("the coefficients to 1e-9", [&](const Vector& error) {
      // No method gives a relative accuracy to a value that is 0 to rounding.
      const auto size = fit.values.array().abs();
      return (error.array() <= kCoefficientAccuracy * size || error.array() + size <= kRoundingShare ||
              size == 0)
          .all();
    });
    each_[i].write(fit, solution.coefficients);
  });
  for (const Index count : fits) solution.fits = std::max(solution.fits, count);
  return solution;
}

Solution solve_each(const Problem& problem, Ridge ridge, Execution& execution,
                    const std::function<Fit(const Regression&)>& choose, bool unbias) {
  const Regressions regressions(problem, ridge, execution);
  if (!unbias || ridge.weight == 0)
    return regressions.solution([&](Index i) { return choose(regressions[i]); });
  const Regressions plain(problem, 0, execution);
  return plain.solution([&](Index i) {
    const Fit biased = choose(regressions[i]);
    Fit fit = plain[i].fit(biased.support);
    fit.fits = biased.fits + 1;
    return fit;
  });
}

}  // namespace fastsindy
