"""Arrays that are not in memory, recognised by what they can do, and how their storage is divided."""

import contextlib
import math
import mmap
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from fastsindy.data.arrays import as_numbers

_LARGEST_READ = 64 << 20  # bytes; larger chunks of storage are read in parts
_READ_AROUND = 4 << 20  # bytes that the system may map on each side of those that were touched


def is_stored(value: Any) -> bool:
    """Whether this is a memory map, or is like an h5py dataset, a Zarr array or a Dask array."""
    if isinstance(value, np.ndarray):
        return isinstance(value, np.memmap) and value.ndim > 0 and _mapping_of(value) is not None
    if hasattr(type(value), "to_dask_array"):
        return True
    if hasattr(value, "iloc") or hasattr(value, "toarray") or not hasattr(value, "dtype"):
        return False
    if hasattr(value, "coords"):  # an xarray is stored only if Dask backs it
        return value.chunks is not None
    in_chunks = hasattr(value, "chunks") or hasattr(value, "chunking") or not hasattr(value, "__array__")
    return in_chunks and hasattr(value, "__getitem__") and len(getattr(value, "shape", None) or ()) > 0


def open_source(value: Any, name: str, *, stacked: bool) -> "Source":
    """For a value that `is_stored`. The first axis of a `stacked` one counts trajectories."""
    if hasattr(type(value), "to_dask_array"):
        value = value.to_dask_array(lengths=True)
    elif hasattr(value, "coords"):
        value = value.data
    as_numbers(np.empty(0, value.dtype if isinstance(value.dtype, np.dtype) else str(value.dtype)), name)
    if not 1 <= len(value.shape) - stacked <= 2 or 0 in value.shape[stacked + 1 :]:
        raise ValueError(f"{name} must have the shape (snapshots, columns), but has {value.shape[stacked:]}")
    if hasattr(value, "__dask_keys__"):
        sizes_known = not math.isnan(sum(value.shape))
        return DaskSource(value if sizes_known else value.copy().compute_chunk_sizes(), name, stacked)
    return (MemoryMap if isinstance(value, np.memmap) else Source)(value, name, stacked)


class Box(NamedTuple):
    """Some rows of some trajectories of a source, with all their columns."""

    layers: range
    rows: range


class Source:
    """An array that is read by slicing it. It has layers (one, unless it is a stack), rows and columns."""

    def __init__(self, array: Any, name: str, stacked: bool) -> None:
        self.array = array
        self.name = name
        self.stacked = stacked
        self.layers, self.rows, self.columns = self.per_axis(array.shape, 1)
        chunks: Any = array.chunking() if hasattr(array, "chunking") else getattr(array, "chunks", None)
        regular = isinstance(chunks, tuple | list) and all(isinstance(size, int) for size in chunks)
        # What storage holds together, so that reading any of it costs as much as reading all.
        sizes = self.per_axis(chunks, 1) if regular else (1, 1, 1)
        self.depth: int = sizes[0]
        self.grain: int = sizes[1]

    def per_axis(self, values: Sequence[Any], missing: Any) -> tuple[Any, Any, Any]:
        """Values for the array's own axes as values for layers, rows and columns."""
        layers, rows, columns, *_ = [missing] * (not self.stacked) + [*values, missing]
        return layers, rows, columns

    def own_axes(self, values: Sequence[Any]) -> tuple[Any, ...]:
        """The inverse of `per_axis`."""
        return tuple(values[not self.stacked :][: len(self.array.shape)])

    def group(self, layer: int) -> range:
        """The layers that storage holds together with this one."""
        first = layer - layer % self.depth
        return range(first, min(first + self.depth, self.layers))

    def starts(self, least_rows: int, row_bytes: int) -> Sequence[int]:
        """The first rows of stretches of at least so many rows that suit the storage."""
        step = -(-least_rows // self.grain) * self.grain
        return range(0, self.rows, min(step, max(_LARGEST_READ // row_bytes, least_rows)))

    def reads_as_one(self, box: Box, later: Box) -> bool:
        """Whether to read both boxes, and all that lies between them, at once."""
        near: int = max(self.grain, mmap.PAGESIZE // (8 * self.columns))
        return later.layers.start < box.layers.stop + self.depth and later.rows.start < box.rows.stop + near

    def read(self, box: Box) -> np.ndarray[Any, Any]:
        """As (layers, rows, columns), in the source's dtype."""
        key = self.own_axes([*(slice(axis.start, axis.stop) for axis in box), slice(None)])
        return as_numbers(self._slice(key), self.name).reshape(*map(len, box), self.columns)

    def _slice(self, key: tuple[slice, ...]) -> Any:
        return self.array[key]


class MemoryMap(Source):
    """Pages are given back once they are copied, or the whole file would end up counting as resident."""

    def _slice(self, key: tuple[slice, ...]) -> Any:
        view = np.asarray(self.array)[key]
        values = view.copy(order="K")
        mapping = _mapping_of(self.array)
        # Changes to a copy-on-write map exist in its pages alone.
        if mapping and self.array.mode != "c" and hasattr(mmap, "MADV_DONTNEED"):
            start = view.ctypes.data - np.frombuffer(mapping, np.uint8).ctypes.data
            spans = [(size - 1) * stride for size, stride in zip(view.shape, view.strides, strict=True)]
            low = max(start + sum(min(span, 0) for span in spans) - _READ_AROUND, 0)
            low -= low % mmap.PAGESIZE
            with contextlib.suppress(OSError):  # locked pages stay
                mapping.madvise(mmap.MADV_DONTNEED, low, sum(map(abs, spans)) + 2 * _READ_AROUND)
        return values


class DaskSource(Source):
    """Its blocks are used where they are computed."""

    def __init__(self, array: Any, name: str, stacked: bool) -> None:
        super().__init__(array, name, stacked)
        self.edges = [[0, *accumulate(sizes)] for sizes in self.per_axis(array.chunks, (1,))]
        self.depth = max(self.per_axis(array.chunks, (1,))[0])

    def blocks(self, axis: int, span: range) -> range:
        """The numbers of the blocks that a span of an axis touches."""
        edges = self.edges[axis]
        return range(bisect_right(edges, span.start) - 1, bisect_left(edges, span.stop))

    def group(self, layer: int) -> range:
        block = self.blocks(0, range(layer, layer + 1)).start
        return range(*self.edges[0][block : block + 2])

    def starts(self, least_rows: int, row_bytes: int) -> Sequence[int]:
        starts = [0]
        for edge in self.edges[1]:
            if starts[-1] + least_rows <= edge < self.rows:
                starts.append(edge)
        return starts

    def reads_as_one(self, box: Box, later: Box) -> bool:
        """Only within the same blocks, since joining blocks copies them."""
        return all(self.blocks(axis, box[axis]) == self.blocks(axis, later[axis]) for axis in (0, 1))


def _mapping_of(array: Any) -> mmap.mmap | None:
    """Copies of a memory map, and results computed from it, keep its class but have no file."""
    while isinstance(array, np.ndarray):
        array = array.base
    return array if isinstance(array, mmap.mmap) else None
