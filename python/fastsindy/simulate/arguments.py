"""Checks the starting states, times and inputs that users give to a fitted model."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastsindy._native import core
from fastsindy.data.arrays import as_floats, as_table, column_names, require_finite
from fastsindy.types import Array, Floats

Inputs = Floats | Callable[[float], float | Floats] | None  # samples, or a function of time


def _expected(names: Sequence[str]) -> str:
    return f"{len(names)} value(s), for {', '.join(names[:12])}{', ...' * (len(names) > 12)}"


def read_point(value: Any, name: str, names: Sequence[str]) -> Floats:
    """One value for each of `names`. A series or one-row data frame of those labels is put in order."""
    if type(value) is not np.ndarray:
        labels = column_names(value) if hasattr(value, "columns") else getattr(value, "keys", tuple)()
        if labels is not None and len(labels) == len(names) and set(labels) == set(names):
            value = [value[label] for label in names]
    point = as_floats(value, name)
    if point.size != len(names) or (point.ndim > 1 and max(point.shape) != point.size):
        raise ValueError(f"{name} must hold {_expected(names)}, but has shape {point.shape}")
    return point if point.ndim == 1 else point.reshape(-1)


def read_start(x0: Any, names: Sequence[str]) -> Array:
    """The finite starting state."""
    start = read_point(x0, "x0", names).astype(float)
    require_finite(start, "x0")
    return start


def read_times(t: Any) -> Array:
    """The increasing times at which a simulation reports its state."""
    times = as_floats(t, "t")
    if times.ndim == 0 or times.size == 0 or times.size != len(times):
        raise ValueError(
            f"t must list the times to report, such as np.linspace(0, 10, 101), but has shape {times.shape}"
        )
    times = times.reshape(-1)
    require_finite(times, "t")
    if (row := core.first_unordered_row(times)) < len(times):
        raise ValueError(f"t must increase, but repeats or runs backwards at row {row}")
    return times.astype(float, copy=False)


def require_inputs_match(u: Any, names: Sequence[str]) -> None:
    """Raises unless `u` is given exactly when the model has inputs."""
    if u is None and names:
        raise ValueError(f"u is missing, but the model has the inputs {', '.join(names)}")
    if u is not None and not names:
        raise ValueError("u was given, but the model was fitted without inputs")


def read_columns(value: Any, name: str, names: Sequence[str], rows: Sequence[int] = ()) -> Floats:
    """A table with a column for each of `names`, and, if any are given, one of these numbers of rows."""
    table = as_table(value, name, names)
    if table.shape[1] != len(names) or (rows and len(table) not in rows):
        count = f"{rows[0]} rows" if rows else "rows"
        hint = "; it may be transposed" if len(table) == len(names) else ""
        raise ValueError(f"{name} must have {count} of {_expected(names)}, but has shape {table.shape}{hint}")
    return table


def read_inputs(u: Any, names: Sequence[str], rows: Sequence[int]) -> Inputs:
    """Finite samples, or a function of time that checks what it returns."""
    require_inputs_match(u, names)
    if u is None:
        return None
    if not callable(u):
        samples = read_columns(u, "u", names, rows)
        require_finite(samples, "u")
        return samples
    single = len(names) == 1

    def checked(time: float) -> float | Floats:
        value = u(time)
        if single and isinstance(value, float) and math.isfinite(value):
            return value
        values = read_point(value, "u(t)", names)
        if not all(map(math.isfinite, values.tolist())):
            raise ValueError(f"u(t) must be finite, but is {values} at t = {time}")
        return values

    return checked
