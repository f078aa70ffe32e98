"""The arguments of `fit`, matched up into trajectories and checked against each other."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastsindy.data.arrays import as_numbers, as_table, column_names, require_finite
from fastsindy.data.segment import Segment
from fastsindy.data.time import Grid, read_grid
from fastsindy.types import Floats


class Recording(NamedTuple):
    """One or more trajectories of the same variables, each as one segment. Values are not yet checked."""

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

    def require_finite(self) -> None:
        """Raises at the first NaN or infinity, naming the argument and the row."""
        for segment in self.segments:
            for name, array in (("x", segment.x), ("u", segment.u), (self.target_name, segment.target)):
                if array is not None:
                    advice = ": mend it, or leave such rows out with nan_policy='omit'"
                    require_finite(array, self.label(name, segment), segment.first_row, advice)


def is_several(x: Any) -> bool:
    """Whether x is a list or stack of trajectories. A nested list of numbers is one array."""
    if not isinstance(x, list | tuple):
        return getattr(x, "ndim", 0) == 3
    if not x:
        return False
    first = x[0]
    if isinstance(first, list | tuple):
        return bool(first) and np.ndim(first[0]) > 0
    return getattr(first, "ndim", 0) > 0


def per_trajectory(value: Any, name: str, count: int) -> Sequence[Any]:
    """An argument that goes with each of `count` trajectories."""
    if value is None:
        return [None] * count
    if count == 1 and not is_several(value) and (np.ndim(value) == 0 or len(value) != 1):
        return [value]
    if not hasattr(value, "__len__") or len(value) != count or hasattr(value, "columns"):
        found = f"has length {len(value)}" if hasattr(value, "__len__") else f"is {value!r}"
        raise ValueError(f"x holds {count} trajectories, so {name} must be a list of {count}, but {found}")
    return list(value)


def times_per_trajectory(t: Any, tables: Sequence[Floats]) -> Sequence[Any]:
    """One step or one vector of times serves all trajectories; a list gives each its own."""
    count = len(tables)
    if isinstance(t, list | tuple) and any(np.ndim(item) > 0 for item in t[: count + 1]):
        return per_trajectory(t, "t", count)
    numbers = as_numbers(t, "t")
    if numbers.ndim == 0:
        return [float(numbers)] * count
    shared = all(len(table) == len(numbers) for table in tables) and numbers.size == len(numbers)
    if len(numbers) != count:
        if not shared:
            raise ValueError(
                f"x holds {count} trajectories, so t must be one step, a list of {count} steps or time "
                f"vectors, or times that suit every trajectory, but has shape {numbers.shape}"
            )
        return [numbers] * count
    if not shared or count == 1 or not (np.diff(numbers.ravel()) > 0).all():
        return list(numbers)
    if numbers.flat[0] > 0:
        raise ValueError(
            f"t could be a step for each of the {count} trajectories, or the {count} times of every one: "
            "give a list with a vector of times for each"
        )
    return [numbers] * count


def read_recording(
    x: Any,
    t: Any,
    u: Any = None,
    target: Any = None,
    weight: Any = None,
    *,
    target_name: str = "x_dot",
    states: Sequence[str] | None = None,
    inputs: Sequence[str] | None = None,
    threads: int = 1,
) -> Recording:
    """`states` and `inputs` are names known from an earlier fit, by which data frames are put in order."""
    several, timed = is_several(x), t is not None
    t = t if timed else 1.0
    if several:
        if len(x) == 0:
            raise ValueError("x holds no trajectories")
        xs, count = list(x), len(x)
        us = per_trajectory(u, "u", count)
        targets = per_trajectory(target, target_name, count)
        weights = per_trajectory(weight, "sample_weight", count)
    else:
        xs, us, targets, weights = [x], [u], [target], [weight]
    state_columns, input_columns = _common_columns(xs, "x"), _common_columns(us, "u")
    states = states if states and sorted(states) == sorted(state_columns or ()) else state_columns
    inputs = inputs if inputs and sorted(inputs) == sorted(input_columns or ()) else input_columns

    tags = [f"[{index}]" for index in range(len(xs))] if several else [""]
    tables = [as_table(item, "x" + tag, states) for item, tag in zip(xs, tags, strict=True)]
    times = times_per_trajectory(t, tables) if several else [_only_item(t)]
    segments: list[Segment] = []
    grid = Grid(None, 0.0, 1.0)
    for index, (table, tag) in enumerate(zip(tables, tags, strict=True)):
        rows = len(table)
        if rows == 0:
            raise ValueError(f"x{tag} has no rows")
        if index == 0 or times[index] is not times[index - 1]:
            try:
                grid = read_grid(times[index], rows, "t" + tag, threads)
            except ValueError as error:
                raise ValueError(f"{error}{transposition_hint(table)}") from None
        segment = Segment(
            table,
            None,
            None if u is None else _beside(table, us[index], "u" + tag, inputs),
            None if target is None else _beside(table, targets[index], target_name + tag, states),
            None if weight is None else _weights(table, weights[index], "sample_weight" + tag),
            *grid,
            *(0, rows, 0, rows, index, 0),
        )
        _require_same_widths(segment, segments[0] if segments else segment, tag, target_name)
        segments.append(segment)
    step = grid.step if timed and isinstance(t, float | int | np.number) else None
    return Recording(segments, state_columns, input_columns, target_name, several, timed, step)


def transposition_hint(table: Floats) -> str:
    if table.shape[1] <= len(table):
        return ""
    return f"; x has shape {table.shape}, and its rows must be snapshots, so it may be transposed"


def _only_item(t: Any) -> Any:
    """A list that holds one trajectory's times stands for them."""
    return t[0] if isinstance(t, list | tuple) and len(t) == 1 and np.ndim(t[0]) == 1 else t


def _common_columns(items: Sequence[Any], name: str) -> tuple[str, ...] | None:
    first = None
    for item in items:
        if item is not None and (own := column_names(item)):
            first = first or own
            if len(own) > 1 and sorted(own) != sorted(first):
                raise ValueError(f"the data frames in {name} have different columns: {first} and {own}")
    return first


def _beside(table: Floats, value: Any, name: str, columns: Sequence[str] | None) -> Floats:
    if callable(value):
        raise ValueError(f"{name} must hold samples, one row for each row of x, but is a function")
    array = as_table(value, name, columns)
    if len(array) != len(table):
        hint = f"; {name} may be transposed" if array.shape[1] == len(table) else transposition_hint(table)
        raise ValueError(f"{name} has {len(array)} rows, but x has {len(table)}{hint}")
    return array


def _weights(table: Floats, value: Any, name: str) -> Floats:
    """A weight for each row; a single number weighs the whole trajectory."""
    if np.ndim(value) == 0:
        value = np.broadcast_to(as_numbers(value, name), len(table))
    column = _beside(table, value, name, None)
    if column.shape[1] != 1:
        raise ValueError(f"{name} must hold one weight for each row of x, but has shape {column.shape}")
    weights = column[:, 0]
    require_finite(weights, name)
    if weights.min() < 0:
        raise ValueError(f"{name} must not be negative, but is {weights.min()} in row {weights.argmin()}")
    return weights


def _require_same_widths(segment: Segment, first: Segment, tag: str, target_name: str) -> None:
    states = first.x.shape[1]
    if segment.x.shape[1] != states:
        raise ValueError(f"x{tag} has {segment.x.shape[1]} columns, but x[0] has {states}")
    if segment.target is not None and segment.target.shape[1] != states:
        raise ValueError(f"{target_name}{tag} has {segment.target.shape[1]} columns, but x has {states}")
    if segment.u is not None and first.u is not None and segment.u.shape[1] != first.u.shape[1]:
        raise ValueError(f"u{tag} has {segment.u.shape[1]} columns, but u[0] has {first.u.shape[1]}")
