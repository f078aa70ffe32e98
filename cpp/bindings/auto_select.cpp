#include "optimize/auto_select.hpp"

#include "bindings/optimize.hpp"

namespace fastsindy::bindings {
namespace {

// An entry for each target: zeros where the formulation knows nothing.
template <class Value>
std::vector<Value> per_target(py::handle values, Index targets) {
  auto entries = values.cast<std::vector<Value>>();
  if (entries.empty()) entries.resize(targets);
  if (std::ssize(entries) != targets)
    throw py::value_error("the quality disagrees with the factor in its targets");
  return entries;
}

Evidence evidence_of(py::handle problem) {
  const py::object factor = problem.attr("factor");
  const auto terms = factor.attr("n_terms").cast<Index>();
  const auto targets = factor.attr("n_targets").cast<Index>();
  Evidence evidence{problem.attr("complexity").cast<std::vector<int>>(),
                    factor.attr("rows").cast<Index>(),
                    factor.attr("independent_rows").cast<double>(),
                    per_target<double>(problem.attr("quality").attr("truncation"), targets),
                    per_target<bool>(problem.attr("quality").attr("smooth"), targets),
                    {},
                    {}};
  bool valid = std::ssize(evidence.complexity) == terms;
  if (const py::object noise = factor.attr("noise"); !noise.is_none()) {
    evidence.noise_r = noise.attr("r").cast<Matrix>();
    evidence.noise_residual = noise.attr("residual").cast<Vector>();
    valid = valid && evidence.noise_r.rows() == terms && evidence.noise_r.cols() == terms + targets &&
            evidence.noise_residual.size() == targets;
  }
  if (!valid) throw py::value_error("the terms or the noise disagree with the factor in shape");
  return evidence;
}

template <class Method>
auto run_with_evidence(py::handle source, const Method& method) {
  const Evidence evidence = evidence_of(source);
  return HeldProblem(source).run(
      [&](const Problem& problem, Execution& execution) { return method(problem, evidence, execution); });
}

}  // namespace

void register_auto_select(py::module_& module) {
  module.def("auto_select",
             [](py::handle source) { return to_python(run_with_evidence(source, auto_select)); });
  module.def("selection_path", [](py::handle source) { return run_with_evidence(source, selection_path); });
}

}  // namespace fastsindy::bindings
