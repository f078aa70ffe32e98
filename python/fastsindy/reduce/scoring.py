"""How well coefficients fit, read from a factor."""

import numpy as np

from fastsindy.reduce.factor import Factor, norms
from fastsindy.types import Array

_ROUNDING = 1e-14  # of a target's norm


def r_squared(factor: Factor, coefficients: Array, constant: int | None) -> Array:
    """Of each equation: about the target's mean if column `constant` is the term 1, and else about zero."""
    theta, targets, error = factor.theta, factor.targets, factor.misfits(coefficients)
    spread = size = factor.target_norms()
    if constant is not None and (length := norms(theta[:, constant])) > 0:
        direction = theta[:, constant] / length
        spread = np.hypot(norms(targets - np.outer(direction, direction @ targets)), factor.residual)
    # As in scikit-learn, a constant target scores 1 if it is met and 0 if not.
    varies = spread > _ROUNDING * size
    return np.where(varies, 1 - (error / np.where(varies, spread, np.inf)) ** 2, error <= _ROUNDING * size)
