// Makes each state of a series one period of a smooth function, as the Fourier transform needs.
#pragma once

#include <vector>

#include "support/parallel.hpp"
#include "support/table.hpp"

namespace fastsindy {

// Writes each column of x, less its first sample, to a column of `loops`, and after it a bridge that leads
// back to the start. `extension` maps the last samples to a continuation that fades to 0, and must fit in the
// rows that `loops` has to spare. Returns the columns that need no bridge, being as smooth from their last
// sample to their first as they are elsewhere.
std::vector<Index> close_loops(const Table& x, const MatrixView& extension, Eigen::Ref<Matrix> loops,
                               Execution& execution);

}  // namespace fastsindy
