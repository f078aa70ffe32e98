"""Lets a dependent term take the place of earlier ones, where that shortens the equations.

With S + I + R = 1, dropping terms in order spells a true term R as 1 − S − I. The search cannot see this,
since it is never offered R.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fastsindy.constraints.resolved import ResolvedConstraints
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.optimizers.stlsq import STLSQ
from fastsindy.reduce.factor import Factor, norms
from fastsindy.reduce.merge import merge
from fastsindy.types import Array, Mask

_SEPARATION = 1e-9  # of a term's norm: enough to make it independent, and too little to change a fit
_CANCELLED = 1e-7  # of a coefficient
_MOST_TRADED = 30  # terms in an equation
_MOST_TERMS = 1000  # beyond which a second search is too dear


def with_exchanges(solve: Callable[[Problem], Solution], problem: Problem) -> Solution:
    """What `solve` finds, or shorter equations for which other terms count as the dependent ones."""
    first = solve(problem)
    if not first.dependent or problem.resolved_constraints() or problem.factor.n_terms > _MOST_TERMS:
        return first
    sizes = np.count_nonzero(first.coefficients, axis=1)
    if sizes.max() <= 1 or not problem.factor.is_exact or len(first.dependent) > problem.factor.rows:
        return first
    second = solve(replace(problem, factor=_separated(problem.factor, list(first.dependent)))).coefficients
    second = np.array(
        [
            _shortened(problem.factor, *equation)
            for equation in zip(second, problem.factor.targets.T, strict=True)
        ]
    )
    shorter = (np.count_nonzero(second, axis=1) < sizes) & second[:, first.dependent].any(axis=1)
    if not shorter.any():
        return first
    coefficients = np.where(shorter[:, None], second, first.coefficients)
    dependent = _dependent_after(np.asarray(coefficients.any(axis=0)), problem)
    if dependent is None:
        return first
    return replace(first, coefficients=coefficients, dependent=dependent)


def _separated(factor: Factor, terms: list[int]) -> Factor:
    """The factor with a row more for each of these terms, in which that term alone is not quite 0."""
    r = np.zeros_like(factor.r)
    r[terms, terms] = _SEPARATION * norms(factor.r[:, terms])
    return merge([factor, Factor(r, np.zeros_like(factor.residual), factor.error, 0, 0.0)])


def _shortened(factor: Factor, coefficients: Array, target: Array) -> Array:
    """The same function, after trading two or more of its terms for one in their span while that is possible.

    The search changes one term at a time, so it can miss such trades.
    """
    lengths = norms(factor.theta)
    lengths[lengths == 0] = 1
    unit, support = factor.theta / lengths, np.flatnonzero(coefficients)
    values = (coefficients * lengths)[support]
    if not 1 < len(support) <= _MOST_TRADED:
        return coefficients
    parts = np.linalg.lstsq(unit[:, support], unit, rcond=None)[0]
    in_span = norms(unit - unit[:, support] @ parts) < _SEPARATION
    for term in np.setdiff1d(np.flatnonzero(in_span), support):
        part = parts[:, term]
        for pivot in np.flatnonzero(np.abs(part) > _CANCELLED):
            stays = np.abs(values - values[pivot] / part[pivot] * part) > _CANCELLED * np.abs(values)
            if stays.sum() + 1 < len(support):
                traded, new = np.append(support[stays], term), np.zeros_like(coefficients)
                new[traded] = np.linalg.lstsq(unit[:, traded], target, rcond=None)[0] / lengths[traded]
                return _shortened(factor, new, target)
    return coefficients


def _dependent_after(used: Mask, problem: Problem) -> list[int] | None:
    """The dependent terms when those in use come first, or None if these are not independent."""
    constraints = ResolvedConstraints.none((problem.factor.n_targets, len(used)))
    constraints.kept[:] = used
    dependent = list(STLSQ(0).solve(problem.under(constraints)).dependent)
    return None if used[dependent].any() else dependent
