"""Forward regression with orthogonal least squares."""

import math
from dataclasses import replace

import numpy as np

from fastsindy._native import core
from fastsindy.optimizers.base import ExactOptimizer
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.optimizers.settings import most_rounds, term_penalty
from fastsindy.parameters import flag, real_number
from fastsindy.reduce.factor import norms

_ERROR_SHARES = 1e-8, 1e-4  # of a target: an integrator's tolerance, and the most to blame on a stencil


class FROLS(ExactOptimizer):
    """Adds, one at a time, the term that explains most of what is left (Chen et al., 1989).

    Of the models on the way, it takes the one with the least extended BIC.

    Args:
        max_iter: The most terms to add to an equation, or None for no limit.
        kappa: If given, takes the model with the least ERR + kappa · cond(Θ) · terms instead, where ERR is
            the share of ‖y‖² that the next term would explain.
        alpha: The ridge weight of the final fit, unless `unbias`.
        normalize_columns: Whether cond(Θ) and the ridge are those of unit-norm terms.
        unbias: Whether the final fit is without the ridge.
    """

    def __init__(
        self,
        *,
        max_iter: int | None = 10,
        kappa: float | None = None,
        alpha: float = 0.05,
        normalize_columns: bool = False,
        unbias: bool = True,
    ) -> None:
        self.max_iter = max_iter
        self.kappa = kappa
        self.alpha = alpha
        self.normalize_columns = normalize_columns
        self.unbias = unbias

    @property
    def reads_quality(self) -> bool:
        return self.kappa is None

    def solve(self, problem: Problem) -> Solution:
        normalized = flag(self.normalize_columns, "normalize_columns")
        alpha = real_number(self.alpha, "alpha")
        return Solution(
            *core.frols(
                problem if self.kappa is not None else _with_error_floor(problem),
                term_penalty(self.kappa, problem, normalized),
                problem.factor.independent_rows,
                most_rounds(self.max_iter, least=1),
                0.0 if flag(self.unbias, "unbias") else alpha,
                normalized,
            )
        )


def _with_error_floor(problem: Problem) -> Problem:
    """The problem with as much residual added as makes BIC refuse terms that explain less than the error.

    BIC takes errors for noise. Those of a stencil or an integrator are functions of the state, so on clean
    data it would fit them with every term.
    """
    factor = problem.factor
    rows = max(factor.independent_rows, 2)
    shares = np.clip(np.nan_to_num(problem.quality.truncation or 0.0), *_ERROR_SHARES)
    sizes = np.hypot(norms(factor.targets), factor.residual)
    floor = shares * sizes * math.sqrt(rows / math.log(rows * factor.n_terms**2))
    return replace(problem, factor=replace(factor, residual=np.hypot(factor.residual, floor)))
