"""The coefficients that a refit may move, and coordinates in which their constraints hold."""

from typing import NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.constraints.resolved import ResolvedConstraints
from fastsindy.types import Array, Indices

_ROUNDING = 1e-14


class Unknowns(NamedTuple):
    """The free, nonzero coefficients, each in units of a power of two near its first value."""

    places: Indices  # in the flattened coefficients
    units: Array
    low: Array
    high: Array
    equalities: Array  # orthonormal rows, to which every move is perpendicular

    @classmethod
    def of(cls, coefficients: Array, constraints: ResolvedConstraints) -> "Unknowns":
        from scipy.linalg import orth

        places = np.flatnonzero((coefficients != 0) & constraints.free)
        units = np.ldexp(1.0, np.frexp(coefficients.flat[places])[1])
        weights = constraints.weights[:, places] * units
        weights = weights[weights.any(axis=1)]
        if len(weights):
            weights = orth(
                (weights / np.abs(weights).max(axis=1, keepdims=True)).T, core.dependence_tolerance
            ).T
        return cls(
            places,
            units,
            constraints.low.flat[places] / units,
            constraints.high.flat[places] / units,
            weights,
        )


class Coordinates:
    """The leaders move within their bounds, and the other unknowns follow so that the equalities hold.

    The followers are those furthest from their bounds at `origin`, since a solver cannot see their bounds.
    """

    def __init__(self, unknowns: Unknowns, origin: Array) -> None:
        from scipy.linalg import qr

        self._unknowns, self._origin = unknowns, origin
        equalities = unknowns.equalities
        order = np.arange(len(origin))
        if len(equalities):
            slack = np.clip(np.minimum(origin - unknowns.low, unknowns.high - origin), 1e-6, 1)
            order = qr(equalities * slack, mode="r", pivoting=True)[-1]
        followers, self.leaders = np.split(order, [len(equalities)])
        self.directions = np.eye(len(origin))[:, self.leaders]  # of all the unknowns, as each leader moves
        self.directions[followers] = -np.linalg.solve(equalities[:, followers], equalities[:, self.leaders])
        self.directions[np.abs(self.directions) < _ROUNDING] = 0

    def values(self, leaders: Array) -> Array | None:
        """All the unknowns, or None if a follower would pass a bound."""
        values = self._origin + self.directions @ (leaders - self._origin[self.leaders])
        values[self.leaders] = leaders
        within = np.clip(values, self._unknowns.low, self._unknowns.high)
        return within if np.abs(within - values).max() <= _ROUNDING else None
