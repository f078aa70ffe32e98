// Recognises derivatives that the user made with a low-order stencil, such as numpy.gradient or numpy.diff.
// Their error is a function of the state, so a search that took them for exact would fit it with extra terms.
#pragma once

#include "derivatives/probe.hpp"

namespace fastsindy {

// For each state, that error as a share of the derivative, or 0. `so_far` needs its stencils' errors.
Vector given_truncation(const Sample& sample, const Probe& so_far);

}  // namespace fastsindy
