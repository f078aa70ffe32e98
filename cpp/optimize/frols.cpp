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

  double doubt() const { return 2 * y_error_ * y_error_; }

  // Each term's ERR, and how far that may be from the truth.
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

// A model on the way up.
struct FrolsStep {
  double unexplained;
  double doubt;  // how far that may be from the truth
  double next_ratio = 0;
};

// Chooses up to `most` more terms, and returns the models with none, one, two... of them.
std::vector<FrolsStep> add_terms(Orthogonalized& rest, Index most, Execution& execution) {
  std::vector<FrolsStep> path;
  Vector ratios;
  Vector doubts;
  for (;;) {
    execution.checkpoint();
    rest.ratios(ratios, doubts);
    Index best = 0;
    const double ratio = ratios.maxCoeff(&best);
    path.push_back({rest.unexplained(), rest.doubt(), ratio});
    if (std::ssize(path) > most || (ratios + doubts).maxCoeff() <= kRoundingShare * kRoundingShare)
      return path;
    ratios[best] = -HUGE_VAL;
    if (ratio - doubts[best] < (ratios + doubts).maxCoeff()) throw CoarseFactor("which term FROLS adds");
    rest.choose(best);
  }
}

// The extended BIC, over the number of rows, of a model with `size` of the candidates.
double extended_bic(double unexplained, Index size, Index candidates, double rows) {
  const auto terms = static_cast<double>(size);
  if (terms >= rows) return HUGE_VAL;
  const double price = std::log(rows * static_cast<double>(candidates * candidates));
  return std::log(std::max(unexplained, kRoundingShare * kRoundingShare)) + price * terms / (rows - terms);
}

// The number of added terms whose model has the least loss.
Index best_size(const std::vector<FrolsStep>& path, const FrolsSettings& settings, Index candidates) {
  const auto loss = [&](Index size, double doubts) {
    if (settings.penalty) return path[size].next_ratio + *settings.penalty * static_cast<double>(size);
    return extended_bic(path[size].unexplained + doubts * path[size].doubt, size, candidates, settings.rows);
  };
  Index best = 0;
  for (Index size = 1; size < std::ssize(path); ++size) {
    if (loss(size, 0) < loss(best, 0)) best = size;
  }
  for (Index size = 0; size < std::ssize(path); ++size) {
    if (size != best && loss(size, -1) < loss(best, 1)) throw CoarseFactor("how many terms FROLS takes");
  }
  return best;
}

// Drops early choices that later terms make up for, to rounding or, without a penalty, to the noise.
void drop_replaced(Indices& support, const Equation& equation, const FrolsSettings& settings,
                   Execution& execution) {
  while (!support.empty()) {
    const LeastSquares problem = equation.problem.on(support, execution);
    Vector rises = problem.removal_costs().cwiseAbs2();
    for (Index i = 0; i < rises.size(); ++i) {
      if (equation.variables[support[i]].kept) rises[i] = HUGE_VAL;
    }
    const double unexplained = problem.residual * problem.residual;
    const auto bic = [&](Index size) {
      return extended_bic(1, size, equation.problem.size(), settings.rows);
    };
    const double worth =
        settings.penalty ? 0 : unexplained * std::expm1(bic(rises.size()) - bic(rises.size() - 1));
    const double limit = std::max(kRoundingShare * kRoundingShare, std::isfinite(worth) ? worth : 0);
    const double doubt = 8 * std::pow(problem.noise_at(problem.solve()), 2);
    Index weakest = 0;
    const double least = rises.minCoeff(&weakest);
    if (least > limit + doubt) return;
    rises[weakest] = limit;
    if (least + doubt > rises.minCoeff()) throw CoarseFactor("which terms FROLS keeps");
    support.erase(support.begin() + weakest);
  }
}

Indices forward_selection(const Equation& equation, const FrolsSettings& settings, Execution& execution) {
  const Index size = equation.problem.size();
  if (size == 0) return {};
  Orthogonalized rest(equation.problem);
  for (Index j = 0; j < size; ++j) {
    if (equation.variables[j].kept) rest.choose(j);
  }
  const Index kept = std::ssize(rest.chosen);
  const std::vector<FrolsStep> path = add_terms(rest, settings.most_terms, execution);
  rest.chosen.resize(kept + best_size(path, settings, size));
  std::ranges::sort(rest.chosen);
  drop_replaced(rest.chosen, equation, settings, execution);
  return rest.chosen;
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
