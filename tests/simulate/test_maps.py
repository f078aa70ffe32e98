import numpy as np
import pytest

import fastsindy as fs
from systems import assert_same_model, model_of


def test_the_henon_map():
    orbit = [(0.1, 0.1)]
    for _ in range(999):
        x, y = orbit[-1]
        orbit.append((1 - 1.4 * x * x + y, 0.3 * x))
    model = fs.DiscreteSINDy(fs.PolynomialLibrary(2), fs.STLSQ(0.05)).fit(np.array(orbit))
    assert_same_model(model.coefficients(), [[1, 0, 1, -1.4, 0, 0], [0, 0.3, 0, 0, 0, 0]], rtol=1e-9)
    np.testing.assert_allclose(model.simulate(orbit[0], 20), orbit[:20], atol=1e-9)
    np.testing.assert_allclose(model.predict(orbit[:-1]), orbit[1:], atol=1e-12)


def test_inputs_and_time_drive_a_map():
    model = model_of({"x": {"x": 1, "u": 2, "t": 20}}, ["u"], kind="DiscreteSINDy")  # with a step of 0.05
    for u in ([1, 2, 3], [1, 2, 3, 99], lambda t: 1 + 20 * t):
        np.testing.assert_allclose(model.simulate(0, 4, u)[:, 0], [0, 2, 7, 15])
    np.testing.assert_allclose(model.simulate(0, [1, 5], [1])[:, 0], [0, 22])
    np.testing.assert_array_equal(model.simulate(7, 1, np.sin), [[7]])


def test_an_orbit_that_overflows():
    with pytest.raises(fs.DivergenceError, match=r"'x\^2' .* overflows") as caught:
        model_of({"x": {"x^2": 1}}, kind="DiscreteSINDy").simulate([2], 100)
    np.testing.assert_array_equal(caught.value.path[:, 0], 2.0 ** (2 ** np.arange(10)))


@pytest.mark.parametrize("rows", [0, -1, 2.5, True])
def test_the_number_of_rows_is_checked(rows):
    with pytest.raises(ValueError, match="number of rows"):
        model_of({"x": {"x": 1}}, kind="DiscreteSINDy").simulate([1], rows)


def logistic_orbit(rows):
    orbit = [0.3]
    for _ in range(rows - 1):
        orbit.append(3.8 * orbit[-1] * (1 - orbit[-1]))
    return np.array(orbit)


@pytest.mark.parametrize("missing", [0.01, 0.1, 0.5])
def test_a_map_is_not_fitted_across_missing_rows(missing):
    kept = np.random.default_rng(0).random(1000) > missing
    x, t = logistic_orbit(1000)[kept], 1900 + 0.25 * np.flatnonzero(kept)
    model = fs.DiscreteSINDy().fit(x, t)
    assert_same_model(model.coefficients(), [[0, 3.8, -3.8]], rtol=1e-10)
    assert model.score(x, t) == pytest.approx(1)
    assert model.validate(x, t, horizon=0.5).errors.max() < 1e-9


def test_irregular_times_of_a_map_lose_no_rows():
    t = np.cumsum(np.random.default_rng(0).uniform(0.5, 1.5, 300))
    assert fs.DiscreteSINDy().fit(logistic_orbit(300), t)._fit.factor.rows == 299


def test_a_map_has_one_step():
    with pytest.raises(ValueError, match="steps from 1 to 2"):
        fs.DiscreteSINDy().fit([logistic_orbit(50), logistic_orbit(100)[::2]], [1, 2])
