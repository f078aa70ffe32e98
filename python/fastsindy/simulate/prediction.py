"""The right-hand side at rows of data, and at a single point."""

from numbers import Real
from typing import Any

import numpy as np

from fastsindy.data.arrays import as_floats, require_finite
from fastsindy.data.trajectories import is_several, per_trajectory, times_per_trajectory
from fastsindy.parameters import real_number
from fastsindy.simulate.arguments import read_columns, read_point, require_inputs_match
from fastsindy.simulate.dynamics import Dynamics
from fastsindy.types import Array, Floats


def predict(dynamics: Dynamics, x: Any, u: Any, t: Any, *, allow_nan: bool, threads: int) -> Any:
    """The fitted equations at each row, in the form that `x` has: a point, a table, a list or a stack."""
    require_inputs_match(u, dynamics.input_names)
    if not dynamics.uses_time:
        t = None
    elif t is None:
        raise ValueError("t is missing, but the model depends on time")
    if is_several(x):
        tables = [read_columns(item, f"x[{index}]", dynamics.state_names) for index, item in enumerate(x)]
        times = [None] * len(x) if t is None else times_per_trajectory(t, tables)
        parts = enumerate(zip(tables, per_trajectory(u, "u", len(x)), times, strict=True))
        results = [_predict_rows(dynamics, *part, f"[{index}]", allow_nan, threads) for index, part in parts]
        return results if isinstance(x, list | tuple) else np.array(results)
    if len(dynamics.state_names) > 1 and np.ndim(x[:1] if isinstance(x, list | tuple) else x) == 1:
        point = read_point(x, "a 1-D x", dynamics.state_names)[None]
        inputs = None if u is None else read_point(u, "u", dynamics.input_names)[None]
        return _predict_rows(dynamics, point, inputs, None if t is None else np.ravel(t), "", allow_nan, 1)[0]
    return _predict_rows(dynamics, read_columns(x, "x", dynamics.state_names), u, t, "", allow_nan, threads)


def _predict_rows(
    dynamics: Dynamics, x: Floats, u: Any, t: Any, tag: str, allow_nan: bool, threads: int
) -> Array:
    inputs = None if u is None else read_columns(u, "u" + tag, dynamics.input_names, [len(x)])
    times = None
    if t is not None and np.ndim(t) == 0:
        times = (
            real_number(float(as_floats(t, "t")), "the step t", positive=True) * np.arange(len(x))[:, None]
        )
    elif t is not None:
        times = read_columns(t, "t" + tag, ["time"], [len(x)])
    result, row = dynamics.field.predict((x, inputs, times), 1 if dynamics.terms.calls_back else threads)
    if row < 0 or allow_nan:
        return result
    given = {
        name: table[row : row + 1]
        for name, table in (("x", x), ("u", inputs), ("t", times))
        if table is not None
    }
    for name, values in given.items():
        require_finite(values, name + tag, row, ": mend it, or get NaN in such rows with nan_policy='omit'")
    raise ValueError(f"in row {row} of x{tag}, {dynamics.fault_at(np.hstack(list(given.values()))[0])}")


def derivative_at(dynamics: Dynamics, t: float, x: Any, u: Any) -> Array:
    """The derivative of every state at one point. `u` is the inputs there, or a function of time."""
    values = read_point(x, "x", dynamics.state_names)
    if u is not None or dynamics.input_names:
        require_inputs_match(u, dynamics.input_names)
        values = np.concatenate([values, read_point(u(t) if callable(u) else u, "u", dynamics.input_names)])
    try:
        derivative = dynamics.motion.at(values, t)
    except TypeError:
        if isinstance(t, Real):  # then it comes from a function in the library
            raise
        raise ValueError(f"t must be one number, but is {t!r}") from None
    return derivative[:, None] if type(x) is np.ndarray and x.shape[1:] == (1,) else derivative
