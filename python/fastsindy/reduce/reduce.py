"""From rows to their factor: the fast way where its result can be proven, and otherwise the safe way."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.errors import CoarseFactorError
from fastsindy.formulations.base import Formulation
from fastsindy.progress import Report
from fastsindy.reduce.factor import Factor
from fastsindy.reduce.merge import merge
from fastsindy.types import Array

Result = TypeVar("Result")

_CHEAP_REFLECTIONS = 1e6  # multiply-adds, below which proving a fast result costs more than it saves
_SAMPLE_ROWS_PER_TERM = 16
_LEAST_SAMPLE = 256
_ROWS_PER_SAMPLED_ROW = 100
_SAMPLE_LENIENCE = 4  # a sample is worse conditioned than the whole, and a false alarm costs more than a miss

_moment_plan = functools.lru_cache(maxsize=4)(core.MomentPlan)


class Reducible(Protocol):
    """Rows that can be reduced either way, as `Reduction` describes."""

    def by_reflections(self, n_parts: int = 0) -> Factor: ...
    def by_moments(self) -> Factor | None: ...
    def suits_moments(self) -> bool: ...
    def foresee(self) -> Factor | None: ...
    def is_worth_foreseeing(self) -> bool: ...


class Reduction:
    """The rows that a formulation makes of some segments, ready to be reduced either way."""

    def __init__(
        self,
        formulation: Formulation,
        program: core.Program,
        segments: Sequence[Segment],
        threads: int,
        report: Report | None = None,
    ) -> None:
        self._rows = formulation.rows(program, segments, threads)
        self._noise = formulation.noise_rows(program, segments, threads)
        self._program = program if formulation.pointwise else None
        self._threads, self._report = threads, report
        self.rows, self._terms, self._targets = self._rows.shape
        self.independent_rows = formulation.independent_rows(segments, self.rows)

    def by_reflections(self, n_parts: int = 0) -> Factor:
        """As good as QR. Raises `core.NonFiniteEntry`."""
        parts = self._reflect_with_noise(self._rows, self._noise, part_count(n_parts, self.rows))
        return replace(merge(parts), parts=tuple(parts)) if n_parts else parts[0]

    def shares_of_parts(self, first_row: int, total: int, count: int) -> dict[int, Factor]:
        """Where these are the rows from `first_row` on, of `total` in `count` parts: their share of each."""
        shares = {}
        for part in range(
            first_row * count // total, min((first_row + self.rows) * count // total + 1, count)
        ):
            first = max(total * part // count - first_row, 0)
            stop = min(total * (part + 1) // count - first_row, self.rows)
            if first < stop:
                noise = self._noise and self._noise.slice(first, stop)
                (shares[part],) = self._reflect_with_noise(self._rows.slice(first, stop), noise, 1)
        return shares

    def by_moments(self) -> Factor | None:
        """Several times faster, and with a bound on its error; None where it cannot work."""
        return self._sum(self._rows)

    def suits_moments(self) -> bool:
        width = self._terms + self._targets
        return self._noise is None and self.rows >= width and self.rows * width**2 > _CHEAP_REFLECTIONS

    def foresee(self) -> Factor | None:
        """What `by_moments` will roughly give, from a sample, with an error bound on the low side."""
        factor = self._sum(self._rows.sample(self._sample_size()))
        return factor and as_forecast(factor, self.rows / factor.rows)

    def is_worth_foreseeing(self) -> bool:
        return self.rows >= _ROWS_PER_SAMPLED_ROW * self._sample_size()

    def _sample_size(self) -> int:
        return _LEAST_SAMPLE + _SAMPLE_ROWS_PER_TERM * self._terms

    def _reflect_with_noise(self, rows: core.Rows, noise: core.Rows | None, count: int) -> list[Factor]:
        parts = self._reflect(rows, count)
        if noise is not None:
            for part, its_noise in zip(parts, self._reflect(noise, count), strict=True):
                part.noise = its_noise
        return parts

    def _reflect(self, rows: core.Rows, count: int) -> list[Factor]:
        total, factors = rows.shape[0], []
        for i, arrays in enumerate(core.reduce_by_reflections(rows, count, self._threads, self._progress)):
            factors.append(self._factor(arrays, total * (i + 1) // count - total * i // count))
        return factors

    def _sum(self, rows: core.Rows) -> Factor | None:
        plan = _moment_plan(self._program, self._terms, self._targets)
        arrays = core.reduce_by_moments(rows, plan, self._threads, self._progress)
        return arrays and self._factor(arrays, rows.shape[0])

    def _factor(self, arrays: tuple[Array, Array, Array], rows: int) -> Factor:
        return Factor(*arrays, rows, self.independent_rows * (rows / (self.rows or 1)))

    def _progress(self, rows_done: int) -> None:
        if self._report:
            self._report(rows_done / (self.rows or 1))


def part_count(n_parts: int, rows: int) -> int:
    return max(min(n_parts, rows), 1)


def as_forecast(sample: Factor, scale: float) -> Factor:
    """What the factor of `scale` times as many rows like these will be."""
    root = math.sqrt(scale)
    error = sample.error * (root / _SAMPLE_LENIENCE)
    rows = round(sample.rows * scale), sample.independent_rows * scale
    return Factor(
        sample.r * root,
        sample.residual * root,
        error,
        *rows,
        sample.noise and as_forecast(sample.noise, scale),
    )


def reduce_and_solve(
    reduction: Reducible,
    solve: Callable[[Factor], Result],
    *,
    exact: bool = False,
    n_parts: int = 0,
    foresee: bool = True,
) -> Result:
    """What `solve` makes of the factor. It raises `CoarseFactorError` to be given an exact one instead."""
    if not exact and not n_parts and reduction.suits_moments():
        try:
            if foresee and reduction.is_worth_foreseeing():
                solve(_usable(reduction.foresee()))
            return solve(_usable(reduction.by_moments()))
        except CoarseFactorError:
            pass
    return solve(reduction.by_reflections(n_parts))


def _usable(factor: Factor | None) -> Factor:
    if factor is None:
        raise CoarseFactorError
    return factor
