"""The smoothed, spectral and total-variation derivatives."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear
from scipy.signal import savgol_filter

import fastsindy as fs
from systems import (
    OSCILLATOR,
    assert_same_model,
    lorenz,
    lorenz_coefficients,
    lorenz_field,
    monomials,
    noisy,
    oscillator,
)

METHODS = [fs.SmoothedFiniteDifference(), fs.SpectralDerivative(), fs.TotalVariation()]
UNEVEN = np.random.default_rng(0).uniform(0.005, 0.035, 500).cumsum()


@pytest.mark.parametrize(("window", "degree"), [(5, 2), (11, 3), (31, 6)])
def test_a_given_window_matches_scipy(window, degree):
    x = np.random.default_rng(0).normal(size=(80, 2))
    method = fs.SmoothedFiniteDifference({"window_length": window, "polyorder": degree})
    np.testing.assert_allclose(method(x, 0.5), savgol_filter(x, window, degree, 1, 0.5, axis=0), atol=1e-7)


@pytest.mark.parametrize("level", [1e-4, 0.01, 0.1])
@pytest.mark.parametrize("step", [0.001, 0.01])
def test_the_chosen_window_is_near_the_best(level, step):
    x, slope = noisy(lorenz(8000, step), level), lorenz_field(lorenz(8000, step))
    errors = [np.std(savgol_filter(x, 2**k + 1, 4, 1, step, axis=0) - slope) for k in range(3, 11)]
    assert np.std(fs.SmoothedFiniteDifference()(x, step) - slope) < 2.5 * min(errors)


@pytest.mark.parametrize("samples", [16, 17, 200])
def test_the_spectral_derivative_of_a_periodic_signal_is_exact(samples):
    t = np.linspace(0, 2 * np.pi, samples, endpoint=False)
    found = fs.SpectralDerivative()(np.sin(t) + np.cos(5 * t), t)
    np.testing.assert_allclose(found, np.cos(t) - 5 * np.sin(5 * t), atol=1e-11)


def test_the_spectral_derivative_does_not_ring_on_other_signals():
    x = oscillator(0.01 * np.arange(1000))
    np.testing.assert_allclose(fs.SpectralDerivative()(x, 0.01), x @ OSCILLATOR.T, atol=1e-8)


@given(st.integers(3, 40), st.floats(-4, 2), st.integers(0, 99))
def test_total_variation_solves_its_problem(samples, log_alpha, seed):
    rng = np.random.default_rng(seed)
    t, x, alpha = rng.uniform(0.5, 1.5, samples).cumsum(), rng.normal(size=samples), 10**log_alpha
    jumps = np.diff(np.diff(np.eye(samples), axis=0) / np.diff(t)[:, None], axis=0)
    bound = alpha / np.diff(t).mean()
    trend = x - jumps.T @ lsq_linear(jumps.T, x, (-bound, bound), "bvls", tol=1e-14, max_iter=999).x
    np.testing.assert_allclose(fs.TotalVariation(alpha)(x, t), np.gradient(trend, t, edge_order=2), atol=1e-3)


@pytest.mark.parametrize("samples", [1000, 50_000])
def test_total_variation_finds_the_step_in_a_noisy_kink(samples):
    t = np.linspace(0, 1, samples)
    x = np.abs(t - 0.5) + 0.03 * np.random.default_rng(0).normal(size=samples)
    away = np.abs(t - 0.5) > 0.05
    np.testing.assert_allclose(fs.TotalVariation()(x, t)[away], np.sign(t - 0.5)[away], atol=0.08)


def test_a_huge_alpha_gives_the_slope_of_the_best_line():
    x = np.random.default_rng(0).normal(size=20_000).cumsum()
    slope = np.polyfit(np.arange(len(x)), x, 1)[0]
    np.testing.assert_allclose(fs.TotalVariation(1e300)(x, 1), slope, rtol=1e-4)


@pytest.mark.parametrize("method", [None, fs.SmoothedFiniteDifference(), fs.TotalVariation()], ids=repr)
def test_uneven_time(method):
    model = fs.SINDy(fs.PolynomialLibrary(1), differentiation_method=method).fit(oscillator(UNEVEN), UNEVEN)
    assert_same_model(model.coefficients(), np.c_[[0, 0], OSCILLATOR], rtol=2e-3)


@pytest.mark.parametrize("method", METHODS, ids=repr)
def test_second_order_models(method):
    model = fs.SINDy(order=2, differentiation_method=method).fit(
        oscillator(0.005 * np.arange(2000))[:, 0], 0.005
    )
    assert_same_model(model.coefficients(), [[0, -4.04, -0.4, 0, 0, 0]], rtol=5e-3)


@pytest.mark.parametrize("method", METHODS, ids=repr)
def test_units_and_constants(method):
    x = noisy(np.sin(0.05 * np.arange(300)), 0.01)
    found = method(np.c_[x * 1e150, np.full(300, 0.1)], 1e-3)
    np.testing.assert_allclose(found[:, 0] / 1e153, method(x, 1), atol=1e-6)
    np.testing.assert_allclose(found[:, 1], 0, atol=1e-10)


@pytest.mark.parametrize(
    ("method", "t", "message"),
    [
        (fs.SpectralDerivative(), UNEVEN, "uneven"),
        (fs.SpectralDerivative(), UNEVEN[:5], "at least 8"),
        (fs.TotalVariation(), UNEVEN[:2], "at least 3"),
        (fs.TotalVariation(-1), UNEVEN, "alpha"),
        (fs.SmoothedFiniteDifference(), UNEVEN[:2], "at least 3"),
        (fs.SmoothedFiniteDifference({"window_length": 10}), UNEVEN, "odd"),
        (fs.SmoothedFiniteDifference({"window_length": 5, "polyorder": 5}), UNEVEN, "polyorder"),
        (fs.SmoothedFiniteDifference({"mode": 1}), UNEVEN, "smoother_kws"),
    ],
)
def test_refusals(method, t, message):
    with pytest.raises(ValueError, match=message):
        method(np.sin(t), t)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("step", [0.01, 0.002])
@pytest.mark.parametrize("method", [fs.SmoothedFiniteDifference(), fs.TotalVariation()], ids=repr)
def test_smoothing_finds_the_terms_of_noisy_chaos(method, step, seed):
    model = fs.SINDy(differentiation_method=method).fit(noisy(lorenz(2000, step), 0.05, seed), step)
    np.testing.assert_array_equal(model.coefficients() != 0, lorenz_coefficients(2) != 0)


def test_a_smoothed_fit_is_that_of_savitzky_golay_states():
    x = noisy(lorenz(600, 0.01), 0.05)
    weight = np.pad(np.ones(580), 10)
    states, slopes = (savgol_filter(x, 15, 4, deriv=k, delta=0.01, axis=0)[10:-10] for k in (0, 1))
    method = fs.SmoothedFiniteDifference({"window_length": 15, "polyorder": 4})
    model = fs.SINDy(optimizer=fs.STLSQ(0), differentiation_method=method).fit(x, 0.01, sample_weight=weight)
    expected = np.linalg.lstsq(monomials(states, 2), slopes, rcond=None)[0].T
    np.testing.assert_allclose(model.coefficients(), expected, atol=1e-7)


def test_the_spectral_derivative_treats_each_state_on_its_own():
    t = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    found = fs.SpectralDerivative()(np.c_[np.sin(100 * t), t**2], t)
    np.testing.assert_allclose(found, np.c_[100 * np.cos(100 * t), 2 * t], atol=1e-6)  # extrapolated rounding
