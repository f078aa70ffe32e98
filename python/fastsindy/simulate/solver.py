"""Runs SciPy's LSODA on a native flow."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.locks import process_lock
from fastsindy.types import Array

_MOST_STEPS = 2**31 - 1  # between two outputs; the flow itself decides when to give up
_MOST_FAILURES = 20  # in a row, without moving on
_LEAST_TIME_SQUARED = 1e-290  # LSODA compares times by the signs of products, which must not underflow


class Tolerances(NamedTuple):
    rtol: float
    atol: float
    longest_step: float


class Reached(NamedTuple):
    """How far a solver came."""

    path: Array  # at the requested times up to `time`
    time: float
    state: Array


def _first_step(flow: "core.Flow", origin: float, state: Array, span: float, limits: Tolerances) -> float:
    """A step in which no state moves by more than its tolerance."""
    rates = np.abs(flow.derivative_from(origin)(state, 0.0))
    with np.errstate(all="ignore"):
        steps = (limits.atol + limits.rtol * np.abs(state)) / rates
    return float(min(steps.min(), span, limits.longest_step))


def _run_lsoda(
    flow: "core.Flow", origin: float, state: Array, times: Array, limits: Tolerances, first_step: float
) -> Reached:
    """One run, in which time counts from the flow's time `origin`."""
    from scipy.integrate import odeint

    try:
        # Older versions of SciPy keep LSODA's state in globals. The lock also guards the warning filter.
        with process_lock("lsoda"), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*full_output")
            path, report = odeint(
                flow.derivative_from(origin),
                state,
                times,
                full_output=True,
                rtol=limits.rtol,
                atol=limits.atol,
                tcrit=times[-1:],
                h0=first_step,
                hmax=limits.longest_step if math.isfinite(limits.longest_step) else 0.0,
                mxstep=_MOST_STEPS,
                mxhnil=1,
            )
    except OverflowError:
        if not flow.stalled:  # then it comes from the user's input function
            raise
        return Reached(state[None], 0.0, state)
    if report["message"] == "Integration successful.":
        if report["hu"][0] > 0 and np.isfinite(path[-1]).all():
            return Reached(path, times[-1], path[-1])
        # LSODA's guess at a first step squares rates and times. If that overflows it takes steps of 0.
        if first_step == 0 and (first_step := _first_step(flow, origin, state, times[1], limits)) > 0:
            if first_step * times[1] < _LEAST_TIME_SQUARED:
                raise ValueError(
                    f"t and atol call for steps of {first_step:.1e}, which are too short for the solver: "
                    "use a smaller unit of time, or a larger atol"
                )
            return _run_lsoda(flow, origin, state, times, limits, first_step)
        return Reached(state[None], 0.0, state)
    # The row of the output that was missed holds the last good state, and later rows were never written.
    missed = int(np.argmin(report["tcur"] >= times[1:]))
    reached = float(report["tcur"][missed])
    if not times[missed] < reached < times[missed + 1]:
        return Reached(path[: missed + 1], times[missed], path[missed])
    return Reached(path[: missed + 1], reached, path[missed + 1])


def solve(flow: "core.Flow", state: Array, times: Array, limits: Tolerances) -> Reached:
    """Follows the flow through `times`, which start at 0.

    LSODA stops when the flow asks for a restart, and after ten refused steps in a row, which a jump in the
    derivative can cause. It then starts afresh from its last good state, with time counted from there.
    """
    pieces, rows, failures = [state[None]], 1, 0
    time = 0.0
    while rows < len(times) and not flow.stalled and failures < _MOST_FAILURES:
        ahead = times[rows - 1 :] - time
        ahead[0] = 0.0
        first_step = min(ahead[1], limits.longest_step) * 1e-4**failures if failures else 0.0
        reached = _run_lsoda(flow, time, state, ahead, limits, first_step)
        pieces.append(reached.path[1:])
        rows += len(pieces[-1])
        failures = 0 if flow.wants_restart else 1 if time + reached.time > time else failures + 1
        time, state = time + reached.time, reached.state
    return Reached(np.concatenate(pieces), time, state)
