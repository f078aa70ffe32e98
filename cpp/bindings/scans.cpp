#include <cmath>
#include <string_view>

#include "bindings/bindings.hpp"
#include "rows/scan.hpp"

namespace fastsindy::bindings {
namespace {

Table times_of(py::handle times) {
  const Table table = table_of(times);
  if (table.rows == 0 || table.columns != 1) throw py::value_error("expected one or more times");
  return table;
}

// Whether this is a float64 or float32 array of so many dimensions, and of no subclass such as a memory map.
bool is_plain(py::handle item, py::ssize_t dimensions) {
  return std::string_view(Py_TYPE(item.ptr())->tp_name) == "numpy.ndarray" &&
         py::reinterpret_borrow<py::array>(item).ndim() == dimensions &&
         (py::isinstance<py::array_t<double>>(item) || py::isinstance<py::array_t<float>>(item));
}

// The rows of each array, if all are plain tables of one width, and none is empty.
std::optional<py::list> plain_rows(const py::list& arrays) {
  py::list rows(arrays.size());
  py::ssize_t width = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!is_plain(arrays[i], 2)) return std::nullopt;
    const auto array = py::reinterpret_borrow<py::array>(arrays[i]);
    if (array.size() == 0 || (i > 0 && array.shape(1) != width)) return std::nullopt;
    width = array.shape(1);
    rows[i] = array.shape(0);
  }
  return rows;
}

// The times (None where even), first time and mean step of each trajectory, if each is given by a valid step
// or by a plain vector of increasing times, one for each of its rows.
py::object plain_grids(const py::list& given, const std::vector<Index>& rows, int threads) {
  if (given.size() != rows.size()) throw py::value_error("expected times for each trajectory");
  const py::list times(rows.size());
  const py::list starts(rows.size());
  const py::list steps(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const py::object item = given[i];
    if (i > 0 && item.is(given[i - 1]) && (rows[i] == rows[i - 1] || PyFloat_Check(item.ptr()))) {
      for (const py::list* list : {&times, &starts, &steps}) (*list)[i] = py::object((*list)[i - 1]);
      continue;
    }
    TimeSpan span{};
    bool even = true;
    if (PyFloat_Check(item.ptr())) {
      span = {0, PyFloat_AS_DOUBLE(item.ptr()), 2};
    } else {
      const Table table = is_plain(item, 1) ? table_of(item) : Table{};
      if (table.rows == 0 || table.rows != rows[i]) return py::none();
      span = {table(0, 0), table(table.rows - 1, 0), table.rows};
      const auto check = [&](Execution& execution) {
        even = is_even_grid(table, span, 0, execution);
        return even || first_unordered_row(table, execution) == table.rows;
      };
      constexpr Index kBriefRows = Index{64} * 1024;
      Execution brief;
      if (!(table.rows < kBriefRows ? check(brief) : run_released(threads, check))) return py::none();
    }
    if (!std::isfinite(span.first) || !(span.step() > 0) || !std::isfinite(span.step())) return py::none();
    times[i] = even ? py::none() : item;
    starts[i] = span.first;
    steps[i] = span.step();
  }
  return py::make_tuple(times, starts, steps);
}

}  // namespace

void register_scans(py::module_& module) {
  module.def("plain_rows", &plain_rows);
  module.def("plain_grids", &plain_grids);
  module.def("non_finite_rows", [](py::handle array, Index most, int threads) {
    const Table table = table_of(array);
    const auto rows =
        run_released(threads, [&](Execution& execution) { return non_finite_rows(table, most, execution); });
    return py::array_t<Index>(std::ssize(rows), rows.data());
  });
  module.def("is_even_grid", [](py::handle times, double first, double last, Index rows, Index offset) {
    const Table table = times_of(times);
    return run_released(
        1, [&](Execution& execution) { return is_even_grid(table, {first, last, rows}, offset, execution); });
  });
  module.def("first_unordered_row", [](py::handle times) {
    const Table table = times_of(times);
    return run_released(1, [&](Execution& execution) { return first_unordered_row(table, execution); });
  });
  module.def("rows_after_gaps", [](py::handle times) {
    const Table table = times_of(times);
    return run_released(1, [&](Execution& execution) { return rows_after_gaps(table, execution); });
  });
}

}  // namespace fastsindy::bindings
