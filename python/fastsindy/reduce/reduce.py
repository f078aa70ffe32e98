"""From rows to their factor: the fast way where its result can be proven, and otherwise the safe way."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.errors import CoarseFactorError
from fastsindy.formulations.base import Formulation
from fastsindy.reduce.factor import Factor
from fastsindy.reduce.merge import merge

Result = TypeVar("Result")

_CHEAP_REFLECTIONS = 1e6  # multiply-adds, below which proving a fast result costs more than it saves
_SAMPLE_ROWS_PER_TERM = 16
_LEAST_SAMPLE = 256
_ROWS_PER_SAMPLED_ROW = 100
_SAMPLE_LENIENCE = 4  # a sample is worse conditioned than the whole, and a false alarm costs more than a miss

_moment_plan = functools.lru_cache(maxsize=4)(core.MomentPlan)


class Reduction:
    """The rows that a formulation makes of some segments, ready to be reduced either way."""

    def __init__(
        self, formulation: Formulation, program: core.Program, segments: Sequence[Segment], threads: int
    ) -> None:
        self._rows = formulation.rows(program, segments, threads)
        self._noise = formulation.noise_rows(program, segments, threads)
        self._program = program if formulation.pointwise else None
        self._threads = threads
        self.rows, self._terms, self._targets = self._rows.shape
        self.independent_rows = formulation.independent_rows(segments, self.rows)

    def by_reflections(self, n_parts: int = 0) -> Factor:
        """As good as QR. Raises `core.NonFiniteEntry`."""
        count = max(min(n_parts, self.rows), 1)
        parts = self._reflect(self._rows, count)
        if self._noise is not None:
            for part, noise in zip(parts, self._reflect(self._noise, count), strict=True):
                part.noise = noise
        return replace(merge(parts), parts=tuple(parts)) if n_parts else parts[0]

    def by_moments(self) -> Factor | None:
        """Several times faster, and with a bound on its error; None where it cannot work."""
        return self._sum(self._rows, self.independent_rows)

    def suits_moments(self) -> bool:
        width = self._terms + self._targets
        return self._noise is None and self.rows >= width and self.rows * width**2 > _CHEAP_REFLECTIONS

    def foresee(self) -> Factor | None:
        """What `by_moments` will roughly give, from a sample, with an error bound on the low side."""
        factor = self._sum(self._rows.sample(self._sample_size()), self.independent_rows)
        return factor and replace(factor, error=factor.error / _SAMPLE_LENIENCE)

    def is_worth_foreseeing(self) -> bool:
        return self.rows >= _ROWS_PER_SAMPLED_ROW * self._sample_size()

    def _sample_size(self) -> int:
        return _LEAST_SAMPLE + _SAMPLE_ROWS_PER_TERM * self._terms

    def _reflect(self, rows: core.Rows, count: int) -> list[Factor]:
        factors = []
        for i, arrays in enumerate(core.reduce_by_reflections(rows, count, self._threads, None)):
            size = self.rows * (i + 1) // count - self.rows * i // count
            factors.append(Factor(*arrays, size, self.independent_rows * size / max(self.rows, 1)))
        return factors

    def _sum(self, rows: core.Rows, independent_rows: float) -> Factor | None:
        plan = _moment_plan(self._program, self._terms, self._targets)
        arrays = core.reduce_by_moments(rows, plan, self._threads, None)
        return arrays and Factor(*arrays, self.rows, independent_rows)


def reduce_and_solve(
    reduction: Reduction, solve: Callable[[Factor], Result], *, exact: bool = False, n_parts: int = 0
) -> Result:
    """What `solve` makes of the factor. It raises `CoarseFactorError` to be given an exact one instead."""
    if not exact and not n_parts and reduction.suits_moments():
        try:
            if reduction.is_worth_foreseeing():
                solve(_usable(reduction.foresee()))
            return solve(_usable(reduction.by_moments()))
        except CoarseFactorError:
            pass
    return solve(reduction.by_reflections(n_parts))


def _usable(factor: Factor | None) -> Factor:
    if factor is None:
        raise CoarseFactorError
    return factor
