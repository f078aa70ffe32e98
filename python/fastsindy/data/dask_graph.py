"""A task for each chunk and a tree that combines their results, run by whichever Dask scheduler is active."""

import asyncio
import contextlib
import itertools
import math
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from dask.base import get_scheduler
from dask.callbacks import Callback
from dask.highlevelgraph import HighLevelGraph

from fastsindy.data.chunks import Chunk, snapshots_in
from fastsindy.data.dask_tasks import FileRead, Job, Mosaic, run_chunk, take_margin
from fastsindy.data.loading import outline
from fastsindy.data.sources import Box, DaskSource
from fastsindy.progress import Report, is_watched

Result = TypeVar("Result")

_FAN_IN = 16
_POLL_SECONDS = 0.2


def run_on_dask(
    chunks: Sequence[Chunk],
    work: Callable[[Chunk, int, Report], Result],
    combine: Callable[..., Result],
    advance: Callable[[int], None],
) -> Result:
    """`combine` of the chunks' results, in their order. `advance` gets the size of finished chunks."""
    job, graph = Job(work), _Graph()
    leaves = {graph.add_chunk(job, chunk): snapshots_in(chunk) for chunk in chunks}
    level = list(leaves)
    while len(level) > 1:
        level = [graph.add("merge", combine, *level[i : i + _FAN_IN]) for i in range(0, len(level), _FAN_IN)]
    arrays = list(graph.arrays.values())
    followed = leaves if is_watched() else {}
    merged = HighLevelGraph.from_collections(graph.token, graph.tasks, dependencies=arrays)
    tasks = arrays[0].__dask_optimize__(merged, [*followed, *level])
    get = get_scheduler(collections=arrays[:1])  # type: ignore[no-untyped-call]
    try:
        result: Result = (
            _follow(get, tasks, level[0], followed, advance) if followed else get(tasks, level)[0]
        )
        return result
    finally:
        job.cancelled = True


def _follow(get: Any, tasks: Any, root: Any, sizes: dict[Any, int], advance: Callable[[int], None]) -> Any:
    if not hasattr(getattr(get, "__self__", None), "futures"):  # not a distributed client
        with Callback(posttask=lambda key, *_: advance(sizes.get(key, 0))):  # type: ignore[no-untyped-call]
            return get(tasks, [root])[0]
    result, *pending = get(tasks, [root, *(key for key in sizes if key != root)], sync=False)
    try:
        while not result.done():
            with contextlib.suppress(TimeoutError, asyncio.TimeoutError):
                result.exception(_POLL_SECONDS)
            finished = {future.key for future in pending if future.done()}
            # Letting go of a future frees its result.
            pending = [future for future in pending if future.key not in finished]
            advance(sum(sizes[key] for key in finished))
        return result.result()
    finally:
        for future in (result, *pending):
            future.release()


class _Graph:
    def __init__(self) -> None:
        self.token = uuid.uuid4().hex
        self.tasks: dict[Any, tuple[Any, ...]] = {}
        self.arrays: dict[str, Any] = {}

    def add(self, kind: str, *task: Any) -> tuple[str, int]:
        key = (f"fastsindy-{kind}-{self.token}", len(self.tasks))
        self.tasks[key] = task
        return key

    def add_chunk(self, job: Job, chunk: Chunk) -> tuple[str, int]:
        empty, reads = outline(chunk)
        blocks: list[Any] = []
        # A block that is mostly needed is used where it lies. From any other, only the part needed travels.
        needs = [self._needs(source, box) if isinstance(source, DaskSource) else [] for source, box in reads]
        whole = {key for parts in needs for key, _, _, share in parts if share > 0.5}
        recipes: list[Mosaic | FileRead] = []
        for read, parts in zip(reads, needs, strict=True):
            shape = (*map(len, read.box), read.source.columns)
            mosaic = Mosaic(read.source.name, shape, read.source.own_axes(shape), [])
            for key, taken, target, _ in parts:
                blocks.append(key if key in whole else self.add("margin", partial(take_margin, taken), key))
                mosaic.parts.append((taken if key in whole else (), target))
            recipes.append(mosaic if parts else FileRead(read))
        return self.add("chunk", partial(run_chunk, job, empty, recipes), *blocks)

    def _needs(self, source: DaskSource, box: Box) -> list[tuple[Any, Any, Any, float]]:
        """For each block in a box: its key, the part needed, its place in the box, and its share."""
        self.arrays[source.array.name] = source.array
        axes = [_overlaps(source, axis, span) for axis, span in enumerate((*box, range(source.columns)))]
        needs = []
        for overlaps in itertools.product(*source.own_axes(axes)):
            numbers, taken, target, shares = zip(*overlaps, strict=True)
            needs.append(((source.array.name, *numbers), taken, target, math.prod(shares)))
        return needs


def _overlaps(source: DaskSource, axis: int, span: range) -> list[tuple[int, slice, slice, float]]:
    """The same along one axis."""
    overlaps = []
    for number in source.blocks(axis, span):
        low, high = source.edges[axis][number : number + 2]
        first, stop = max(low, span.start), min(high, span.stop)
        if first < stop:
            places = slice(first - low, stop - low), slice(first - span.start, stop - span.start)
            overlaps.append((number, *places, (stop - first) / (high - low)))
    return overlaps
