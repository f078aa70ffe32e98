"""Cuts trajectories where they are broken, so that no stencil or window reaches across."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from fastsindy._native import core
from fastsindy.data.passes import alone, scan
from fastsindy.data.segment import Segment
from fastsindy.data.time import with_own_grids

_Holes = tuple[int, Any]  # a segment's position, and the (first, stop) of each hole; a gap has no rows
_STEPS_AROUND_GAP = 256  # far more than are compared, since one gap bears on the next


def cut_at_gaps(segments: list[Segment], threads: int, *, is_map: bool = False) -> list[Segment]:
    """A gap is a step several times longer than those around it, or for a map even one missing row."""
    uneven = [index for index, segment in enumerate(segments) if segment.times is not None]
    if not uneven:
        return segments
    times = alone([segments[index].times for index in uneven])
    gaps = scan(times, partial(_gaps, is_map), threads, _STEPS_AROUND_GAP)
    return _cut(segments, ((uneven[index], holes) for index, holes in gaps), threads)


def cut_out_non_finite(segments: list[Segment], threads: int) -> list[Segment]:
    """Leaves out every row with a NaN or an infinity in a state, an input or a target."""
    return _cut(segments, scan(segments, _non_finite_runs, threads), threads)


def _gaps(is_map: bool, index: int, times: Segment, threads: int) -> _Holes | None:
    found = (is_map and _rows_after_skips(times.x)) or core.rows_after_gaps(times.x)
    rows = [times.offset + row for row in found if times.begin <= row < times.end]
    return (index, np.column_stack([rows, rows])) if rows else None


def _rows_after_skips(times: Any) -> list[int]:
    """Where a regular grid lacks rows. Irregular times, such as a Poincaré section's, have no skips."""
    steps = np.diff(np.ravel(times).astype(float))
    steps /= steps.min(initial=np.inf)
    single, skips = steps < 1.2, steps > 1.8
    if not (single | skips).all() or 4 * single.sum() < len(steps):
        return []
    return [int(row) + 1 for row in np.flatnonzero(skips)]


def _non_finite_runs(index: int, segment: Segment, threads: int) -> _Holes | None:
    arrays = (array for array in (segment.x, segment.u, segment.target) if array is not None)
    found = [core.non_finite_rows(array, len(array), threads) for array in arrays]
    if not any(map(len, found)):
        return None
    rows = np.unique(np.concatenate(found)) + segment.offset
    apart = np.diff(rows) > 1
    return index, np.column_stack([rows[np.append(True, apart)], rows[np.append(apart, True)] + 1])


def _cut(segments: list[Segment], found: Iterable[_Holes], threads: int) -> list[Segment]:
    holes: dict[int, list[Any]] = defaultdict(list)
    for index, some in found:
        holes[index].append(some)
    if not holes:
        return segments
    pieces: list[Segment] = []
    new: list[int] = []
    for index, segment in enumerate(segments):
        if index in holes:
            between = _between(segment, holes[index])
            new += range(len(pieces), len(pieces) + len(between))
            pieces += between
        else:
            pieces.append(segment)
    uneven = [index for index in new if pieces[index].times is not None]
    for index, piece in zip(uneven, with_own_grids([pieces[i] for i in uneven], threads), strict=True):
        pieces[index] = piece
    return pieces


def _between(segment: Segment, holes: Sequence[Any]) -> list[Segment]:
    edges = np.concatenate([[0], np.sort(np.concatenate(holes), axis=None), [len(segment.x)]]).reshape(-1, 2)
    return [segment.cut(first, stop) for first, stop in edges.tolist() if first < stop]
