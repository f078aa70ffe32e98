import math
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import fastsindy as fs
from systems import integrate, model_of, oscillator

OSCILLATOR = {"x": {"x": -0.2, "y": 2}, "y": {"x": -2, "y": -0.2}}
LAG = {"x": {"x": -2, "u": 1}}
T = np.linspace(0, 5, 51)


def lag_response(t, frequency, phase=0.0):
    """Of x' = -2 x + sin(frequency t + phase), from 0."""
    steady = (np.exp(1j * (frequency * t + phase)) / (2 + 1j * frequency)).imag
    return steady - steady[0] * np.exp(-2 * t)


@pytest.mark.parametrize("scale", [1, 1e-60, 1e60])
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_an_oscillator_in_any_units_and_at_any_time(scale, offset):
    t = np.arange(41) / 8
    path = model_of(OSCILLATOR).simulate([2 * scale, 0], t + offset)
    np.testing.assert_allclose(path / scale, oscillator(t), atol=1e-6)


def test_inputs_from_flat_arrays_and_functions():
    times = [np.arange(300) * 0.01, np.arange(450) * 0.01]
    x = [lag_response(times[0], 3), lag_response(times[1], 2, np.pi / 2)]
    model = fs.SINDy(fs.PolynomialLibrary(1), fs.STLSQ(0.1)).fit(
        x, 0.01, u=[np.sin(3 * times[0]), np.cos(2 * times[1])]
    )
    np.testing.assert_allclose(model.coefficients(), [[0, -2, 1]], atol=1e-3)
    for u in (np.sin(3 * T), lambda t: math.sin(3 * t), lambda t: [np.sin(3 * t)]):
        np.testing.assert_allclose(model.simulate(0, T, u), lag_response(T, 3)[:, None], atol=3e-4)


def test_a_tiny_input_from_rest():
    path = model_of(LAG, ["u"]).simulate([0], T, lambda t: 1e-15 * math.sin(3 * t))
    np.testing.assert_allclose(path[:, 0] / 1e-15, lag_response(T, 3), atol=1e-7)


def test_samples_are_joined_by_cubics():
    t = 1.7e9 + np.sort(np.random.default_rng(0).integers(0, 2**20, 12)) / 2**18
    elapsed = t - t[0]
    model = model_of({"x": {"u": 1}, "y": {"v": 1}}, ["u", "v"])
    path = model.simulate([0, 0], t, np.column_stack([4 * elapsed**3, 2 * elapsed]))
    np.testing.assert_allclose(path, np.column_stack([elapsed**4, elapsed**2]), rtol=1e-6, atol=1e-9)


def test_a_late_pulse_is_not_stepped_over_and_u_is_asked_only_within_t():
    def pulse(time):
        assert 3 <= time <= 103
        return 10 if 80 <= time < 80.2 else 0

    path = model_of({"x": {"u": 1}}, ["u"]).simulate([0], np.linspace(3, 103, 1001), pulse)
    assert path[-1, 0] == pytest.approx(2, rel=1e-6)


def test_second_order_from_positions_alone():
    t = np.arange(2000) * 0.01
    q = integrate(lambda s: [s[1], -0.3 * s[1] - 4 * s[0] - s[0] ** 3], [1.5, 0], t)[:, 0]
    model = fs.SINDy(fs.PolynomialLibrary(3), fs.STLSQ(0.05), order=2).fit(q, 0.01, feature_names=["q"])
    assert np.count_nonzero(model.coefficients()) == 3
    assert model.simulate([1.5, 0], [0, 1])[1, 0] == pytest.approx(-0.839, abs=1e-3)


def test_a_stiff_system():
    equations = {"a": {"a": -0.04, "b c": 1e4}, "b": {"a": 0.04, "b c": -1e4, "b^2": -3e7}, "c": {"b^2": 3e7}}
    model = model_of(equations)
    expected = solve_ivp(model.rhs, (0, 4e5), [1, 0, 0], "Radau", rtol=1e-8, atol=1e-12).y[:, -1]
    np.testing.assert_allclose(model.simulate([1, 0, 0], [0, 4e5])[1], expected, rtol=1e-5)


def test_forced_michaelis_menten_simulates_the_same_after_loading(tmp_path):
    t = np.arange(2000) * 0.01
    u = 0.6 + 0.3 * np.sin(t)
    s = integrate(lambda z: [0.6 + 0.3 * np.sin(z[1]) - 1.5 * z[0] / (0.3 + z[0]), 1], [0.5, 0], t)[:, 0]
    library = fs.PolynomialLibrary(1) + fs.TermLibrary("s/(0.3 + s)")
    model = fs.SINDy(library, fs.STLSQ(0.05)).fit(s, t, u=u, feature_names=["s", "u"])
    np.testing.assert_allclose(model.coefficients(), [[0, 0, 1, -1.5]], atol=1e-3)
    model.save(tmp_path / "model.json")
    path = fs.load(tmp_path / "model.json").simulate([0.5], t, u)
    np.testing.assert_array_equal(path, model.simulate([0.5], t, u))
    np.testing.assert_allclose(path[:, 0], s, atol=1e-4)


@pytest.mark.parametrize(
    ("equation", "end", "solution"),
    [
        ({"x^2": 1}, 1, lambda t: 1 / (1 - t)),
        ({"1/x": -1}, 0.5, lambda t: np.sqrt(1 - 2 * t)),
        ({"exp(x)": 1}, 1 / np.e, lambda t: -np.log(1 / np.e - t)),
        ({"sqrt(x)": -1, "1": -1}, 2 - 2 * np.log(2), None),
    ],
)
def test_divergence_carries_the_time_and_the_path(equation, end, solution):
    t = np.arange(0, 2, 0.03)
    with pytest.raises(fs.DivergenceError) as caught:
        model_of({"x": equation}).simulate([1], t)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.time == pytest.approx(end, abs=1e-5)
    assert error.path.shape == ((t < end).sum(), 1)
    if solution:
        np.testing.assert_allclose(error.path[:, 0], solution(t[t < end]), rtol=1e-4)


def test_a_state_that_spins_up_for_ever_is_given_up():
    with pytest.raises(fs.DivergenceError):
        model_of({"q": {"q_t": 0.3, "q^3": -1}}, order=2).simulate([1, 0], [0, 500])


def test_a_start_outside_the_domain():
    with pytest.raises(fs.DivergenceError, match=r"at t = 0,.* domain"):
        model_of({"x": {"log(x)": 1}}).simulate([-1], T)


def test_a_tank_drains_and_stays_empty():
    path = model_of({"h": {"sqrt(h)": -1}}).simulate([1], T)
    np.testing.assert_allclose(path[:, 0], np.maximum(1 - T / 2, 0) ** 2, atol=1e-7)


@pytest.mark.parametrize(
    ("x0", "t", "u", "message"),
    [
        ([1, 2], T, T, "x0 must hold 1 value"),
        ([np.nan], T, T, "x0 holds NaN"),
        ([1], 0.1, T, "t must list"),
        ([1], [], T, "t must list"),
        ([1], T[::-1], T, "t must increase"),
        ([1], [0, np.inf], [0, 0], "t holds infinity"),
        ([1], T, None, "u is missing"),
        ([1], T, T[1:], "u must have 51 rows"),
        ([1], T, T * np.nan, "u holds NaN"),
        ([1], T, lambda t: [1, 2], r"u\(t\) must hold 1 value"),
        ([1], T, lambda t: np.nan if t > 1 else 0.0, r"u\(t\) must be finite"),
        ([1], T, lambda t: None, r"u\(t\) must hold real"),
    ],
)
def test_bad_arguments(x0, t, u, message):
    with pytest.raises(ValueError, match=message):
        model_of(LAG, ["u"]).simulate(x0, t, u)


def test_threads_do_not_disturb_each_other():
    model = model_of(LAG, ["u"])

    def run(frequency):
        return model.simulate([0], np.linspace(0, 50, 11), lambda t: math.sin(frequency * t))

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(run, range(1, 13))), list(map(run, range(1, 13))))


def test_ctrl_c_stops_a_simulation_of_minutes():
    model = model_of({"x": {"y": 1}, "y": {"x": -1}})
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.simulate([1, 0], [0, 3e7])
    assert model.simulate([1, 0], [0, np.pi])[1, 0] == pytest.approx(-1)


@pytest.mark.parametrize(
    ("size", "period", "atol"), [(1e170, 1, 1e-10), (1e12, 1, 0), (1, 1e-12, 0), (1, 1e-90, 0)]
)
def test_rates_whose_squares_overflow(size, period, atol):
    x = np.random.default_rng(0).normal(size=(50, 2))
    model = fs.SINDy(fs.PolynomialLibrary(1)).fit(x, x_dot=x @ [[0, -1], [1, 0]] / period)
    path = model.simulate([size, 0], [0, period], atol=atol)
    assert path[-1] / size == pytest.approx([np.cos(1), -np.sin(1)], rel=1e-6)
    with pytest.raises(ValueError, match="smaller unit of time"):
        model.simulate([size, 0], [0, 1e-300])
