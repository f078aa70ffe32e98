#include "optimize/auto_select_noise.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace fastsindy::selection {
namespace {

constexpr double kLeastSignal = 0.07;

// Lowers the singular values whose squares exceed 1 − kLeastSignal.
Matrix clipped(const Matrix& relative_noise) {
  if (relative_noise.squaredNorm() <= 1 - kLeastSignal) return relative_noise;
  const Eigen::SelfAdjointEigenSolver<Matrix> shares(relative_noise.transpose() * relative_noise);
  const Index count = (shares.eigenvalues().array() > 1 - kLeastSignal).count();
  const Matrix directions = shares.eigenvectors().rightCols(count);
  const Vector excess = 1 - ((1 - kLeastSignal) / shares.eigenvalues().tail(count).array()).sqrt();
  const Matrix removed = relative_noise * directions * excess.asDiagonal();
  return relative_noise - removed * directions.transpose();
}

Matrix signal_factor(const Matrix& relative_noise) {
  Matrix gram = -relative_noise.transpose() * relative_noise;
  gram.diagonal().array() += 1;
  const Eigen::LLT<Matrix> cholesky(gram);
  // Only rounding can fail it, when noise outweighs some direction a million times: then nothing is taken
  // off.
  if (cholesky.info() != Eigen::Success) return Matrix::Identity(gram.rows(), gram.cols());
  return cholesky.matrixU();
}

}  // namespace

TargetNoise noise_of_target(const Equation& equation, const Problem& problem, const Evidence& evidence) {
  const Constraints& constraints = problem.constraints;
  Vector column = evidence.noise_r.col(problem.terms() + equation.target) / equation.norm;
  for (Index term = 0; term < problem.terms() && !constraints.empty(); ++term) {
    const Index at = equation.target * problem.terms() + term;
    if (constraints.low[at] == constraints.high[at]) {
      column -= evidence.noise_r.col(term) / equation.norm * constraints.low[at];
    }
  }
  const double power =
      column.squaredNorm() + std::pow(evidence.noise_residual[equation.target] / equation.norm, 2);
  return {std::move(column), power};
}

Matrix noise_of_terms(const Equation& equation, const Evidence& evidence) {
  Matrix noise(evidence.noise_r.rows(), equation.problem.size());
  for (Index i = 0; i < noise.cols(); ++i) {
    const Variable& variable = equation.variables[i];
    noise.col(i) = evidence.noise_r.col(variable.term) * (variable.unit / equation.norm);
  }
  return noise;
}

double residual_over_noise(const Equation& equation, const Problem& problem, const Evidence& evidence) {
  const TargetNoise target = noise_of_target(equation, problem, evidence);
  const Vector left = target.column - noise_of_terms(equation, evidence) * equation.full_fit;
  const double power = left.squaredNorm() + target.power - target.column.squaredNorm();
  return power > 0 ? equation.problem.residual / std::sqrt(power) : HUGE_VAL;
}

Denoised::Denoised(const Terms& noisy, const Matrix& noise)
    : relative_noise_(clipped(noise * noisy.inverse)),
      shrinkage_(signal_factor(relative_noise_)),
      terms_(UnitTriangle(shrinkage_ * noisy.columns, {})) {}

Target Denoised::target(const Target& noisy, const TargetNoise& noise) const {
  Vector column = noisy.column - relative_noise_.transpose() * noise.column;
  for (Index i = 0; i < column.size(); ++i) {
    column[i] = (column[i] - shrinkage_.col(i).head(i).dot(column.head(i))) / shrinkage_(i, i);
  }
  const double rest = noisy.least_rss + noisy.column.squaredNorm() - noise.power - column.squaredNorm();
  return {terms_, std::move(column), std::max(rest, kLeastSignal * noisy.least_rss)};
}

}  // namespace fastsindy::selection
