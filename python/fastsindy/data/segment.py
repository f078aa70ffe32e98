"""The form in which data reaches the core."""

from typing import Any, Final, NamedTuple

import numpy as np

from fastsindy.types import Floats

ARRAY_FIELDS: Final = 6  # a segment's arrays come first


class Segment(NamedTuple):
    """An unbroken stretch of one trajectory, as views of the caller's arrays. The core reads it by position.

    The arrays have equally many rows. A formulation makes rows only for the snapshots in [begin, end); the
    others are a margin that stencils and windows may read, so that the chunks of one stretch give the same
    rows as the whole.
    """

    x: Floats  # (rows, states)
    velocity: Floats | None  # (rows, states), when it is known rather than taken from a stencil
    u: Floats | None  # (rows, inputs)
    target: Floats | None  # (rows, states): x_dot or x_next, when known
    weight: Floats | None  # (rows,)
    times: Floats | None  # (rows,) from any origin, or None on an even grid
    start: float  # the time of row 0
    step: float  # the mean step
    begin: int
    end: int
    offset: int  # the position of row 0 in the whole stretch: 0 unless this is a chunk
    length: int  # the rows of the whole stretch
    trajectory: int  # with first_row, where row 0 lies in what the user gave, for messages
    first_row: int

    def cut(self, first: int, stop: int) -> "Segment":
        """Rows [first, stop) as a stretch of their own. Stored times are not read for its start and step."""
        step, rows = self.step, stop - first
        if isinstance(self.times, np.ndarray):
            step = (float(self.times[stop - 1]) - float(self.times[first])) / max(rows - 1, 1) or step
        return self._part(first, stop, self._time_of(first), step, 0, rows, 0, rows)

    def excerpt(self, begin: int, end: int, margin: int) -> "Segment":
        """The chunk that gives the rows of snapshots [begin, end)."""
        first, stop = max(begin - margin, 0), min(end + margin, len(self.x))
        place = (begin - first, end - first, self.offset + first, self.length)
        return self._part(first, stop, self._time_of(first), self.step, *place)

    def _time_of(self, row: int) -> float:
        if isinstance(self.times, np.ndarray):
            return self.start + (float(self.times[row]) - float(self.times[0]))
        return self.start + row * self.step

    def _part(self, first: int, stop: int, *grid_and_place: Any) -> "Segment":
        arrays: list[Any] = [None if array is None else array[first:stop] for array in self[:ARRAY_FIELDS]]
        return type(self)._make((*arrays, *grid_and_place, self.trajectory, self.first_row + first))
