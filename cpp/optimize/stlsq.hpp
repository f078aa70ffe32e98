// Sequentially thresholded least squares (Brunton, Proctor and Kutz, 2016).
#pragma once

#include "optimize/problem.hpp"

namespace fastsindy {

struct StlsqSettings {
  PerCoefficient thresholds;
  bool relative;  // whether they apply to a term's share of the target
  Ridge ridge;
  Index most_rounds;
  bool unbias;
};

Solution stlsq(const Problem& problem, const StlsqSettings& settings, Execution& execution);

}  // namespace fastsindy
