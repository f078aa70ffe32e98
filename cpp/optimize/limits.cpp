// The dual active-set method of Goldfarb and Idnani (1983), with each step solved afresh by QR. It starts
// from the fit without bounds and pins one violated variable at a time, so it needs no feasible point to
// start from.
#include "optimize/limits.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "optimize/equalities.hpp"

namespace fastsindy {
namespace {

constexpr double kPivotRounding = 1e-13;

class ActiveSet {
 public:
  ActiveSet(const LeastSquares& problem, const Limits& limits, Execution& execution)
      : problem_(problem),
        limits_(limits),
        execution_(execution),
        pinned_(problem.size()),
        side_(Vector::Zero(problem.size())),
        multipliers_(side_),
        values_(side_) {}

  std::optional<Vector> solve() {
    if (!equalities().consistent) return std::nullopt;
    fit();
    for (Index step = 0;; ++step) {
      const Index worst = most_violated();
      if (worst < 0) return values_;
      // Only multipliers that are all rounding can go round in circles, and ignoring those costs nothing.
      if (!pin(worst, step < 10 * problem_.size())) return std::nullopt;
      if (step > 100 * problem_.size()) throw std::invalid_argument("the bounds are too nearly in conflict");
    }
  }

 private:
  SolvedEqualities equalities() const { return solve_equalities(limits_.weights, limits_.totals, pinned_); }

  Index most_violated() const {
    if (values_.size() == 0) return -1;
    Index worst = 0;
    return (limits_.low - values_).cwiseMax(values_ - limits_.high).maxCoeff(&worst) > 0 ? worst : -1;
  }

  // Fits with the pinned variables at their bounds. Returns the multipliers, which are positive where a bound
  // pushes its variable inwards.
  Vector fit() {
    execution_.checkpoint();
    const Matrix& r = problem_.triangle->r;
    const SolvedEqualities solved = equalities();
    Indices free;
    Matrix columns(r.rows(), r.cols() + 1);  // how the prediction moves with each variable, pivots following
    columns.leftCols(r.cols()) = r;
    columns.col(r.cols()) = problem_.y;
    Indices heights(r.cols());
    for (Index j = 0; j < r.cols(); ++j) {
      heights[j] = j + 1;
      for (Index row = 0; row < solved.totals.size(); ++row) {
        if (solved.weights(row, j) == 0) continue;
        columns.col(j) -= solved.weights(row, j) * r.col(solved.pivots[row]);
        heights[j] = std::max(heights[j], solved.pivots[row] + 1);
      }
      values_[j] = pinned_[j] ? (side_[j] > 0 ? limits_.low[j] : limits_.high[j]) : 0;
      if (pinned_[j]) columns.col(r.cols()) -= values_[j] * columns.col(j);
      if (!pinned_[j] && std::ranges::count(solved.pivots, j) == 0) free.push_back(j);
    }
    for (Index row = 0; row < solved.totals.size(); ++row) {
      columns.col(r.cols()) -= solved.totals[row] * r.col(solved.pivots[row]);
    }

    std::vector<ShortColumn> chosen;
    for (const Index j : free) chosen.push_back(short_column(columns, j, heights[j]));
    chosen.push_back(short_column(columns, r.cols(), r.rows()));
    Triangulation qr = triangulate(chosen, std::ssize(free), 0, execution_);
    UnitTriangle(std::move(qr.r), {}).solve_in_place(qr.y);
    Vector misfit = -columns.col(r.cols());
    for (Index i = 0; i < qr.y.rows(); ++i) {
      values_[free[qr.independent[i]]] = qr.y(i, 0);
      misfit += qr.y(i, 0) * columns.col(free[qr.independent[i]]);
    }
    follow_pivots(solved);
    return side_.cwiseProduct(columns.leftCols(r.cols()).transpose().lazyProduct(misfit));
  }

  // Sets the pivots from the other values. One that is past a bound only by rounding is put on it.
  void follow_pivots(const SolvedEqualities& solved) {
    for (Index row = 0; row < solved.totals.size(); ++row) {
      const Index pivot = solved.pivots[row];
      const auto terms = solved.weights.row(row).transpose().cwiseProduct(values_);
      const double value = solved.totals[row] - terms.sum();
      const double rounding = kPivotRounding * (std::abs(solved.totals[row]) + terms.cwiseAbs().sum());
      const double inside = std::clamp(value, limits_.low[pivot], limits_.high[pivot]);
      values_[pivot] = std::abs(inside - value) <= rounding ? inside : value;
    }
  }

  // Moves a violated variable to its bound, releasing on the way each pin that stops pushing. False if the
  // equalities and the other bounds keep it from there.
  bool pin(Index variable, bool release) {
    const double side = values_[variable] < limits_.low[variable] ? 1 : -1;
    while (const std::optional<Vector> rates = rates_if_determined(variable, side)) {
      if (!release_first(*rates, std::numeric_limits<double>::infinity())) return false;
    }
    pinned_[variable] = true;
    side_[variable] = side;
    for (;;) {
      const Vector reached = fit().cwiseMax(release ? -std::numeric_limits<double>::infinity() : 0);
      Vector rates = reached - multipliers_;
      rates[variable] = std::max(rates[variable], 0.0);
      if (!release_first(rates, 1)) {
        multipliers_ = reached.cwiseMax(0);
        return true;
      }
    }
  }

  // If the pins and the equalities leave the variable no freedom: how their multipliers change as its own
  // grows.
  std::optional<Vector> rates_if_determined(Index variable, double side) const {
    const SolvedEqualities solved = equalities();
    const Index row = std::ranges::find(solved.pivots, variable) - solved.pivots.begin();
    if (row == solved.totals.size()) return std::nullopt;
    for (Index j = 0; j < values_.size(); ++j) {
      if (!pinned_[j] && solved.weights(row, j) != 0) return std::nullopt;
    }
    return side * side_.cwiseProduct(solved.weights.row(row).transpose());
  }

  // Moves the multipliers along `rates` until one reaches 0, and releases that pin. False if none does so
  // within a step of `limit`.
  bool release_first(const Vector& rates, double limit) {
    Index first = -1;
    for (Index j = 0; j < rates.size(); ++j) {
      if (!pinned_[j] || rates[j] >= 0 || multipliers_[j] / -rates[j] >= limit) continue;
      limit = multipliers_[j] / -rates[j];
      first = j;
    }
    if (first < 0) return false;
    multipliers_ = (multipliers_ + limit * rates).cwiseMax(0);
    pinned_[first] = false;
    side_[first] = multipliers_[first] = 0;
    return true;
  }

  const LeastSquares& problem_;
  const Limits& limits_;
  Execution& execution_;
  std::vector<bool> pinned_;
  Vector side_;  // 1 where pinned at the lower bound, −1 at the upper, and 0 elsewhere
  Vector multipliers_;
  Vector values_;
};

}  // namespace

std::optional<Vector> solve_within(const LeastSquares& problem, const Limits& limits, Execution& execution) {
  return ActiveSet(problem, limits, execution).solve();
}

Limits Limits::on(const Indices& variables) const {
  return {low(variables), high(variables), weights(Eigen::indexing::all, variables), totals};
}

bool Limits::can_be_met(Execution& execution) const {
  if ((low.array() > high.array()).any()) return false;
  Indices tied;
  for (Index j = 0; j < weights.cols(); ++j) {
    if (!weights.col(j).isZero(0)) tied.push_back(j);
  }
  const Index size = std::ssize(tied);
  const LeastSquares nearest_to_zero{std::make_shared<UnitTriangle>(Matrix::Identity(size, size), Vector()),
                                     Vector::Zero(size)};
  return solve_within(nearest_to_zero, on(tied), execution).has_value();
}

Indices Limits::held_at_zero() const {
  const SolvedEqualities solved = solve_equalities(weights, totals, std::vector<bool>(low.size()));
  Indices held;
  for (Index row = 0; row < solved.totals.size(); ++row) {
    if (solved.totals[row] == 0 && solved.weights.row(row).isZero(0)) held.push_back(solved.pivots[row]);
  }
  return held;
}

}  // namespace fastsindy
