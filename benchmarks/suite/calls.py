"""Every public call that works on data, for fastsindy and, where it has the feature, for pysindy."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

import fastsindy

from .workloads import STEP, lorenz

FORMS = ("array", "frame", "list")
SIZES = (500, 1_000_000)
TRAJECTORY_ROWS = 1000


class Data(NamedTuple):
    """The Lorenz system in one of the forms. `noisy` has 1% noise, and `u` plays no part in the motion."""

    x: Any
    x_dot: Any
    noisy: Any
    u: Any
    phases: Any  # two coupled oscillators' positions and momenta
    rows: int


def make_data(rows: int, form: str) -> Data:
    work, rng = lorenz(rows, 2), np.random.default_rng(0)
    assert work.x_dot is not None
    noisy = work.x + 0.01 * work.x.std(axis=0) * rng.standard_normal(work.x.shape)
    angles = 10 * STEP * np.arange(rows)[:, None] * [1, np.sqrt(3)]
    phases = np.hstack([np.sin(angles), np.cos(angles) * [1, np.sqrt(3)]])

    def shaped(array: Any, prefix: str = "x") -> Any:
        if form == "frame":
            return pd.DataFrame(array).add_prefix(prefix)
        return np.array_split(array, max(rows // TRAJECTORY_ROWS, 2)) if form == "list" else array

    u = shaped(np.sin(angles[:, :1]), "u")
    return Data(shaped(work.x), shaped(work.x_dot), shaped(noisy), u, shaped(phases), rows)


Call = Callable[[ModuleType, Data], Callable[[], object]]  # prepares; what it returns is timed


def _model(package: ModuleType, kind: str = "SINDy", /, **parts: Any) -> Any:
    return getattr(package, kind)(**{"optimizer": package.STLSQ(0.1), **parts})


def _fit(**parts: Callable[[Any], object]) -> Call:
    return lambda p, d: partial(_model(p, **{name: make(p) for name, make in parts.items()}).fit, d.x, t=STEP)


def _fitted(package: ModuleType, kind: str = "SINDy", **parts: Any) -> Any:
    return _model(package, kind, **parts).fit(lorenz(5000, 2).x, t=STEP)


def _differentiate(name: str) -> Call:
    def prepare(package: ModuleType, data: Data) -> Callable[[], object]:
        method = getattr(package, name)()
        if package is fastsindy:
            return partial(method, data.noisy, STEP)
        if not isinstance(data.noisy, list):
            return lambda: method(np.asarray(data.noisy), STEP)
        return lambda: [method(x, STEP) for x in data.noisy]

    return prepare


def _regress(name: str, method: str = "fit") -> Call:
    def prepare(package: ModuleType, data: Data) -> Callable[[], object]:
        x, y = (np.concatenate(a) if isinstance(a, list) else np.asarray(a) for a in (data.x, data.x_dot))
        theta = np.column_stack([x, x * x, x * np.roll(x, 1, axis=1)])
        optimizer = getattr(package, name)()
        if method == "fit":
            return partial(optimizer.fit, theta, y)
        optimizer.fit(theta[:5000], y[:5000])
        return (
            partial(optimizer.predict, theta) if method == "predict" else partial(optimizer.score, theta, y)
        )

    return prepare


def _ensemble(package: Any) -> object:
    if package is fastsindy:
        return package.Ensemble(package.STLSQ(0.1), n_models=20, random_state=0)
    return package.EnsembleOptimizer(package.STLSQ(0.1), bagging=True, n_models=20)


def _weak(package: ModuleType, data: Data) -> Callable[[], object]:
    if package is fastsindy:
        return partial(_model(package, "WeakSINDy").fit, data.noisy, t=STEP)
    grid = STEP * np.arange(len(data.x[0]) if isinstance(data.x, list) else data.rows)
    library = package.WeakPDELibrary(package.PolynomialLibrary(2), spatiotemporal_grid=grid)
    return partial(_model(package, feature_library=library).fit, data.noisy, t=STEP)


def _simulate(package: ModuleType, data: Data) -> Callable[[], object]:
    tolerances = {"rtol": 1e-8, "atol": 1e-10}
    settings = tolerances if package is fastsindy else {"integrator_kws": {"method": "LSODA", **tolerances}}
    return partial(
        _fitted(package).simulate, np.array([1.5, -4, 22]), np.linspace(0, 1, data.rows), **settings
    )


def _hamiltonian(package: ModuleType) -> Any:
    return package.HamiltonianSINDy().fit(make_data(5000, "array").phases, t=10 * STEP)


_FUNCTIONS = [lambda a: a, lambda a: np.tanh(a / 10), lambda a, b: a * b]
_OPTIMIZERS = ("STLSQ", "SR3", "SSR", "FROLS")
_DERIVATIVES = ("FiniteDifference", "SmoothedFiniteDifference", "SpectralDerivative")

SHARED: dict[str, Call] = {
    "SINDy.fit, defaults": lambda p, d: partial(p.SINDy().fit, d.x, t=STEP),
    "SINDy.fit, defaults, noisy": lambda p, d: partial(p.SINDy().fit, d.noisy, t=STEP),
    "SINDy.fit, x_dot": lambda p, d: partial(_model(p).fit, d.x, t=STEP, x_dot=d.x_dot),
    "SINDy.fit, inputs": lambda p, d: partial(_model(p).fit, d.x, t=STEP, u=d.u),
    "SINDy.predict": lambda p, d: partial(_fitted(p).predict, d.x),
    "SINDy.score": lambda p, d: partial(_fitted(p).score, d.x, t=STEP),
    "SINDy.simulate": _simulate,
    "WeakSINDy.fit": _weak,
    "DiscreteSINDy.fit": lambda p, d: partial(_model(p, "DiscreteSINDy").fit, d.x, t=1),
    "DiscreteSINDy.predict": lambda p, d: partial(_fitted(p, "DiscreteSINDy").predict, d.x),
    "DiscreteSINDy.score": lambda p, d: partial(_fitted(p, "DiscreteSINDy").score, d.x, t=1),
    "fit with FourierLibrary": _fit(feature_library=lambda p: p.FourierLibrary(2)),
    "fit with CustomLibrary": _fit(feature_library=lambda p: p.CustomLibrary(_FUNCTIONS)),
    "fit with a product": _fit(feature_library=lambda p: p.PolynomialLibrary(1) * p.FourierLibrary(1)),
    "fit with Ensemble": _fit(optimizer=_ensemble),
    **{f"fit with {name}": _fit(optimizer=methodcaller(name)) for name in _OPTIMIZERS},
    **{f"fit with {name}": _fit(differentiation_method=methodcaller(name)) for name in _DERIVATIVES},
    **{f"{name}(x, t)": _differentiate(name) for name in _DERIVATIVES},
    **{f"{name}.fit": _regress(name) for name in _OPTIMIZERS},
    "STLSQ.predict": _regress("STLSQ", "predict"),
    "STLSQ.score": _regress("STLSQ", "score"),
}
OURS_ALONE: dict[str, Call] = {
    "SINDy.fit, order=2": lambda p, d: partial(_model(p, order=2).fit, d.noisy, t=STEP),
    "SINDy.partial_fit": lambda p, d: partial(_fitted(p).partial_fit, d.x, t=STEP),
    "SINDy.reselect": lambda p, d: partial(_model(p).fit(d.x, t=STEP).reselect, p.STLSQ(0.2)),
    "SINDy.validate": lambda p, d: partial(_fitted(p).validate, d.noisy, STEP),
    "SINDy.refine": lambda p, d: lambda: _fitted(p).refine(d.noisy, STEP),
    "DiscreteSINDy.simulate": lambda p, d: partial(
        _fitted(p, "DiscreteSINDy").simulate, [1.5, -4, 22], d.rows
    ),
    "HamiltonianSINDy.fit": lambda p, d: partial(p.HamiltonianSINDy().fit, d.phases, t=10 * STEP),
    "HamiltonianSINDy.hamiltonian": lambda p, d: partial(_hamiltonian(p).hamiltonian, d.phases),
    "HamiltonianSINDy.simulate": lambda p, d: partial(
        _hamiltonian(p).simulate, [0, 0, 1, 1], STEP * np.arange(d.rows)
    ),
    "fit with TermLibrary": _fit(feature_library=lambda p: p.TermLibrary("x0", "x1", "x0*x2", "exp(-x2/9)")),
    "fit with constraints": _fit(constraints=lambda p: [p.Linear({("x0", "x0"): 1, ("x0", "x1"): 1})]),
    "AutoSelect.fit": _regress("AutoSelect"),
    "TotalVariation(x, t)": _differentiate("TotalVariation"),
}
CALLS = SHARED | OURS_ALONE


class Calls:
    params: ClassVar = [list(CALLS), list(FORMS), list(SIZES)]
    param_names = ("call", "form", "snapshots")

    def setup(self, call: str, form: str, snapshots: int) -> None:
        self.call = CALLS[call](fastsindy, make_data(snapshots, form))

    def time_call(self, *_: object) -> None:
        self.call()
