#include "bindings/bindings.hpp"

namespace fastsindy::bindings {

void register_terms(py::module_& /*module*/) {}

}  // namespace fastsindy::bindings
