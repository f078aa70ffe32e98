"""The constraints that users write.

`equation` is "x" for that of the state x, and "H" for a Hamiltonian's. Any spelling of a term will do.
"""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence

from fastsindy.constraints.resolved import Constraint, Demand, Names


def _number(value: object, name: str, may_be: float = 0.0) -> float:
    if isinstance(value, numbers.Real) and (math.isfinite(value) or value == may_be):
        return float(value)
    raise ValueError(f"{name} must be a finite number, but is {value!r}")


def _places(names: Names, equation: str, terms: str | Iterable[str]) -> list[int]:
    first = names.equation(equation) * len(names.terms)
    listed = terms if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
    return [first + names.term(term) for term in listed]


class _OnTerms(Constraint):
    def __init__(self, equation: str, terms: str | Sequence[str]) -> None:
        self.equation = equation
        self.terms = terms


class Only(_OnTerms):
    """The equation may use these terms and no others. The optimizer still chooses among them."""

    def demand(self, names: Names) -> Demand:
        first = names.equation(self.equation) * len(names.terms)
        others = set(range(first, first + len(names.terms))) - set(_places(names, self.equation, self.terms))
        return Demand(list(others), low=0.0, high=0.0)


class Without(_OnTerms):
    """The equation may not use these terms."""

    def demand(self, names: Names) -> Demand:
        return Demand(_places(names, self.equation, self.terms), low=0.0, high=0.0)


class Keep(_OnTerms):
    """These terms stay in the equation, however small their coefficients are."""

    def demand(self, names: Names) -> Demand:
        return Demand(_places(names, self.equation, self.terms), kept=True)


class Fix(Constraint):
    """The term's coefficient is `value`."""

    def __init__(self, equation: str, term: str, value: float) -> None:
        self.equation = equation
        self.term = term
        self.value = value

    def demand(self, names: Names) -> Demand:
        value = _number(self.value, "value")
        return Demand(_places(names, self.equation, self.term), low=value, high=value)


class Bound(Constraint):
    """The term's coefficient lies from `low` to `high`. If that excludes 0, the term is never dropped."""

    def __init__(self, equation: str, term: str, low: float | None = None, high: float | None = None) -> None:
        self.equation = equation
        self.term = term
        self.low = low
        self.high = high

    def demand(self, names: Names) -> Demand:
        if self.low is None and self.high is None:
            raise ValueError("give low, high or both")
        low = -math.inf if self.low is None else _number(self.low, "low", may_be=-math.inf)
        high = math.inf if self.high is None else _number(self.high, "high", may_be=math.inf)
        if low > high:
            raise ValueError("low is above high")
        return Demand(_places(names, self.equation, self.term), low=low, high=high)


class Linear(Constraint):
    """The sum of weight × coefficient is `equals`, where `weights` maps (equation, term) to a weight."""

    def __init__(self, weights: Mapping[tuple[str, str], float], equals: float = 0.0) -> None:
        self.weights = weights
        self.equals = equals

    def demand(self, names: Names) -> Demand:
        keys = list(self.weights) if isinstance(self.weights, Mapping) else []
        if not keys or not all(isinstance(key, tuple) and len(key) == 2 for key in keys):
            raise ValueError('weights must map (equation, term) to a number, as in {("x", "x*y"): 1}')
        places = [place for equation, term in keys for place in _places(names, equation, [term])]
        weights = [_number(weight, "a weight") for weight in self.weights.values()]
        return Demand(places, weights=weights, total=_number(self.equals, "equals"))
