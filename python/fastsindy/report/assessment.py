"""Each equation's terms and fit, and what they give reason to doubt."""

from typing import NamedTuple

import numpy as np

from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.optimizers.trust import lookalikes
from fastsindy.reduce.factor import norms
from fastsindy.reduce.scoring import r_squared
from fastsindy.types import Array

POOR_FIT = 0.95  # R²


class TermReport(NamedTuple):
    name: str
    coefficient: float
    standard_error: float
    share: float  # |ξ| ‖θ‖ / ‖y‖, which exceeds 1 where terms cancel


class EquationReport(NamedTuple):
    name: str
    r_squared: float
    terms: tuple[TermReport, ...]  # those that are not zero
    doubts: tuple[str, ...]


def fit_of_equations(problem: Problem, solution: Solution) -> Array:
    """R² on the rows that were fitted: about the target's mean if the library has a constant."""
    constant = problem.complexity.index(0) if 0 in problem.complexity else None
    return r_squared(problem.factor, solution.coefficients, constant)


def shares_of_terms(problem: Problem, solution: Solution) -> Array:
    """Each `TermReport.share`, shaped like the coefficients."""
    sizes = problem.factor.target_norms()[:, None]
    return np.abs(solution.coefficients) * norms(problem.factor.theta) / np.where(sizes > 0, sizes, np.inf)


def assess(
    problem: Problem, solution: Solution, errors: Array, poor_fit: float
) -> tuple[EquationReport, ...]:
    """`errors` are the standard errors of the coefficients, and an R² under `poor_fit` is a doubt."""
    names, shares = problem.term_names, shares_of_terms(problem, solution)
    columns = np.stack([solution.coefficients, errors, shares], axis=-1)
    alike = lookalikes(problem, solution)
    reports = []
    for j, fit in enumerate(fit_of_equations(problem, solution).tolist()):
        terms = tuple(
            TermReport(names[i], *columns[j, i].tolist())
            for i in np.flatnonzero(solution.coefficients[j]).tolist()
        )
        doubts = [
            f"{names[pair.term]!r} and {names[pair.other]!r} cannot be told apart on this data "
            f"(correlation {pair.correlation:.4f}): record the system over a wider range of states"
            for pair in alike
            if pair.equation == j
        ]
        if fit < poor_fit:
            doubts.insert(0, f"this equation fits poorly: {_likely_cause(problem, solution, j)}")
        reports.append(EquationReport(problem.equation_names[j], fit, terms, tuple(doubts)))
    return tuple(reports)


def _likely_cause(problem: Problem, solution: Solution, equation: int) -> str:
    """Whether the best fit with every term would be poor too tells the library from the optimizer."""
    factor = problem.factor
    left_out = norms(factor.theta @ solution.coefficients[equation] - factor.targets[:, equation])
    cause = "the library probably lacks a term, unless the target is mostly noise"
    if left_out > 3 * factor.residual[equation]:
        cause += (
            "; all the candidates together fit far better, so a threshold or constraint may be too strict"
        )
    return cause
