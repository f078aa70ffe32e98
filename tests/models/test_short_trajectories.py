"""Defaults on data that comes in short pieces."""

import numpy as np
import pytest

import fastsindy as fs
from systems import OSCILLATOR, assert_same_model, lorenz, lorenz_coefficients, noisy, oscillator

LINEAR = fs.PolynomialLibrary(1, include_bias=False)


def pieces(x, lengths):
    starts = np.random.default_rng(0).integers(0, len(x) - max(lengths), len(lengths))
    return [x[start : start + length] for start, length in zip(starts, lengths, strict=True)]


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("level", [0, 0.01])
@pytest.mark.parametrize("length", [5, 6, 7, 9, 12, 15, 17, 19, 40])
def test_scaled_copies_of_one_trajectory(length, level, order):
    scales = np.random.default_rng(1).uniform(0.5, 2, (500, 1, 1))
    x = noisy(scales * oscillator(0.2 * np.arange(length)), level)[..., : 3 - order]
    found = fs.SINDy(LINEAR, fs.STLSQ(0), order=order).fit(x, 0.2).coefficients()
    expected = OSCILLATOR if order == 1 else [[-4.04, -0.4]]
    np.testing.assert_allclose(found, expected, atol=0.25 if length == 5 else 0.02)


@pytest.mark.parametrize("level", [0, 0.01])
@pytest.mark.parametrize("stride", [1, 4])
@pytest.mark.parametrize(
    "lengths",
    [[8] * 500, [1000, 1000, 3], [1000] + [4] * 400, [1000] + [8] * 200, list(range(5, 41)) * 5],
    ids=["short", "one stub", "many stubs", "long and short", "every length"],
)
def test_mixed_lengths(lengths, stride, level):
    x = pieces(noisy(lorenz(12_000, 0.01)[::stride], level), lengths)
    model = fs.SINDy(fs.PolynomialLibrary(3)).fit(x, 0.01 * stride)
    assert_same_model(model.coefficients(), lorenz_coefficients(3), rtol=0.1)


def test_a_record_riddled_with_nans():
    x = noisy(lorenz(4000, 0.01), 0.01)
    x[np.random.default_rng(1).random(len(x)) < 0.15] = np.nan
    model = fs.SINDy(nan_policy="omit").fit(x, 0.01)
    assert_same_model(model.coefficients(), lorenz_coefficients(2), rtol=0.1)


def test_a_stub_does_not_narrow_the_velocities_of_the_rest():
    x = noisy(oscillator(0.1 * np.arange(200))[:, 0], 1e-3)
    model = fs.SINDy(LINEAR, order=2).fit([x[:, None], x[:3, None]], 0.1)
    assert_same_model(model.coefficients(), [[-4.04, -0.4]], rtol=3e-3)


def test_finely_sampled_bursts_of_a_second_order_system():
    phases = np.random.default_rng(0).uniform(0, np.pi, 300)
    x = noisy(np.stack([oscillator(phase + 0.02 * np.arange(24))[:, :1] for phase in phases]), 0.04)
    assert_same_model(
        fs.SINDy(LINEAR, fs.STLSQ(0), order=2).fit(x, 0.02).coefficients(), [[-4.04, -0.4]], 0.3
    )
