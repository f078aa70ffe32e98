"""Views of arrays that are not in memory. They stand for them in segments, until a chunk is read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastsindy.data.arrays import as_floats
from fastsindy.data.segment import Segment
from fastsindy.data.sources import Box, Source, is_stored, open_source
from fastsindy.types import Floats


@dataclass(frozen=True, slots=True)
class Stored:
    """Consecutive rows of one trajectory of a source. Slicing it reads nothing."""

    source: Source
    layer: int
    rows: range
    flat: bool = False  # whether its single column is a 1-D array
    origin: int | None = None  # subtracted from integers before they become floats

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self),) if self.flat else (len(self), self.source.columns)

    @property
    def box(self) -> Box:
        return Box(range(self.layer, self.layer + 1), self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: slice) -> "Stored":
        return Stored(self.source, self.layer, self.rows[rows], self.flat, self.origin)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """All of it, for the callers that need that."""
        return np.asarray(as_values(self.source.read(self.box)[0], self.flat, self.origin), dtype)

    def as_column(self) -> "Stored":
        return replace(self, flat=True)


def as_values(raw: np.ndarray[Any, Any], flat: bool, origin: int | None) -> Floats:
    """What a view holds, from its (rows, columns) as they were read."""
    if origin:
        raw = (raw - raw.dtype.type(origin)).astype(np.int64)
    return as_floats(raw[:, 0] if flat else raw, "the data")


def as_stored(value: Any, name: str) -> Stored | None:
    """A 1-D or 2-D array as a table, unless it is in memory."""
    if type(value) is np.ndarray or not (isinstance(value, Stored) or is_stored(value)):
        return None
    if isinstance(value, Stored):
        return value
    source = open_source(value, name, stacked=False)
    return Stored(source, 0, range(source.rows))


def layers_of(stack: Any, name: str) -> list[Any]:
    """What a list or an array holds for each trajectory. A stored stack is not read."""
    if type(stack) is list or not is_stored(stack):
        return list(stack)
    if len(stack.shape) == 1:
        return list(np.asarray(stack[:]))
    source = open_source(stack, name, stacked=True)
    return [Stored(source, layer, range(source.rows)) for layer in range(source.layers)]


class StoredSegment(Segment):
    """A segment whose arrays may be `Stored`. If one of a list is of this class, all are."""

    __slots__ = ()


def are_stored(segments: Sequence[Segment]) -> bool:
    return bool(segments) and type(segments[0]) is StoredSegment
