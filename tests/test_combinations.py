"""Every model with every library, optimizer, constraint and kind of input.

The system is q' = p, p' = −4q − q³, which every model can describe: a map by its small Euler steps.
"""

import itertools

import dask.array
import numpy as np
import pandas as pd
import pytest
import zarr

import fastsindy as fs
from systems import integrate

STEP = 0.01
T = np.arange(400) * STEP


def field(state):
    q, p = np.asarray(state).T
    return np.array([p, -4 * q - q**3]).T


RUNS = [integrate(field, [start, 0], T) for start in (0.7, 1.3, 2.0)]
ORBITS = [
    np.array(list(itertools.accumulate(T[1:], lambda x, _: x + STEP * field(x), initial=r[0]))) for r in RUNS
]
POINTS = np.random.default_rng(0).uniform(-1, 1, (5, 2))

# Each has: its class, settings, data, its second variable, one equation and a term's true coefficient in it,
# and what it should predict.
MODELS = {
    "default": (fs.SINDy, {}, RUNS, "p", ("p", "q", -4), field(POINTS)),
    "smoothed": (
        fs.SINDy,
        {"differentiation_method": fs.SmoothedFiniteDifference()},
        RUNS,
        "p",
        ("p", "q", -4),
        field(POINTS),
    ),
    "spectral": (
        fs.SINDy,
        {"differentiation_method": fs.SpectralDerivative()},
        RUNS,
        "p",
        ("p", "q", -4),
        field(POINTS),
    ),
    "second order": (
        fs.SINDy,
        {"order": 2},
        [r[:, :1] for r in RUNS],
        "q_t",
        ("q", "q", -4),
        field(POINTS)[:, 1:],
    ),
    "weak": (fs.WeakSINDy, {}, RUNS, "p", ("p", "q", -4), field(POINTS)),
    "discrete": (fs.DiscreteSINDy, {}, ORBITS, "p", ("p", "q", -4 * STEP), POINTS + STEP * field(POINTS)),
    "hamiltonian": (fs.HamiltonianSINDy, {}, RUNS, "p", ("H", "q*q", 2), field(POINTS)),
}
LIBRARIES = {
    "polynomial": lambda p: fs.PolynomialLibrary(4),
    "sum": lambda p: fs.PolynomialLibrary(4, include_interaction=False) + fs.FourierLibrary().on(p),
    "product": lambda p: fs.PolynomialLibrary(2) * fs.PolynomialLibrary(2).on("q"),
    "written": lambda p: fs.TermLibrary("q", p, "q^2", f"{p}^2", "q^3", "q^4", f"tanh({p})"),
    "custom": lambda p: fs.CustomLibrary([lambda a: a, np.square, lambda a: a**3, lambda a: a**4]),
}
OPTIMIZERS = {
    "AutoSelect": fs.AutoSelect(),
    "STLSQ": fs.STLSQ(1e-3),
    "SR3": fs.SR3(1e-7),
    "SSR": fs.SSR(alpha=0),
    "FROLS": fs.FROLS(alpha=0),
    "Ensemble": fs.Ensemble(fs.STLSQ(1e-3), n_models=5, random_state=0),
}
CONSTRAINTS = {
    "none": lambda equation, term, value: [],
    "Only": lambda equation, term, value: [
        fs.Only(equation, ["q", "q^2", "q^3", "q^4"] + {"H": ["p^2"], "p": ["p"], "q": []}[equation])
    ],
    "Without": lambda equation, term, value: [fs.Without(equation, ["q" if equation == "H" else "q^2"])],
    "Keep": lambda equation, term, value: [fs.Keep(equation, [term])],
    "Fix": lambda equation, term, value: [fs.Fix(equation, term, value)],
    "Bound": lambda equation, term, value: [fs.Bound(equation, term, low=value, high=value + 1)],
    "Linear": lambda equation, term, value: [fs.Linear({(equation, term): 2}, equals=2 * value)],
}
INPUTS = {
    "stack": np.stack,
    "list": list,
    "frames": lambda runs: [pd.DataFrame(run, columns=["q", "p"][: run.shape[1]]) for run in runs],
    "zarr": lambda runs: [zarr.array(run, chunks=(150, 1)) for run in runs],
    "dask": lambda runs: [dask.array.from_array(run, chunks=(150, 1)) for run in runs],
    "stream": list,
}
AXES = (MODELS, LIBRARIES, OPTIMIZERS, CONSTRAINTS, INPUTS)


def covering_every_triple():
    """The full product is 8,820 fits. This subset still holds every choice of any three of its five axes."""
    every = list(itertools.product(*AXES))
    np.random.default_rng(0).shuffle(every)
    seen = set()
    for wanted in range(10, 0, -1):
        for choice in every:
            triples = set(itertools.combinations(enumerate(choice), 3))
            if len(triples - seen) >= wanted:
                seen |= triples
                yield choice


@pytest.mark.parametrize("choice", list(covering_every_triple()), ids="-".join)
def test_it_works_or_is_refused_with_the_reason(choice, tmp_path):
    (kind, settings, runs, p, known, expected), library, optimizer, constraints, form = (
        axis[name] for axis, name in zip(AXES, choice, strict=True)
    )
    model = kind(library(p), optimizer, constraints=constraints(*known), **settings)
    names = ["q", "p"][: runs[0].shape[1]]
    if choice[0] == "spectral" and choice[-1] in ("zarr", "dask"):
        with pytest.raises(ValueError, match="whole series"):
            model.fit(form(runs), STEP, feature_names=names)
        return
    if choice[-1] == "stream":
        model.partial_fit(runs[:2], STEP, feature_names=names).partial_fit(runs[2], STEP)
    else:
        model.fit(form(runs), STEP, feature_names=names)

    np.testing.assert_allclose(model.predict(POINTS), expected, atol=2e-3 * np.abs(expected).max())
    assert model.score(runs, STEP) > 0.9999
    path = model.simulate([2.0, 0.0], 50 if kind is fs.DiscreteSINDy else T[:50])
    np.testing.assert_allclose(path[:, 0], runs[2][:50, 0], atol=1e-3)
    model.save(tmp_path / "model.json")
    assert fs.load(tmp_path / "model.json").summary() == model.summary()
