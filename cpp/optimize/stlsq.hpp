// Sequentially thresholded least squares (Brunton, Proctor and Kutz, 2016).
#pragma once

#include "optimize/problem.hpp"

namespace fastsindy {

struct StlsqSettings {
  std::span<const double> thresholds;  // one for all, or one for each coefficient
  bool relative;                       // whether they apply to a term's share of the target
  double ridge;
  Index most_rounds;
};

Solution stlsq(const Problem& problem, const StlsqSettings& settings, Execution& execution);

}  // namespace fastsindy
