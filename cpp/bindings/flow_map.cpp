#include "rows/flow_map.hpp"

#include "bindings/rows.hpp"

namespace fastsindy::bindings {

void register_flow_map(py::module_& module) {
  module.def(
      "flow_map_rows",
      [](const Program& program, const py::sequence& segments, const std::tuple<Vector, Vector, Matrix>& rule,
         const Program& guide, const Matrix& coefficients) -> std::unique_ptr<Rows> {
        const auto& [nodes, weights, bends] = rule;
        return std::make_unique<FlowMapRows>(program, segments_of(segments), PathRule{nodes, weights, bends},
                                             guide, coefficients);
      },
      py::keep_alive<0, 1>(), py::keep_alive<0, 2>(), py::keep_alive<0, 4>());
}

}  // namespace fastsindy::bindings
