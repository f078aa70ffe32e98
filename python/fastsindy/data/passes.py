"""One pass over data, wherever it lies."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from fastsindy import progress
from fastsindy.data.chunks import Chunk, is_on_dask, plan_chunks, snapshots_in
from fastsindy.data.files import read_ahead
from fastsindy.data.segment import ARRAY_FIELDS, Segment
from fastsindy.data.stored import Stored, StoredSegment, are_stored
from fastsindy.progress import Report

Result = TypeVar("Result")
Visit = Callable[[int, Segment, int], Result | None]  # of a segment's position, a chunk of it, and threads


def run_pass(
    label: str,
    chunks: Sequence[Chunk],
    work: Callable[[Chunk, int, Report], Result],
    combine: Callable[..., Result],
    threads: int,
) -> Iterator[Result]:
    """work(chunk in memory, threads, report) for each chunk. Dask's results come combined into one."""
    total, done = max(sum(map(snapshots_in, chunks)), 1), 0
    report = progress.begin(label, total)
    report(0.0)

    def advance(snapshots: int) -> None:
        nonlocal done
        done += snapshots
        report(done / total)

    def report_within(snapshots: int, share: float) -> None:
        report((done + share * snapshots) / total)

    for chunk in read_ahead([chunk for chunk in chunks if not is_on_dask(chunk)]):
        yield work(chunk, threads, partial(report_within, snapshots_in(chunk)))
        advance(snapshots_in(chunk))
    if remote := [chunk for chunk in chunks if is_on_dask(chunk)]:
        from fastsindy.data.dask_graph import run_on_dask

        yield run_on_dask(remote, work, combine, advance)


def scan(
    segments: Sequence[Segment], visit: Visit[Result], threads: int, margin: int = 0
) -> Iterator[Result]:
    """Whatever `visit` finds, other than None. Workers may run it, so it is no closure over the core."""
    if not are_stored(segments):
        visits = (visit(index, segment, threads) for index, segment in enumerate(segments))
        return (found for found in visits if found is not None)
    chunks = plan_chunks(segments, margin)
    results: Iterator[list[Result]] = run_pass(
        "checking", chunks, partial(_visit_pieces, visit), _concatenate, threads
    )
    return (found for result in results for found in result)


def alone(arrays: Sequence[Any]) -> list[Segment]:
    """For `scan`: each array as the states of a segment."""
    kind = StoredSegment if Stored in map(type, arrays) else Segment
    nothing = (None,) * (ARRAY_FIELDS - 1)
    return [kind._make((a, *nothing, 0.0, 1.0, 0, len(a), 0, len(a), 0, 0)) for a in arrays]


def load(segments: Sequence[Segment]) -> list[Segment]:
    """Stored segments in memory, margins included, all read in one pass."""
    whole = [segment._replace(begin=0, end=len(segment.x)) for segment in segments]
    found: list[list[Segment]] = [[] for _ in segments]
    for index, piece in sorted(scan(whole, _copy, 1), key=lambda item: (item[0], item[1].offset)):
        found[index].append(piece)
    return [
        _joined(s, pieces)._replace(start=pieces[0].start) for s, pieces in zip(segments, found, strict=True)
    ]


def take_rows(segments: Sequence[Segment], rows: Sequence[Sequence[int]]) -> list[Segment]:
    """Stored segments in memory, each with only its own ascending `rows`. Little else is read."""
    runs = [np.split(own, np.flatnonzero(np.diff(own) > 1) + 1) if own else [] for own in rows]
    pairs = zip(segments, runs, strict=True)
    pieces = iter(load([s.excerpt(int(run[0]), int(run[-1]) + 1, 0) for s, own in pairs for run in own]))
    return [
        _joined(segment, [next(pieces) for _ in own])._replace(begin=0, end=sum(map(len, own)))
        for segment, own in zip(segments, runs, strict=True)
    ]


def _joined(segment: Segment, pieces: list[Any]) -> Segment:
    """The segment with the rows of these pieces in place of its own."""
    arrays = [
        None if whole is None else np.concatenate([p[i] for p in pieces] or [np.empty((0, *whole.shape[1:]))])
        for i, whole in enumerate(segment[:ARRAY_FIELDS])
    ]
    return Segment._make((*arrays, *segment[ARRAY_FIELDS:]))


def _copy(index: int, segment: Segment, threads: int) -> tuple[int, Segment]:
    """Views would keep all that was read with them alive."""
    return index, _joined(segment, [segment])


def _visit_pieces(visit: Visit[Result], chunk: Chunk, threads: int, report: Report) -> list[Result]:
    return [found for index, segment in chunk if (found := visit(index, segment, threads)) is not None]


def _concatenate(*results: list[Result]) -> list[Result]:
    return [found for result in results for found in result]
