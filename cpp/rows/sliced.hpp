// Consecutive rows of other rows.
#pragma once

#include "rows/rows.hpp"

namespace fastsindy {

// Rows [first, stop) of the source, which must outlive the result.
std::unique_ptr<Rows> slice_rows(const Rows& source, Index first, Index stop);

}  // namespace fastsindy
