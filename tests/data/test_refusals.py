"""What the messages say about bad input, and that a refused call changes nothing."""

import numpy as np
import pandas as pd
import pytest

import fastsindy as fs
from systems import changed, lorenz, oscillator

T = np.arange(1000) * 0.01
X = oscillator(T)


CASES = [
    ({"x": changed(X, [100, 400], np.nan), "t": T}, "x holds NaN in row 100"),
    ({"x": changed(X, (999, 1), np.inf), "t": 0.01}, "x holds infinity in row 999"),
    ({"x": [X, changed(X, 7, np.nan)], "t": 0.01}, r"x\[1\] holds NaN in row 7"),
    ({"x": X, "x_dot": changed(X, 5, np.nan)}, "x_dot holds NaN in row 5"),
    ({"x": X, "t": T, "u": changed(T, 9, np.nan)}, "u holds NaN in row 9"),
    ({"x": X, "t": changed(T, 3, np.nan)}, "t holds NaN in row 3"),
    ({"x": pd.DataFrame(changed(X, 2, np.nan)).astype("Float64"), "t": T}, "x holds NaN in row 2"),
    ({"x": [X, X], "t": [T]}, "2 trajectories, so t must be a list of 2"),
    ({"x": [X, X], "t": 0.01, "u": T}, "2 trajectories, so u must be a list of 2"),
    ({"x": [X, X[:, :1]], "t": 0.01}, r"x\[1\] has 1 columns"),
    ({"x": [X, X[:2]], "t": 0.01}, r"x\[1\] has 2"),
    ({"x": lorenz(40).T, "t": T[:40]}, "transposed"),
    ({"x": lorenz(40).T, "t": 0.01}, "transposed"),
    ({"x": X.T, "t": 0.01}, "limit.*transposed"),
    ({"x": X, "t": T[:-1]}, "t must be a step or 1000 times"),
    ({"x": X, "t": changed(T, 11, T[10])}, "repeats at row 11"),
    ({"x": X, "t": T[::-1]}, "runs backwards at row 1"),
    ({"x": X, "t": (T + 1.7e9).astype(np.float32)}, "float64"),
    ({"x": X, "t": 0}, "must be positive"),
    ({"x": X, "t": pd.date_range("2020", periods=1000)}, "unit is ambiguous"),
    ({"x": X}, "t is missing"),
    ({"x": iter([X, X]), "t": 0.01}, r"pass list\(x\) for trajectories"),
    ({"x": list(X), "t": 0.01}, r"if these are snapshots, pass np.array\(x\)"),
    ({"x": X, "t": T, "feature_names": ["0", "1"]}, "must be a list of names"),
    ({"x": pd.DataFrame(X, columns=["a", "b"]), "t": T, "feature_names": ["b", "a"]}, "index the frame"),
    ({"x": X, "x_dot": X[:, :1]}, "x_dot has 1 columns"),
    ({"x": X, "x_dot": X.T}, "x_dot may be transposed"),
    ({"x": X, "t": T, "x_next": X}, "DiscreteSINDy"),
    ({"x": X, "t": T, "u": np.sin}, "u must hold samples"),
    ({"x": X[:5], "x_dot": X[:5]}, "5 snapshots to fit, fewer than the library's 6 terms"),
    ({"x": X[:0], "t": 0.01}, "no rows"),
    ({"x": [], "t": 0.01}, "no rows"),
    ({"x": None, "t": 0.01}, "x must hold real numbers"),
    ({"x": X + 0j, "t": T}, "x is complex"),
    ({"x": np.ma.masked_greater(X, 1), "t": T}, "x has masked values"),
    ({"x": X.astype(str), "t": T}, "x must hold numbers"),
    ({"x": [[1, 2], [3]], "t": 1}, "not a rectangular array"),
    ({"x": X * 1e160, "x_dot": X}, r"'x0\^2' overflows.*row 0"),
    ({"x": X, "x_dot": X, "sample_weight": changed(T, 4, -1)}, "sample_weight must not be negative.*row 4"),
    ({"x": X, "x_dot": X, "sample_weight": 0 * T}, "sample_weight is zero"),
    ({"x": X, "t": T, "feature_names": ["a"]}, "feature_names has 1 names"),
    ({"x": X, "t": T, "feature_names": ["a", "a"]}, "named 'a'"),
]


@pytest.mark.parametrize(("arguments", "message"), CASES, ids=[message for _, message in CASES])
@pytest.mark.parametrize("method", [None, fs.FiniteDifference()], ids=["default", "differences"])
def test_bad_data(arguments, message, method):
    model = fs.SINDy(differentiation_method=method).fit(X, T)
    before = model.coefficients()
    with pytest.raises(ValueError, match=message):
        model.fit(**arguments)
    np.testing.assert_array_equal(model.coefficients(), before)


@pytest.mark.parametrize(
    "setting",
    [{"n_jobs": 0}, {"n_jobs": 1.5}, {"nan_policy": "drop"}, {"order": 3}, {"reduction": "qr"}],
    ids=str,
)
def test_bad_settings(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        fs.SINDy(**setting).fit(X, T)


def test_parts_the_wrong_way_round():
    with pytest.raises(TypeError, match="wrong way round"):
        fs.SINDy(fs.STLSQ(), fs.PolynomialLibrary())


def test_a_term_outside_its_domain_is_named_with_its_row():
    row = np.argmax(X[:, 0] < 0)
    with pytest.raises(ValueError, match=rf"'sqrt\(x0\)' is undefined in row {row} of x"):
        fs.SINDy(fs.TermLibrary("x1", "sqrt(x0)")).fit(X, T)


def test_an_unfitted_model_says_so():
    with pytest.raises(fs.NotFittedError, match="call fit"):
        fs.SINDy().coefficients()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.print(3), "lhs must hold 2 names"),
        (lambda model: model.rhs(None, X[0]), "t must be one number"),
        (lambda model: model.set_params(order=2).score(X, T), "order is 2, but was 1"),
        (lambda model: model.set_params(order=2).partial_fit(X, T), "order is 2, but was 1"),
    ],
)
def test_bad_calls_on_a_fitted_model(call, message):
    with pytest.raises(ValueError, match=message):
        call(fs.SINDy().fit(X, T))
