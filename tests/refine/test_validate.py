import numpy as np
import pandas as pd
import pytest

import fastsindy as fs
from systems import lorenz, model_of, oscillator

OSCILLATOR = {"x": {"x": -0.2, "y": 2}, "y": {"x": -2, "y": -0.2}}
TIMES = np.arange(300) * 0.02


def test_errors_match_the_closed_form():
    x = np.exp(-TIMES)
    result = model_of({"x": {"x": -1.1}}).validate(x, TIMES, horizon=1.0, n_starts=1000)
    horizons = 0.02 * np.arange(1, 51)
    size = np.sqrt(np.mean(x[:250] ** 2))
    assert (result.runs, result.diverged, result.states) == (250, 0, ("x",))
    np.testing.assert_allclose(result.horizons, horizons)
    np.testing.assert_allclose(
        result.errors[:, 0], size * (np.exp(-horizons) - np.exp(-1.1 * horizons)), 1e-6
    )
    np.testing.assert_allclose(result.relative_errors, result.errors / x.std())


def test_counts_the_runs_that_diverge():
    x = np.linspace(0.1, 2.1, 201)  # a run from x0 blows up after 1 / x0
    result = model_of({"x": {"x**2": 1}}).validate(x, 0.01, horizon=1.0)
    assert result.diverged == np.sum(x[:101] > 0.9996)
    assert result.diverged_by[80] == 0
    assert np.isfinite(result.errors).all()
    assert "101 runs, 11 diverged" in repr(result)


@pytest.mark.parametrize(
    ("kind", "term"), [("SINDy", "x**2"), ("SINDy", "log(3 - x)"), ("DiscreteSINDy", "x**2")]
)
def test_the_error_is_infinite_once_all_have_diverged(kind, term):
    result = model_of({"x": {term: 1, "1": 50}}, kind=kind).validate(2 + np.sin(TIMES) / 2, 0.02, n_starts=5)
    assert result.diverged == result.runs == 5
    assert np.isinf(result.errors[-1]).all()


@pytest.mark.parametrize(
    ("equations", "start"),
    [
        ({"x": {"x": -1e6, "y": 1e6}, "y": {"y": -1}}, [1, 1]),
        ({"q": {"v": 1}, "v": {"q": -4, "sign(v)": -1}}, [1.4, 0]),
        ({"h": {"sqrt(h)": -1}}, [2]),
    ],
    ids=["stiff", "sticking", "draining"],
)
def test_hard_motion_is_not_taken_for_divergence(equations, start):
    model = model_of(equations)
    result = model.validate(model.simulate(start, TIMES), TIMES, n_starts=10)
    assert result.diverged == 0
    assert result.relative_errors.max() < 1e-5


def test_a_spiral_that_spins_ever_faster_diverges():
    model = model_of({"x": {"x": 1, "y*(x**2 + y**2)": 1}, "y": {"y": 1, "x*(x**2 + y**2)": -1}})
    assert model.validate(oscillator(TIMES), TIMES, horizon=5.0, n_starts=10).diverged == 10


def test_no_run_crosses_a_gap_or_a_trajectory():
    t = np.delete(np.cumsum(np.random.default_rng(0).uniform(0.01, 0.03, 400)), slice(150, 250))
    broken = oscillator(t) * np.where(np.arange(300) < 150, 1, -3)[:, None]
    holed = oscillator(TIMES)
    holed[100] = np.nan
    frames = [pd.DataFrame(x, columns=["x", "y"])[["y", "x"]] for x in (broken, holed, oscillator(TIMES[:5]))]
    result = model_of(OSCILLATOR, nan_policy="omit").validate(frames, [t, TIMES + 1.7e9, 0.02], horizon=1.0)
    assert result.errors.max() < 1e-6
    assert result.horizons[-1] == pytest.approx(1, rel=0.03)


def test_second_order_from_positions_with_an_input():
    model = model_of({"q": {"q": -4, "q_t": -0.3, "u": 1}}, ["u"], order=2)
    u = np.sin(3 * TIMES)
    result = model.validate(model.simulate([1, 0], TIMES, u)[:, 0], TIMES, u)
    assert result.states == ("q",)
    assert result.errors.max() < 1e-5


def test_a_map_takes_the_input_and_time_of_each_row():
    model = model_of({"x": {"x": 0.9, "u": 1, "sin(t)": 1}}, ["u"], kind="DiscreteSINDy")
    u = np.random.default_rng(0).normal(size=200)
    assert model.validate(model.simulate(1, 200, u), u=u).errors.max() < 1e-12


def test_the_default_horizon_shows_chaos_taking_over():
    x = lorenz(4000, 0.01)
    x = x + 0.01 * x.std(axis=0) * np.random.default_rng(0).standard_normal(x.shape)
    result = fs.SINDy().fit(x[:2000], 0.01).validate(x[2000:])
    assert result.relative_errors[0].max() < 0.02
    assert result.relative_errors[-1].min() > 0.1


@pytest.mark.parametrize("options", [{"horizon": 100}, {"horizon": 1e-3}, {"horizon": -1}, {"n_starts": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        model_of(OSCILLATOR).validate(oscillator(TIMES), TIMES, **options)
