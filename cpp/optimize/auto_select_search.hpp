// The search for the subset of terms with the least cost.
#pragma once

#include <cmath>

#include "optimize/auto_select_fit.hpp"
#include "support/parallel.hpp"

namespace fastsindy::selection {

// A subset costs evidence · log(rss + floor), plus the prices of its terms.
struct Criterion {
  double evidence;
  double floor;
  Vector prices;  // infinite for a term that is forbidden
  std::vector<int> complexity;
  Eigen::ArrayX<bool> kept;  // terms that every subset holds
  Index most_terms;

  double misfit(double rss) const { return evidence * std::log(std::max(rss, 0.0) + floor); }
  double price(const Indices& subset) const;
  double cost(const SubsetFit& fit) const { return misfit(fit.rss) + price(fit.subset); }
  // The kept terms alone.
  Indices smallest() const;
};

// Starts from the smallest subset, and from backward elimination among the terms up to each complexity. Adds,
// drops and swaps terms until no such move lowers the cost, and returns the best that any start reaches.
SubsetFit search(const Target& target, const Criterion& criterion, Execution& execution);

// The best subsets found of each size, from the smallest to a few terms more than `chosen`, which is one.
std::vector<SubsetFit> path_through(const SubsetFit& chosen, const Target& target, const Criterion& criterion,
                                    Execution& execution);

}  // namespace fastsindy::selection
