"""How well coefficients fit, read from a factor."""

import numpy as np

from fastsindy.reduce.factor import Factor, norms
from fastsindy.terms.graph import ONE
from fastsindy.terms.term_set import TermSet
from fastsindy.types import Array

_ROUNDING = 1e-14  # of a target's norm


def with_constant_first(terms: TermSet, coefficients: Array) -> tuple[TermSet, Array]:
    """The same equations on the constant and their nonzero terms alone."""
    used = [int(i) for i in np.flatnonzero(coefficients.any(axis=0)) if terms.expressions[i] is not ONE]
    names, expressions = [terms.names[i] for i in used], [terms.expressions[i] for i in used]
    constant = coefficients[:, [expression is ONE for expression in terms.expressions]].sum(axis=1)
    return (
        TermSet(terms.variables, ["1", *names], [ONE, *expressions]),
        np.column_stack([constant, coefficients[:, used]]),
    )


def r_squared(factor: Factor, coefficients: Array, constant: int | None) -> Array:
    """Of each equation: about the target's mean if column `constant` is the term 1, and else about zero."""
    theta, targets = np.hsplit(factor.r, [factor.n_terms])
    error = np.hypot(norms(theta @ coefficients.T - targets), factor.residual)
    spread = size = np.hypot(norms(targets), factor.residual)
    if constant is not None and (length := norms(theta[:, constant])) > 0:
        direction = theta[:, constant] / length
        spread = np.hypot(norms(targets - np.outer(direction, direction @ targets)), factor.residual)
    # As in scikit-learn, a constant target scores 1 if it is met and 0 if not.
    varies = spread > _ROUNDING * size
    return np.where(varies, 1 - (error / np.where(varies, spread, np.inf)) ** 2, error <= _ROUNDING * size)
