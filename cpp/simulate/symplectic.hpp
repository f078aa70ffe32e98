// Follows a Hamiltonian flow with steps of one length, so that the error in its energy stays bounded.
#pragma once

#include "simulate/gauss.hpp"

namespace fastsindy {

struct Arrival {
  Index rows;  // that were written
  double time;
};

// Fills the row-major `path` at `times`, which rise from 0; its first row is the stepper's state.
//
// The step is the mean spacing of `times`, or a whole fraction of it that is at most `longest_step`. It is
// halved for good whenever it misses the tolerance, so a periodic or chaotic motion soon settles on one
// length. Times between two steps are reached by a side step, which the motion does not go on from. Only a
// step so short that millions remain, as after a near collision or a kink, is lengthened again.
Arrival follow_flow(GaussStepper& stepper, const VectorView& times, double longest_step, double* path,
                    Execution& execution);

}  // namespace fastsindy
