#include "optimize/frols.hpp"

#include <algorithm>
#include <cmath>

#include "optimize/regression.hpp"

namespace fastsindy {
namespace {

// The target and every term, less their parts along the chosen terms: modified Gram–Schmidt on the triangle.
class Orthogonalized {
 public:
  explicit Orthogonalized(const LeastSquares& problem)
      : problem_(problem),
        terms_(problem.triangle->r),
        y_(problem.y),
        errors_(problem.triangle->error),
        y_error_(problem.y_error) {}

  Indices chosen;

  void choose(Index term) {
    const double norm = terms_.col(term).norm();
    const Vector direction = terms_.col(term) / norm;
    const double error = errors_[term] / norm;
    const auto project = [&](auto&& column, double& its_error) {
      const double part = direction.dot(column);
      column -= part * direction;
      its_error += std::abs(part) * error;
    };
    for (Index j = 0; j < terms_.cols(); ++j) project(terms_.col(j), errors_[j]);
    project(y_, y_error_);
    terms_.col(term).setZero();
    chosen.push_back(term);
  }

  double unexplained() const { return y_.squaredNorm() + problem_.residual * problem_.residual; }

  // Each term's ERR, and how far that and the unexplained share may be from the truth.
  void ratios(Vector& ratios, Vector& doubts) const {
    ratios.setZero(terms_.cols());
    doubts.setZero(terms_.cols());
    for (Index j = 0; j < terms_.cols(); ++j) {
      const double square = terms_.col(j).squaredNorm();
      if (square == 0) continue;
      const double coefficient = terms_.col(j).dot(y_) / square;
      ratios[j] = coefficient * coefficient * square;
      doubts[j] = 4 * std::pow(y_error_ + std::abs(coefficient) * errors_[j], 2);
    }
  }

 private:
  const LeastSquares& problem_;
  Matrix terms_;
  Vector y_;
  Vector errors_;
  double y_error_;
};

// The share of what is unexplained that a term must explain to lower the extended BIC.
double significant_share(double rows, Index terms) {
  rows = std::max(rows, 2.0);
  return -std::expm1(-(std::log(rows) + 2 * std::log(static_cast<double>(terms))) / rows);
}

Indices forward_selection(const Equation& equation, const FrolsSettings& settings, Execution& execution) {
  Orthogonalized rest(equation.problem);
  const Index size = equation.problem.size();
  for (Index j = 0; j < size; ++j) {
    if (equation.variables[j].kept) rest.choose(j);
  }
  const Index kept = std::ssize(rest.chosen);
  Vector ratios;
  Vector doubts;
  std::vector<double> losses;  // of the model with each number of further terms
  for (Index added = 0; kept + added < size; ++added) {
    execution.checkpoint();
    rest.ratios(ratios, doubts);
    Index best = 0;
    const double ratio = ratios.maxCoeff(&best);
    losses.push_back(ratio + settings.penalty.value_or(0) * static_cast<double>(added));
    const double share = settings.penalty ? 0 : significant_share(settings.rows, size);
    const double needed = std::max(share * rest.unexplained(), kRoundingShare * kRoundingShare);
    if (added == settings.most_terms || (ratios + doubts).maxCoeff() <= needed) break;
    const double least = ratio - doubts[best];
    ratios[best] = -HUGE_VAL;
    if (least < needed || least < (ratios + doubts).maxCoeff()) throw CoarseFactor("which term FROLS adds");
    rest.choose(best);
    if (kept + added + 1 == size)
      losses.push_back(settings.penalty.value_or(0) * static_cast<double>(added + 1));
  }
  if (settings.penalty) rest.chosen.resize(kept + (std::ranges::min_element(losses) - losses.begin()));
  std::ranges::sort(rest.chosen);

  // An early choice that later terms make up for entirely is left with a coefficient of mere rounding.
  const Vector costs = equation.problem.on(rest.chosen, execution).removal_costs();
  Indices support;
  for (Index i = 0; i < costs.size(); ++i) {
    if (costs[i] > kRoundingShare) support.push_back(rest.chosen[i]);
  }
  return support;
}

}  // namespace

Solution frols(const Problem& problem, const FrolsSettings& settings, Execution& execution) {
  const Regressions plain(problem, 0, execution);
  const Regressions ridged(problem, settings.ridge, execution);
  return ridged.solution([&](Index i) {
    Indices support;
    Index first = 0;
    for (const Equation& equation : plain[i].equations) {
      for (const Index j : forward_selection(equation, settings, execution)) support.push_back(first + j);
      first += equation.problem.size();
    }
    return ridged[i].fit(support);
  });
}

}  // namespace fastsindy
