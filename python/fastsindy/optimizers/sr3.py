"""Sparse relaxed regularized regression."""

from numpy.typing import ArrayLike

from fastsindy._native import core
from fastsindy.optimizers.base import ExactOptimizer
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.optimizers.settings import most_rounds, per_coefficient
from fastsindy.parameters import flag, one_of, real_number, whole_number

_REGULARIZERS = ("l0", "l1", "l2", "weighted_l0", "weighted_l1", "weighted_l2")


class SR3(ExactOptimizer):
    """The u that makes ½‖y − Θw‖² + λ R(u) + ‖w − u‖² / 2ν least (Zheng et al., 2019).

    Args:
        reg_weight_lam: λ, which like the threshold of `STLSQ` may be an array. With "l0", a
            coefficient must exceed √(2λν).
        regularizer: R: "l0", "l1" or "l2". With "weighted_" before it, it means the same.
        relax_coeff_nu: ν. The smaller it is, the closer w stays to u.
        tol: An equation is done when its u moves by less than tol·ν.
        max_iter: The most rounds.
        normalize_columns: Whether w and u are the coefficients of unit-norm terms.
        unbias: Whether the final support is fitted again by plain least squares.
    """

    def __init__(
        self,
        reg_weight_lam: ArrayLike = 0.005,
        regularizer: str = "L0",
        relax_coeff_nu: float = 1.0,
        tol: float = 1e-5,
        *,
        max_iter: int = 30,
        normalize_columns: bool = False,
        unbias: bool = False,
    ) -> None:
        self.reg_weight_lam = reg_weight_lam
        self.regularizer = regularizer
        self.relax_coeff_nu = relax_coeff_nu
        self.tol = tol
        self.max_iter = max_iter
        self.normalize_columns = normalize_columns
        self.unbias = unbias

    def solve(self, problem: Problem) -> Solution:
        return Solution(
            *core.sr3(
                problem,
                int(one_of(str(self.regularizer).lower(), "regularizer", _REGULARIZERS)[-1]),
                per_coefficient(self.reg_weight_lam, "reg_weight_lam", problem),
                real_number(self.relax_coeff_nu, "relax_coeff_nu", positive=True),
                flag(self.normalize_columns, "normalize_columns"),
                real_number(self.tol, "tol", positive=True),
                most_rounds(whole_number(self.max_iter, "max_iter", 1), least=1),
                flag(self.unbias, "unbias"),
            )
        )
