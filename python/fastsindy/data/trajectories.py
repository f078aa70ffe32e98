"""Which part of each argument goes with which trajectory."""

import math
from collections.abc import Sequence, Sized
from typing import Any

import numpy as np

from fastsindy.data.arrays import as_numbers
from fastsindy.data.sources import is_stored
from fastsindy.data.stored import layers_of


def is_several(x: Any) -> bool:
    """Whether x is a list or stack of trajectories. Lists of plain numbers are the rows of one."""
    if not isinstance(x, list | tuple):
        return _dimensions(x) == 3
    if not x:
        return False
    first = x[0]
    if isinstance(first, list | tuple):
        return bool(first) and not is_scalar(first[0])
    return _dimensions(first) > 0


def is_scalar(value: Any) -> bool:
    """Unlike np.ndim, this reads nothing."""
    return not (_dimensions(value) or (isinstance(value, Sequence) and not isinstance(value, str)))


def per_trajectory(value: Any, name: str, count: int) -> list[Any]:
    """An argument that goes with each of `count` trajectories."""
    if value is None:
        return [None] * count
    length = _length(value)
    if count == 1 and not is_several(value) and length != 1:
        return [value]
    if length != count or hasattr(value, "columns"):
        found = f"is {value!r}" if length is None else f"has length {length}"
        raise ValueError(f"x holds {count} trajectories, so {name} must be a list of {count}, but {found}")
    return layers_of(value, name)


def times_per_trajectory(t: Any, tables: Sequence[Sized]) -> list[Any]:
    """One step or one vector of times serves all trajectories; a list gives each its own."""
    count = len(tables)
    if type(t) is float:
        return [t] * count
    if isinstance(t, list | tuple) and not all(type(i) is float or is_scalar(i) for i in t[: count + 1]):
        return per_trajectory(t, "t", count)
    if is_stored(t):
        if hasattr(t, "iloc"):  # a Dask series, whose length is not known yet
            return [t] * count
        if math.prod(t.shape) != count:
            return layers_of(t, "t") if t.shape[0] == count else [t] * count
        t = t[:]
    numbers = as_numbers(t, "t")
    if numbers.ndim == 0:
        return [float(numbers)] * count
    shared = numbers.size == len(numbers) and set(map(len, tables)) == {len(numbers)}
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


def only_times(t: Any) -> Any:
    """For one trajectory. A list that holds its times stands for them."""
    if type(t) is int:
        return float(t)
    return t[0] if isinstance(t, list | tuple) and len(t) == 1 and not is_scalar(t[0]) else t


def _dimensions(value: Any) -> int:
    return getattr(value, "ndim", None) or len(getattr(value, "shape", None) or ())


def _length(value: Any) -> int | None:
    """Zarr arrays have a shape, but no len."""
    if hasattr(value, "shape") and not hasattr(value, "iloc"):
        return value.shape[0] if value.shape else None
    return len(value) if hasattr(value, "__len__") else None
