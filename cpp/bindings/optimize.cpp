#include "bindings/optimize.hpp"

#include "optimize/equations.hpp"
#include "optimize/frols.hpp"
#include "optimize/limits.hpp"
#include "optimize/sr3.hpp"
#include "optimize/ssr.hpp"
#include "optimize/stlsq.hpp"

namespace fastsindy::bindings {
namespace {

Constraints constraints_of(const py::object& resolved) {
  const auto flat = [&](const char* name) { return resolved.attr(name).attr("ravel")(); };
  return {flat("low").cast<Vector>(), flat("high").cast<Vector>(),
          flat("kept").cast<decltype(Constraints::kept)>(), resolved.attr("weights").cast<Matrix>(),
          resolved.attr("totals").cast<Vector>()};
}

bool limits_can_be_met(const py::object& resolved) {
  const Constraints constraints = constraints_of(resolved);
  const Limits limits{constraints.low, constraints.high, constraints.weights, constraints.totals};
  return run_released(1, [&](Execution& execution) { return limits.can_be_met(execution); });
}

// A float, or an array shaped like Python's coefficients.
PerCoefficient per_coefficient(py::handle values) {
  if (py::isinstance<py::float_>(values)) return {Matrix::Constant(1, 1, values.cast<double>())};
  return {values.attr("T").cast<Matrix>()};
}

template <class Settings>
py::tuple solve_with(Solution (*optimizer)(const Problem&, const Settings&, Execution&), py::handle source,
                     const Settings& settings) {
  return to_python(HeldProblem(source).run(
      [&](const Problem& problem, Execution& execution) { return optimizer(problem, settings, execution); }));
}

// For tasks that spend their time in the core, which lets go of the GIL.
py::list parallel_map(const py::function& task, Index count, double operations, int threads) {
  py::list results(count);
  run_released(threads, [&](Execution& execution) {
    execution.parallel_for(count, operations, [&](Index i) {
      const py::gil_scoped_acquire gil;
      results[i] = task(i);
    });
  });
  return results;
}

void translate_coarse_factor(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const CoarseFactor& coarse) {
    py::set_error(py::module_::import("fastsindy.errors").attr("CoarseFactorError"), coarse.what());
  }
}

}  // namespace

HeldProblem::HeldProblem(py::handle source, const py::object& factor)
    : r_(factor.attr("r")),
      residual_(factor.attr("residual")),
      error_(factor.attr("error")),
      problem_{{r_.data(), r_.shape(0), r_.shape(1)},
               {residual_.data(), residual_.size()},
               {error_.data(), error_.size()},
               {}},
      threads_(source.attr("threads").cast<int>()) {
  const Index columns = problem_.terms() + problem_.targets();
  if (problem_.r.cols() != columns || problem_.error.size() != columns) {
    throw py::value_error("the factor's r, residual and error disagree in shape");
  }
  const py::object resolved = source.attr("resolved_constraints")();
  if (resolved.is_none()) return;
  problem_.constraints = constraints_of(resolved);
  if (problem_.constraints.low.size() != problem_.terms() * problem_.targets()) {
    throw py::value_error("the names of terms and equations disagree with the factor in number");
  }
}

py::tuple to_python(const Solution& solution) {
  const Matrix& coefficients = solution.coefficients;
  py::array_t<double> transposed({coefficients.cols(), coefficients.rows()});
  std::copy_n(coefficients.data(), coefficients.size(), transposed.mutable_data());
  return py::make_tuple(std::move(transposed), solution.dependent, solution.fits);
}

void register_optimize(py::module_& module) {
  py::register_local_exception_translator(&translate_coarse_factor);
  module.attr("dependence_tolerance") = kDependenceTolerance;
  module.def("limits_can_be_met", &limits_can_be_met);
  module.def("parallel_map", &parallel_map);
  module.def("stlsq", [](py::handle problem, py::handle threshold, bool relative, double alpha,
                         bool normalized, Index most_rounds, bool unbias) {
    return solve_with(stlsq, problem,
                      {per_coefficient(threshold), relative, {alpha, normalized}, most_rounds, unbias});
  });
  module.def("sr3", [](py::handle problem, int power, py::handle weight, double relaxation, bool normalized,
                       double tolerance, Index most_rounds, bool unbias) {
    return solve_with(
        sr3, problem,
        {power, per_coefficient(weight), relaxation, normalized, tolerance, most_rounds, unbias});
  });
  module.def("ssr", [](py::handle problem, bool by_residual, std::optional<double> penalty, double alpha,
                       bool normalized, Index most_rounds, bool unbias) {
    return solve_with(ssr, problem, {by_residual, penalty, {alpha, normalized}, most_rounds, unbias});
  });
  module.def("frols", [](py::handle problem, std::optional<double> penalty, double rows, Index most_terms,
                         double alpha, bool normalized) {
    return solve_with(frols, problem, {penalty, rows, most_terms, {alpha, normalized}});
  });
}

}  // namespace fastsindy::bindings
