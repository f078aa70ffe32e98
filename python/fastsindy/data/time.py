"""The time axis of one trajectory."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.data.arrays import as_floats, as_numbers, require_finite
from fastsindy.types import Floats

_NEGLIGIBLE_JITTER = 1e-9  # of a step
_EXACT_INTEGERS = 2**53


class Grid(NamedTuple):
    times: Floats | None  # from any origin; None if they are even
    start: float
    step: float  # the mean step


def read_grid(t: Any, rows: int, name: str, threads: int) -> Grid:
    """The grid that a step or `rows` increasing sample times stand for."""
    if type(t) is not float:
        numbers = as_numbers(t, name)
        if numbers.ndim > 0:
            return _grid_of_times(numbers, rows, name, threads)
        t = float(numbers)
    if not 0 < t < math.inf:
        raise ValueError(f"{name} is a time step, so it must be positive and finite, but is {t}")
    return Grid(None, 0.0, t)


def _grid_of_times(numbers: np.ndarray[Any, Any], rows: int, name: str, threads: int) -> Grid:
    if numbers.shape not in ((rows,), (rows, 1)):
        raise ValueError(
            f"{name} must be a step or {rows} times, one for each row of x, but has shape {numbers.shape}"
        )
    numbers = numbers.reshape(rows)
    start = float(numbers[0])
    if numbers.dtype.kind in "iu" and abs(start) > _EXACT_INTEGERS / 2:  # a clock's nanoseconds, say
        numbers = (numbers - numbers[0]).astype(np.int64)
    times = as_floats(numbers, name)
    step = _even_step(times, threads)
    if step is not None:
        return Grid(None, start, step)
    require_finite(times, name)
    if (row := core.first_unordered_row(times)) < rows:
        cause = "repeats" if times[row] == times[row - 1] else "runs backwards"
        advice = "sort the rows, or pass separate runs as a list of trajectories"
        if cause == "repeats":
            advice = "drop the repeated rows, or give the times in float64 if they were rounded"
        raise ValueError(f"{name} must increase, but {cause} at row {row}: {advice}")
    return Grid(times, start, (float(times[-1]) - float(times[0])) / (rows - 1))


def _even_step(times: Floats, threads: int) -> float | None:
    """The step, if the times are even as far as their own rounding lets one tell."""
    first, last = float(times[0]), float(times[-1])
    if len(times) == 1 and math.isfinite(first):
        return 1.0
    step = (last - first) / max(len(times) - 1, 1)
    rounding = 2 * math.ulp(max(abs(first), abs(last))) * (2**29 if times.itemsize == 4 else 1)
    tolerance = min(max(rounding, _NEGLIGIBLE_JITTER * step), step / 4)
    return step if 0 < step < math.inf and core.is_even_grid(times, tolerance, threads) else None


def simplify_grid(times: Floats, threads: int) -> Floats | None:
    """None if increasing times are even, and otherwise the times."""
    return times if _even_step(times, threads) is None else None
