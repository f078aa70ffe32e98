"""How a fitted model presents itself in words."""

import math
from collections.abc import Sized

from fastsindy.models.fit import Fit
from fastsindy.models.kind import Kind
from fastsindy.optimizers.problem import Problem
from fastsindy.optimizers.trust import standard_errors
from fastsindy.report.assessment import POOR_FIT, assess, fit_of_equations
from fastsindy.report.summary import Summary, write_summary
from fastsindy.terms.formatting import format_equation
from fastsindy.types import Array


class Describable(Kind):
    def equations(self, precision: int = 4) -> list[str]:
        """The right-hand side of each state's equation, to `precision` significant digits."""
        terms, coefficients = self._dynamics()
        return [format_equation(row.tolist(), terms.names, precision) for row in coefficients]

    def print(self, lhs: list[str] | None = None, precision: int = 4) -> None:
        """Prints what was fitted, and marks each equation that fits poorly. `lhs` replaces the left sides."""
        fit, solution = self._fitted(), self._solution()
        problem = self._problem(fit, 1)
        sides = [self._left_side(name) for name in problem.equation_names] if lhs is None else lhs
        if not isinstance(sides, Sized) or len(sides) != len(problem.equation_names):
            raise ValueError(f"lhs must hold {len(problem.equation_names)} names, but is {lhs!r}")
        for side, row, score in zip(sides, solution.coefficients, self._scores(problem), strict=True):
            remark = f"    # fits poorly (R² = {score:.2f}): see summary()" if score < _poor_fit(fit) else ""
            print(f"{side} = {format_equation(row.tolist(), fit.terms.names, precision)}{remark}")

    def summary(self) -> Summary:
        """A report on how the fit went and how far to trust it: text, with its numbers in `equations`."""
        fit, solution = self._fitted(), self._solution()
        problem = self._problem(fit, 1)
        facts = {"Model": f"{type(self).__name__} with {len(fit.terms)} candidate terms", **self._facts()}
        if solution.dependent:
            facts["Dependent terms"] = ", ".join(fit.terms.names[i] for i in solution.dependent)
        headings = [self._left_side(name) for name in problem.equation_names]
        errors = fit.refinement.standard_errors if fit.refinement else standard_errors(problem, solution)
        return write_summary(facts, headings, assess(problem, solution, errors, _poor_fit(fit)))

    def _facts(self) -> dict[str, str]:
        return _facts_of(self._fitted())

    def _scores(self, problem: Problem) -> Array:
        """The R² by which `print` judges each of its lines."""
        return fit_of_equations(problem, self._solution())

    def _left_side(self, equation: str) -> str:
        return equation + "'" * self._fitted().variables.order


def _poor_fit(fit: Fit) -> float:
    """The R² under which an equation is doubted. If its simulations fit, the targets are to blame instead."""
    return -math.inf if fit.refinement and fit.refinement.leaves_only_noise else POOR_FIT


def _facts_of(fit: Fit) -> dict[str, str]:
    snapshots, omitted, batches, chosen_on = fit.tally
    facts = {
        "Data": f"{snapshots:,} snapshots",
        "Targets": fit.formulation.describe(),
        "Reduction": "Householder QR"
        if fit.factor.is_exact
        else "moments and Cholesky, proven by an error bound",
        "Optimizer": repr(fit.optimizer),
    }
    if omitted:
        facts["Data"] += f"; {omitted:,} rows left out, for NaN or for lying in too short a stretch"
    if batches > 1:
        facts["Data"] += f", in {batches:,} batches"
        which = "the first batch" if chosen_on == 1 else f"batch {chosen_on}, the first batch long enough"
        facts["Targets"] += "" if fit.targets_given else f", chosen on {which}"
    if fit.constraints:
        facts["Constraints"] = ", ".join(map(repr, fit.constraints))
    if fit.refinement:
        facts["Refined"] = fit.refinement.describe()
        facts["Figures"] = "standard errors are from the trajectories; R² and shares are on the targets"
        if fit.solution and fit.solution.members is not None:
            facts["Figures"] += "; the ensemble's intervals are from before refining"
    return facts
