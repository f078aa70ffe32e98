"""Data as users hold it gives the fit of a clean array."""

import numpy as np
import pandas as pd
import pytest

import fastsindy as fs
from systems import OSCILLATOR, assert_same_model, oscillator

T = np.arange(1000) * 0.01
X = oscillator(T)
TRUTH = np.c_[np.zeros(2), OSCILLATOR, np.zeros((2, 3))]


def model(**settings):
    return fs.SINDy(optimizer=fs.STLSQ(), differentiation_method=fs.FiniteDifference(4), **settings)


CLEAN = model().fit(X, 0.01).coefficients()


def unaligned(array):
    records = np.zeros(array.shape, [("flag", "u1"), ("value", "f8")])
    records["value"] = array
    return records["value"]


STATES = {
    "nested list": X.tolist(),
    "tuples": tuple(map(tuple, X.tolist())),
    "data frame": pd.DataFrame(X),
    "nullable data frame": pd.DataFrame(X).astype("Float64"),
    "stack of one": X[None],
    "list of one": [X],
    "Fortran order": np.asfortranarray(X),
    "strided": np.repeat(np.repeat(X, 3, 0), 2, 1)[::3, ::2],
    "reversed": X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned(X),
    "big-endian": X.astype(">f8"),
    "long double": X.astype(np.longdouble),
    "objects": X.astype(object),
    "nothing masked": np.ma.array(X),
}
TIMES = {
    "array": T,
    "list": T.tolist(),
    "series": pd.Series(T, index=np.arange(1000) + 7),
    "column": T[:, None],
    "list of one": [T],
    "0-d": np.array(0.01),
    "accumulated": np.cumsum(np.full(1000, 0.01)),
    "since the epoch": T + 1.7e9,
    "float32": T.astype(np.float32),
}


def test_the_clean_fit_is_right():
    assert_same_model(CLEAN, TRUTH, 1e-7)


@pytest.mark.parametrize("form", STATES)
def test_states(form):
    assert_same_model(model().fit(STATES[form], 0.01).coefficients(), CLEAN, 1e-13)


@pytest.mark.parametrize("form", TIMES)
@pytest.mark.parametrize("x", [X, [X]], ids=["array", "list"])
def test_times(x, form):
    assert_same_model(model().fit(x, TIMES[form]).coefficients(), CLEAN, 5e-8)


@pytest.mark.parametrize("states", [1, 2, 3, 4, 5, 9])
@pytest.mark.parametrize("order", ["C", "F"])
def test_float32_is_widened_before_any_arithmetic(states, order):
    x, y = np.random.default_rng(0).normal(size=(2, 777, states)).astype(np.float32)
    dense = fs.SINDy(optimizer=fs.STLSQ(0), reduction="householder")
    found = dense.fit(np.asarray(x, order=order), x_dot=np.asarray(y, order=order)).coefficients()
    np.testing.assert_array_equal(found, dense.fit(x.astype(float), x_dot=y.astype(float)).coefficients())


def test_large_counts_do_not_overflow():
    counts = (80_000 * np.exp(-0.3 * T)).astype(np.int32)
    relative = fs.SINDy(optimizer=fs.STLSQ(0.2, relative=True), differentiation_method=fs.FiniteDifference())
    found = relative.fit(counts, 0.01).coefficients()
    np.testing.assert_array_equal(found, relative.fit(counts.astype(float), 0.01).coefficients())
    assert_same_model(found, [[0, -0.3, 0]], 1e-3)


def test_a_clocks_nanoseconds_keep_their_precision():
    ticks = np.cumsum(np.random.default_rng(0).integers(5, 15, 1000))
    found = model().fit(oscillator(ticks / 1000), ticks + 1_700_000_000_000_000_000).reselect(fs.STLSQ(1e-5))
    assert_same_model(found.coefficients(), TRUTH / 1000, 1e-6)


def test_data_frames_give_names_and_are_matched_by_them():
    frame = pd.DataFrame(X, columns=["a", "b"])
    slopes = pd.DataFrame(X @ OSCILLATOR.T, columns=["a", "b"])
    fitted = model().fit([frame, frame[["b", "a"]]], x_dot=[slopes[["b", "a"]], slopes])
    assert fitted.get_feature_names() == ["1", "a", "b", "a^2", "a b", "b^2"]
    assert_same_model(fitted.coefficients(), TRUTH, 1e-12)
    assert fitted.score(frame[["b", "a"]], 0.01) > 0.999999


def test_trajectories_with_their_own_steps_and_times():
    uneven = np.cumsum(np.random.default_rng(0).uniform(0.005, 0.035, 500))
    runs = [X, 0.5 * oscillator(T[:300] * 2), oscillator(uneven)]
    assert_same_model(model().fit(runs, [0.01, 0.02, uneven]).coefficients(), TRUTH, 1e-5)


def test_many_short_trajectories_share_blocks():
    stack = X.reshape(125, 8, 2)
    slopes = fs.FiniteDifference(4)(stack, 0.01).reshape(-1, 2)
    assert_same_model(
        model().fit(stack, T[:8]).coefficients(), model().fit(X, x_dot=slopes).coefficients(), 1e-11
    )


def test_rows_with_nan_are_omitted_on_request():
    x = X.copy()
    x[[100, 400, 401, 402], 0] = np.nan
    x[998, 1] = np.inf
    fitted = model(nan_policy="omit").fit(x, T)
    assert_same_model(fitted.coefficients(), TRUTH, 1e-7)
    assert fitted._fit.tally.omitted == 6  # the last row is left alone, with no neighbours


@pytest.mark.parametrize("deleted", [np.r_[300:500], np.r_[1:200], np.r_[300:500, 503:700], np.r_[10, 20:22]])
def test_gaps_in_time_do_not_bias_the_fit(deleted):
    kept = np.delete(np.arange(1000), deleted)
    assert_same_model(model().fit(X[kept], T[kept]).coefficients(), TRUTH, 1e-7)


def test_a_weight_counts_as_repeated_rows():
    rng = np.random.default_rng(0)
    weight, y = rng.integers(0, 4, 1000), rng.normal(size=(1000, 2))
    dense = fs.SINDy(optimizer=fs.STLSQ(0))
    repeated = dense.fit(np.repeat(X, weight, 0), x_dot=np.repeat(y, weight, 0)).coefficients()
    assert_same_model(dense.fit(X, x_dot=y, sample_weight=weight).coefficients(), repeated, 1e-10)


@pytest.mark.parametrize("columns", [["0", "1"], ["", " "], ["x", "1.5"]], ids=str)
def test_columns_that_would_read_as_coefficients_are_numbered(columns):
    model = fs.SINDy().fit(pd.DataFrame(X, columns=columns), T)
    assert model.equations() == ["-0.2 x0 + 2 x1", "-2 x0 - 0.2 x1"]


def test_a_name_that_holds_an_operator_is_bracketed_in_products():
    model = fs.SINDy(constraints=[fs.Fix("a", "(b-c)^2", 1)]).fit(pd.DataFrame(X, columns=["a", "b-c"]), T)
    assert model.get_feature_names() == ["1", "a", "b-c", "a^2", "a (b-c)", "(b-c)^2"]
    assert model.coefficients()[0, 5] == 1
