"""Reads chunks in turn, each while the caller works on the one before."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fastsindy.data.chunks import Chunk
from fastsindy.data.loading import Read, outline
from fastsindy.data.sources import Box, Source


def read_ahead(chunks: Sequence[Chunk]) -> Iterator[Chunk]:
    """The chunks, in memory."""
    reader = _Reader()
    if len(chunks) <= 1:
        yield from map(reader.load, chunks)
        return
    from concurrent.futures import ThreadPoolExecutor

    thread = ThreadPoolExecutor(1, "fastsindy-reader")
    try:
        ahead = thread.submit(reader.load, chunks[0])
        for chunk in chunks[1:]:
            loaded = ahead.result()
            ahead = thread.submit(reader.load, chunk)
            yield loaded
        yield ahead.result()
    finally:
        thread.shutdown(wait=False)  # Ctrl-C does not wait for a slow read


class _Reader:
    """Takes a margin from the last read, where reading it again would decode a whole chunk of storage."""

    def __init__(self) -> None:
        self._last: dict[Source, tuple[Box, np.ndarray[Any, Any]]] = {}

    def load(self, chunk: Chunk) -> Chunk:
        empty, reads = outline(chunk)
        values = [self._read(read) for read in reads]
        self._last = {source: (box, held) for (source, box), held in zip(reads, values, strict=True)}
        return empty.fill(values)

    def _read(self, read: Read) -> np.ndarray[Any, Any]:
        source, (layers, rows) = read
        if source.grain > 1 and source in self._last:
            last, held = self._last[source]
            if last.layers == layers and rows.start in last.rows and last.rows.stop < rows.stop:
                rest = source.read(Box(layers, range(last.rows.stop, rows.stop)))
                return np.concatenate([held[:, rows.start - last.rows.start :], rest], axis=1)
        return source.read(read.box)
