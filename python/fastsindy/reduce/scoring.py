"""How well coefficients fit, read from a factor."""

import numpy as np

from fastsindy.reduce.factor import Factor, norms
from fastsindy.types import Array

_ROUNDING = 1e-14  # of a target's norm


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
