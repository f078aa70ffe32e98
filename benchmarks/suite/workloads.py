"""Data to time fits on."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from scipy.integrate import odeint

from fastsindy.types import Array

STEP = 0.002
THRESHOLD = 0.05


@dataclass(frozen=True)
class Workload:
    x: Array
    x_dot: Array | None  # None: second-order differences
    degree: int
    harmonics: int = 0

    def fit(self, package: ModuleType, **settings: Any) -> Array:
        """The whole call, which reads the same for fastsindy and for pysindy."""
        library = package.PolynomialLibrary(self.degree)
        if self.harmonics:
            library += package.FourierLibrary(self.harmonics)
        model = package.SINDy(
            feature_library=library,
            optimizer=package.STLSQ(THRESHOLD),
            differentiation_method=package.FiniteDifference(2),
            **settings,
        )
        return np.asarray(model.fit(self.x, t=STEP, x_dot=self.x_dot).coefficients())


def lorenz_field(x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    return 10 * (y - x), 28 * x - y - x * z, x * y - 8 * z / 3


@functools.cache
def lorenz_states(rows: int, step: float = STEP) -> Array:
    times = step * np.arange(rows)
    return np.asarray(
        odeint(lambda s, _: lorenz_field(*s.tolist()), [1.5, -4, 22], times, rtol=1e-10, atol=1e-10)
    )


def lorenz(rows: int, degree: int, *, differenced: bool = False, harmonics: int = 0) -> Workload:
    x = lorenz_states(rows)
    return Workload(x, None if differenced else np.stack(lorenz_field(*x.T), axis=1), degree, harmonics)


def ring(rows: int, states: int, degree: int) -> Workload:
    """Lorenz's model of 1996, at random states."""
    x = 2 + 3.5 * np.random.default_rng(1).standard_normal((rows, states))
    i = np.arange(states)
    x_dot = x[:, i - 1] * (x[:, (i + 1) % states] - x[:, i - 2]) - x + 8
    return Workload(x, np.ascontiguousarray(x_dot), degree)


def twins(rows: int) -> Workload:
    """Six states, two of them 1% apart, so that the normal equations lose the cubic coefficients."""
    x = np.random.default_rng(2).standard_normal((rows, 6))
    x[:, 5] = x[:, 4] + x[:, 5] / 100
    x_dot = np.ascontiguousarray(x[:, ::-1] - 3 * x)
    x_dot[:, 4] = np.vander(x[:, 4] / x[:, 5], 4) @ [2, -1, 1, 3] * x[:, 5] ** 3
    return Workload(x, x_dot, 3)


def spiral() -> Workload:
    x = np.random.default_rng(3).standard_normal((500, 2))
    return Workload(x, x @ np.array([[-0.3, -1.5], [1.5, -0.3]]), 3)


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "tall": lambda: lorenz(2_000_000, 5),
    "narrow": lambda: lorenz(5_000_000, 2, differenced=True),
    "medium": lambda: ring(200_000, 10, 3),
    "wide": lambda: ring(50_000, 40, 2),
    "fourier": lambda: lorenz(1_000_000, 3, harmonics=3),
    "ill-conditioned": lambda: twins(500_000),
    "tiny": spiral,
}
