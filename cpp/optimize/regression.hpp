// The layer between the optimizers and the factor. It takes care of units, dependent terms, constraints and
// the proof that a factor made from moments needs, so that an optimizer only chooses supports:
//
//   return solve_each(problem, ridge, execution, [&](const Regression& regression) {
//     Fit fit = regression.full_fit();
//     ...  // regression.refit(fit, support) or regression.fit(support), and fit.prove(...) for each choice
//     return fit;
//   });
//
// A support is an ascending list of positions in regression.variables. An optimizer with a search of its own
// runs it on the `problem` of each of regression.equations, whose variables are the regression's in the same
// order, one equation after another, and hands the support to regression.fit.
#pragma once

#include <functional>

#include "optimize/equations.hpp"
#include "optimize/limits.hpp"

namespace fastsindy {

inline constexpr const char* kUnmetByDependence =
    "the constraints need a coefficient other than 0 for a term that, on this data, is a combination of "
    "other terms that they name: remove one of those terms, or Fix it";

// The best values on a support, within the constraints.
struct Fit {
  Indices support;
  Vector values;         // one for each of the support, in the units of Variable
  LeastSquares problem;  // on the support
  bool limited = false;  // whether bounds or equalities apply
  Index fits = 1;        // how many fits led to this one

  // The norm of the residual, as a share of the target. Its square is within noise()² of the truth.
  double residual() const { return limited ? problem.residual_at(values) : problem.residual; }
  double noise() const { return problem.noise_at(values); }

  // Calls stands(error) with ever sharper bounds on the error of each value until it returns true, and throws
  // CoarseFactor(what) if it never does. Does nothing on an exact factor.
  void prove(const char* what, const std::function<bool(const Vector&)>& stands) const;

  // The sharpest of those bounds.
  Vector error() const;
};

// One equation, or several that equalities couple, stacked so that their squared residuals add up.
class Regression {
 public:
  Regression(std::vector<Equation> members, const Problem& source, Execution& execution);

  std::vector<Equation> equations;
  std::vector<Variable> variables;
  double norm = 1;  // of the stacked targets

  Fit full_fit() const;

  // The fit on a support, completed with the kept variables, and with any that the equalities need in order
  // to be met without holding a chosen variable at 0. Of several that would do, the largest in `from` stays.
  // `support` must lie within from.support, and the smaller that is, the quicker the refit.
  Fit refit(const Fit& from, const Indices& support) const;
  Fit fit(const Indices& support) const;

  // The fit of this problem, which is on this support and may have a target of the optimizer's making.
  Fit solve(Indices support, LeastSquares problem) const;

  // Writes a fit, and the fixed values, into the columns of these equations, in the data's units.
  void write(const Fit& fit, Matrix& coefficients) const;

 private:
  void stack();
  void gather_limits();
  Indices complete(const Fit& from, const Indices& support) const;

  const Problem* source_;
  Execution* execution_;
  LeastSquares problem_;
  Limits limits_;
};

// The regressions of a problem, which are independent of each other. The problem must outlive them.
class Regressions {
 public:
  Regressions(const Problem& problem, Ridge ridge, Execution& execution);

  Index size() const { return std::ssize(each_); }
  const Regression& operator[](Index i) const { return each_[i]; }

  // Runs body(i) for every regression, in parallel.
  void for_each(const std::function<void(Index)>& body) const;

  // Collects choose(i) for every regression, in parallel, and proves the coefficients to 1e-9.
  Solution solution(const std::function<Fit(Index)>& choose) const;

 private:
  const Problem& problem_;
  Execution& execution_;
  std::vector<Regression> each_;
  Indices dependent_;
};

// The solution made of choose(regression) for every regression. With `unbias`, the supports chosen under the
// ridge are fitted again without it.
Solution solve_each(const Problem& problem, Ridge ridge, Execution& execution,
                    const std::function<Fit(const Regression&)>& choose, bool unbias = false);

}  // namespace fastsindy
