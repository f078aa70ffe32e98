"""What the models of differential equations share."""

from typing import Any

from fastsindy.data.recording import Recording, read_recording
from fastsindy.models.base import Model
from fastsindy.models.fit import Fit
from fastsindy.parameters import real_number, whole_number
from fastsindy.simulate.arguments import read_inputs, read_start, read_times
from fastsindy.simulate.prediction import derivative_at
from fastsindy.simulate.trajectories import integrate
from fastsindy.types import Array


class ContinuousModel(Model):
    """x' = Θ Ξ, or x'' = Θ Ξ if `order` is 2."""

    order: int = 1
    _integrate = staticmethod(integrate)

    def rhs(self, t: float, x: Any, u: Any = None) -> Array:
        """The derivative of `x` at one point, for `scipy.integrate.solve_ivp`.

        `u` is the inputs there, or a function of time. With `order=2`, `x` holds positions and then
        velocities, and the result holds velocities and then x''.
        """
        return derivative_at(self._native(), t, x, u)

    def simulate(self, x0: Any, t: Any, u: Any = None, *, rtol: float = 1e-8, atol: float = 1e-10) -> Array:
        """The states at the increasing times `t`, from `x0` at `t[0]`.

        A second-order model's state is (x, x'). `u` has a row for each time, or is called with the time. A
        solution that ends before `t[-1]` raises `DivergenceError`.
        """
        dynamics = self._native()
        start, times = read_start(x0, dynamics.state_names), read_times(t)
        inputs = read_inputs(u, dynamics.input_names, [len(times)])
        return self._integrate(
            dynamics, start, times, inputs, real_number(rtol, "rtol"), real_number(atol, "atol")
        )

    def _order(self) -> int:
        return whole_number(self.order, "order", 1, 2)

    def _read(
        self, x: Any, t: Any, x_dot: Any, u: Any, x_next: Any, weight: Any, fit: Fit | None, threads: int
    ) -> Recording:
        if x_next is not None:
            raise ValueError(f"{type(self).__name__} takes no x_next: to fit a map, use DiscreteSINDy")
        if t is None and (x_dot is None or self._order() == 2):
            raise ValueError("t is missing: give the time step or the sample times, to find derivatives from")
        return read_recording(x, t, u, x_dot, weight, known=fit.variables if fit else None, threads=threads)
