// A starting point for the search that adding one term at a time would miss.
#pragma once

#include "optimize/auto_select_search.hpp"

namespace fastsindy::selection {

// Fits every term of at most this complexity, drops the least useful until none is left, and returns the
// cheapest subset on the way.
Indices eliminate(const Target& target, const Criterion& criterion, int complexity);

}  // namespace fastsindy::selection
