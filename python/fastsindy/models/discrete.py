"""Maps from one snapshot to the next."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastsindy.data.recording import Recording, read_recording
from fastsindy.data.segment import Segment
from fastsindy.formulations.base import Formulation
from fastsindy.formulations.pointwise import GivenTargets, NextState
from fastsindy.models.base import Model
from fastsindy.models.fit import Fit
from fastsindy.optimizers.base import Optimizer
from fastsindy.parameters import whole_number
from fastsindy.simulate.arguments import read_inputs, read_start, read_times
from fastsindy.simulate.trajectories import iterate
from fastsindy.types import Array

_SAME_STEP = 1.2  # the largest ratio of steps that pass for one, as months do


class DiscreteSINDy(Model):
    """Fits x[k+1] = Θ(x[k], u[k]) Ξ, to consecutive rows of `x` or to the pairs (`x`, `x_next`).

    The arguments are those of `SINDy`. Without `t`, the time in a term is the row's number.
    """

    _is_map = True

    def predict(self, x: Any, u: Any = None, t: Any = None) -> Any:
        """The state that follows each row of `x`. `t` defaults to the step of the fit."""
        return super().predict(x, u, self._fitted().step if t is None else t)

    def simulate(self, x0: Any, t: Any, u: Any = None) -> Array:
        """An orbit that starts with `x0`. `t` is its number of rows, or the time of each.

        Row k of `u`, or `u(time of row k)`, leads from row k to the next, so the last row may be left out.
        Raises `DivergenceError` if the orbit overflows or leaves a term's domain.
        """
        dynamics, step = self._native(), self._fitted().step
        start = read_start(x0, dynamics.state_names)
        if np.ndim(t) > 0:
            times = read_times(t)
        elif step is None and dynamics.uses_time:
            raise ValueError(
                "the model depends on time and was fitted with sample times, so t must list them"
            )
        else:
            times = np.arange(whole_number(t, "t, the number of rows,", 1), dtype=float) * (step or 1.0)
        return iterate(
            dynamics, start, times, read_inputs(u, dynamics.input_names, [len(times), len(times) - 1])
        )

    def _latex_side(self, state: str) -> str:
        return f"{state}[k+1]"

    def _read(
        self, x: Any, t: Any, x_dot: Any, u: Any, x_next: Any, weight: Any, fit: Fit | None, threads: int
    ) -> Recording:
        if x_dot is not None:
            raise ValueError("DiscreteSINDy takes no x_dot: give the following states as x_next")
        t = 1.0 if t is None else t
        return read_recording(
            x,
            t,
            u,
            x_next,
            weight,
            target_name="x_next",
            known=fit.variables if fit else None,
            threads=threads,
        )

    def _choose(
        self, segments: Sequence[Segment], optimizer: Optimizer | None, terms: int, threads: int
    ) -> Formulation:
        steps = [segment.step for segment in segments if segment.times is None and len(segment.x) > 1]
        if segments[0].u is None and steps and max(steps) > _SAME_STEP * min(steps):
            raise ValueError(
                f"a map holds for one step, but t has steps from {min(steps):g} to {max(steps):g}: "
                "resample to one step, give the step as an input u, or fit a differential equation with SINDy"
            )
        return NextState() if segments[0].target is None else GivenTargets()

    def _left_side(self, equation: str) -> str:
        return f"{equation}[k+1]"
