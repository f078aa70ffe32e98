"""What must be read for a chunk, and how its segments are made from that."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastsindy.data.chunks import Chunk, Piece
from fastsindy.data.segment import ARRAY_FIELDS, Segment
from fastsindy.data.sources import Box, Source
from fastsindy.data.stored import Stored, as_values


class Read(NamedTuple):
    source: Source
    box: Box


class _Slot(NamedTuple):
    """A `Stored` that names a read instead of its source, so that it can be sent to a worker."""

    read: int
    layer: int
    rows: range
    flat: bool
    origin: int | None


class _Repeated(NamedTuple):
    """A column of one number, which pickle would write out in full."""

    value: float
    rows: int


class Outline(NamedTuple):
    """A chunk without its stored values."""

    pieces: list[tuple[int, tuple[Any, ...]]]
    boxes: list[Box]

    def fill(self, values: Sequence[np.ndarray[Any, Any]]) -> Chunk:
        """The chunk in memory, from the (layers, rows, columns) that were read for each box."""
        chunk = []
        for tag, fields in self.pieces:
            arrays = [self._array(field, values) for field in fields[:ARRAY_FIELDS]]
            segment = Segment._make((*arrays, *fields[ARRAY_FIELDS:]))
            if isinstance(times := Segment._make(fields).times, _Slot) and segment.times is not None:
                segment = segment._replace(start=(times.origin or 0) + float(segment.times[0]))
            chunk.append(Piece(tag, segment))
        return chunk

    def _array(self, field: Any, values: Sequence[np.ndarray[Any, Any]]) -> Any:
        if isinstance(field, _Repeated):
            return np.broadcast_to(field.value, field.rows)
        if not isinstance(field, _Slot):
            return field
        layers, rows = self.boxes[field.read]
        first = field.rows.start - rows.start
        raw = values[field.read][field.layer - layers.start, first : first + len(field.rows)]
        return as_values(raw, field.flat, field.origin)


def outline(chunk: Chunk) -> tuple[Outline, list[Read]]:
    """Views that lie close together share a read."""
    reads: list[Read] = []
    reads_of: dict[Source, list[int]] = {}

    def place(view: Stored) -> int:
        source, box = view.source, view.box
        numbers = reads_of.setdefault(source, [])
        for number in numbers[-2:]:  # in a stack, seams and the rows between them alternate
            if source.reads_as_one(held := reads[number].box, box):
                reads[number] = Read(source, Box(*map(_hull, held, box)))
                return number
        numbers.append(len(reads))
        reads.append(Read(source, box))
        return numbers[-1]

    def stand_in(field: Any) -> Any:
        if isinstance(field, Stored):
            return _Slot(place(field), field.layer, field.rows, field.flat, field.origin)
        if isinstance(field, np.ndarray) and field.strides == (0,) and len(field):
            return _Repeated(float(field[0]), len(field))
        return field

    pieces = [(tag, (*map(stand_in, s[:ARRAY_FIELDS]), *s[ARRAY_FIELDS:])) for tag, s in chunk]
    return Outline(pieces, [read.box for read in reads]), reads


def _hull(one: range, other: range) -> range:
    return range(min(one.start, other.start), max(one.stop, other.stop))
