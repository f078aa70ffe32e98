"""What Dask's workers run. Nothing here refers to a whole Dask array, so tasks stay small."""

import functools
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import numpy as np

from fastsindy.data.arrays import as_numbers
from fastsindy.data.chunks import Chunk
from fastsindy.data.loading import Outline, Read
from fastsindy.progress import Report

Key = tuple[slice, ...]


class Job:
    """The work for every chunk. It is pickled once for all tasks, and unpickled once by each worker."""

    def __init__(self, work: Callable[[Chunk, int, Report], Any]) -> None:
        self.work = work
        self.cancelled = False  # seen by the threads of this process only

    @functools.cached_property
    def pickled(self) -> bytes:
        import cloudpickle

        return bytes(cloudpickle.dumps(self.work))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_job, (self.pickled,)

    def stop_if_cancelled(self, share: float) -> None:
        if self.cancelled:
            raise CancelledError


@functools.lru_cache(maxsize=4)
def _unpickle_job(pickled: bytes) -> Job:
    job = Job(pickle.loads(pickled))
    job.pickled = pickled
    return job


class Mosaic(NamedTuple):
    """How a box of a Dask array is put together from the next few blocks among a task's arguments."""

    name: str
    shape: tuple[int, ...]  # (layers, rows, columns)
    own_shape: tuple[int, ...]  # on the array's own axes
    parts: list[tuple[Key, Key]]  # what is taken from each block, and where it goes

    def values(self, blocks: Iterator[Any]) -> np.ndarray[Any, Any]:
        taken = [as_numbers(next(blocks)[source], self.name) for source, _ in self.parts]
        if len(taken) == 1:
            return taken[0].reshape(self.shape)
        whole = np.empty(self.own_shape, np.result_type(*{part.dtype for part in taken}))
        for part, (_, target) in zip(taken, self.parts, strict=True):
            whole[target] = part
        return whole.reshape(self.shape)


class FileRead:
    """A read from a file that goes with a Dask array. Other processes get its values, not the file."""

    def __init__(self, read: Read | np.ndarray[Any, Any]) -> None:
        self._read = read

    def values(self, blocks: Iterator[Any]) -> np.ndarray[Any, Any]:
        return self._read.source.read(self._read.box) if isinstance(self._read, Read) else self._read

    def __reduce__(self) -> tuple[Any, ...]:
        return FileRead, (self.values(iter(())),)


def run_chunk(job: Job, empty: Outline, recipes: Sequence[Mosaic | FileRead], *blocks: Any) -> Any:
    """On one thread, since the scheduler already runs a task for each of its cores."""
    unused = iter(blocks)
    return job.work(empty.fill([recipe.values(unused) for recipe in recipes]), 1, job.stop_if_cancelled)


def take_margin(key: Key, block: Any) -> Any:
    """A copy, which neither keeps the block alive nor travels with it."""
    return block[key].copy()
