#include "bindings/rows.hpp"

#include "rows/pointwise.hpp"
#include "rows/sampled.hpp"
#include "rows/scan.hpp"

namespace fastsindy::bindings {

Segment segment_of(py::handle fields) {
  const auto field = [tuple = fields.cast<py::tuple>()](std::size_t i) -> py::object { return tuple[i]; };
  const Segment segment{.x = table_of(field(0)),
                        .velocity = table_of(field(1)),
                        .u = table_of(field(2)),
                        .target = table_of(field(3)),
                        .weight = table_of(field(4)),
                        .times = table_of(field(5)),
                        .start = field(6).cast<double>(),
                        .step = field(7).cast<double>(),
                        .begin = field(8).cast<Index>(),
                        .end = field(9).cast<Index>(),
                        .offset = field(10).cast<Index>(),
                        .length = field(11).cast<Index>()};
  bool valid = segment.x.present() && segment.weight.columns <= 1 && segment.times.columns <= 1 &&
               0 <= segment.begin && segment.begin <= segment.end && segment.end <= segment.x.rows;
  for (const Table& table : {segment.velocity, segment.u, segment.target, segment.weight, segment.times}) {
    valid = valid && (!table.present() || table.rows == segment.x.rows);
  }
  if (!valid) throw py::value_error("the arrays of a segment do not match");
  return segment;
}

std::vector<Segment> segments_of(const py::sequence& segments) {
  std::vector<Segment> views;
  views.reserve(segments.size());
  for (const auto fields : segments) views.push_back(segment_of(fields));
  return views;
}

Stencil stencil_of(Index half_width, Index degree) {
  if (degree < 0 || degree > 2 * half_width)
    throw py::value_error("a stencil's degree must be below its width");
  return {half_width, degree};
}

namespace {

Table times_of(py::handle times) {
  const Table table = table_of(times);
  if (table.rows == 0 || table.columns != 1) throw py::value_error("expected one or more times");
  return table;
}

}  // namespace

void register_rows(py::module_& module) {
  py::class_<Rows>(module, "Rows", py::module_local())
      .def_property_readonly(
          "shape",
          [](const Rows& rows) { return py::make_tuple(rows.count(), rows.terms(), rows.targets()); })
      .def("sample", &sample_rows, py::keep_alive<0, 1>());

  module.def(
      "pointwise_rows",
      [](const Program& program, const py::sequence& segments, int order, Index half_width,
         Index degree) -> std::unique_ptr<Rows> {
        return std::make_unique<PointwiseRows>(program, segments_of(segments), order,
                                               stencil_of(half_width, degree));
      },
      py::keep_alive<0, 1>(), py::keep_alive<0, 2>());

  module.def(
      "differentiate", [](py::handle fields, Index half_width, Index degree, int derivative, int threads) {
        const Segment segment = segment_of(fields);
        const Stencil stencil = stencil_of(half_width, degree);
        if (!stencil.present() || derivative < 1 || derivative > 2)
          throw py::value_error("expected derivative 1 or 2");
        py::array_t<double, py::array::f_style> result({segment.end - segment.begin, segment.x.columns});
        auto out = Matrix::Map(result.mutable_data(), result.shape(0), result.shape(1));
        run_released(threads, [&](Execution& execution) {
          differentiate(segment, stencil, derivative, out, execution);
        });
        return result;
      });

  module.def("non_finite_rows", [](py::handle array, Index most, int threads) {
    const Table table = table_of(array);
    const auto rows =
        run_released(threads, [&](Execution& execution) { return non_finite_rows(table, most, execution); });
    return py::array_t<Index>(std::ssize(rows), rows.data());
  });
  module.def("is_even_grid", [](py::handle times, double tolerance, int threads) {
    const Table table = times_of(times);
    return run_released(threads,
                        [&](Execution& execution) { return is_even_grid(table, tolerance, execution); });
  });
  module.def("first_unordered_row", [](py::handle times) { return first_unordered_row(times_of(times)); });
  module.def("rows_after_gaps", [](py::handle times) { return rows_after_gaps(times_of(times)); });
}

}  // namespace fastsindy::bindings
