"""Stepwise sparse regression."""

from fastsindy._native import core
from fastsindy.optimizers.base import ExactOptimizer
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.optimizers.settings import most_rounds, term_penalty
from fastsindy.parameters import flag, one_of, real_number


class SSR(ExactOptimizer):
    """Drops a term at a time, and takes the model before the residual jumps most (Boninsegna et al., 2018).

    Args:
        alpha: The ridge weight of the fits whose coefficients are compared.
        max_iter: The most terms to drop from an equation. None goes on to the empty model.
        criteria: "coefficient_value" drops the smallest coefficient, and "model_residual" the term whose loss
            raises the residual least.
        kappa: If given, takes the model with the least ‖Θξ − y‖² + kappa · cond(Θ) · terms instead.
        normalize_columns: Whether all of this applies to terms of unit norm.
        unbias: Whether the final support is fitted again without the ridge.
    """

    def __init__(
        self,
        alpha: float = 0.05,
        max_iter: int | None = None,
        *,
        criteria: str = "coefficient_value",
        kappa: float | None = None,
        normalize_columns: bool = False,
        unbias: bool = True,
    ) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.criteria = criteria
        self.kappa = kappa
        self.normalize_columns = normalize_columns
        self.unbias = unbias

    def solve(self, problem: Problem) -> Solution:
        normalized = flag(self.normalize_columns, "normalize_columns")
        criteria = one_of(self.criteria, "criteria", ("coefficient_value", "model_residual"))
        return Solution(
            *core.ssr(
                problem,
                criteria == "model_residual",
                term_penalty(self.kappa, problem, normalized),
                real_number(self.alpha, "alpha"),
                normalized,
                most_rounds(self.max_iter, least=1),
                flag(self.unbias, "unbias"),
            )
        )
