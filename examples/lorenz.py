"""Recovers the Lorenz equations from two million snapshots, out of 56 candidate terms."""

import time

import numpy as np
from scipy.integrate import odeint

import fastsindy as fs
from fastsindy.types import Array


def lorenz(state: Array, _time: float) -> list[float]:
    x, y, z = state.tolist()
    return [10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]


step = 0.0005
states = odeint(lorenz, [1, 1, 20], step * np.arange(2_000_000), rtol=1e-11, atol=1e-11)

start = time.perf_counter()
model = fs.SINDy(fs.PolynomialLibrary(5)).fit(states, t=step, feature_names=["x", "y", "z"])
elapsed = time.perf_counter() - start

model.print()
print(f"Fitted {len(states):,} snapshots in {elapsed * 1e3:.0f} ms.")
