// What the binding files share. Classes are module-local, because several variants can be loaded at once.
#pragma once

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "support/parallel.hpp"
#include "support/table.hpp"

namespace fastsindy::bindings {

namespace py = pybind11;

// A row-major float64 array, converted from anything else.
using DenseValues = py::array_t<double, py::array::c_style | py::array::forcecast>;

void register_terms(py::module_& module);
void register_scans(py::module_& module);
void register_rows(py::module_& module);
void register_weak(py::module_& module);
void register_derivatives(py::module_& module);
void register_flow_map(py::module_& module);
void register_auto_select(py::module_& module);
void register_reduce(py::module_& module);
void register_optimize(py::module_& module);
void register_simulate(py::module_& module);
void register_refine(py::module_& module);

// Views a float64 or float32 array, a 1-D one as a column, and None as an absent table. The caller keeps the
// array alive.
Table table_of(py::handle array);

// Calls work(execution) without the GIL. Ctrl-C stops it, and `progress`, unless None, gets the work done so
// far.
template <class Work>
auto run_released(int threads, const Work& work, py::handle progress = Py_None) {
  Execution execution(threads, [progress](Index work_done) {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(work_done);
  });
  const py::gil_scoped_release released;
  return work(execution);
}

}  // namespace fastsindy::bindings
