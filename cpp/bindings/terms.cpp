#include <algorithm>
#include <array>
#include <memory>

#include "bindings/bindings.hpp"
#include "terms/program.hpp"

namespace fastsindy::bindings {
namespace {

// In the order of Op.
constexpr std::array kOperationNames = {
    "constant", "callback",   "add",        "subtract", "multiply", "divide", "min",  "max",  "pow",
    "atan2",    "sin_of_sum", "cos_of_sum", "scale",    "shift",    "abs",    "sign", "sqrt", "exp",
    "expm1",    "log",        "log1p",      "sin",      "cos",      "tan",    "asin", "acos", "atan",
    "sinh",     "cosh",       "tanh",       "asinh",    "acosh",    "atanh"};
static_assert(kOperationNames.size() == static_cast<std::size_t>(Op::kAtanh) + 1);

// `function` maps an (arguments, rows) array to `rows` values. Any thread may call or drop the result.
Callback callback_of(std::vector<int> arguments, const py::object& function) {
  const std::shared_ptr<py::object> held(new py::object(function), [](py::object* dropped) {
    const py::gil_scoped_acquire gil;
    delete dropped;
  });
  return {std::move(arguments), [held](std::span<const double* const> columns, Index rows, double* results) {
            const py::gil_scoped_acquire gil;
            DenseValues values({static_cast<Index>(columns.size()), rows});
            double* next = values.mutable_data();
            for (const double* column : columns) next = std::copy_n(column, rows, next);
            const DenseValues returned = (*held)(values);
            if (returned.size() != rows) throw py::value_error("a callback must return one value a row");
            std::copy_n(returned.data(), rows, results);
          }};
}

std::shared_ptr<Program> make_program(Index variables,
                                      const std::vector<std::tuple<std::uint8_t, int, int, double>>& steps,
                                      std::vector<int> outputs,
                                      const std::vector<std::pair<std::vector<int>, py::object>>& functions) {
  std::vector<Instruction> code;
  code.reserve(steps.size());
  for (const auto& [op, left, right, constant] : steps)
    code.push_back({static_cast<Op>(op), left, right, constant});
  std::vector<Callback> callbacks;
  callbacks.reserve(functions.size());
  for (const auto& [arguments, function] : functions) callbacks.push_back(callback_of(arguments, function));
  return std::make_shared<Program>(variables, std::move(code), std::move(outputs), std::move(callbacks));
}

Matrix evaluate_terms(const Program& program, py::handle array) {
  const Table values = table_of(array);
  if (values.columns != program.variables()) throw py::value_error("expected one column for each variable");
  constexpr Index kBlockRows = 256;
  Block slots(std::min(values.rows, kBlockRows), program.slots());
  Matrix theta(values.rows, program.terms());
  for (Index first = 0; first < values.rows; first += kBlockRows) {
    const Index rows = std::min(kBlockRows, values.rows - first);
    values.copy_rows(first, rows, slots.column(0), slots.stride());
    program.run(slots, rows);
    for (Index j = 0; j < program.terms(); ++j) {
      std::copy_n(slots.column(program.outputs()[j]), rows, &theta(first, j));
    }
  }
  return theta;
}

}  // namespace

void register_terms(py::module_& module) {
  py::dict operations;
  for (std::size_t op = 0; op < kOperationNames.size(); ++op) operations[kOperationNames[op]] = op;
  module.attr("operations") = operations;

  py::class_<Program, std::shared_ptr<Program>>(module, "Program", py::module_local())
      .def(py::init(&make_program))
      .def("evaluate", &evaluate_terms);
}

}  // namespace fastsindy::bindings
