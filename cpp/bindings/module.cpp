#include "bindings/bindings.hpp"

PYBIND11_MODULE(FASTSINDY_ISA, module) {
  using namespace fastsindy::bindings;
  module.def("available_threads", &fastsindy::available_threads);
  module.attr("eigen_version") =
      py::make_tuple(EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION);
#ifdef _OPENMP
  module.attr("openmp_version") = _OPENMP;
#else
  module.attr("openmp_version") = py::none();
#endif
  register_terms(module);
  register_scans(module);
  register_rows(module);
  register_weak(module);
  register_derivatives(module);
  register_flow_map(module);
  register_auto_select(module);
  register_reduce(module);
  register_optimize(module);
  register_simulate(module);
  register_refine(module);
}
