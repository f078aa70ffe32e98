"""How well the data determines a solution: standard errors, and terms that cannot be told apart.

Both take the chosen terms as given, and the targets' errors as independent between `independent_rows` rows.
"""

from typing import NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.constraints.resolved import ResolvedConstraints
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.reduce.factor import Factor, norms
from fastsindy.types import Array, Indices, Mask

_ROUNDING = 1e-15  # of the terms that are summed
_ALIKE = 0.95  # the least correlation of two terms that are reported
_NOTICEABLE_VARIANCES = 4.0  # a rise in the squared residual of two standard errors...
_NOTICEABLE_SHARE = 0.01  # ...or of this share of it, which decides where the error is not noise


class Lookalike(NamedTuple):
    """`term` is in `equation`, which would fit about as well with `other` in its place."""

    equation: int
    term: int
    other: int
    correlation: float  # of the two, once the equation's remaining terms are taken out of both


def standard_errors(problem: Problem, solution: Solution) -> Array:
    """Shaped like the coefficients.

    0 for those that are not estimated: absent, fixed, on a bound, or settled by equalities. Infinite where
    there are no more rows than terms. On a factor made from moments, an upper bound.
    """
    factor, coefficients = problem.factor, solution.coefficients
    constraints = problem.constraint_arrays()
    estimated = _estimated(coefficients, constraints)
    noise = _noise_levels(factor, coefficients, estimated)
    coupled = constraints.tied.any(axis=1)
    errors = np.zeros(coefficients.shape)
    for group in [np.flatnonzero(coupled), *np.flatnonzero(~coupled)[:, None]]:
        members, terms = np.nonzero(estimated[group])
        if len(terms):
            equations = group[members]
            equalities = constraints.weights[:, equations * factor.n_terms + terms]
            errors[equations, terms] = _group_errors(factor, equations, terms, noise, equalities)
    return errors


def lookalikes(problem: Problem, solution: Solution) -> list[Lookalike]:
    """For each estimated term that has one, the allowed term that could best stand in for it."""
    factor, coefficients = problem.factor, solution.coefficients
    constraints = problem.constraint_arrays()
    estimated = _estimated(coefficients, constraints)
    misfits = _misfits(factor, coefficients)
    variances = np.minimum(_noise_levels(factor, coefficients, estimated) / misfits, 1) ** 2
    unit_terms = _unit(factor.theta)
    found: list[Lookalike] = []
    for j in np.flatnonzero(estimated.any(axis=1)):
        chosen = np.flatnonzero(estimated[j])
        target = factor.targets[:, j] - factor.theta @ np.where(estimated[j], 0, coefficients[j])
        correlations, rises = _swaps(unit_terms, chosen, target / misfits[j])
        unnoticed = max(_NOTICEABLE_VARIANCES * variances[j], _NOTICEABLE_SHARE)
        unnoticed += (_sum_noise(factor, coefficients)[j] / misfits[j]) ** 2
        alike = np.where(constraints.free[j] & (rises <= unnoticed), np.abs(correlations), 0)
        for term, row in zip(chosen.tolist(), alike, strict=True):
            other = int(row.argmax())
            if row[other] >= _ALIKE and not any(seen[:3] == (int(j), other, term) for seen in found):
                found.append(Lookalike(int(j), term, other, min(float(row[other]), 1.0)))
    return found


def _estimated(coefficients: Array, constraints: ResolvedConstraints) -> Mask:
    return (np.abs(coefficients) > 0) & (constraints.low < coefficients) & (coefficients < constraints.high)


def _unit(columns: Array) -> Array:
    lengths = norms(columns)
    return columns / np.where(lengths > 0, lengths, 1)


def _triangle(columns: Array) -> Array:
    return np.asarray(np.linalg.qr(_unit(columns), mode="r"), float)


def _sum_noise(factor: Factor, coefficients: Array) -> Array:
    """The square root of how far each squared residual may be from the truth."""
    return np.abs(coefficients) @ factor.error[: factor.n_terms] + factor.error[factor.n_terms :]


def _misfits(factor: Factor, coefficients: Array) -> Array:
    """The most that the norm of each residual can be, and never 0."""
    misfits: Array = np.hypot(factor.misfits(coefficients), _sum_noise(factor, coefficients))
    rounding: Array = _ROUNDING * (np.abs(coefficients) @ norms(factor.theta)) + np.finfo(float).tiny
    return np.maximum(misfits, rounding)


def _noise_levels(factor: Factor, coefficients: Array, estimated: Mask) -> Array:
    """σ of each equation, such that its coefficients' covariance is σ²(ΘᵀΘ)⁻¹."""
    freedom = factor.independent_rows - estimated.sum(axis=1)
    return np.where(freedom > 0, _misfits(factor, coefficients) / np.sqrt(np.maximum(freedom, 1e-3)), np.inf)


def _group_errors(
    factor: Factor, equations: Indices, terms: Indices, noise: Array, equalities: Array
) -> Array:
    """Of the coefficients (equations, terms), fitted together under the equalities."""
    if np.isinf(noise[equations]).any():
        return np.full(len(terms), np.inf)
    lengths = norms(factor.r[:, terms])
    blocks = [_triangle(factor.r[:, terms[equations == j]]) for j in np.unique(equations)]
    if not equalities.any():
        gains: Array = np.concatenate([np.linalg.norm(np.linalg.inv(r), axis=1) for r in blocks])
        return gains * noise[equations] / lengths
    from scipy.linalg import block_diag, null_space

    directions = null_space(_unit((equalities / lengths).T).T, core.dependence_tolerance)
    directions[norms(directions.T) < core.dependence_tolerance] = 0
    if directions.size == 0:
        return np.zeros(len(terms))
    q, r = np.linalg.qr(block_diag(*blocks) @ directions)
    response = directions @ np.linalg.solve(r, q.T)  # of the coefficients to each row of the targets
    return norms((response * noise[equations]).T) / lengths


def _swaps(unit_terms: Array, chosen: Indices, target: Array) -> tuple[Array, Array]:
    """For each chosen term and any other: their correlation, and what a swap adds to the squared residual."""
    q, r = np.linalg.qr(unit_terms[:, chosen])
    own = _unit(q @ np.linalg.inv(r).T)  # what each adds to the other chosen terms
    outside = unit_terms - q @ (q.T @ unit_terms)
    along, needed = own.T @ unit_terms, (own.T @ target)[:, None]
    lengths = np.hypot(along, norms(outside))
    lengths[lengths < core.dependence_tolerance] = np.inf
    correlations = along / lengths
    # needed² − (what the other term explains)², in a form in which nothing large cancels.
    gained = outside.T @ (target - q @ (q.T @ target)) / lengths
    rises = (needed * norms(outside) / lengths) ** 2 - gained * (2 * correlations * needed + gained)
    correlations[:, chosen] = own.T @ own - np.eye(len(r))
    rises[:, chosen] = needed**2
    return correlations, rises
