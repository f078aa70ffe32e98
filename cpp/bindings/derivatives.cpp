#include "bindings/rows.hpp"
#include "derivatives/probe.hpp"
#include "derivatives/total_variation.hpp"

namespace fastsindy::bindings {
namespace {

template <class Values>
py::tuple as_tuple(const Values& values) {
  py::tuple entries(values.size());
  for (Index i = 0; i < values.size(); ++i) entries[i] = values[i];
  return entries;
}

py::tuple rows_as_tuples(const Matrix& matrix) {
  py::tuple rows(matrix.rows());
  for (Index i = 0; i < matrix.rows(); ++i) rows[i] = as_tuple(matrix.row(i));
  return rows;
}

// The fields of Python's Probe.
py::tuple bound_probe(const py::sequence& segments, int derivative) {
  if (derivative < 1 || derivative > 2) throw py::value_error("expected derivative 1 or 2");
  const std::vector<Segment> views = segments_of(segments);
  const Probe found = run_released(1, [&](Execution&) { return probe(take_sample(views), derivative); });
  const Index states = views.front().x.columns;
  const Index inputs = views.front().u.columns;
  return py::make_tuple(as_tuple(found.centre.head(states)), as_tuple(found.spread.head(states)),
                        as_tuple(found.noise.head(states)), as_tuple(found.smooth.head(states)),
                        as_tuple(found.white.head(states)), rows_as_tuples(found.truncation.leftCols(states)),
                        as_tuple(Vector(found.error.leftCols(states).rowwise().maxCoeff())), found.time_scale,
                        as_tuple(found.noise.segment(states, inputs)),
                        as_tuple(found.smooth.tail(found.smooth.size() - states - inputs)),
                        as_tuple(found.given_truncation), found.masked);
}

}  // namespace

void register_derivatives(py::module_& module) {
  module.def("sampled_rows", [](const std::vector<Index>& lengths) {
    if (std::ranges::any_of(lengths, [](Index length) { return length < 0; }))
      throw py::value_error("a length is negative");
    return sampled_rows(lengths);
  });
  module.def("probe", &bound_probe);
  module.def("total_variation_trend", [](const Vector& x, const Vector& steps, double penalty) {
    if (x.size() < 3 || steps.size() != x.size() - 1)
      throw py::value_error("expected three samples and their steps");
    Trend trend = run_released(
        1, [&](Execution& execution) { return total_variation_trend(x, steps, penalty, execution); });
    return py::make_tuple(std::move(trend.values), trend.degrees_of_freedom);
  });
}

}  // namespace fastsindy::bindings
