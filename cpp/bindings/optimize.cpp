#include "bindings/optimize.hpp"

#include "optimize/limits.hpp"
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

// A number, or an array with an entry for each coefficient.
std::vector<double> per_coefficient(py::handle values) {
  if (py::isinstance<py::float_>(values)) return {values.cast<double>()};
  const auto flat = values.attr("ravel")().cast<Doubles>();
  return {flat.data(), flat.data() + flat.size()};
}

py::tuple bound_stlsq(py::handle source, py::handle threshold, bool relative, double ridge,
                      Index most_rounds) {
  const std::vector<double> thresholds = per_coefficient(threshold);
  return to_python(HeldProblem(source).run([&](const Problem& problem, Execution& execution) {
    return stlsq(problem, {thresholds, relative, ridge, most_rounds}, execution);
  }));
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
  return py::make_tuple(std::move(transposed), solution.dependent);
}

void register_optimize(py::module_& module) {
  py::register_local_exception_translator(&translate_coarse_factor);
  module.def("limits_can_be_met", &limits_can_be_met);
  module.def("stlsq", &bound_stlsq);
}

}  // namespace fastsindy::bindings
