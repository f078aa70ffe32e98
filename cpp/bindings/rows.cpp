#include "bindings/bindings.hpp"

namespace fastsindy::bindings {

void register_rows(py::module_& /*module*/) {}

}  // namespace fastsindy::bindings
