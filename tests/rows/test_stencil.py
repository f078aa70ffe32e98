import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial
from scipy.signal import savgol_filter

import fastsindy as fs
from fastsindy.data.recording import read_recording
from fastsindy.derivatives.base import Stencil


def apply(stencil, x, t, derivative):
    return stencil.differentiate(read_recording(x, t).segments[0], derivative, 2)[:, 0]


@given(st.integers(1, 6), st.integers(0, 1200), st.booleans(), st.integers(1, 2), st.integers(0, 2**32))
def test_differences_are_exact_on_polynomials_of_their_order(half, extra_rows, even, derivative, seed):
    rng = np.random.default_rng(seed)
    steps = np.ones(2 * half + 1 + extra_rows) if even else rng.uniform(0.5, 1.5, 2 * half + 1 + extra_rows)
    t = np.cumsum(steps) / steps.sum()
    polynomial = Polynomial(rng.normal(size=2 * half + 1))
    found = apply(Stencil(half, 2 * half), polynomial(t), t, derivative)
    rounding = 1e-13 * 4**half * len(t) ** derivative
    np.testing.assert_allclose(found, polynomial.deriv(derivative)(t), atol=rounding)


@pytest.mark.parametrize("even", [True, False])
def test_second_order_is_numpys_gradient(even):
    rng = np.random.default_rng(0)
    t = np.arange(70_001) * 0.5 if even else np.cumsum(rng.uniform(0.5, 1.5, 70_001))
    x = rng.normal(size=(len(t), 3))
    np.testing.assert_allclose(
        fs.FiniteDifference()(x, t), np.gradient(x, t, axis=0, edge_order=2), atol=1e-12
    )


@pytest.mark.parametrize(("half", "degree", "derivative"), [(3, 2, 1), (10, 4, 2), (30, 5, 1)])
def test_smoothing_is_savitzky_golay(half, degree, derivative):
    x = np.random.default_rng(1).normal(size=1100)
    expected = savgol_filter(x, 2 * half + 1, degree, deriv=derivative, delta=0.1)
    np.testing.assert_allclose(apply(Stencil(half, degree), x, 0.1, derivative), expected, atol=1e-8)


def test_smoothing_on_uneven_time_is_the_local_least_squares_fit():
    rng = np.random.default_rng(2)
    t, x = np.cumsum(rng.uniform(0.5, 1.5, 40)), rng.normal(size=40)
    starts = np.clip(np.arange(40) - 5, 0, 29)
    fits = [Polynomial.fit(t[s : s + 11], x[s : s + 11], 3) for s in starts]
    expected = [fit.deriv()(time) for fit, time in zip(fits, t, strict=True)]
    np.testing.assert_allclose(apply(Stencil(5, 3), x, t, 1), expected, atol=1e-12)


def test_integer_samples_are_not_truncated():
    derivative = fs.FiniteDifference()(np.array([0, 1, 1, 2, 2, 3, 3, 4]), 1)
    np.testing.assert_allclose(derivative[1:-1], 0.5, rtol=1e-15)


def test_the_result_is_shaped_like_the_input():
    stack = np.arange(60.0).reshape(2, 10, 3)
    np.testing.assert_allclose(fs.FiniteDifference()(stack, 0.5), np.full((2, 10, 3), 6.0))
    first, second = fs.FiniteDifference()([stack[0, :, 0], stack[1, :4, 0]], [1, 3])
    np.testing.assert_allclose(first, np.full(10, 3.0))
    np.testing.assert_allclose(second, np.ones(4))


def test_no_stencil_reaches_across_a_gap():
    t = np.r_[np.arange(50), 500 + np.arange(50)] * 0.01
    np.testing.assert_allclose(fs.FiniteDifference(6)(np.sin(5 * t), t), 5 * np.cos(5 * t), atol=1e-7)


@pytest.mark.parametrize(
    ("order", "rows", "message"),
    [
        (3, 50, "must be even"),
        (0, 50, "order"),
        (2.5, 50, "order"),
        (10**9, 50, "to 64"),
        (4, 4, "at least 5"),
    ],
)
def test_bad_settings_are_refused(order, rows, message):
    with pytest.raises(ValueError, match=message):
        fs.FiniteDifference(order)(np.ones(rows), 1.0)
