#include <memory>

#include "bindings/bindings.hpp"
#include "simulate/flow.hpp"
#include "simulate/map.hpp"
#include "simulate/symplectic.hpp"

namespace fastsindy::bindings {
namespace {

py::tuple predict_field(const VectorField& field, const py::tuple& arrays, int threads) {
  std::vector<Table> tables;
  for (const py::handle array : arrays) tables.push_back(table_of(array));
  DenseValues out({tables.at(0).rows, field.equations()});
  double* values = out.mutable_data();
  const Index fault =
      run_released(threads, [&](Execution& execution) { return field.predict(tables, values, execution); });
  return py::make_tuple(out, fault);
}

DenseValues field_at(const VectorField& field, const DenseValues& leading, double last) {
  if (leading.size() != field.variables() - 1) throw py::value_error("expected a value for each variable");
  FieldPoint point(field);
  point.set(0, leading.data(), leading.size());
  point.set(leading.size(), last);
  DenseValues out(field.equations());
  point.evaluate(out.mutable_data());
  return out;
}

Index iterate_field(const VectorField& map, py::handle drivers,
                    py::array_t<double, py::array::c_style>& path) {
  if (path.ndim() != 2 || path.shape(1) != map.equations())
    throw py::value_error("expected a column for each state");
  const Table table = table_of(drivers);
  const Index rows = path.shape(0);
  double* values = path.mutable_data();
  return run_released(1,
                      [&](Execution& execution) { return iterate_map(map, table, rows, values, execution); });
}

// None, a (knots, cubics) pair, or a function that returns a float or `count` of them.
Inputs inputs_of(const py::object& source, Index count) {
  if (count == 0) return {};
  if (py::isinstance<py::tuple>(source)) {
    auto [knots, cubics] = source.cast<std::pair<Vector, Matrix>>();
    SplineInputs spline(std::move(knots), std::move(cubics));
    if (spline.count() != count) throw py::value_error("expected a cubic for each input and interval");
    return spline;
  }
  // A solver asks at the same time several times in a row.
  return
      [source, count, last_time = std::nan(""), last = Vector(count)](double time, double* values) mutable {
        if (time != last_time) {
          const py::object returned = source(time);
          if (py::isinstance<py::float_>(returned)) {
            last.setConstant(returned.cast<double>());
          } else {
            const DenseValues array = returned;
            if (array.size() != count) throw py::value_error("expected a value for each input");
            std::copy_n(array.data(), count, last.data());
          }
          last_time = time;
        }
        std::copy_n(last.data(), count, values);
      };
}

using GaussArrays = std::tuple<decltype(GaussRule::nodes), decltype(GaussRule::weights),
                               decltype(GaussRule::shares), decltype(GaussRule::values)>;

py::tuple follow_symplectic(const VectorField& field, const GaussArrays& rule, const py::object& inputs,
                            double start, const VectorView& times, double longest_step, double rtol,
                            double atol, py::array_t<double, py::array::c_style>& path) {
  const auto& [nodes, weights, shares, values] = rule;
  if (path.ndim() != 2 || path.shape(0) != times.size() || times.size() < 2 ||
      path.shape(1) != field.equations())
    throw py::value_error("expected a row for each time, and a column for each state");
  const Inputs source = inputs_of(inputs, field.variables() - 1 - field.equations());
  const Inputs with_gil = [&](double time, double* out) {
    const py::gil_scoped_acquire gil;
    source(time, out);
  };
  double* rows = path.mutable_data();
  GaussStepper stepper(field, {nodes, weights, shares, values},
                       PyCallable_Check(inputs.ptr()) != 0 ? with_gil : source, start, {rtol, atol},
                       Vector::Map(rows, field.equations()));
  const Arrival arrival = run_released(
      1, [&](Execution& execution) { return follow_flow(stepper, times, longest_step, rows, execution); });
  return py::make_tuple(arrival.rows, arrival.time, stepper.state(), stepper.left_domain());
}

// A Flow as SciPy's odeint calls it: with the GIL held, and copying the result before the next call.
struct SolverFlow {
  Flow flow;
  DenseValues result = DenseValues(flow.size());
  unsigned calls = 0;

  py::object derivative(py::handle state, double time) {
    if (++calls % 64 == 0 && PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (calls % 16384 == 0) const py::gil_scoped_release let_other_threads_run;
    if (!DenseValues::check_(state)) throw py::type_error("expected a contiguous float64 array");
    const auto values = py::reinterpret_borrow<DenseValues>(state);
    if (values.size() != flow.size()) throw py::value_error("expected a value for each state");
    flow.derivative(time, values.data(), result.mutable_data());
    return result;
  }
};

}  // namespace

void register_simulate(py::module_& module) {
  py::class_<VectorField>(module, "VectorField", py::module_local())
      .def(py::init<std::shared_ptr<Program>, const MatrixView&>())
      .def("predict", &predict_field)
      .def("at", &field_at)
      .def("iterate", &iterate_field, py::arg("drivers"), py::arg("path").noconvert())
      .def("follow", &follow_symplectic, py::arg("rule"), py::arg("inputs"), py::arg("start"),
           py::arg("times"), py::arg("longest_step"), py::arg("rtol"), py::arg("atol"),
           py::arg("path").noconvert());

  py::class_<SolverFlow>(module, "Flow", py::module_local())
      .def(py::init([](const VectorField& field, const VectorField* surfaces, Index input_count,
                       const py::object& inputs, double start, double duration, double longest_step,
                       double rtol, double atol) {
             return new SolverFlow{Flow(field, surfaces, input_count, inputs_of(inputs, input_count),
                                        {start, duration, longest_step, rtol, atol})};
           }),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def_property_readonly("stalled", [](SolverFlow& self) { return self.flow.watchdog().stalled(); })
      .def_property_readonly("wants_restart",
                             [](SolverFlow& self) { return self.flow.watchdog().wants_restart(); })
      .def_property_readonly("left_domain", [](const SolverFlow& self) { return self.flow.left_domain(); })
      .def("derivative_from", [](const py::object& owner, double origin) {
        auto* self = owner.cast<SolverFlow*>();
        self->flow.watchdog().restart();
        // A closure, because finding `self` again would take as long as the derivative itself.
        return py::cpp_function([owner, origin, self](py::handle state, double time) {
          return self->derivative(state, origin + time);
        });
      });
}

}  // namespace fastsindy::bindings
