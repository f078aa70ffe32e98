"""What an optimizer is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastsindy.constraints.resolved import Names, ResolvedConstraints, resolve
from fastsindy.formulations.base import TargetQuality
from fastsindy.reduce.factor import Factor
from fastsindy.types import Array


@dataclass(slots=True)
class Problem:
    factor: Factor
    term_names: Sequence[str]
    equation_names: Sequence[str]
    complexity: Sequence[int]  # of each term: 0 for the constant, and the degree for a monomial
    find_term: Callable[[str], int]  # the position of a term given by name or as an equal expression
    constraints: Sequence[Any]
    quality: TargetQuality
    threads: int
    _resolved: ResolvedConstraints | None = None

    def resolved_constraints(self) -> ResolvedConstraints | None:
        """The constraints as arrays, or None if there are none. Found once, and copies share the result."""
        if self._resolved is None and self.constraints:
            names = Names(self.equation_names, self.term_names, self.find_term)
            self._resolved = resolve(self.constraints, names)
        return self._resolved

    def constraint_arrays(self) -> ResolvedConstraints:
        """The same, with arrays that allow everything in the place of None."""
        shape = len(self.equation_names), len(self.term_names)
        return self.resolved_constraints() or ResolvedConstraints.none(shape)

    def under(self, constraints: ResolvedConstraints) -> "Problem":
        """The same problem with these constraints in the place of its own."""
        return replace(self, _resolved=constraints)


@dataclass(slots=True)
class Solution:
    coefficients: Array  # (targets, terms)
    dependent: Sequence[int] = ()  # terms dropped as combinations of earlier ones
    fits: int = 1  # the most least-squares fits that led to any equation
    members: Array | None = None  # (models, targets, terms), from an ensemble
