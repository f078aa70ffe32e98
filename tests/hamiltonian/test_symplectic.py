"""Simulating a Hamiltonian."""

import signal

import numpy as np
import pytest

import fastsindy as fs
from hamiltonians import HENON_HEILES, NAMES, flow, henon_heiles, model_with

START = [0, 0.1, 0.45, 0.1]
KEPLER = {"px^2": 0.5, "py^2": 0.5, "1/sqrt(x^2 + y^2)": -1}
INSEPARABLE = {"p^2": 0.5, "q^2": 0.5, "q^2*p^2": 0.5}


def energy_errors(model, *arguments, **tolerances):
    energy = model.hamiltonian(model.simulate(*arguments, **tolerances))
    return np.abs(energy / energy[0] - 1)


def test_energy_holds_over_200_000_steps():
    assert energy_errors(model_with(HENON_HEILES, NAMES), START, np.arange(200_001) * 0.1).max() < 1e-12


def test_long_steps_make_an_error_that_does_not_grow():
    errors = energy_errors(model_with(HENON_HEILES, NAMES), START, np.arange(200_001) * 2.0, rtol=1e-2)
    first, *_, last = (part.max() for part in np.array_split(errors, 10))
    assert 1e-9 < last < 1.5 * first < 1e-4


def test_a_long_step_preserves_area_where_h_does_not_separate():
    model, nudge = model_with(INSEPARABLE, ["q", "p"]), 1e-5

    def step(start):
        return model.simulate(start, [0, 1.2], rtol=1e-2)[1]

    start = np.array([1.0, 0.4])
    assert np.abs(step(start) - model.simulate(start, [0, 1.2], rtol=1e-12)[1]).max() > 1e-8
    jacobian = [(step(start + shift) - step(start - shift)) / (2 * nudge) for shift in nudge * np.eye(2)]
    assert np.linalg.det(jacobian) == pytest.approx(1, abs=1e-9)


def test_the_order_is_12():
    model = model_with({"q^2": 0.5, "p^2": 0.5}, ["q", "p"])
    ends = [model.simulate([1, 0], np.linspace(0, 16, steps + 1), rtol=1e-2)[-1] for steps in (8, 16)]
    coarse, fine = np.linalg.norm(np.subtract(ends, [np.cos(16), -np.sin(16)]), axis=1)
    assert np.log2(coarse / fine) == pytest.approx(12, abs=0.3)


@pytest.mark.parametrize(
    "t", [[0, 30], 5 + np.sort(np.random.default_rng(0).uniform(0, 30, 40)), np.geomspace(1e-9, 30)]
)
def test_agrees_with_scipy_at_any_times(t):
    path = model_with(HENON_HEILES, NAMES).simulate(START, t)
    np.testing.assert_allclose(path, flow(henon_heiles, START, t)[0], atol=1e-10)


@pytest.mark.parametrize("eccentricity", [0.5, 0.99, 0.9999])
def test_eccentric_orbits_close(eccentricity):
    start = [1 + eccentricity, 0, 0, ((1 - eccentricity) / (1 + eccentricity)) ** 0.5]
    path = model_with(KEPLER, NAMES).simulate(start, 2 * np.pi * np.arange(11))
    np.testing.assert_allclose(path, np.tile(start, (11, 1)), atol=1e-7)


@pytest.mark.parametrize(("mass", "stiffness", "amplitude"), [(1e-26, 100, 1e-11), (6e24, 2e11, 1e11)])
def test_any_units(mass, stiffness, amplitude):
    model = model_with({"p^2": 0.5 / mass, "q^2": stiffness / 2}, ["q", "p"])
    angle = np.array([0, 7, 50])
    path = model.simulate([amplitude, 0], angle * (mass / stiffness) ** 0.5)
    np.testing.assert_allclose(path[:, 0], amplitude * np.cos(angle), rtol=1e-10)


def test_a_kink_in_the_potential():
    path = model_with({"p^2": 0.5, "abs(q)": 1}, ["q", "p"]).simulate([0.5, 0], 4 * np.arange(11))
    np.testing.assert_allclose(path, np.tile([0.5, 0], (11, 1)), atol=1e-5)


def test_inputs_and_time():
    t = np.linspace(0, 10, 401)
    expected = (2 * np.sin(t) - np.sin(2 * t)) / 3
    driven = model_with({"p^2": 0.5, "q^2": 0.5, "q*f": -1}, ["q", "p"], ["f"])
    np.testing.assert_allclose(driven.simulate([0, 0], t, np.sin(2 * t))[:, 0], expected, atol=1e-7)
    np.testing.assert_allclose(
        driven.simulate([0, 0], t, lambda t: np.sin(2 * t))[:, 0], expected, atol=1e-12
    )
    timed = model_with({"p^2": 0.5, "q^2": 0.5, "q*sin(2*t)": -1}, ["q", "p"])
    np.testing.assert_allclose(timed.simulate([0, 0], np.pi + t)[:, 0], expected, atol=1e-12)
    with pytest.raises(ZeroDivisionError):
        driven.simulate([0, 0], t, lambda t: 1 / 0)


@pytest.mark.parametrize(
    ("terms", "names", "start", "time"),
    [
        ({"p^2": 0.5, "q^4": -0.5}, ["q", "p"], [1, 1], 1),  # q = 1 / (1 − t)
        (KEPLER, NAMES, [1, 0, 0, 0], np.pi / 8**0.5),  # a fall into the centre
        (KEPLER, NAMES, [0, 0, 0, 0], 0),
        ({"p^2": 0.5, "q^2": 0.5e30}, ["q", "p"], [1, 0], 0),  # 1e15 periods
    ],
)
def test_divergence(terms, names, start, time):
    t = np.arange(10) * 0.3
    with pytest.raises(fs.DivergenceError) as caught:
        model_with(terms, names).simulate(start, t)
    assert caught.value.time == pytest.approx(time, abs=1e-6)
    assert caught.value.path.shape == (np.sum(t <= time), len(names))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
def test_ctrl_c():
    model = model_with(HENON_HEILES, NAMES)
    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.simulate(START, [0, 1e8])
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
