"""Cuts trajectories where they are broken, so that no stencil or window reaches across."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.data.time import simplify_grid


def cut_at_gaps(segments: Sequence[Segment], threads: int) -> list[Segment]:
    """A gap is a step several times longer than those around it."""
    pieces = []
    for segment in segments:
        if segment.times is not None and (cuts := core.rows_after_gaps(segment.times)):
            pieces += _pieces(segment, pairwise([0, *cuts, len(segment.x)]), threads)
        else:
            pieces.append(segment)
    return pieces


def cut_out_non_finite(segments: Sequence[Segment], threads: int) -> list[Segment]:
    """Leaves out every row with a NaN or an infinity in a state, an input or a target."""
    pieces = []
    for segment in segments:
        rows = len(segment.x)
        arrays = (array for array in (segment.x, segment.u, segment.target) if array is not None)
        bad = np.unique(np.concatenate([core.non_finite_rows(array, rows, threads) for array in arrays]))
        firsts, stops = np.append(0, bad + 1), np.append(bad, rows)
        kept = stops > firsts
        pieces += _pieces(segment, zip(firsts[kept].tolist(), stops[kept].tolist(), strict=True), threads)
    return pieces


def _pieces(segment: Segment, ranges: Iterable[tuple[int, int]], threads: int) -> list[Segment]:
    pieces = (segment.cut(first, stop) for first, stop in ranges)
    return [
        piece if piece.times is None else piece._replace(times=simplify_grid(piece.times, threads))
        for piece in pieces
    ]
