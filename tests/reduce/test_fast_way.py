"""The fast way must give the safe way's answer, or hand over to it."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastsindy as fs
from fastsindy.reduce.reduce import Reduction
from systems import assert_same_model, lorenz, lorenz_coefficients, lorenz_field, monomials


def both_ways(x, x_dot, degree, optimizer):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fs.DependentTermsWarning)
        return [
            fs.SINDy(fs.PolynomialLibrary(degree), optimizer, reduction=way).fit(x, x_dot=x_dot)
            for way in ("auto", "householder")
        ]


def hostile_states(kind, severity, rng):
    x = rng.normal(size=(12_007, 3))
    if kind == "twins":
        x[:, 1] = x[:, 0] + 10 ** (-3 * severity) * x[:, 1]
    elif kind == "offset":
        x += 293**severity
    elif kind == "drift":
        x += np.linspace(0, 300**severity, len(x))[:, None]
    elif kind == "outlier":
        x[-2] *= 10 ** (4 * severity)
    return x


@settings(max_examples=150)
@given(
    st.sampled_from(["twins", "offset", "drift", "outlier", "plain"]),
    st.sampled_from(np.linspace(0, 1, 11).tolist()),
    st.integers(2, 3),
    st.sampled_from([0, 1e-6, 1e-2]),
    st.sampled_from([None, -1e-9, 1e-9]),
    st.integers(0, 2**32),
)
def test_the_ways_agree_on_hostile_data(kind, severity, degree, noise, margin, seed):
    rng = np.random.default_rng(seed)
    x = hostile_states(kind, severity, rng)
    theta = monomials(x, degree)
    truth = rng.uniform(0.2, 3, (3, theta.shape[1])) * (rng.random((3, theta.shape[1])) < 0.25)
    if margin is not None:
        truth[0, 4] = 0.05 + margin
    x_dot = theta @ truth.T + noise * rng.normal(size=x.shape)
    fast, safe = both_ways(x, x_dot, degree, fs.STLSQ(0.05))
    assert_same_model(fast.coefficients(), safe.coefficients())


def test_lorenz_at_56_terms_takes_the_fast_way():
    x = lorenz(50_000)
    fast, safe = both_ways(x, lorenz_field(x), 5, fs.STLSQ(0.05))
    assert not fast._fit.factor.is_exact
    assert safe._fit.factor.is_exact
    assert_same_model(fast.coefficients(), lorenz_coefficients(5), 1e-11)


def test_a_sample_spares_hard_data_the_fast_pass(monkeypatch):
    x = np.random.default_rng(0).normal(size=(100_000, 3))
    x[:, 1] = x[:, 0] + 0.003 * x[:, 1]
    truth = np.zeros((3, 20))
    truth[:, [10, 11, 13, 16]] = 1, 1, 3, -2
    monkeypatch.setattr(Reduction, "by_moments", lambda *_: pytest.fail("summed every row in vain"))
    model, _ = both_ways(x, monomials(x, 3) @ truth.T, 3, fs.STLSQ(0.05))
    assert_same_model(model.coefficients(), truth, 1e-6)


def test_reselect_is_right_or_refuses():
    x = lorenz(50_000)
    x_dot = lorenz_field(x) + np.random.default_rng(0).normal(size=x.shape) * 1e-3
    fast, safe = both_ways(x, x_dot, 5, fs.STLSQ(0.5))
    assert not fast._fit.factor.is_exact
    assert_same_model(
        fast.reselect(fs.STLSQ(0.7)).coefficients(), safe.reselect(fs.STLSQ(0.7)).coefficients()
    )
    with pytest.raises(fs.CoarseFactorError, match="reduction='householder'"):
        fast.reselect(fs.STLSQ(0))
    assert np.count_nonzero(safe.reselect(fs.STLSQ(0)).coefficients()) == 3 * 56
