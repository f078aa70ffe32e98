"""Models with sign(...), against solutions that are pieced together by hand."""

import numpy as np
import pytest
from scipy.optimize import brentq

from systems import model_of


@pytest.mark.parametrize("friction", ["sign(q_t)", "q_t/abs(q_t)"])
@pytest.mark.parametrize("scale", [1, 1e-6, 1e6])
def test_dry_friction_sticks(friction, scale):
    t = np.linspace(0, 50, 501)
    path = model_of({"q": {"q": -1, friction: -0.3 * scale}}, order=2).simulate([scale, 0], t) / scale
    # Half swings about 0.3 and -0.3, until the spring is too weak at -0.2.
    expected = np.select([t < np.pi, t < 2 * np.pi], [0.3 + 0.7 * np.cos(t), -0.3 + 0.1 * np.cos(t)], -0.2)
    np.testing.assert_allclose(path[:, 0], expected, atol=1e-6)
    np.testing.assert_allclose(path[t > 7, 1], 0, atol=1e-8)


def test_every_slip_is_found_between_distant_outputs():
    start = np.arcsin(0.8)  # of a slip under v' = sin t - 0.8
    stop = brentq(lambda t: np.cos(start) - np.cos(t) - 0.8 * (t - start), 2, 4)
    slip = np.cos(start) * (stop - start) - np.sin(stop) + 0.8 - 0.4 * (stop - start) ** 2
    model = model_of({"q": {"sign(q_t)": -0.8, "sin(t)": 1}}, order=2)
    np.testing.assert_allclose(model.simulate([0, 0], [0, 200 * np.pi + 3.5])[1], [slip, 0], atol=1e-5)


def test_sliding_along_a_moving_input():
    t = np.linspace(0, 10, 1001)
    model = model_of({"x": {"sign(x - u)": -2}}, ["u"])
    for u in (np.sin, np.sin(t)):
        np.testing.assert_allclose(
            model.simulate([1], t, u)[:, 0],
            np.where(t < 1, np.maximum(1 - 2 * t, np.sin(t)), np.sin(t)),
            atol=1e-6,
        )


def test_two_surfaces_hold_at_once():
    model = model_of({"a": {"sign(a)": -2, "sign(b)": 1, "1": 0.5}, "b": {"sign(b)": -1, "sign(a)": 0.5}})
    np.testing.assert_allclose(model.simulate([1, 1], [0, 1, 20]), [[1, 1], [0.5, 0.5], [0, 0]], atol=1e-7)


def test_a_relay_with_friction_comes_to_rest_after_infinitely_many_switches():
    path = model_of({"q": {"sign(q)": -1, "sign(q_t)": -0.5}}, order=2).simulate([1, 0], [0, 2, 20])
    np.testing.assert_allclose(path, [[1, 0], [0, -1], [0, 0]], atol=1e-6)


def test_a_repelling_surface_does_not_hold():
    model = model_of({"x": {"sign(x)": 1, "1": 0.5}})
    assert model.simulate([-1e-12], [0, 2])[1, 0] == pytest.approx(-1)


@pytest.mark.parametrize("rtol", [1e-8, 1e-10])
def test_three_contacts_that_share_a_load_match_implicit_time_stepping(rtol):
    stiffness = np.array([[-3.0, 1.2], [1.2, -2.1]])
    contacts, limits = np.array([[1, 0], [0, 1], [1, -1]]), np.array([0.3, 0.1, 0.4])
    q, v, impulses, step = np.array([1.0, -0.5]), np.zeros(2), np.zeros(3), 2e-3
    for k in range(6000):
        v += step * (stiffness @ q + [0.6 * np.sin(k * step), 0]) + impulses @ contacts
        for i in 3 * [0, 1, 2]:
            wanted = impulses[i] - contacts[i] @ v / (contacts[i] @ contacts[i])
            change = min(max(wanted, -step * limits[i]), step * limits[i]) - impulses[i]
            impulses[i] += change
            v += change * contacts[i]
        q += step * v
    equations = {
        "a": {"a": -3, "b": 1.2, "sin(t)": 0.6, "sign(a_t)": -0.3, "sign(a_t - b_t)": -0.4},
        "b": {"a": 1.2, "b": -2.1, "sign(b_t)": -0.1, "sign(a_t - b_t)": 0.4},
    }
    path = model_of(equations, order=2).simulate([1, -0.5, 0, 0], [0, 12, 100], rtol=rtol, atol=rtol / 100)
    np.testing.assert_allclose(path[1], [*q, *v], atol=1e-3)
