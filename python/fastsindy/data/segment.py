"""The form in which data reaches the core."""

from typing import NamedTuple

from fastsindy.types import Floats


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
        """Rows [first, stop) as a stretch of their own."""
        x, velocity, u, target, weight, times = (None if a is None else a[first:stop] for a in self[:6])
        assert x is not None
        start, step, rows = self.start + first * self.step, self.step, stop - first
        if self.times is not None:
            start = self.start + (float(self.times[first]) - float(self.times[0]))
            step = (float(self.times[stop - 1]) - float(self.times[first])) / max(rows - 1, 1) or step
        place = (0, rows, 0, rows, self.trajectory, self.first_row + first)
        return Segment(x, velocity, u, target, weight, times, start, step, *place)
