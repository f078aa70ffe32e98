import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import fastsindy as fs
from systems import model_of, monomials

FORCED = {"x": {"y": -2, "u": 1}, "y": {"log(x)": 3, "cos(t)": 0.5}}
X = np.random.default_rng(0).uniform(0.5, 2, (600, 2))
U, T = np.linspace(-1, 1, 600), 0.1 * np.arange(600)
EXPECTED = np.column_stack([U - 2 * X[:, 1], 3 * np.log(X[:, 0]) + 0.5 * np.cos(T)])


@given(
    st.integers(1, 6), st.sampled_from([1, 7, 256, 513, 70_001]), st.sampled_from("CF"), st.sampled_from("fd")
)
def test_predict_is_theta_times_the_coefficients(states, rows, layout, dtype):
    rng = np.random.default_rng(states)
    model = fs.SINDy(optimizer=fs.STLSQ(0.03)).fit(
        rng.normal(size=(99, states)), x_dot=rng.normal(size=(99, states))
    )
    x = np.asarray(rng.normal(size=(rows, states)), dtype, order=layout)
    np.testing.assert_allclose(
        model.predict(x), monomials(x.astype(float), 2) @ model.coefficients().T, atol=1e-13
    )


def test_every_form_of_data():
    model = model_of(FORCED, ["u"])
    frame = pd.DataFrame({"y": X[:, 1], "x": X[:, 0]})
    for found in (
        model.predict(X, U, T),
        model.predict(X.tolist(), list(U), 0.1),
        model.predict(frame, pd.Series(U), T),
        model.predict(X[::-1], U[::-1], T[::-1])[::-1],
        np.vstack(model.predict([X[:100], X[100:]], [U[:100], U[100:]], [T[:100], T[100:]])),
        model.predict(X.reshape(3, 200, 2), U.reshape(3, 200), T.reshape(3, 200)).reshape(600, 2),
    ):
        np.testing.assert_allclose(found, EXPECTED, atol=1e-13)
    np.testing.assert_allclose(model.predict(X[5], U[5], T[5]), EXPECTED[5])
    assert model.predict(X[:0], U[:0], T[:0]).shape == (0, 2)


@pytest.mark.parametrize(
    ("x", "u", "t", "message"),
    [
        (X, None, T, "u is missing"),
        (X, U, None, "t is missing"),
        (X, U[1:], T, "u must have 600 rows"),
        (X.T, U, T, "transposed"),
        (np.where(np.arange(600)[:, None] == 300, np.nan, X), U, T, "x holds NaN in row 300"),
        (
            np.where(np.arange(600)[:, None] > 411, -X, X),
            U,
            T,
            r"row 412 of x, the term 'log\(x\)' is outside",
        ),
    ],
)
def test_bad_data_is_named(x, u, t, message):
    with pytest.raises(ValueError, match=message):
        model_of(FORCED, ["u"]).predict(x, u, t)


def test_omitted_rows_come_back_as_nan():
    found = model_of(FORCED, ["u"], nan_policy="omit").predict(
        [[np.nan, np.nan], X[1].tolist()], U[:2], T[:2]
    )
    np.testing.assert_allclose(found, [[np.nan, np.nan], EXPECTED[1]])


def test_second_order_conventions():
    model = model_of({"q": {"q": -4, "q_t": -0.5}}, order=2)
    np.testing.assert_allclose(model.predict([[1.0, 2.0]]), [[-5]])
    np.testing.assert_allclose(model.rhs(0, [1, 2]), [2, -5])
    assert r"\ddot{q} &= -4\, q - 0.5\, q_{t}" in model._repr_latex_()
    assert fs.SINDy()._repr_latex_() is None


def test_rhs_serves_solve_ivp():
    model = model_of({"x": {"x": -1, "u": 1}}, ["u"])
    solution = solve_ivp(model.rhs, (0, 2), [0.0], args=(np.exp,), rtol=1e-10, atol=1e-12)
    assert solution.y[0, -1] == pytest.approx(np.sinh(2), rel=1e-8)


def test_a_new_fit_gives_new_predictions():
    model = fs.SINDy(optimizer=fs.STLSQ())
    for rate in (2, -3):
        np.testing.assert_allclose(model.fit(X, x_dot=rate * X).predict(X), rate * X)
    assert not model.reselect(fs.STLSQ(100)).predict(X).any()
