// One equation as AutoSelect sees it: what it searches on, and by which criterion.
#pragma once

#include "optimize/auto_select.hpp"
#include "optimize/auto_select_noise.hpp"
#include "optimize/auto_select_search.hpp"
#include "optimize/equations.hpp"

namespace fastsindy::selection {

// What equations with the same terms share.
struct Candidates {
  Candidates(const Equation& equation, const Evidence& evidence);

  Terms terms;
  Matrix noise;  // a column for each term, at its scale; empty if unknown
  std::optional<Denoised> denoised;
};

class Choice {
 public:
  // The equation and the candidates must outlive this.
  Choice(const Equation& equation, const Candidates& candidates, const Problem& problem,
         const Evidence& evidence, Execution& execution);

  const Indices& subset() const { return fit_.subset; }

  // Chooses again without this variable.
  void forbid(Index variable);

  // Throws CoarseFactor if the factor's error could change the choice.
  void prove() const;

  // Plain least-squares fits of the best subsets of each size.
  std::vector<SubsetFit> path() const;

 private:
  double floor_at(double full_rss) const;
  const Target& searched() const { return denoised_ ? *denoised_ : plain_; }

  const Equation& equation_;
  Execution& execution_;
  double truncation_;
  bool smooth_;
  Target plain_;
  std::optional<Target> denoised_;
  Criterion criterion_;
  SubsetFit fit_;
};

}  // namespace fastsindy::selection
