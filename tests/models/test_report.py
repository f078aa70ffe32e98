import numpy as np
import pytest
from scipy.stats import linregress

import fastsindy as fs
from systems import integrate, lorenz, lorenz_field, oscillator


def printed(model, capsys, **settings):
    model.print(**settings)
    return capsys.readouterr().out.splitlines()


def test_lorenz_prints_as_it_is_written(capsys):
    x = lorenz(3000)
    model = fs.SINDy().fit(x, 0.002, feature_names=["x", "y", "z"])
    assert printed(model, capsys) == ["x' = -10 x + 10 y", "y' = 28 x - 1 y - 1 x z", "z' = -2.667 z + 1 x y"]
    assert model.equations(2)[2] == "-2.7 z + 1 x y"
    assert printed(model, capsys, lhs=["a", "b", "c"])[0] == "a = -10 x + 10 y"


@pytest.mark.parametrize("optimizer", [fs.STLSQ(1e-5), fs.AutoSelect()], ids=repr)
def test_a_small_coefficient_is_not_hidden(optimizer):
    model = fs.SINDy(optimizer=optimizer).fit(np.exp(-0.0004 * 10 * np.arange(500)), 10)
    assert model.equations() == ["-0.0004 x0"]


def test_the_left_side_follows_the_kind_of_model(capsys):
    x = oscillator(np.arange(1000) * 0.01)[:, 0]
    assert printed(fs.SINDy(order=2).fit(x, 0.01), capsys) == ["x0'' = -4.04 x0 - 0.4 x0_t"]
    assert printed(fs.DiscreteSINDy().fit(2 + 0.5 ** np.arange(20)), capsys) == ["x0[k+1] = 1 + 0.5 x0"]


@pytest.mark.parametrize("optimizer", [fs.STLSQ(), fs.AutoSelect()], ids=repr)
def test_a_missing_term_shows(optimizer, capsys):
    x = integrate(lambda s: [s[1], 1.5 * (1 - s[0] ** 2) * s[1] - s[0]], [2, 0], np.arange(2000) * 0.01)
    model = fs.SINDy(optimizer=optimizer).fit(x, 0.01)
    assert ["fits poorly" in line for line in printed(model, capsys)] == [False, True]
    first, second = model.summary().equations
    assert not first.doubts
    assert "library probably lacks a term" in second.doubts[0]
    assert second.doubts[0] in model.summary()


def test_the_numbers_are_those_of_a_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    y = 2 + 3 * x + 0.3 * rng.normal(size=400)
    (report,) = fs.SINDy(fs.PolynomialLibrary(1), fs.STLSQ()).fit(x, x_dot=y).summary().equations
    line = linregress(x, y)
    assert report.r_squared == pytest.approx(line.rvalue**2)
    assert report.terms[0][:3] == ("1", pytest.approx(line.intercept), pytest.approx(line.intercept_stderr))
    share = line.slope * np.linalg.norm(x) / np.linalg.norm(y)
    assert report.terms[1][1:] == pytest.approx((line.slope, line.stderr, share))


def test_terms_that_the_data_cannot_tell_apart_are_named():
    rng = np.random.default_rng(0)
    q = rng.uniform(-0.05, 0.05, 500)
    model = fs.SINDy(fs.TermLibrary("x0", "sin(x0)")).fit(q, x_dot=-np.sin(q) + 1e-3 * rng.normal(size=500))
    assert "cannot be told apart" in model.summary()


def test_the_summary_tells_how_the_fit_went():
    x = lorenz(50_000).copy()
    x[5] = np.nan
    model = fs.SINDy(fs.PolynomialLibrary(3), nan_policy="omit").fit(x, x_dot=lorenz_field(x))
    assert "49,999 snapshots; 1 rows left out" in model.summary()
    assert "moments" in repr(model.summary())
    assert "Householder" in model.set_params(reduction="householder").fit(x[6:], 0.002).summary()
    assert "finite differences of order" in model.summary()
    assert "chosen on the first batch" in model.partial_fit(x[6:], 0.002).summary()


def test_the_report_names_the_settings_of_the_fit_and_not_later_ones():
    shared, x = fs.STLSQ(0.2), lorenz(1000)
    models = [fs.SINDy(optimizer=each).fit(x, 0.002) for each in (shared, fs.Ensemble(shared, 5))]
    models.append(models[0].reselect(shared))
    shared.set_params(threshold=7)
    assert all("threshold=0.2" in model.summary() for model in models)
