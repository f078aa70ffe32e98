// A few rows from all over the data, to foresee what the whole will give.
#pragma once

#include "rows/rows.hpp"

namespace fastsindy {

inline constexpr Index kSampledRunRows = 4;

// About `count` of the source's rows, in short runs spread evenly. The source must outlive the result.
std::unique_ptr<Rows> sample_rows(const Rows& source, Index count);

}  // namespace fastsindy
