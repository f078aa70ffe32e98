// How the binding of an optimizer reads its problem and returns its solution.
#pragma once

#include "bindings/bindings.hpp"
#include "optimize/problem.hpp"

namespace fastsindy::bindings {

using Doubles = py::array_t<double, py::array::f_style | py::array::forcecast>;

// Views a Python Problem, and keeps its arrays alive.
class HeldProblem {
 public:
  explicit HeldProblem(py::handle source) : HeldProblem(source, source.attr("factor")) {}

  // Calls work(problem, execution) without the GIL, on the problem's threads.
  template <class Work>
  auto run(const Work& work) const {
    return run_released(threads_, [&](Execution& execution) { return work(problem_, execution); });
  }

 private:
  HeldProblem(py::handle source, const py::object& factor);

  Doubles r_;
  Doubles residual_;
  Doubles error_;
  Problem problem_;
  int threads_;
};

// (coefficients, dependent, fits): the first three fields of Python's Solution.
py::tuple to_python(const Solution& solution);

}  // namespace fastsindy::bindings
