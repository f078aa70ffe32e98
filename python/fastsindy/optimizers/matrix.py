"""A ready-made Θ and its targets, as the regressor interface is given them.

Some messages repeat scikit-learn's phrases, which its checks and its users look for.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastsindy._native import core
from fastsindy.data.arrays import as_floats, as_table, column_names, require_finite
from fastsindy.formulations.base import TargetQuality
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.reduce.factor import Factor
from fastsindy.reduce.matrix import reduction_of_matrix
from fastsindy.reduce.reduce import Result, reduce_and_solve
from fastsindy.reduce.scoring import r_squared
from fastsindy.terms.term_set import MAX_TERMS
from fastsindy.threads import thread_count
from fastsindy.types import Floats

_MOST_COPIES = 2**53


def _read(value: Any, name: str) -> Floats:
    try:
        return as_floats(value, name)
    except ValueError as error:
        if "complex" in str(error):
            raise ValueError(f"Complex data not supported. {error}") from None
        if "must hold real numbers" in str(error):
            np.asarray(value, float)  # NumPy's TypeError for an entry that is no number at all
        raise


def _read_matrix(theta: Any) -> Floats:
    matrix = _read(theta, "theta")
    if matrix.ndim != 2:
        raise ValueError(f"theta must be (samples, terms), but has shape {matrix.shape}. Reshape your data")
    if matrix.size == 0:
        what = "feature" if len(matrix) else "sample"
        raise ValueError(f"theta has 0 {what}(s) (shape={matrix.shape}) while a minimum of 1 is required.")
    return matrix


def read_theta(theta: Any, fitted_names: Sequence[str]) -> Floats:
    """Θ to predict from. A data frame must have the columns that were fitted, if those had names."""
    names = column_names(theta)
    if fitted_names and names and list(names) != fitted_names:
        raise ValueError(f"theta has the columns {list(names)}, but fit was given {fitted_names}")
    matrix = _read_matrix(theta)
    require_finite(matrix, "theta")
    return matrix


def _read_weights(sample_weight: Any, rows: int) -> Floats:
    weights = _read(sample_weight, "sample_weight")
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight must have the shape ({rows},), but has {weights.shape}")
    weights = np.broadcast_to(weights, rows)
    require_finite(weights, "sample_weight")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("sample_weight must not be negative, nor all of the weights zero")
    return weights


class MatrixData:
    def __init__(self, theta: Any, y: Any, sample_weight: Any) -> None:
        if y is None:
            raise ValueError("this requires y to be passed, but the target y is None")
        self.theta = _read_matrix(theta)
        if self.theta.shape[1] > MAX_TERMS:
            raise ValueError(
                f"theta has {self.theta.shape[1]:,} columns, but the limit is {MAX_TERMS:,} terms: "
                "its rows must be samples, so it may be transposed"
            )
        targets = _read(y, "y")
        self.single_target = targets.ndim == 1
        self.y = as_table(targets, "y")
        if len(self.y) != len(self.theta):
            raise ValueError(f"theta has {len(self.theta)} samples, but y has {len(self.y)}")
        self.weights = None if sample_weight is None else _read_weights(sample_weight, len(self.y))
        self.columns = column_names(theta)
        self.term_names = self.columns or [f"column {i}" for i in range(self.theta.shape[1])]

    def solve(self, solve: Callable[[Problem], Solution], *, exact: bool, n_parts: int) -> Solution:
        threads, terms = thread_count(None), self.term_names
        equations = [f"y{j}" for j in range(self.y.shape[1])]

        def on(factor: Factor) -> Solution:
            # As in scikit-learn, a whole-number weight stands for that many copies of its row.
            if self.weights is not None and (self.weights == np.floor(self.weights)).all():
                copies = float(self.weights.sum(dtype=float))
                factor = replace(factor, rows=int(min(copies, _MOST_COPIES)), independent_rows=copies)
            complexity = [1] * len(terms)
            return solve(
                Problem(factor, terms, equations, complexity, terms.index, (), TargetQuality(), threads)
            )

        return self._reduce(self.theta, on, threads, exact=exact, n_parts=n_parts)

    def r_squared(self) -> float:
        """Of `theta` as predictions of `y`."""
        targets = self.y.shape[1]
        if self.theta.shape[1] != targets:
            raise ValueError(f"y has {targets} targets, but fit was given {self.theta.shape[1]}")
        with_constant = np.column_stack([np.ones(len(self.y)), self.theta])
        factor = self._reduce(with_constant, lambda factor: factor, thread_count(None), exact=True, n_parts=0)
        return float(r_squared(factor, np.eye(targets, targets + 1, 1), constant=0).mean())

    def _reduce(
        self, theta: Floats, use: Callable[[Factor], Result], threads: int, *, exact: bool, n_parts: int
    ) -> Result:
        try:
            reduction = reduction_of_matrix(theta, self.y, self.weights, threads)
            return reduce_and_solve(reduction, use, exact=exact, n_parts=n_parts)
        except core.NonFiniteEntry:
            require_finite(self.theta, "theta")
            require_finite(self.y, "y")
            raise ValueError("sample_weight makes theta or y overflow: scale it down") from None
