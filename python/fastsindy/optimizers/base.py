"""What every optimizer provides."""

from abc import ABC, abstractmethod

from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.parameters import Configurable


class Optimizer(Configurable, ABC):
    """Chooses sparse coefficients from a factor."""

    @abstractmethod
    def solve(self, problem: Problem) -> Solution:
        """Checks the settings and solves, leaving self as it was.

        Raises CoarseFactorError if the factor's error could change the result.
        """

    @property
    def n_parts(self) -> int:
        """How many factors of consecutive stretches `solve` wants in `factor.parts`."""
        return 0

    @property
    def reads_quality(self) -> bool:
        """Whether `solve` uses `problem.quality`, which takes a look at the data to fill in."""
        return False

    @property
    def needs_exact_factor(self) -> bool:
        """Whether a factor made from moments is not worth trying."""
        return False


class ExactOptimizer(Optimizer):
    """One that ranks terms or residuals down to rounding, which a factor made from moments seldom proves."""

    @property
    def needs_exact_factor(self) -> bool:
        return True
