"""The time axis of each trajectory."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.data.arrays import as_numbers, require_finite
from fastsindy.data.passes import alone, scan, take_rows
from fastsindy.data.segment import Segment
from fastsindy.data.stored import Stored, as_stored, as_values
from fastsindy.types import Floats

_EXACT_INTEGERS = 2**53


class Grid(NamedTuple):
    times: Any  # from any origin, in memory or stored; None if they are even
    start: float
    step: float  # the mean step


def read_grid(t: Any, rows: int, name: str, threads: int) -> Grid | Stored:
    """The grid that a step or `rows` increasing times stand for. Stored times are not yet read."""
    stored = as_stored(t, name)
    numbers: Any = as_numbers(t, name) if stored is None else stored
    if not numbers.shape:
        if not 0 < (step := float(numbers)) < math.inf:
            raise ValueError(f"{name} is a time step, so it must be positive and finite, but is {step}")
        return Grid(None, 0.0, step)
    if numbers.shape not in ((rows,), (rows, 1)):
        shape = numbers.shape if stored is None else stored.source.array.shape
        raise ValueError(
            f"{name} must be a step or {rows} times, one for each row of x, but has shape {shape}"
        )
    if stored is not None:
        integers = np.dtype(stored.source.array.dtype).kind in "iu"
        origin = _origin(stored.source.read(stored[:1].box).flat[0]) if integers else None
        return replace(stored, flat=True, origin=origin)
    times = as_values(numbers.reshape(rows, 1), True, _origin(numbers.flat[0]))
    if grids := core.plain_grids([times], [rows], threads):
        return Grid(grids[0][0], float(numbers.flat[0]), grids[2][0])
    _require_increasing(times, name, 0)
    raise ValueError(f"{name} spans more than a float64 can hold: rescale it")


def read_stored_grids(vectors: Sequence[Stored], names: Sequence[str], threads: int) -> list[Grid]:
    """The same for stored times, all in one pass."""
    distinct: dict[Stored, str] = {}
    for vector, name in zip(vectors, names, strict=True):
        distinct.setdefault(vector, name)
    segments = alone(list(distinct))
    outermost = take_rows(segments, [sorted({0, len(vector) - 1}) for vector in distinct])
    ends = [(float(segment.x[0]), float(segment.x[-1])) for segment in outermost]
    uneven = set(scan(segments, partial(_find_uneven, ends, list(distinct.values())), threads, margin=1))
    grids = {
        vector: Grid(
            vector if index in uneven else None,
            (vector.origin or 0) + first,
            (last - first) / (len(vector) - 1) if len(vector) > 1 else 1.0,
        )
        for index, (vector, (first, last)) in enumerate(zip(distinct, ends, strict=True))
    }
    return [grids[vector] for vector in vectors]


def with_own_grids(pieces: Sequence[Segment], threads: int) -> list[Segment]:
    """Pieces that were cut from segments with times, each without them if its own are even."""
    vectors: list[Any] = [piece.times for piece in pieces]
    stored = [vector for vector in vectors if isinstance(vector, Stored)]
    grids = iter(read_stored_grids(stored, ["t"] * len(stored), threads))
    settled = []
    for piece, vector in zip(pieces, vectors, strict=True):
        if isinstance(vector, Stored):
            times, start, step = next(grids)
            settled.append(
                piece._replace(times=times, start=start, step=step if len(vector) > 1 else piece.step)
            )
        else:
            even = core.is_even_grid(vector, vector[0], vector[-1], len(vector), 0)
            settled.append(piece._replace(times=None) if even else piece)
    return settled


def _origin(first: Any) -> int | None:
    """What to subtract from integers that a float64 cannot tell apart, such as a clock's nanoseconds."""
    return int(first) if isinstance(first, np.integer) and abs(float(first)) > _EXACT_INTEGERS / 2 else None


def _find_uneven(
    ends: Sequence[tuple[float, float]], names: Sequence[str], index: int, times: Segment, threads: int
) -> int | None:
    if core.is_even_grid(times.x, *ends[index], times.length, times.offset):
        return None
    _require_increasing(times.x, names[index], times.offset)
    return index


def _require_increasing(times: Floats, name: str, first_row: int) -> None:
    require_finite(times, name, first_row)
    if (row := core.first_unordered_row(times)) < len(times):
        cause = "repeats" if times[row] == times[row - 1] else "runs backwards"
        advice = "sort the rows, or pass separate runs as a list of trajectories"
        if cause == "repeats":
            advice = "drop the repeated rows, or give the times in float64 if they were rounded"
        raise ValueError(f"{name} must increase, but {cause} at row {first_row + row}: {advice}")
