"""An everyday pysindy script runs after changing its import, with the same names and numbers."""

import subprocess
import sys

import numpy as np
import pytest

import fastsindy as fs
from systems import assert_same_model, lorenz, oscillator

ps = pytest.importorskip("pysindy")

T = np.arange(2000) * 0.002
UNEVEN = np.cumsum(np.random.default_rng(0).uniform(0.005, 0.015, 700))
DATA = {
    "step": lambda: {"x": lorenz(2000), "t": 0.002},
    "times": lambda: {"x": lorenz(2000), "t": T},
    "uneven": lambda: {"x": oscillator(UNEVEN), "t": UNEVEN},
    "trajectories": lambda: {"x": [lorenz(2000)[:900], lorenz(2000)[900:]], "t": [T[:900], T[900:]]},
    "inputs": lambda: {"x": lorenz(2000), "t": T, "u": np.sin(9 * T)[:, None]},
}
LIBRARIES = {
    "polynomial": lambda package: package.PolynomialLibrary(degree=2),
    "no bias": lambda package: package.PolynomialLibrary(degree=2, include_bias=False, interaction_only=True),
    "with waves": lambda package: package.PolynomialLibrary(1) + package.FourierLibrary(n_frequencies=2),
}


@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("kind", DATA)
def test_the_same_names_and_numbers(kind, library, order):
    data = DATA[kind]()
    ours, theirs = (
        package.SINDy(
            optimizer=package.STLSQ(threshold=0.1, alpha=0),
            feature_library=LIBRARIES[library](package),
            differentiation_method=package.FiniteDifference(order=order),
        ).fit(**data)
        for package in (fs, ps)
    )
    assert ours.get_feature_names() == theirs.get_feature_names()
    assert_same_model(ours.coefficients(), theirs.coefficients(), 1e-6)
    assert ours.score(**data) == pytest.approx(theirs.score(**data), abs=1e-8)
    found, expected = (np.vstack(model.predict(data["x"], u=data.get("u"))) for model in (ours, theirs))
    np.testing.assert_allclose(found, expected, atol=1e-6 * np.abs(expected).max())


def test_a_whole_script(capsys):
    def script(package):
        model = package.SINDy(
            differentiation_method=package.FiniteDifference(order=2),
            feature_library=package.PolynomialLibrary(degree=3),
            optimizer=package.STLSQ(threshold=0.2, alpha=0, max_iter=20),
        )
        model.fit(lorenz(2000), t=T, feature_names=["x", "y", "z"])
        model.print(precision=3)
        assert "x y" in capsys.readouterr().out
        return model.simulate(lorenz(2000)[0], T[:50])

    np.testing.assert_allclose(script(fs), script(ps), atol=1e-5)


def test_importing_loads_nothing_heavy():
    script = "import sys, fastsindy; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"scipy", "sklearn", "pandas", "sympy", "matplotlib", "dask", "tqdm", "h5py", "zarr"} & set(
        loaded
    )
