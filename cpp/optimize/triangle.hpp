// A least-squares problem in triangular form, and how far the error of a factor made from moments can move
// its solution.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "optimize/staircase.hpp"

namespace fastsindy {

// The factor's error could change `what`. Python sees a CoarseFactorError.
struct CoarseFactor : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A share of a target that is 0 to rounding, however the factor was made.
inline constexpr double kRoundingShare = 1e-13;

// Ways to bound |G⁻¹|e for G = rᵀr, each sharper and dearer than the last.
enum class Sharpness : std::uint8_t {
  kComparison,  // from r's comparison matrix, in O(n²)
  kDiagonal,    // from the diagonal of G⁻¹
  kEntrywise,   // from all of G⁻¹. The only one that does not also hold under bounds and equalities.
};

// The independent columns of a problem, of norm 1 at most. Targets and threads share one.
class UnitTriangle {
 public:
  // With an `execution`, which must outlive this, inverting can be interrupted.
  UnitTriangle(Matrix r, Vector error, Execution* execution = nullptr)
      : r(std::move(r)), error(std::move(error)), execution_(execution) {}

  const Matrix r;      // square and upper triangular, with zeros below the diagonal
  const Vector error;  // e: as in Factor, for these columns

  Index size() const { return r.cols(); }

  // Overwrites each column b with r⁻¹b.
  void solve_in_place(Matrix& b) const;
  Matrix inverse() const;

  // s such that the coefficients ξ are within s (e·|ξ| + e_y) of those from the true sums. This is no
  // first-order estimate: it is |G⁻¹|e / (1 − eᵀ|G⁻¹|e), and empty where the error could make G singular.
  const Vector& sensitivity(Sharpness sharpness) const;

  // Throws CoarseFactor unless the true columns are independent too.
  void prove_rank() const;

  // For long work on the triangle.
  void checkpoint() const;

 private:
  Vector inverse_gram_times_error(Sharpness sharpness) const;

  Execution* execution_;
  mutable std::timed_mutex mutex_;
  mutable Matrix inverse_;
  mutable std::array<Vector, 3> sensitivity_;
  mutable std::array<bool, 3> known_{};
};

// The problem of making ‖rξ − y‖² + residual² least.
struct LeastSquares {
  std::shared_ptr<const UnitTriangle> triangle;
  Vector y;
  double residual = 0;
  double y_error = 0;  // e_y

  Index size() const { return y.size(); }
  bool is_exact() const { return y_error == 0 && triangle->error.isZero(0); }

  // The same problem on these columns alone, in this order, by QR. Ascending order is the cheapest.
  LeastSquares on(const Indices& columns, Execution& execution) const;

  Vector solve() const;

  // For each column, the square root of what the squared residual would rise by without it.
  Vector removal_costs() const;

  // The norm of the residual with these coefficients, and how far its square may be from the truth:
  // by the square of noise_at.
  double residual_at(const Vector& coefficients) const;
  double noise_at(const Vector& coefficients) const {
    return triangle->error.dot(coefficients.cwiseAbs()) + y_error;
  }
};

}  // namespace fastsindy
