#include "bindings/bindings.hpp"

namespace fastsindy::bindings {

void register_reduce(py::module_& /*module*/) {}

}  // namespace fastsindy::bindings
