"""Follows checked starting states through time, or through the steps of a map."""

import contextlib
import math
from collections.abc import Callable

import numpy as np

from fastsindy._native import core
from fastsindy.errors import DivergenceError
from fastsindy.simulate.arguments import Inputs
from fastsindy.simulate.dynamics import Dynamics
from fastsindy.simulate.solver import Tolerances, solve
from fastsindy.types import Array, Floats

LEAST_RTOL = 1e-13  # LSODA refuses to try for much more
_SMALL_STATE = 1e-3


def integrate(dynamics: Dynamics, x0: Array, t: Array, u: Inputs, rtol: float, atol: float) -> Array:
    """The states at the increasing times `t`. `u` is (len(t), inputs) samples or a function of time."""
    if len(t) == 1:
        return x0[None].copy()
    rtol = max(rtol, LEAST_RTOL)
    # From rest, only a first path shows the scale.
    path = None if x0.any() else _integrate(dynamics, x0, t, u, rtol, atol)
    size = float(np.abs(x0 if path is None else path).max())
    if 0 < size < _SMALL_STATE:
        # In small units atol would swallow the whole state. If the state is only passing through 0, the
        # tighter tolerance may be out of reach, and the given one applies.
        with contextlib.suppress(DivergenceError):
            return _integrate(dynamics, x0, t, u, rtol, atol * size)
    return _integrate(dynamics, x0, t, u, rtol, atol) if path is None else path


def _integrate(dynamics: Dynamics, x0: Array, t: Array, u: Inputs, rtol: float, atol: float) -> Array:
    start, elapsed = float(t[0]), t - t[0]
    field, surfaces = dynamics.switched
    limits = Tolerances(rtol, max(atol, 1e-150, 1e-100 * np.abs(x0).max()), longest_step(dynamics, elapsed))
    flow = core.Flow(
        field,
        surfaces,
        len(dynamics.input_names),
        native_inputs(u, t, elapsed),
        start,
        elapsed[-1],
        limits.longest_step,
        rtol,
        limits.atol,
    )
    reached = solve(flow, x0 if surfaces is None else np.append(x0, 0.0), elapsed, limits)
    path = np.ascontiguousarray(reached.path[:, : len(x0)])
    if len(path) == len(t):
        return path
    raise divergence(reached.state[: len(x0)], flow.left_domain, start + reached.time, path)


def divergence(state: Array, left_domain: bool, time: float, path: Array) -> DivergenceError:
    """For a solver that came to a halt at this state and time."""
    largest = np.abs(state).max()
    reason = f"the solver's steps became too short to reach the end, with the largest state at {largest:.3g}"
    if left_domain:
        reason += ", and a term left its domain or overflowed"
    return DivergenceError(reason, time, path)


def longest_step(dynamics: Dynamics, elapsed: Array) -> float:
    """A state at rest invites long steps, which would jump over a pulse or the moment when friction slips."""
    longest = math.inf if dynamics.switched[1] is None else elapsed[-1] / 100
    if not (dynamics.input_names or dynamics.uses_time):
        return float(longest)
    spacing = max(np.diff(elapsed).min(), elapsed[-1] / (8 * len(elapsed)))
    return float(min(spacing, elapsed[-1] / 100))


def native_inputs(
    u: Inputs, t: Array, elapsed: Array
) -> tuple[Array, Array] | Callable[[float], float | Floats] | None:
    if u is None:
        return None
    if callable(u):
        start, end = float(t[0]), float(t[-1])
        return u if start == 0 else lambda time: u(min(start + time, end))
    from scipy.interpolate import CubicSpline

    return elapsed, CubicSpline(elapsed, u).c.reshape(4, -1)


def iterate(dynamics: Dynamics, x0: Array, times: Array, u: Inputs) -> Array:
    """A row for each of `times`, from `x0` on. Row k + 1 comes from row k, `u[k]` and `times[k]`."""
    path = np.empty((len(times), dynamics.states))
    path[0] = x0
    if callable(u):
        u = np.reshape([u(time) for time in times[:-1].tolist()], (-1, len(dynamics.input_names)))
    drivers = u
    if dynamics.uses_time:
        drivers = times if u is None else np.column_stack([u, times[: len(u)]])
    finite = dynamics.field.iterate(drivers, path)
    if finite == len(path):
        return path
    last = finite - 1
    values = np.concatenate([path[last], [] if u is None else u[last], [times[last]]])
    raise DivergenceError(dynamics.fault_at(values), float(times[last]), path[:finite].copy())
