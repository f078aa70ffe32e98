"""Times the features beyond a plain fit, each beside the alternative that users have."""

import argparse
import re
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import numpy_fits
import pysindy as ps
from scipy.integrate import odeint
from suite.workloads import STEP, lorenz, lorenz_field
from threadpoolctl import threadpool_limits
from timing import best_time

import fastsindy as fs
from fastsindy.threads import thread_count
from fastsindy.types import Array

Seconds = tuple[float, float]  # fastsindy's, and the alternative's
MIXED: dict[str, Callable[[Array, Array, Array], Any]] = {
    "1": lambda x, y, z: 1,
    "x": lambda x, y, z: x,
    "y": lambda x, y, z: y,
    "z": lambda x, y, z: z,
    "x*y": lambda x, y, z: x * y,
    "x*z": lambda x, y, z: x * z,
    "y*z": lambda x, y, z: y * z,
    "x^3": lambda x, y, z: x * x * x,
    "sin(x)": lambda x, y, z: np.sin(x),
    "cos(x)": lambda x, y, z: np.cos(x),
    "sin(y - z)": lambda x, y, z: np.sin(y - z),
    "sign(y)": lambda x, y, z: np.sign(y),
    "y*abs(y)": lambda x, y, z: y * np.abs(y),
    "tanh(z)": lambda x, y, z: np.tanh(z),
    "exp(-x^2)": lambda x, y, z: np.exp(-x * x),
    "1/sqrt(1 + x^2 + y^2)": lambda x, y, z: 1 / np.sqrt(1 + x * x + y * y),
    "log(1 + z^2)": lambda x, y, z: np.log1p(z * z),
    "x/(1 + z^2)": lambda x, y, z: x / (1 + z * z),
    "max(x, 0)": lambda x, y, z: np.maximum(x, 0),
    "z*abs(x)": lambda x, y, z: z * np.abs(x),
}


def model(package: Any, degree: int, optimizer: Any = None, **settings: Any) -> Any:
    library = package.PolynomialLibrary(degree)
    return package.SINDy(feature_library=library, optimizer=optimizer or package.STLSQ(0.05), **settings)


def fitted(package: Any) -> Any:
    work = lorenz(20_000, 5)
    return model(package, 5, package.STLSQ(0.05, alpha=0)).fit(work.x, t=STEP, x_dot=work.x_dot)


def simulation(rival: str) -> Seconds:
    start, t = np.array([1.5, -4, 22]), STEP * np.arange(5000)
    settings: dict[str, Any] = {"rtol": 1e-8, "atol": 1e-10}
    if rival == "odeint":
        theirs = best_time(lambda: odeint(lambda s, _: lorenz_field(*s.tolist()), start, t, **settings))
    else:
        theirs = best_time(
            partial(fitted(ps).simulate, start, t, integrator_kws={"method": "LSODA", **settings})
        )
    return best_time(partial(fitted(fs).simulate, start, t, **settings)), theirs


def prediction() -> Seconds:
    ours, theirs = (
        best_time(partial(fitted(package).predict, lorenz(1_000_000, 5).x)) for package in (fs, ps)
    )
    return ours, theirs


def mixed_terms() -> Seconds:
    x = np.random.default_rng(0).standard_normal((1_000_000, 3))
    x_dot = np.sin(x[:, :1]) - x * x[:, ::-1] * [1, 0, 2]

    def products(size: int, first: int) -> Array:
        block = np.empty((len(MIXED) + 3, len(x[first : first + size])))
        states, block[-3:] = x[first : first + size].T.copy(), x_dot[first : first + size].T
        for row, term in zip(block, MIXED.values(), strict=False):
            row[:] = term(*states)
        return block @ block.T

    def in_numpy(size: int) -> Array:
        with ThreadPoolExecutor(thread_count(None)) as pool:
            total = np.asarray(sum(pool.map(partial(products, size), range(0, len(x), size))))
        return numpy_fits.from_products(total, len(MIXED))

    fit = fs.SINDy(fs.TermLibrary(*MIXED), fs.STLSQ(0.05)).fit
    ours = best_time(partial(fit, x, x_dot=x_dot, feature_names=["x", "y", "z"]))
    with threadpool_limits(1):
        return ours, min(best_time(partial(in_numpy, size), 0.3) for size in (4096, 16384, 65536))


def fits(ours: Any, theirs: Any, rows: int, noise: float = 0.0) -> Seconds:
    x = lorenz(rows, 2).x
    x = x + noise * x.std(axis=0) * np.random.default_rng(0).standard_normal(x.shape)
    return best_time(partial(ours.fit, x, t=STEP)), best_time(partial(theirs.fit, x, t=STEP))


def optimizers(degree: int, ours: Any, theirs: Any) -> Seconds:
    differences = fs.FiniteDifference()
    return fits(
        model(fs, degree, ours, differentiation_method=differences), model(ps, degree, theirs), 100_000
    )


def weak_form() -> Seconds:
    rows, half_width = 100_000, 90  # windows lie a third of a half-width apart
    grid, windows = STEP * np.arange(rows), 3 * rows // half_width
    library = ps.WeakPDELibrary(
        ps.PolynomialLibrary(2), spatiotemporal_grid=grid, K=windows, H_xt=half_width * STEP
    )
    return fits(fs.WeakSINDy(half_width=half_width), ps.SINDy(feature_library=library), rows, 0.01)


FEATURES: dict[tuple[str, str], Callable[[], Seconds]] = {
    ("`simulate`, 10 s of Lorenz", "pysindy"): partial(simulation, "pysindy"),
    ("`simulate`, 10 s of Lorenz", "`odeint` on a Python function"): partial(simulation, "odeint"),
    ("`predict`, 10⁶ rows, 56 candidates", "pysindy"): prediction,
    ("20 mixed written terms, 10⁶ rows", "tuned NumPy"): mixed_terms,
    ("All defaults, 10⁶ clean rows, 56 terms", "fastsindy's `STLSQ` and `FiniteDifference`"): lambda: fits(
        model(fs, 5, fs.AutoSelect()), model(fs, 5, differentiation_method=fs.FiniteDifference()), 1_000_000
    ),
    ("`WeakSINDy`, 10⁵ rows, 3,333 windows", "pysindy"): weak_form,
    ("`Ensemble` of 100, 10⁵ rows, 20 terms", "pysindy"): lambda: optimizers(
        3, fs.Ensemble(fs.STLSQ(0.1)), ps.EnsembleOptimizer(ps.STLSQ(0.1), bagging=True, n_models=100)
    ),
    **{
        (f"`{name}`, 10⁵ rows, 56 terms", "pysindy"): partial(
            optimizers, 5, getattr(fs, name)(), getattr(ps, name)()
        )
        for name in ("SR3", "SSR", "FROLS")
    },
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the features whose names match it")
    pattern = parser.parse_args().pattern
    warnings.simplefilter("ignore")
    print("| Feature | fastsindy | Alternative | Ratio |\n|---|--:|---|--:|")
    for (feature, alternative), measure in FEATURES.items():
        if re.search(pattern, feature):
            own, other = measure()
            print(f"| {feature} | {own * 1e3:.3g} ms | {alternative} | {other / own:,.2f}× |", flush=True)
