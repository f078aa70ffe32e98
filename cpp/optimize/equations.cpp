#include "optimize/equations.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace fastsindy {
namespace {

constexpr double kDwarfing = 1e8;

// Targets with the same terms, which share every factorisation.
struct TargetSet {
  Indices terms;
  Vector term_norms;
  Vector term_errors;
  Matrix r;
  Matrix y;
  Vector residual;
};

// Writes column / ‖column‖ and returns the norm, whose square need not be in range. Zero stays zero.
double write_unit(const VectorView& column, double tail, Eigen::Ref<Vector> unit) {
  const double square = column.squaredNorm() + tail * tail;
  if (square > 1e-280 && square < 1e280) {
    const double norm = std::sqrt(square);
    unit = column * (1 / norm);
    return norm;
  }
  const double norm = std::hypot(column.stableNorm(), tail);
  if (!std::isfinite(norm)) throw std::invalid_argument("the factor holds NaN or infinity: a term overflows");
  const double divisor = norm > 0 ? norm : 1;
  unit = column / divisor;
  return divisor;
}

// Every term at unit norm, as yet without targets.
TargetSet unit_terms(const Problem& problem) {
  const Index p = problem.terms();
  TargetSet all{Indices(p), Vector(p), Vector(p), Matrix(p, p), {}, {}};
  std::iota(all.terms.begin(), all.terms.end(), 0);
  for (Index j = 0; j < p; ++j) {
    all.term_norms[j] = write_unit(problem.r.col(j).head(j + 1), 0, all.r.col(j).head(j + 1));
    all.r.col(j).tail(p - j - 1).setZero();
    all.term_errors[j] = problem.error[j] / all.term_norms[j];
  }
  return all;
}

// Sets the equation's norm and error, and writes its target less the fixed terms, at that norm.
void write_target(const Problem& problem, Equation& equation, Eigen::Ref<Vector> y) {
  const Index p = problem.terms();
  const Index first = equation.target * p;
  const double residual = problem.residual[equation.target];
  const auto target = problem.r.col(p + equation.target);
  equation.norm = write_unit(target, residual, y);
  double error = problem.error[p + equation.target];
  const Constraints& constraints = problem.constraints;
  for (Index j = 0; j < p && !constraints.empty(); ++j) {
    const double fixed = constraints.low[first + j];
    if (fixed == 0 || fixed != constraints.high[first + j]) continue;
    y.head(j + 1) -= problem.r.col(j).head(j + 1) / equation.norm * fixed;
    error += problem.error[j] * std::abs(fixed);
  }
  // Fixed terms that dwarf the target, which may even be 0, are the better measure.
  if (!constraints.empty() &&
      (y.lpNorm<Eigen::Infinity>() > kDwarfing || (residual == 0 && target.isZero(0)))) {
    equation.norm *= write_unit(y, 0, y);
  }
  equation.problem.y_error = error / equation.norm;
  equation.problem.residual = residual / equation.norm;
}

bool must_stay(const Constraints& constraints, Index coefficient) {
  return !constraints.empty() && (constraints.kept[coefficient] || constraints.low[coefficient] > 0 ||
                                  constraints.high[coefficient] < 0);
}

// The terms that a target is free to use, in the order of Equation::variables.
Indices free_terms(const Problem& problem, Index target) {
  const Constraints& constraints = problem.constraints;
  std::array<Indices, 3> by_rank;
  for (Index term = 0; term < problem.terms(); ++term) {
    const Index at = target * problem.terms() + term;
    if (constraints.low[at] == constraints.high[at]) continue;
    const bool named = std::isfinite(constraints.low[at]) || std::isfinite(constraints.high[at]) ||
                       !constraints.weights.col(at).isZero(0);
    by_rank[must_stay(constraints, at) ? 0 : (named ? 1 : 2)].push_back(term);
  }
  for (const Indices& later : {by_rank[1], by_rank[2]}) {
    by_rank[0].insert(by_rank[0].end(), later.begin(), later.end());
  }
  return by_rank[0];
}

// The independent ones of `terms`, with the targets y. The others are added to `dependent`.
TargetSet independent_terms(const TargetSet& all, const Indices& terms, const Matrix& y, Indices& dependent,
                            Execution& execution) {
  std::vector<ShortColumn> columns;
  for (const Index term : terms) columns.push_back(short_column(all.r, term, term + 1));
  for (Index j = 0; j < y.cols(); ++j) columns.push_back(short_column(y, j, y.rows()));
  Triangulation qr = triangulate(columns, std::ssize(terms), kDependenceTolerance, execution);
  Indices kept;
  for (Index j = 0; j < std::ssize(terms); ++j) {
    if (std::ranges::binary_search(qr.independent, j)) {
      kept.push_back(terms[j]);
    } else {
      if (all.term_errors[terms[j]] > 0) throw CoarseFactor("that a term is a combination of others");
      dependent.push_back(terms[j]);
    }
  }
  return {kept,
          all.term_norms(kept),
          all.term_errors(kept),
          std::move(qr.r),
          std::move(qr.y),
          std::move(qr.residual)};
}

// Appends √ridge·I, and returns what each column was multiplied by to keep unit norm. Each new row goes
// beside the row of its term, which keeps the columns short.
Vector add_ridge(TargetSet& set, Ridge ridge, Execution& execution) {
  UnitTriangle(set.r, set.term_errors, &execution).prove_rank();
  const Index size = set.r.cols();
  Matrix stacked = Matrix::Zero(2 * size, size + set.y.cols());
  Vector shrink(size);
  std::vector<ShortColumn> columns;
  columns.reserve(stacked.cols());
  for (Index j = 0; j < size; ++j) {
    const double added = std::sqrt(ridge.weight) * (ridge.normalized ? set.term_norms[j] : 1);
    const double norm = std::hypot(set.term_norms[j], added);
    shrink[j] = set.term_norms[j] / norm;
    for (Index i = 0; i <= j; ++i) stacked(2 * i + 1, j) = set.r(i, j) * shrink[j];
    stacked(2 * j, j) = added / norm;
    stacked.row(2 * j + 1).tail(set.y.cols()) = set.y.row(j);
    set.term_norms[j] = norm;
    set.term_errors[j] *= shrink[j];
  }
  for (Index j = 0; j < stacked.cols(); ++j) {
    columns.push_back(short_column(stacked, j, 2 * std::min(j + 1, size)));
  }
  Triangulation qr = triangulate(columns, size, 0, execution);
  set.r = std::move(qr.r);
  set.y = std::move(qr.y);
  set.residual = (set.residual.cwiseAbs2() + qr.residual.cwiseAbs2()).cwiseSqrt();
  return shrink;
}

// Completes the equations of `targets`, which are the set's columns.
void share_out(TargetSet set, const Indices& targets, const Problem& problem, Ridge ridge,
               std::vector<Equation>& equations, Execution& execution) {
  const Vector shares = ridge.weight > 0 ? add_ridge(set, ridge, execution) : Vector::Ones(set.r.cols());
  const auto triangle =
      std::make_shared<const UnitTriangle>(std::move(set.r), std::move(set.term_errors), &execution);
  triangle->prove_rank();
  Matrix fits = set.y;
  triangle->solve_in_place(fits);
  for (Index j = 0; j < std::ssize(targets); ++j) {
    Equation& equation = equations[targets[j]];
    equation.problem.triangle = triangle;
    equation.problem.y = set.y.col(j);
    equation.problem.residual = std::hypot(equation.problem.residual, set.residual[j]);
    equation.full_fit = fits.col(j);
    equation.variables.reserve(set.terms.size());
    for (Index i = 0; i < std::ssize(set.terms); ++i) {
      const bool kept = must_stay(problem.constraints, equation.target * problem.terms() + set.terms[i]);
      const double unit = equation.norm / set.term_norms[i];
      const double scaled = ridge.normalized ? equation.norm * shares[i] : unit;
      equation.variables.push_back({equation.target, set.terms[i], unit, shares[i], scaled, kept});
    }
  }
}

}  // namespace

Equations equations_of(const Problem& problem, Ridge ridge, Execution& execution) {
  Equations equations{std::vector<Equation>(problem.targets()), {}};
  TargetSet all = unit_terms(problem);
  all.y.resize(problem.terms(), problem.targets());
  all.residual.setZero(problem.targets());
  Indices targets(problem.targets());
  for (Index target = 0; target < problem.targets(); ++target) {
    targets[target] = equations.each[target].target = target;
    write_target(problem, equations.each[target], all.y.col(target));
  }
  if (problem.constraints.empty() && (all.r.diagonal().array().abs() > kDependenceTolerance).all()) {
    share_out(std::move(all), targets, problem, ridge, equations.each, execution);
    return equations;
  }

  std::map<Indices, Indices> targets_by_terms;
  for (const Index target : targets) {
    targets_by_terms[problem.constraints.empty() ? all.terms : free_terms(problem, target)].push_back(target);
  }
  const std::vector<std::pair<Indices, Indices>> sets(targets_by_terms.begin(), targets_by_terms.end());
  std::vector<Indices> dependent(sets.size());
  const double operations = 20 * static_cast<double>(all.r.size() * std::ssize(sets));
  execution.parallel_for(std::ssize(sets), operations, [&](Index i) {
    const auto& [terms, members] = sets[i];
    share_out(independent_terms(all, terms, all.y(Eigen::indexing::all, members), dependent[i], execution),
              members, problem, ridge, equations.each, execution);
  });
  for (Index term = 0; term < problem.terms(); ++term) {
    const auto drops = [&](const Indices& terms) { return std::ranges::count(terms, term) > 0; };
    if (std::ranges::any_of(dependent, drops)) equations.dependent.push_back(term);
  }
  return equations;
}

}  // namespace fastsindy
