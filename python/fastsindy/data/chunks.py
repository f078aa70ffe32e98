"""Divides stored segments into chunks that suit their storage."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from fastsindy.data.segment import ARRAY_FIELDS, Segment
from fastsindy.data.sources import DaskSource, Source
from fastsindy.data.stored import Stored

FILE_CHUNK_BYTES = 8 << 20
LEAST_TASK_BYTES = 128 << 10  # smaller Dask blocks are gathered, since a task costs more than moving them
_MOST_CHUNK_BYTES = 64 << 20
_ROWS_PER_MARGIN = 8
# For a chunk's own triangle to cost little beside its rows, or on Dask to be smaller than they are.
FILE_ROWS_PER_TERM = 64


class Piece(NamedTuple):
    tag: int  # the position of the segment that it is from, unless the caller has put in something else
    segment: Segment


Chunk: TypeAlias = list[Piece]


def snapshots_in(chunk: Chunk) -> int:
    return sum(segment.end - segment.begin for _, segment in chunk)


def is_on_dask(chunk: Chunk) -> bool:
    lead = _lead(chunk[0].segment)
    return lead is not None and isinstance(lead.source, DaskSource)


def plan_chunks(segments: Sequence[Segment], margin: int = 0, terms: int = 0) -> list[Chunk]:
    """Chunks that between them hold each snapshot in [begin, end) of each segment once, with margins.

    A chunk is one tile of a source (the same rows of trajectories that are stored together), or several small
    tiles that hold whole trajectories.
    """
    tilings: dict[Source, _Tiling] = {}
    tiles: dict[Hashable, Chunk] = {}
    fullness: dict[Hashable, float] = {}
    for index, segment in enumerate(segments):
        lead = _lead(segment)
        if lead is None:
            tiles.setdefault(None, []).append(Piece(index, segment))
            continue
        tiling = tilings.get(lead.source) or tilings.setdefault(
            lead.source, _Tiling(lead.source, segment, margin, terms)
        )
        group = lead.source.group(lead.layer)
        for tile, begin, end in tiling.divide(lead.rows.start, segment.begin, segment.end):
            key = (lead.source, group, tile)
            tiles.setdefault(key, []).append(Piece(index, segment.excerpt(begin, end, margin)))
            fullness[key] = tiling.fullness(len(group))

    chunks: list[Chunk] = []
    filled = 1.0
    for name, pieces in tiles.items():
        size = fullness.get(name, 1.0)
        if filled < 1 and size < 1 and is_on_dask(pieces) == is_on_dask(chunks[-1]):
            chunks[-1] += pieces
            filled += size
        else:
            chunks.append(pieces)
            filled = size
    return chunks


def _lead(segment: Segment) -> Stored | None:
    """The array whose storage the chunks follow: the first on Dask, or else the first in a file."""
    fields: Sequence[object] = segment
    stored = [array for array in fields if isinstance(array, Stored)]
    return min(stored, key=lambda array: not isinstance(array.source, DaskSource), default=None)


class _Tiling:
    """Where the rows of a source are divided."""

    def __init__(self, source: Source, segment: Segment, margin: int, terms: int) -> None:
        self._source, self._margin = source, margin
        arrays = [array for array in segment[:ARRAY_FIELDS] if array is not None]
        row_bytes = 8 * sum(array.shape[1] if len(array.shape) == 2 else 1 for array in arrays)
        if isinstance(source, DaskSource):
            wanted = max(LEAST_TASK_BYTES, 8 * terms**2)
        else:
            wanted = max(FILE_CHUNK_BYTES, FILE_ROWS_PER_TERM * terms * row_bytes)
        self._rows = max(min(wanted, _MOST_CHUNK_BYTES) // row_bytes, 1)
        least = max(self._rows // source.depth, _ROWS_PER_MARGIN * margin, 1)
        self._starts = source.starts(least, row_bytes * source.depth)

    def fullness(self, layers: int) -> float:
        """The share of a chunk that a tile of so many layers fills."""
        return layers * self._source.rows / self._rows if len(self._starts) == 1 else 1.0

    def divide(self, first_row: int, begin: int, end: int) -> Iterator[tuple[int, int, int]]:
        """The tile, begin and end of each piece of a segment that starts at `first_row` of the source.

        A tile leaves its last snapshots to the next one, so that it needs a margin from one neighbour only.
        """
        starts, shift = self._starts, first_row + self._margin
        while begin < end:
            tile = bisect_right(starts, begin + shift) - 1
            stop = min(starts[tile + 1] - shift, end) if tile + 1 < len(starts) else end
            # The seam between Dask blocks is a piece of its own, which spares the rest a copy.
            seam = starts[tile] - first_row + self._margin
            has_seam = tile > 0 and begin < seam < stop and isinstance(self._source, DaskSource)
            for cut in pairwise((begin, seam, stop) if has_seam else (begin, stop)):
                yield tile, *cut
            begin = stop
