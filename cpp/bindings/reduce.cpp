#include "reduce/reduce.hpp"

#include "bindings/bindings.hpp"
#include "reduce/merge.hpp"

namespace fastsindy::bindings {
namespace {

py::tuple arrays_of(Factor&& factor) {
  return py::make_tuple(std::move(factor.r), std::move(factor.residual), std::move(factor.error));
}

}  // namespace

void register_reduce(py::module_& module) {
  py::class_<MomentPlan>(module, "MomentPlan", py::module_local())
      .def(py::init([](const Program* program, Index terms, Index targets) {
        if (terms < 1 || targets < 1 || (program != nullptr && program->terms() != terms)) {
          throw py::value_error("expected the program's number of terms, and targets");
        }
        return run_released(
            1, [&](Execution& execution) { return MomentPlan(program, terms, targets, execution); });
      }))
      .def_readonly("products", &MomentPlan::products);

  const py::object non_finite = py::exception<NonFiniteEntry>(module, "NonFiniteEntry", PyExc_ValueError);
  module.def("reduce_by_reflections", [non_finite = py::handle(non_finite)](
                                          const Rows& rows, Index parts, int threads, py::handle progress) {
    try {
      py::list factors;
      const auto work = [&](Execution& execution) {
        return reduce_by_reflections(rows, std::max<Index>(parts, 1), execution);
      };
      for (Factor& factor : run_released(threads, work, progress))
        factors.append(arrays_of(std::move(factor)));
      return factors;
    } catch (const NonFiniteEntry& entry) {
      py::set_error(non_finite, py::make_tuple(entry.row, entry.column, entry.value));
      throw py::error_already_set();
    }
  });

  module.def(
      "reduce_by_moments", [](const Rows& rows, const MomentPlan& plan, int threads, py::handle progress) {
        const auto work = [&](Execution& execution) { return reduce_by_moments(rows, plan, execution); };
        auto factor = run_released(threads, work, progress);
        return factor ? py::object(arrays_of(std::move(*factor))) : py::none();
      });

  module.def("merge", [](std::vector<std::tuple<Matrix, Vector, Vector>> arrays, const Matrix& weights,
                         int threads) {
    std::vector<Factor> factors;
    for (auto& [r, residual, error] : arrays) {
      if (r.rows() == 0 || r.cols() != r.rows() + residual.size() || error.size() != r.cols()) {
        throw py::value_error("the arrays of a factor do not match");
      }
      factors.push_back({std::move(r), std::move(residual), std::move(error)});
    }
    std::vector<Factor> merged(weights.rows());
    const Index each = factors.empty() ? 0 : factors[0].r.size() * factors[0].terms();
    run_released(threads, [&](Execution& execution) {
      execution.parallel_for(weights.rows(), static_cast<double>(weights.size() * each), [&](Index i) {
        merged[i] = merge(factors, weights.row(i).transpose(), execution);
      });
    });
    py::list results;
    for (Factor& factor : merged) results.append(arrays_of(std::move(factor)));
    return results;
  });

  module.def("factorize", [](const MatrixView& rows, Index terms) {
    return arrays_of(
        run_released(1, [&](Execution& execution) { return factorize(rows, terms, execution); }));
  });
}

}  // namespace fastsindy::bindings
