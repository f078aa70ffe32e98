#include "bindings/bindings.hpp"

namespace fastsindy::bindings {

void register_optimize(py::module_& /*module*/) {}

}  // namespace fastsindy::bindings
