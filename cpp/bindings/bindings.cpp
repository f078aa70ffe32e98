#include "bindings/bindings.hpp"

namespace fastsindy::bindings {

Table table_of(py::handle array) {
  if (array.is_none()) return {};
  const bool single_precision = !py::isinstance<py::array_t<double>>(array);
  if (single_precision && !py::isinstance<py::array_t<float>>(array)) {
    throw py::type_error("expected a float64 or float32 array");
  }
  const auto view = py::reinterpret_borrow<py::array>(array);
  if (view.ndim() < 1 || view.ndim() > 2) throw py::value_error("expected a 1-D or 2-D array");
  const bool flat = view.ndim() == 1;
  return {.data = static_cast<const char*>(view.data()),
          .rows = view.shape(0),
          .columns = flat ? 1 : view.shape(1),
          .row_stride = view.strides(0),
          .column_stride = flat ? 0 : view.strides(1),
          .single_precision = single_precision};
}

}  // namespace fastsindy::bindings
