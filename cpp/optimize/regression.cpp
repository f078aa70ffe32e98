#include "optimize/regression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

namespace fastsindy {
namespace {

constexpr Index kMostCoupledVariables = 5000;

Index coefficient_of(const Variable& variable, const Problem& problem) {
  return variable.target * problem.terms() + variable.term;
}

}  // namespace

void Fit::prove(const char* what, const std::function<bool(const Vector&)>& stands) const {
  if (support.empty() || problem.is_exact()) return;
  for (const Sharpness sharpness : {Sharpness::kComparison, Sharpness::kDiagonal, Sharpness::kEntrywise}) {
    if (limited && sharpness == Sharpness::kEntrywise) break;
    const Vector& sensitivity = problem.triangle->sensitivity(sharpness);
    if (sensitivity.size() > 0 && stands(sensitivity * noise())) return;
  }
  throw CoarseFactor(what);
}

Vector Fit::error() const {
  if (support.empty() || problem.is_exact()) return Vector::Zero(values.size());
  const Vector& sensitivity =
      problem.triangle->sensitivity(limited ? Sharpness::kDiagonal : Sharpness::kEntrywise);
  if (sensitivity.size() == 0) throw CoarseFactor("that the terms are independent");
  return sensitivity * noise();
}

Regression::Regression(std::vector<Equation> members, const Problem& source, Execution& execution)
    : equations(std::move(members)), source_(&source), execution_(&execution) {
  if (equations.size() == 1) {
    variables = equations[0].variables;
    norm = equations[0].norm;
    problem_ = equations[0].problem;
  } else {
    stack();
  }
  if (!source.constraints.empty()) gather_limits();
}

void Regression::stack() {
  norm = 0;
  Index size = 0;
  for (const Equation& equation : equations) {
    norm = std::hypot(norm, equation.norm);
    size += equation.problem.size();
  }
  if (size > kMostCoupledVariables) {
    throw std::invalid_argument("Linear constraints couple equations with " + std::to_string(size) +
                                " free terms in all, and the limit is " +
                                std::to_string(kMostCoupledVariables) + ": narrow them down with Only");
  }
  Matrix r = Matrix::Zero(size, size);
  Vector error(size);
  problem_.y.resize(size);
  for (const Equation& equation : equations) {
    const LeastSquares& own = equation.problem;
    const Index first = std::ssize(variables);
    const double weight = equation.norm / norm;
    r.block(first, first, own.size(), own.size()) = own.triangle->r;
    error.segment(first, own.size()) = own.triangle->error;
    problem_.y.segment(first, own.size()) = weight * own.y;
    problem_.residual = std::hypot(problem_.residual, weight * own.residual);
    problem_.y_error = std::hypot(problem_.y_error, weight * own.y_error);
    for (Variable variable : equation.variables) {
      variable.unit /= weight;
      variable.share /= weight;
      variable.scaled /= weight;
      variables.push_back(variable);
    }
  }
  problem_.triangle = std::make_shared<UnitTriangle>(std::move(r), std::move(error), execution_);
}

void Regression::gather_limits() {
  const Constraints& constraints = source_->constraints;
  const Index p = source_->terms();
  const auto is_free = constraints.low.array() != constraints.high.array();
  Indices rows;
  for (Index row = 0; row < constraints.totals.size(); ++row) {
    const auto ties = [&](const Equation& equation) {
      const auto named = constraints.weights.row(row).transpose().array() != 0;
      return (named && is_free).segment(equation.target * p, p).any();
    };
    if (std::ranges::any_of(equations, ties)) rows.push_back(row);
  }
  const Index size = std::ssize(variables);
  Limits limits{Vector(size), Vector(size), Matrix(std::ssize(rows), size), constraints.totals(rows)};
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const Vector fixed =
        is_free.select(0, constraints.low.array() * constraints.weights.row(rows[i]).transpose().array());
    limits.totals[i] -= fixed.sum();
    // A total such as 0.3 − 0.1 − 0.2 is meant to be 0.
    if (std::abs(limits.totals[i]) <= 1e-15 * fixed.lpNorm<1>()) limits.totals[i] = 0;
  }
  for (Index j = 0; j < size; ++j) {
    const Index at = coefficient_of(variables[j], *source_);
    limits.low[j] = constraints.low[at] / variables[j].unit;
    limits.high[j] = constraints.high[at] / variables[j].unit;
    for (Index i = 0; i < std::ssize(rows); ++i) {
      limits.weights(i, j) = constraints.weights(rows[i], at) * variables[j].unit;
    }
  }
  if (!rows.empty() || (limits.low.array().isFinite() || limits.high.array().isFinite()).any()) {
    limits_ = std::move(limits);
  }
}

Fit Regression::solve(Indices support, LeastSquares problem) const {
  if (limits_.empty()) {
    Vector values = problem.solve();
    return {std::move(support), std::move(values), std::move(problem)};
  }
  std::optional<Vector> values = solve_within(problem, limits_.on(support), *execution_);
  if (!values) throw std::invalid_argument(kUnmetByDependence);
  return {std::move(support), std::move(*values), std::move(problem), true};
}

Fit Regression::full_fit() const {
  Indices all(variables.size());
  std::iota(all.begin(), all.end(), 0);
  if (equations.size() == 1 && limits_.empty()) return {std::move(all), equations[0].full_fit, problem_};
  return solve(std::move(all), problem_);
}

Indices Regression::complete(const Fit& from, const Indices& support) const {
  Indices chosen;  // as places in from.support, like `spare`
  Indices spare;
  chosen.reserve(from.support.size());
  auto next = support.begin();
  for (Index place = 0; place < std::ssize(from.support); ++place) {
    const Index variable = from.support[place];
    const bool wanted = next != support.end() && *next == variable;
    if (wanted) ++next;
    if (wanted || variables[variable].kept) {
      chosen.push_back(place);
    } else if (!limits_.empty() && !limits_.weights.col(variable).isZero(0)) {
      spare.push_back(place);
    }
  }
  if (spare.empty()) return chosen;

  const Limits limits = limits_.on(from.support);
  const auto with = [&](const Indices& extra) {
    Indices places = chosen;
    places.insert(places.end(), extra.begin(), extra.end());
    return places;
  };
  const auto chosen_at_zero = [&](const Limits& narrowed) {
    return std::ranges::count_if(narrowed.held_at_zero(), [&](Index j) { return j < std::ssize(chosen); });
  };
  const auto always_at_zero = chosen_at_zero(limits.on(with(spare)));
  const auto suffices = [&](const Indices& extra) {
    const Limits narrowed = limits.on(with(extra));
    return chosen_at_zero(narrowed) == always_at_zero && narrowed.can_be_met(*execution_);
  };
  if (suffices({})) return chosen;
  std::ranges::sort(spare, {}, [&](Index place) { return std::pair(std::abs(from.values[place]), -place); });
  for (const Index place : Indices(spare)) {
    Indices fewer = spare;
    std::erase(fewer, place);
    if (suffices(fewer)) spare = std::move(fewer);
  }
  chosen = with(spare);
  std::ranges::sort(chosen);
  return chosen;
}

Fit Regression::refit(const Fit& from, const Indices& support) const {
  Indices places = complete(from, support);
  if (places.size() == from.support.size()) return from;
  LeastSquares problem = from.problem.on(places, *execution_);
  for (Index& place : places) place = from.support[place];
  Fit fit = solve(std::move(places), std::move(problem));
  fit.fits = from.fits + 1;
  return fit;
}

Fit Regression::fit(const Indices& support) const { return refit(full_fit(), support); }

void Regression::write(const Fit& fit, Matrix& coefficients) const {
  const Constraints& constraints = source_->constraints;
  for (const Equation& equation : equations) coefficients.col(equation.target).setZero();
  for (Index i = 0; i < fit.values.size(); ++i) {
    const Index j = fit.support[i];
    const Index at = coefficient_of(variables[j], *source_);
    double value = fit.values[i] == 0 ? 0 : fit.values[i] * variables[j].unit;
    if (!std::isfinite(value)) throw std::invalid_argument("a coefficient overflows: rescale the data");
    if (!limits_.empty()) {
      if (fit.values[i] <= limits_.low[j]) value = constraints.low[at];
      if (fit.values[i] >= limits_.high[j]) value = constraints.high[at];
      value = std::clamp(value, constraints.low[at], constraints.high[at]);
    }
    coefficients(at) = value;
  }
  if (constraints.empty()) return;
  for (const Equation& equation : equations) {
    for (Index at = equation.target * source_->terms(); at < (equation.target + 1) * source_->terms(); ++at) {
      if (constraints.low[at] == constraints.high[at]) coefficients(at) = constraints.low[at];
    }
  }
}

}  // namespace fastsindy
