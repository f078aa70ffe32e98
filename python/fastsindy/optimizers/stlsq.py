"""Sequentially thresholded least squares."""

from numpy.typing import ArrayLike

from fastsindy._native import core
from fastsindy.optimizers.base import Optimizer
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.optimizers.settings import most_rounds, per_coefficient
from fastsindy.parameters import flag, real_number


class STLSQ(Optimizer):
    """Fits, drops every coefficient below a threshold, and refits until nothing more is dropped.

    Args:
        threshold: One for all coefficients, or an array that is broadcast to their shape.
        alpha: The ridge weight: every fit makes ‖Θξ − y‖² + alpha ‖ξ‖² least.
        max_iter: The most rounds of dropping and refitting. None sets no limit, and 0 is ordinary least
            squares.
        relative: Whether the threshold applies to a term's share of the target, |ξ| ‖θ‖ / ‖y‖.
        normalize_columns: Whether the threshold and the ridge apply to the coefficients of unit-norm terms.
        unbias: Whether the final support is fitted again without the ridge.
    """

    def __init__(
        self,
        threshold: ArrayLike = 0.05,
        alpha: float = 0.0,
        max_iter: int | None = None,
        *,
        relative: bool = False,
        normalize_columns: bool = False,
        unbias: bool = False,
    ) -> None:
        self.threshold = threshold
        self.alpha = alpha
        self.max_iter = max_iter
        self.relative = relative
        self.normalize_columns = normalize_columns
        self.unbias = unbias

    def solve(self, problem: Problem) -> Solution:
        return Solution(
            *core.stlsq(
                problem,
                per_coefficient(self.threshold, "threshold", problem),
                flag(self.relative, "relative"),
                real_number(self.alpha, "alpha"),
                flag(self.normalize_columns, "normalize_columns"),
                most_rounds(self.max_iter, least=0),
                flag(self.unbias, "unbias"),
            )
        )
