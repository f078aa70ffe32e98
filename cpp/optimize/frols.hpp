// Forward regression with orthogonal least squares (Chen, Billings and Luo, 1989): adds, one at a time, the
// term with the largest error reduction ratio (ERR), which is the share of ‖y‖² that it newly explains.
#pragma once

#include <optional>

#include "optimize/problem.hpp"

namespace fastsindy {

struct FrolsSettings {
  // Takes the model with the least next ERR + penalty · terms, which needs an exact factor. Without a
  // penalty, takes the one with the least extended BIC (Chen and Chen, 2008) on this many independent rows.
  std::optional<double> penalty;
  double rows;
  Index most_terms;  // in each equation, besides kept ones
  Ridge ridge;       // of the final fit
};

Solution frols(const Problem& problem, const FrolsSettings& settings, Execution& execution);

}  // namespace fastsindy
