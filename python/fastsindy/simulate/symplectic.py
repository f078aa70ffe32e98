"""Follows a Hamiltonian's motion without drift."""

import numpy as np

from fastsindy.formulations.collocation import gauss_rule
from fastsindy.simulate.arguments import Inputs
from fastsindy.simulate.dynamics import Dynamics
from fastsindy.simulate.trajectories import LEAST_RTOL, divergence, longest_step, native_inputs
from fastsindy.types import Array

_MOST_RTOL = 1e-2  # beyond it, the implicit equations of a step could pass for solved when they are not


def follow(dynamics: Dynamics, x0: Array, t: Array, u: Inputs, rtol: float, atol: float) -> Array:
    """The states at the increasing times `t`. `u` is (len(t), inputs) samples or a function of time."""
    path = np.empty((len(t), len(x0)))
    path[0] = x0
    if len(t) == 1:
        return path
    start, elapsed = float(t[0]), t - t[0]
    rows, reached, state, left_domain = dynamics.field.follow(
        gauss_rule(),
        native_inputs(u, t, elapsed),
        start,
        elapsed,
        longest_step(dynamics, elapsed),
        min(max(rtol, LEAST_RTOL), _MOST_RTOL),
        atol * min(float(np.abs(x0).max()) or 1, 1),  # in small units it would swallow the whole state
        path,
    )
    if rows < len(t):
        raise divergence(state, left_domain, start + reached, path[:rows].copy())
    return path
