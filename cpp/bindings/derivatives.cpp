#include "bindings/rows.hpp"
#include "derivatives/periodic.hpp"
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
                        as_tuple(found.given_truncation), found.roughness.head(states).sum(), found.masked);
}

// A row for each state, and those that are periodic without their bridge.
py::tuple bound_close_loops(py::handle fields, const MatrixView& extension, Index length) {
  const Table x = segment_of(fields).x;
  if (x.rows < std::max<Index>(extension.cols(), 7) || length < x.rows + extension.rows())
    throw py::value_error("the series or its bridge is too short");
  py::array_t<double> loops({x.columns, length});
  auto out = Matrix::Map(loops.mutable_data(), length, x.columns);
  return py::make_tuple(loops, run_released(1, [&](Execution& execution) {
                          return close_loops(x, extension, out, execution);
                        }));
}

void require_steps(Index samples, Index steps) {
  if (samples < 3 || steps != samples - 1) throw py::value_error("expected three samples and their steps");
}

py::tuple bound_trend(const VectorView& x, const VectorView& steps, double penalty, double tolerance) {
  require_steps(x.size(), steps.size());
  Trend trend = run_released(1, [&](Execution& execution) {
    return total_variation_trend(x, steps, penalty, tolerance, execution);
  });
  return py::make_tuple(std::move(trend.values), trend.degrees_of_freedom);
}

// In place, each column with its own penalty.
void smooth_columns(Eigen::Ref<Matrix> x, const VectorView& steps, const std::vector<double>& penalties,
                    int threads) {
  constexpr double kOperationsPerSample = 5000;
  constexpr double kTolerance = 1e-10;
  require_steps(x.rows(), steps.size());
  if (std::ssize(penalties) != x.cols()) throw py::value_error("expected a penalty for each column");
  run_released(threads, [&](Execution& execution) {
    execution.parallel_for(x.cols(), kOperationsPerSample * static_cast<double>(x.size()), [&](Index j) {
      x.col(j) = total_variation_trend(x.col(j), steps, penalties[j], kTolerance, execution).values;
    });
  });
}

}  // namespace

void register_derivatives(py::module_& module) {
  module.def("sampled_rows", [](const std::vector<Index>& lengths) {
    if (std::ranges::any_of(lengths, [](Index length) { return length < 0; }))
      throw py::value_error("a length is negative");
    return sampled_rows(lengths);
  });
  module.def("probe", &bound_probe);
  module.def("close_loops", &bound_close_loops);
  module.def("total_variation_trend", &bound_trend);
  module.def("total_variation_smooth", &smooth_columns);
}

}  // namespace fastsindy::bindings
