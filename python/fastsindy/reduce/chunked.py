"""The reduction of segments that lie in files or on Dask: each chunk's own, merged."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from fastsindy._native import core
from fastsindy.data.chunks import Chunk, Piece, plan_chunks, snapshots_in
from fastsindy.data.passes import run_pass
from fastsindy.data.segment import ARRAY_FIELDS, Segment
from fastsindy.formulations.base import Formulation
from fastsindy.progress import Report
from fastsindy.reduce.factor import Factor
from fastsindy.reduce.merge import merge
from fastsindy.reduce.reduce import Reduction, as_forecast, part_count
from fastsindy.terms.term_set import TermSet

_Parts = dict[int, Factor]  # by their number, which is 0 where no parts are wanted
_CHUNKS_PER_SAMPLED_CHUNK = 32
_FEWEST_SAMPLED_CHUNKS = 4


class ChunkedReduction:
    """Does for stored segments what `Reduction` does for those in memory, with the same rows and parts."""

    def __init__(
        self, formulation: Formulation, terms: TermSet, segments: Sequence[Segment], threads: int
    ) -> None:
        assert formulation.reach is not None
        self._formulation, self._terms, self._threads = formulation, terms, threads
        self._chunks = plan_chunks(segments, formulation.reach, len(terms))

    def by_reflections(self, n_parts: int = 0) -> Factor:
        if not n_parts:
            return self._run(self._chunks, _reduce_whole, False)[0]
        chunks, rows = self._numbered_by_row()
        count = part_count(n_parts, rows)
        parts = [part for _, part in sorted(self._run(chunks, _reduce_parts, rows, count).items())]
        whole = merge(parts)
        for part in parts:
            part.independent_rows = whole.independent_rows * part.rows / rows
        return replace(whole, parts=tuple(parts))

    def by_moments(self) -> Factor:
        """A chunk on which that cannot work is reflected while it is at hand."""
        return self._run(self._chunks, _reduce_whole, True)[0]

    def suits_moments(self) -> bool:
        return True

    def foresee(self) -> Factor:
        sample = self._chunks[_CHUNKS_PER_SAMPLED_CHUNK // 2 :: _CHUNKS_PER_SAMPLED_CHUNK]
        scale = sum(map(snapshots_in, self._chunks)) / sum(map(snapshots_in, sample))
        return as_forecast(self._run(sample, _reduce_whole, True, label="sampling")[0], scale)

    def is_worth_foreseeing(self) -> bool:
        return len(self._chunks) >= _FEWEST_SAMPLED_CHUNKS * _CHUNKS_PER_SAMPLED_CHUNK

    def _run(
        self, chunks: list[Chunk], work: Callable[..., _Parts], *how: int, label: str = "fitting"
    ) -> _Parts:
        bound = partial(work, self._formulation, self._terms, *how)
        return reduce(_merge_parts, run_pass(label, chunks, bound, _merge_parts, self._threads))

    def _numbered_by_row(self) -> tuple[list[Chunk], int]:
        """The chunks with each piece tagged by the number of its first row, and how many rows there are."""
        pieces = [piece for chunk in self._chunks for piece in chunk]
        first_rows, rows = {}, 0
        for piece in sorted(
            pieces, key=lambda piece: (piece.tag, piece.segment.offset + piece.segment.begin)
        ):
            first_rows[id(piece)] = rows
            rows += self._formulation.rows(self._terms.program, [_hollow(piece.segment)], 1).shape[0]
        return [[Piece(first_rows[id(p)], p.segment) for p in chunk] for chunk in self._chunks], rows


def _hollow(segment: Segment) -> Segment:
    """A segment of the same shape that takes no memory, since the number of rows depends on nothing else."""
    arrays = [
        None if array is None else np.broadcast_to(0.0, array.shape) for array in segment[:ARRAY_FIELDS]
    ]
    return Segment._make((*arrays, *segment[ARRAY_FIELDS:]))


def _reduce_whole(
    formulation: Formulation, terms: TermSet, fast: bool, chunk: Chunk, threads: int, report: Report
) -> _Parts:
    reduction = _reduction(formulation, terms, [segment for _, segment in chunk], threads, report)
    factor = reduction.by_moments() if fast and reduction.suits_moments() else None
    return {0: factor or reduction.by_reflections()}


def _reduce_parts(
    formulation: Formulation,
    terms: TermSet,
    rows: int,
    count: int,
    chunk: Chunk,
    threads: int,
    report: Report,
) -> _Parts:
    parts = [
        _reduction(formulation, terms, [segment], threads, report).shares_of_parts(first_row, rows, count)
        for first_row, segment in chunk
    ]
    return _merge_parts(*parts)


def _reduction(
    formulation: Formulation, terms: TermSet, segments: list[Segment], threads: int, report: Report
) -> Reduction:
    if not formulation.pointwise:  # windows may pass over a sample, so the sums need not show its NaN
        for array in (array for s in segments for array in (s.x, s.u, s.target) if array is not None):
            for row in core.non_finite_rows(array, 1, threads):
                raise core.NonFiniteEntry(row, 0, np.nan)
    return Reduction(formulation, terms.program, segments, threads, report)


def _merge_parts(*results: _Parts) -> _Parts:
    shares: dict[int, list[Factor]] = defaultdict(list)
    for parts in results:
        for number, factor in parts.items():
            shares[number].append(factor)
    return {number: merge(some) if len(some) > 1 else some[0] for number, some in shares.items()}
