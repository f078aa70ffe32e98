// The orbit of a discrete map.
#pragma once

#include <stdexcept>

#include "simulate/vector_field.hpp"

namespace fastsindy {

// Fills the row-major `path` from its first row. The map's variables are the states and then, for each step,
// a row of `drivers`. Stops at the first row that is not finite, and returns how many are.
inline Index iterate_map(const VectorField& map, const Table& drivers, Index rows, double* path,
                         Execution& execution) {
  const Index states = map.equations();
  if (states + drivers.columns > map.variables() || (drivers.present() && drivers.rows < rows - 1)) {
    throw std::invalid_argument("expected a row of inputs for each step");
  }
  constexpr Index kStepsPerCheckpoint = 1024;
  FieldPoint point(map);
  for (Index row = 1; row < rows; ++row, path += states) {
    if (row % kStepsPerCheckpoint == 0) execution.checkpoint();
    point.set(0, path, states);
    for (Index j = 0; j < drivers.columns; ++j) point.set(states + j, drivers(row - 1, j));
    point.evaluate(path + states);
    if (!Eigen::Map<const Vector>(path + states, states).allFinite()) return row;
  }
  return rows;
}

}  // namespace fastsindy
