"""Fits predator and prey to 21 noisy yearly counts, refits to the trajectory, and judges the result.

Give a file name to save a picture there, which needs Matplotlib.
"""

import sys

import numpy as np
from scipy.integrate import odeint

import fastsindy as fs
from fastsindy.types import Array


def populations(state: Array, _time: float) -> list[float]:
    hare, lynx = state.tolist()
    return [0.55 * hare - 0.028 * hare * lynx, -0.8 * lynx + 0.024 * hare * lynx]


years = np.arange(42.0)
counts = odeint(populations, [30, 4], years) * np.random.default_rng(0).lognormal(0, 0.05, (42, 2))
known, held_out = counts[:21], counts[21:]

rules = [fs.Only("hare", ["hare", "hare*lynx"]), fs.Only("lynx", ["lynx", "hare*lynx"])]
model = fs.SINDy(constraints=rules).fit(known, t=1.0, feature_names=["hare", "lynx"])
model.print()
print(model.validate(held_out), end="\n\n")

model.refine(known)
model.print()
print(model.validate(held_out))

if len(sys.argv) > 1:
    from matplotlib import pyplot

    figure, (left, middle, right) = pyplot.subplots(1, 3, figsize=(11, 3.3), layout="constrained")
    start = model.refinement().starts[0]
    fs.plot.simulation(model, counts, x0=start, ax=left)
    fs.plot.phase_portrait(model, counts, x0=start, ax=middle)
    fs.plot.validation(model.validate(held_out), ax=right)
    figure.savefig(sys.argv[1], dpi=80)
