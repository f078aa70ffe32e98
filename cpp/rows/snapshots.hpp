// Evaluates the terms at snapshots: the step that every formulation starts with.
#pragma once

#include <optional>

#include "rows/stencil.hpp"
#include "terms/program.hpp"

namespace fastsindy {

// Throws std::invalid_argument unless the segments' tables are exactly the program's variables. With
// order == 2, velocities that a segment lacks need a stencil.
void check_variables(const Program& program, const std::vector<Segment>& segments, int order,
                     Stencil stencil);

// One thread's slots for a program, filled from segments up to `capacity` snapshots at a time.
class Snapshots {
 public:
  Snapshots(const Program& program, Index states, int order, Stencil stencil, Index capacity);

  // Puts the variables of the segment's snapshots [first, first + count) into the slots from row `at` on.
  // May write on to the end of a pack, so pieces go in by rising `at`.
  void load(const Segment& segment, Index first, Index count, Index at = 0);

  // The stencil's window, which holds the snapshots last loaded. Only with a stencil.
  StencilWindow& window() { return *window_; }  // NOLINT(bugprone-unchecked-optional-access)

  // Replaces the states last loaded, from row `at` on, by the stencil's smoothed ones.
  void smooth_states(Index at) { window().smooth_states(slots_.column(0) + at, slots_.stride()); }

  // Computes every term for the first `rows` rows.
  void evaluate(Index rows) { program_.run(slots_, rows); }

  double* term(Index k) { return slots_.column(program_.outputs()[k]); }
  double* state(Index j) { return slots_.column(j); }

 private:
  const Program& program_;
  Index states_;
  int order_;
  bool uses_time_;
  Block slots_;
  std::optional<StencilWindow> window_;
};

}  // namespace fastsindy
