"""The exceptions and warnings that callers can catch by name."""

from collections.abc import Sequence

from fastsindy.types import Array


class NotFittedError(ValueError, AttributeError):
    """There are no coefficients yet."""


class CoarseFactorError(ValueError):
    """A factor made from moments is not accurate enough to prove the result that was asked of it."""

    def __init__(self, what: str = "the result") -> None:
        super().__init__(what)

    def __str__(self) -> str:
        return (
            f"the stored factor was summed the fast way and is too coarse to prove {self.args[0]}; "
            "fit again from the data, or with reduction='householder' for a factor that needs no proof"
        )


class DependentTermsWarning(UserWarning):
    """Some terms are combinations of earlier ones on this data, and were given the coefficient 0."""

    @classmethod
    def about(cls, names: Sequence[str]) -> "DependentTermsWarning":
        return cls(
            "on this data these terms are zero or combinations of earlier ones, so their coefficients are 0: "
            + ", ".join(map(repr, names))
        )


class DivergenceError(ArithmeticError):
    """A simulation cannot go on. It reached `time`, and `path` holds the requested rows up to then."""

    def __init__(self, reason: str, time: float, path: Array) -> None:
        super().__init__(reason, time, path)
        self.time = time
        self.path = path

    def __str__(self) -> str:
        return (
            f"the simulation diverged at t = {self.time:.12g}, after {len(self.path)} row(s): {self.args[0]}"
        )
