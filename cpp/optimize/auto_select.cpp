#include "optimize/auto_select.hpp"

#include <map>

#include "optimize/auto_select_equation.hpp"
#include "optimize/regression.hpp"

namespace fastsindy {
namespace {

using selection::Candidates;
using selection::Choice;

class Selector {
 public:
  Selector(const Problem& problem, const Evidence& evidence, Execution& execution)
      : regressions(problem, 0, execution), problem_(problem), evidence_(evidence), execution_(execution) {
    if (evidence.noise_r.size() > 0) allow_for_coloured_noise();
    for (Index i = 0; i < regressions.size(); ++i) {
      for (const Equation& equation : regressions[i].equations) {
        candidates_.try_emplace(equation.problem.triangle.get(), equation, evidence_);
        execution.checkpoint();
      }
    }
  }

  // The search ignores bounds, so a term that a bound then holds at 0 is struck off and the search repeated.
  Fit choose(const Regression& regression, std::vector<Choice>& choices) const {
    for (const Equation& equation : regression.equations) {
      choices.emplace_back(equation, candidates_.at(equation.problem.triangle.get()), problem_, evidence_,
                           execution_);
    }
    while (true) {
      Indices support;
      for_each_chosen(regression, choices,
                      [&](Choice&, Index, Index variable) { support.push_back(variable); });
      Fit fit = regression.fit(support);
      bool struck = false;
      for_each_chosen(regression, choices, [&](Choice& choice, Index own, Index variable) {
        const Index place = std::ranges::lower_bound(fit.support, variable) - fit.support.begin();
        if (!fit.limited || struck || fit.values[place] != 0 || regression.variables[variable].kept) return;
        choice.forbid(own);
        struck = true;
      });
      if (!struck) return fit;
    }
  }

  const Regressions regressions;

 private:
  // Noise is measured at the highest frequency, and filtered noise is stronger at those of the motion. Its
  // mark is a residual above the noise in every equation.
  void allow_for_coloured_noise() {
    constexpr double kMostBoost = 5;
    double boost = kMostBoost;
    for (Index i = 0; i < regressions.size(); ++i) {
      for (const Equation& equation : regressions[i].equations) {
        boost = std::clamp(selection::residual_over_noise(equation, problem_, evidence_), 1.0, boost);
      }
    }
    evidence_.noise_r *= boost;
    evidence_.noise_residual *= boost;
  }

  // Calls visit(choice, position in its equation, position in the regression).
  template <class Visit>
  static void for_each_chosen(const Regression& regression, std::vector<Choice>& choices,
                              const Visit& visit) {
    Index before = 0;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      for (const Index own : Indices(choices[i].subset())) visit(choices[i], own, before + own);
      before += regression.equations[i].problem.size();
    }
  }

  const Problem& problem_;
  Evidence evidence_;
  Execution& execution_;
  std::map<const UnitTriangle*, Candidates> candidates_;
};

}  // namespace

Solution auto_select(const Problem& problem, const Evidence& evidence, Execution& execution) {
  const Selector selector(problem, evidence, execution);
  return selector.regressions.solution([&](Index i) {
    std::vector<Choice> choices;
    Fit fit = selector.choose(selector.regressions[i], choices);
    for (const Choice& choice : choices) choice.prove();
    return fit;
  });
}

std::vector<Matrix> selection_path(const Problem& problem, const Evidence& evidence, Execution& execution) {
  const Selector selector(problem, evidence, execution);
  std::vector<Matrix> paths(problem.targets());
  Matrix fixed(problem.terms(), problem.targets());
  selector.regressions.for_each([&](Index i) {
    const Regression& regression = selector.regressions[i];
    std::vector<Choice> choices;
    selector.choose(regression, choices);
    regression.write({}, fixed);
    for (std::size_t k = 0; k < choices.size(); ++k) {
      const Equation& equation = regression.equations[k];
      const std::vector<selection::SubsetFit> fits = choices[k].path();
      Matrix& path = paths[equation.target] = fixed.col(equation.target).replicate(1, std::ssize(fits));
      for (Index size = 0; size < path.cols(); ++size) {
        for (Index place = 0; place < fits[size].size(); ++place) {
          const Variable& variable = equation.variables[fits[size].subset[place]];
          path(variable.term, size) = fits[size].coefficients[place] * variable.unit;
        }
      }
    }
  });
  return paths;
}

}  // namespace fastsindy
