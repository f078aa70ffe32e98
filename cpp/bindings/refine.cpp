#include "bindings/bindings.hpp"
#include "refine/shooting.hpp"

namespace fastsindy::bindings {
namespace {

// The Python objects are the named tuples of fastsindy.refine, which keep their arrays and field alive.
Motion motion_of(py::handle source) {
  return {.field = source.attr("field").cast<const VectorField&>(),
          .slopes = source.attr("slopes").cast<Motion::Places>(),
          .effects = source.attr("effects").cast<Motion::Places>(),
          .coefficients = source.attr("coefficients").cast<Index>(),
          .tolerance = source.attr("tolerance").cast<double>(),
          .most_steps = source.attr("most_steps").cast<double>()};
}

Track track_of(py::handle source) {
  const auto table = [&](const char* name) { return table_of(source.attr(name)); };
  return {table("x"),
          table("times"),
          table("steps"),
          table("cubics"),
          source.attr("limits").cast<Vector>(),
          source.attr("spreads").cast<Vector>()};
}

Runs runs_of(py::handle source) {
  return {source.attr("firsts").cast<std::vector<Index>>(), source.attr("lengths").cast<std::vector<Index>>(),
          source.attr("starts").cast<RowMatrix>()};
}

}  // namespace

void register_refine(py::module_& module) {
  module.attr("lost_misfit") = kLostMisfit;
  module.def("follow_runs", [](py::handle motion, py::handle track, py::handle runs, int threads) {
    Paths paths = run_released(
        threads, [motion = motion_of(motion), track = track_of(track), runs = runs_of(runs)](
                     Execution& execution) { return follow_runs(motion, track, runs, execution); });
    return py::make_tuple(std::move(paths.states), paths.stuck);
  });
  module.def("shoot_runs", [](py::handle motion, py::handle track, py::handle runs, const Vector& weights,
                              int threads) {
    Shot shot = run_released(
        threads, [&weights, motion = motion_of(motion), track = track_of(track), runs = runs_of(runs)](
                     Execution& execution) { return shoot_runs(motion, track, runs, weights, execution); });
    return py::make_tuple(std::move(shot.factor.r), shot.factor.residual[0], std::move(shot.starts),
                          std::move(shot.responses), std::move(shot.growth));
  });
}

}  // namespace fastsindy::bindings
