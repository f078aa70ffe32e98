import numpy as np
import pytest

import fastsindy as fs
from systems import OSCILLATOR, assert_same_model, integrate, lorenz, lorenz_coefficients, noisy, oscillator

T = 0.01 * np.arange(1000)
TRUTH = np.c_[[0, 0], OSCILLATOR, np.zeros((2, 3))]
EITHER = pytest.mark.parametrize("kind", [fs.SINDy, fs.WeakSINDy])


@pytest.mark.parametrize("optimizer", [None, fs.STLSQ(0.1), fs.Ensemble(fs.AutoSelect(), 10, 0)], ids=repr)
@pytest.mark.parametrize(("level", "rtol"), [(0, 1e-7), (0.02, 0.05)])
def test_trajectories_of_different_lengths_and_steps(optimizer, level, rtol):
    runs = [noisy(oscillator(T), level), noisy(oscillator(1 + 0.03 * np.arange(250)), level, seed=1)]
    assert_same_model(fs.WeakSINDy(optimizer=optimizer).fit(runs, [0.01, 0.03]).coefficients(), TRUTH, rtol)


def test_it_predicts_simulates_and_saves(tmp_path):
    x = oscillator(T)
    fs.WeakSINDy().fit(noisy(x, 1e-4), T).save(tmp_path / "model.json")
    model = fs.load(tmp_path / "model.json").partial_fit(x, T)
    np.testing.assert_allclose(model.predict(x), x @ OSCILLATOR.T, atol=1e-3)
    np.testing.assert_allclose(model.simulate(x[0], T), x, atol=1e-3)
    assert model.score(x, T) == pytest.approx(1)


@pytest.mark.parametrize(("level", "rtol"), [(0, 1e-7), (0.02, 0.08)])
@pytest.mark.parametrize(
    "t",
    [np.random.default_rng(0).uniform(0.005, 0.035, 500).cumsum(), np.delete(T, slice(300, 500))],
    ids=["uneven", "gap"],
)
def test_irregular_time(t, level, rtol):
    assert_same_model(fs.WeakSINDy().fit(noisy(oscillator(t), level), t).coefficients(), TRUTH, rtol)


@EITHER
def test_rows_with_nan_are_left_out(kind):
    x = noisy(oscillator(T), 0.005)
    x[[100, 103, 400, 401, 402]] = np.nan
    assert_same_model(kind(nan_policy="omit").fit(x, 0.01).coefficients(), TRUTH, 0.02)
    with pytest.raises(ValueError, match="100"):
        kind().fit(x, 0.01)


@EITHER
@pytest.mark.parametrize("spoilt", [slice(300, 400), slice(None, None, 7)], ids=["block", "scattered"])
@pytest.mark.parametrize("level", [0, 0.005])
def test_samples_of_weight_zero_have_no_effect(kind, spoilt, level):
    x, weight = noisy(oscillator(T), level), np.ones(len(T))
    x[spoilt], weight[spoilt] = 1e3 * np.random.default_rng(1).normal(size=x[spoilt].shape), 0
    assert_same_model(kind().fit(x, 0.01, sample_weight=weight).coefficients(), TRUTH, 0.02)


def test_weights_that_thin_clean_data_out():
    model = fs.SINDy().fit(oscillator(T), 0.01, sample_weight=np.arange(1000) % 50 == 0)
    assert_same_model(model.coefficients(), TRUTH)


@EITHER
def test_many_short_trajectories(kind):
    runs = [
        noisy((1 + k % 5) * oscillator(0.4 * k % 3.1 + 0.05 * np.arange(12)), 0.002, seed=k)
        for k in range(60)
    ]
    assert_same_model(kind().fit(runs, 0.05).coefficients(), TRUTH, 0.03)


@EITHER
def test_inputs_and_time(kind):
    u = np.sin(3 * T)
    x = integrate(lambda z: [-2 * z[0] + np.sin(3 * z[1]) + 0.5 * np.cos(z[1]), 1], [1, 0], T)[:, 0]
    library = fs.PolynomialLibrary(2) + fs.TermLibrary("cos(t)")
    assert_same_model(
        kind(library).fit(noisy(x, 0.01), T, u=u).coefficients(), [[0, -2, 1, 0, 0, 0, 0.5]], 0.02
    )


def test_a_white_input_is_signal():
    u = np.random.default_rng(0).normal(size=5000)
    x = np.convolve(u, 0.01 * np.r_[0.5, np.exp(-2 * T[1:])])[: len(u)]
    assert_same_model(
        fs.SINDy().fit(noisy(x, 0.02, seed=1), 0.01, u=u).coefficients(), [[0, -2, 1, 0, 0, 0]], 0.03
    )


@EITHER
@pytest.mark.parametrize(("level", "rtol"), [(0, 1e-6), (0.01, 0.03)])
def test_second_order_from_positions(kind, level, rtol):
    q = integrate(lambda z: [z[1], -0.3 * z[1] - 4 * z[0] - z[0] ** 3], [1.5, 0], 0.01 * np.arange(2000))[
        :, 0
    ]
    model = kind(fs.PolynomialLibrary(3), order=2).fit(noisy(q, level), 0.01)
    assert_same_model(model.coefficients(), [[0, -4, -0.3, 0, 0, 0, -1, 0, 0, 0]], rtol)


def test_ten_samples_are_enough():
    assert_same_model(fs.WeakSINDy().fit(oscillator(10 * T[:10]), 0.1).coefficients(), TRUTH, 1e-3)


def test_the_width_can_be_set():
    assert "windows of 41 samples" in str(fs.WeakSINDy(half_width=20).fit(oscillator(T), 0.01).summary())


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"x": oscillator(T[:6])}, "at least 8"),
        ({}, {"x": [oscillator(T), oscillator(T[:2])]}, "at least 3"),
        ({}, {"x_dot": oscillator(T)}, "x_dot"),
        ({}, {"sample_weight": 0 * T}, "sample_weight"),
        ({}, {"sample_weight": np.arange(1000) % 50 == 0}, "windows"),
        ({"half_width": 1}, {}, "half_width"),
    ],
)
def test_refusals(settings, arguments, message):
    with pytest.raises(ValueError, match=message):
        fs.WeakSINDy(**settings).fit(**{"x": oscillator(T), "t": 0.01, **arguments})


def test_spikes_do_not_spoil_the_fit():
    x = noisy(lorenz(2000, 0.01), 0.01)
    x[100::250] += 15
    assert_same_model(
        fs.SINDy(fs.PolynomialLibrary(3)).fit(x, 0.01).coefficients(), lorenz_coefficients(3), 0.03
    )


def test_noise_does_not_bias_the_powers_of_a_state():
    def duffing(z):
        return [z[1], -z[0] - z[0] ** 3]

    runs = [integrate(duffing, [size, 0], 0.01 * np.arange(20_000)) for size in (0.7, 1.2, 2)]
    x = np.stack(runs) + 0.2 * np.random.default_rng(0).normal(size=(3, 20_000, 2))
    model = fs.SINDy(fs.TermLibrary("x0", "x1", "x0**3")).fit(x, 0.01)
    assert_same_model(model.coefficients(), [[0, 1, 0], [-1, 0, -1]], 0.03)  # plain powers give -0.88 x0
