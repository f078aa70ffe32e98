"""Maps from one snapshot to the next."""

from collections.abc import Sequence
from typing import Any

from fastsindy.data.recording import Recording, read_recording
from fastsindy.data.segment import Segment
from fastsindy.formulations.base import Formulation
from fastsindy.formulations.pointwise import GivenTargets, NextState
from fastsindy.models.base import Model
from fastsindy.models.fit import Fit
from fastsindy.optimizers.base import Optimizer


class DiscreteSINDy(Model):
    """Fits x[k+1] = Θ(x[k], u[k]) Ξ, to consecutive rows of `x` or to the pairs (`x`, `x_next`).

    The arguments are those of `SINDy`. Without `t`, the time in a term is the row's number.
    """

    def _read(
        self, x: Any, t: Any, x_dot: Any, u: Any, x_next: Any, weight: Any, fit: Fit | None, threads: int
    ) -> Recording:
        if x_dot is not None:
            raise ValueError("DiscreteSINDy takes no x_dot: give the following states as x_next")
        states, inputs = fit.variables[:2] if fit else (None, None)
        t = 1.0 if t is None else t
        return read_recording(
            x, t, u, x_next, weight, target_name="x_next", states=states, inputs=inputs, threads=threads
        )

    def _choose(
        self, segments: Sequence[Segment], optimizer: Optimizer | None, terms: int, threads: int
    ) -> Formulation:
        return NextState() if segments[0].target is None else GivenTargets()
