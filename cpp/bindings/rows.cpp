#include "bindings/rows.hpp"

#include "rows/pointwise.hpp"
#include "rows/sampled.hpp"
#include "rows/sliced.hpp"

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

void register_rows(py::module_& module) {
  module.attr("sampled_run_rows") = kSampledRunRows;
  py::class_<Rows>(module, "Rows", py::module_local())
      .def_property_readonly(
          "shape",
          [](const Rows& rows) { return py::make_tuple(rows.count(), rows.terms(), rows.targets()); })
      .def("sample", &sample_rows, py::keep_alive<0, 1>())
      .def("slice", &slice_rows, py::keep_alive<0, 1>());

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
}

}  // namespace fastsindy::bindings
