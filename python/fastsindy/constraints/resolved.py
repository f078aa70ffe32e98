"""Constraints as arrays, and the search for the ones that conflict."""

import difflib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fastsindy._native import core
from fastsindy.parameters import Configurable
from fastsindy.types import Array, Mask


@dataclass(slots=True)
class ResolvedConstraints:
    """low ≤ ξ ≤ high and weights @ ξ.ravel() == totals, for coefficients ξ of shape (equations, terms)."""

    low: Array  # equal to `high` for a fixed coefficient, and a term that is not allowed is fixed at 0
    high: Array
    kept: Mask  # never dropped
    weights: Array  # (equalities, equations · terms)
    totals: Array

    @staticmethod
    def none(shape: tuple[int, ...]) -> "ResolvedConstraints":
        """No constraints on coefficients of this shape."""
        return _combine([], shape)

    @property
    def free(self) -> Mask:
        """The coefficients that a fit may move."""
        return self.low < self.high

    @property
    def tied(self) -> Mask:
        """The coefficients that some equality names."""
        return np.reshape(self.weights.any(axis=0), self.low.shape)


@dataclass(slots=True)
class Names:
    """Finds equations and terms by name."""

    equations: Sequence[str]
    terms: Sequence[str]
    find_term: Callable[[str], int]

    def equation(self, name: str) -> int:
        if isinstance(name, str) and name in self.equations:
            return self.equations.index(name)
        nearest = difflib.get_close_matches(str(name), self.equations, n=1, cutoff=0)[0]
        raise ValueError(
            f"there is no equation {name!r}; did you mean {nearest!r}? "
            f"The equations are: {', '.join(self.equations)}"
        )

    def term(self, name: str) -> int:
        if not isinstance(name, str):
            raise ValueError(f"a term is named by a string, such as {self.terms[-1]!r}, not by {name!r}")
        return self.find_term(name)


@dataclass(slots=True)
class Demand:
    """What one constraint asks of the coefficients at `places`, which index ξ.ravel()."""

    places: list[int]
    low: float = -np.inf
    high: float = np.inf
    kept: bool = False
    weights: list[float] | None = None  # with `total`: an equality
    total: float = 0.0


class Constraint(Configurable, ABC):
    """A plain value. Its names are looked up, and its numbers checked, when a model is fitted."""

    @abstractmethod
    def demand(self, names: Names) -> Demand:
        """The constraint by position."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(type(self))


def _combine(demands: Sequence[Demand], shape: tuple[int, ...]) -> ResolvedConstraints:
    size = shape[0] * shape[1]
    low, high, kept = np.full(size, -np.inf), np.full(size, np.inf), np.zeros(size, bool)
    equalities = [demand for demand in demands if demand.weights is not None]
    weights = np.zeros((len(equalities), size), order="F")
    for row, demand in zip(weights, equalities, strict=True):
        np.add.at(row, demand.places, demand.weights or [])
    for demand in demands:
        low[demand.places] = np.maximum(low[demand.places], demand.low)
        high[demand.places] = np.minimum(high[demand.places], demand.high)
        kept[demand.places] |= demand.kept
    totals = np.array([demand.total for demand in equalities], float)
    return ResolvedConstraints(low.reshape(shape), high.reshape(shape), kept.reshape(shape), weights, totals)


def _can_be_met(resolved: ResolvedConstraints) -> bool:
    kept_at_zero = resolved.kept & (resolved.low == 0) & (resolved.high == 0)
    return not kept_at_zero.any() and core.limits_can_be_met(resolved)


def _demand_of(constraint: object, names: Names) -> Demand:
    if not isinstance(constraint, Constraint):
        raise TypeError(
            f"constraints must list Only, Without, Keep, Fix, Bound or Linear, but holds {constraint!r}"
        )
    try:
        return constraint.demand(names)
    except ValueError as error:
        raise ValueError(f"{constraint!r}: {error}") from None


def resolve(constraints: Sequence[object], names: Names) -> ResolvedConstraints:
    """The constraints as arrays, or a ValueError that names a typo or a least set that conflicts."""
    demands = [_demand_of(constraint, names) for constraint in constraints]
    shape = len(names.equations), len(names.terms)
    resolved = _combine(demands, shape)
    if _can_be_met(resolved):
        return resolved
    guilty = list(range(len(demands)))
    for suspect in range(len(demands)):
        others = [i for i in guilty if i != suspect]
        if not _can_be_met(_combine([demands[i] for i in others], shape)):
            guilty = others
    listed = " and ".join(repr(constraints[i]) for i in guilty)
    raise ValueError(f"these constraints conflict: {listed}" if guilty[1:] else f"{listed} cannot be met")
