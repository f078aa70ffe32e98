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
