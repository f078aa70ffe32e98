"""Forward regression with orthogonal least squares."""

from fastsindy._native import core
from fastsindy.optimizers.base import ExactOptimizer
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.optimizers.settings import most_rounds, term_penalty
from fastsindy.parameters import flag, real_number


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

    def solve(self, problem: Problem) -> Solution:
        normalized = flag(self.normalize_columns, "normalize_columns")
        alpha = real_number(self.alpha, "alpha")
        return Solution(
            *core.frols(
                problem,
                term_penalty(self.kappa, problem, normalized),
                problem.factor.independent_rows,
                most_rounds(self.max_iter, least=1),
                0.0 if flag(self.unbias, "unbias") else alpha,
                normalized,
            )
        )
