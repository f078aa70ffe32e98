"""What the models of differential equations share."""

from typing import Any

from fastsindy.data.recording import Recording, read_recording
from fastsindy.models.base import Model
from fastsindy.models.fit import Fit
from fastsindy.parameters import whole_number


class ContinuousModel(Model):
    """x' = Θ Ξ, or x'' = Θ Ξ if `order` is 2."""

    order: int = 1

    def _order(self) -> int:
        return whole_number(self.order, "order", 1, 2)

    def _read(
        self, x: Any, t: Any, x_dot: Any, u: Any, x_next: Any, weight: Any, fit: Fit | None, threads: int
    ) -> Recording:
        if x_next is not None:
            raise ValueError(f"{type(self).__name__} takes no x_next: to fit a map, use DiscreteSINDy")
        if t is None and (x_dot is None or self._order() == 2):
            raise ValueError("t is missing: give the time step or the sample times, to find derivatives from")
        states, inputs = fit.variables[:2] if fit else (None, None)
        return read_recording(x, t, u, x_dot, weight, states=states, inputs=inputs, threads=threads)
