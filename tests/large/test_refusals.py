"""Bad data in a file or on Dask gets the message that it gets in memory, with the true row."""

import numpy as np
import pytest

import fastsindy as fs
from systems import changed, oscillator

T = np.arange(2000) * 0.005
X = oscillator(T)
NOISY = X + 0.01 * np.random.default_rng(0).normal(size=X.shape)


CASES = [
    ({"x": changed(X, [1191, 1700], np.nan), "t": T}, "x holds NaN in row 1191"),
    ({"x": changed(NOISY, 1999, np.inf), "t": T}, "x holds infinity in row 1999"),
    ({"x": np.stack([X, X, changed(X, 794, np.nan)]), "t": T}, r"x\[2\] holds NaN in row 794"),
    ({"x": X, "x_dot": changed(X, 1500, np.nan)}, "x_dot holds NaN in row 1500"),
    ({"x": X, "t": T, "u": changed(T, 1222, np.nan)}, "u holds NaN in row 1222"),
    ({"x": X, "t": changed(T, 1833, np.nan)}, "t holds NaN in row 1833"),
    ({"x": X, "t": changed(T, 1833, T[1832])}, "repeats at row 1833"),
    ({"x": X, "t": changed(T, 1999, 0)}, "runs backwards at row 1999"),
    ({"x": X, "t": T[:-1]}, r"t must be a step or 2000 times.*\(1999,\)"),
    ({"x": X, "x_dot": X, "sample_weight": changed(T, 1900, -1)}, "must not be negative.*row 1900"),
    ({"x": X, "x_dot": X, "sample_weight": 0 * T}, "sample_weight is zero"),
    ({"x": changed(X, 1600, 1e200), "x_dot": X}, r"'x0\^2' overflows.*row 1600"),
    ({"x": X, "x_dot": X.T}, "x_dot may be transposed"),
    ({"x": X, "x_dot": X[:, :1]}, "x_dot has 1 columns"),
    ({"x": X[:2], "t": 0.1}, "needs at least 3 snapshots"),
    ({"x": X + 0j, "t": T}, "x is complex"),
    ({"x": np.stack([X, X]), "t": T, "u": T}, "2 trajectories, so u must be a list of 2"),
]


@pytest.mark.parametrize(("arguments", "message"), CASES, ids=[message for _, message in CASES])
def test_bad_data(arguments, message, store):
    model = fs.SINDy().fit(X, T)
    before = model._fit
    with pytest.raises(ValueError, match=message):
        model.fit(**{name: store(value) if np.ndim(value) else value for name, value in arguments.items()})
    assert model._fit is before


@pytest.mark.parametrize("method", [fs.SpectralDerivative(), fs.TotalVariation()], ids=repr)
def test_a_whole_series_method_is_refused(method, any_store):
    with pytest.raises(ValueError, match="needs the whole series at once"):
        fs.SINDy(differentiation_method=method).fit(any_store(X), T)


def test_nothing_left(store):
    with pytest.raises(ValueError, match="nothing is left"):
        fs.SINDy(nan_policy="omit").fit(store(X * np.nan), T)


@pytest.mark.parametrize(
    ("shape", "message"), [((0, 2), "no rows"), ((9, 0), "shape"), ((2, 3, 4, 5), "shape")]
)
def test_shapes_that_hold_no_snapshots(shape, message, stores):
    with pytest.raises(ValueError, match=message):
        fs.SINDy().fit(stores["dask"](np.ones(9)).sum() * np.ones(shape), 0.1)
