"""A score for scikit-learn's searches where they withhold arguments that a true score needs.

Without metadata routing a search passes `score` only x. An error would not stop it: it would record NaN for
every candidate, and then pick the first.
"""

import warnings
from types import FrameType

import numpy as np

from fastsindy.models.fit import Fit
from fastsindy.reduce.scoring import r_squared
from fastsindy.terms.graph import ONE
from fastsindy.terms.term_set import TermSet
from fastsindy.types import Array


def is_scikit_learn(caller: FrameType) -> bool:
    return str(caller.f_globals.get("__name__")).startswith("sklearn.")


def withheld(fit: Fit, t: object, u: object, target: object) -> list[str]:
    """What the fit was given and `score` was not."""
    lacking = {
        "t": t is None and fit.step is None and not fit.targets_given,
        "u": u is None and bool(fit.variables.inputs),
        "x_dot or x_next": target is None and fit.targets_given,
    }
    return [name for name, lacks in lacking.items() if lacks]


def estimated_score(fit: Fit, columns: TermSet, coefficients: Array, lacking: list[str]) -> float:
    """The mean R² to expect on new rows, by generalised cross-validation on the rows that were fitted."""
    warnings.warn(
        f"scikit-learn did not pass {' or '.join(lacking)} to score, so the score is estimated from the "
        "training rows; to score the held-out rows, call sklearn.set_config(enable_metadata_routing=True)",
        stacklevel=3,
    )
    constant = columns.expressions.index(ONE) if ONE in columns.expressions else None
    unexplained = 1 - r_squared(fit.factor, coefficients, constant)
    rows = fit.factor.independent_rows
    freedom = np.maximum(rows - np.count_nonzero(coefficients, axis=1), min(rows, 1))
    return float(1 - np.mean(unexplained * (rows / freedom) ** 2))
