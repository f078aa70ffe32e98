"""The arguments of `fit`, matched up into trajectories and checked against each other."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple, Protocol

import numpy as np

from fastsindy.data.arguments import Arguments
from fastsindy.data.arrays import describe_non_finite
from fastsindy.data.passes import alone, load, scan
from fastsindy.data.segment import Segment
from fastsindy.data.stored import StoredSegment, are_stored
from fastsindy.data.trajectories import is_several, only_times, per_trajectory, times_per_trajectory

_NONES, _ZEROS = repeat(None), repeat(0)


class KnownNames(Protocol):
    """The variables of an earlier fit."""

    @property
    def states(self) -> Sequence[str]: ...

    @property
    def inputs(self) -> Sequence[str]: ...


class Recording(NamedTuple):
    """One or more trajectories of the same variables, each as one segment. Values are not yet checked.

    What the user gave in a file or on Dask is not read: then the segments are `StoredSegment`s.
    """

    segments: list[Segment]
    state_columns: tuple[str, ...] | None  # the names that a data frame gave
    input_columns: tuple[str, ...] | None
    target_name: str
    several: bool  # whether the user gave a list or stack, so that messages need an index
    timed: bool  # whether the user gave t
    step: float | None  # t, if that was one number

    @property
    def n_states(self) -> int:
        return int(self.segments[0].x.shape[1])

    @property
    def n_inputs(self) -> int:
        u = self.segments[0].u
        return 0 if u is None else int(u.shape[1])

    def label(self, name: str, segment: Segment) -> str:
        return f"{name}[{segment.trajectory}]" if self.several else name

    def in_memory(self) -> "Recording":
        """For work that cannot go chunk by chunk."""
        return self._replace(segments=load(self.segments)) if are_stored(self.segments) else self

    def require_finite(self, threads: int = 1) -> None:
        """Raises at the first NaN or infinity, naming the argument and the row."""
        for name, field in (("x", "x"), ("u", "u"), (self.target_name, "target")):
            arrays = [getattr(segment, field) for segment in self.segments]
            for index, fault in scan(alone(arrays), _non_finite, threads) if arrays[0] is not None else ():
                raise ValueError(
                    f"{self.label(name, self.segments[index])} holds {fault}: "
                    "mend it, or leave such rows out with nan_policy='omit'"
                )


def read_recording(
    x: Any,
    t: Any,
    u: Any = None,
    target: Any = None,
    weight: Any = None,
    *,
    target_name: str = "x_dot",
    known: KnownNames | None = None,
    threads: int = 1,
) -> Recording:
    """Data frames are put in the order of the `known` names."""
    states, inputs = (known.states, known.inputs) if known else (None, None)
    several, timed = is_several(x), t is not None
    t = t if timed else 1.0
    given = Arguments(x, several, states, threads)
    tables, rows, count = given.tables, given.rows, len(given.rows)
    us: Any = _NONES
    targets: Any = _NONES
    weights: Any = _NONES
    input_columns = None
    times, starts, steps = given.grids(times_per_trajectory(t, tables) if several else [only_times(t)])
    if u is not None:
        us, input_columns = given.inputs(per_trajectory(u, "u", count) if several else [u], inputs)
    if target is not None:
        targets = given.targets(
            per_trajectory(target, target_name, count) if several else [target], target_name
        )
    if weight is not None:
        weights = given.weights(per_trajectory(weight, "sample_weight", count) if several else [weight])

    place = _ZEROS, rows, _ZEROS, rows, range(count), _ZEROS
    fields = zip(tables, _NONES, us, targets, weights, times, starts, steps, *place)  # noqa: B905
    segments: list[Segment] = list(
        map(tuple.__new__, repeat(StoredSegment if given.stored else Segment), fields)
    )
    step = steps[0] if timed and isinstance(t, float | int | np.number) else None
    return Recording(segments, given.state_columns, input_columns, target_name, several, timed, step)


def _non_finite(index: int, segment: Segment, threads: int) -> tuple[int, str] | None:
    fault = describe_non_finite(segment.x, segment.offset, threads)
    return (index, fault) if fault else None
