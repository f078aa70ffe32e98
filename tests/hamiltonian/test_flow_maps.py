"""Hamiltonians from pairs of states one step apart, and from coarse trajectories."""

import functools

import numpy as np
import pytest

import fastsindy as fs
from hamiltonians import (
    HENON_HEILES,
    NAMES,
    PENDULUM,
    assert_hamiltonian,
    flow,
    henon_heiles,
    pairs,
    pendulum,
)

STARTS = np.random.default_rng(0).uniform(-0.28, 0.28, (600, 4))


@functools.cache
def ends(step):
    return pairs(henon_heiles, STARTS, step)[1]


def quartic(optimizer=None, **settings):
    return fs.HamiltonianSINDy(fs.PolynomialLibrary(4), optimizer, **settings)


@pytest.mark.parametrize("optimizer", [None, fs.STLSQ(0.05)])
@pytest.mark.parametrize(("step", "rtol"), [(0.01, 1e-11), (0.1, 1e-11), (0.5, 1e-11), (1.0, 1e-8)])
def test_henon_heiles_from_its_flow_map(optimizer, step, rtol):
    model = quartic(optimizer).fit(STARTS, step, x_next=ends(step), feature_names=NAMES)
    assert_hamiltonian(model, HENON_HEILES, rtol)
    assert model.score(STARTS[:3], x_next=ends(step)[:3]) == pytest.approx(1, abs=1e-12)
    assert model.score(STARTS, 1.1 * step, x_next=ends(step)) < 0.995


def test_more_pairs_than_the_guide_samples():
    starts, ends = pairs(pendulum, np.random.default_rng(1).uniform(-3, 3, (20_000, 2)), 0.2)
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(3) + fs.FourierLibrary(2))
    assert_hamiltonian(model.fit(starts, 0.2, x_next=ends, feature_names=["q", "p"]), PENDULUM, 1e-10)


def test_fewer_pairs_than_terms():
    model = quartic().fit(STARTS[:30], 0.1, x_next=ends(0.1)[:30], feature_names=NAMES)
    assert_hamiltonian(model, HENON_HEILES, 1e-10)


def test_a_circle_that_the_trapezoid_rule_fits_with_the_wrong_frequency():
    t = np.arange(300) * 0.7
    z = np.column_stack([np.cos(t), -np.sin(t)])
    assert_hamiltonian(
        fs.HamiltonianSINDy().fit(z[:-1], 0.7, x_next=z[1:]), {"x0^2": 0.5, "x1^2": 0.5}, 1e-11
    )


def test_a_term_far_below_the_first_rounds_error():
    def field(z):
        return henon_heiles(z) - 4e-4 * z[:, :1] ** 3 * [0, 0, 1, 0]

    model = quartic().fit(STARTS, 0.5, x_next=pairs(field, STARTS, 0.5)[1], feature_names=NAMES)
    assert_hamiltonian(model, HENON_HEILES | {"x^4": 1e-4}, 1e-4)


def test_an_integrators_error_buys_no_terms():
    slopes = [henon_heiles(STARTS)]
    for share in (0.05, 0.05, 0.1):
        slopes.append(henon_heiles(STARTS + share * slopes[-1]))
    runge_kutta = STARTS + 0.1 * np.average(slopes, axis=0, weights=[1, 2, 2, 1])
    assert_hamiltonian(
        quartic().fit(STARTS, 0.1, x_next=runge_kutta, feature_names=NAMES), HENON_HEILES, 1e-5
    )


def test_noisy_pairs():
    first, second = np.array([STARTS, ends(0.5)]) + np.random.default_rng(2).normal(
        0, 1e-3, (2, *STARTS.shape)
    )
    assert_hamiltonian(quartic().fit(first, 0.5, x_next=second, feature_names=NAMES), HENON_HEILES, 0.02)


def test_a_step_for_each_table_with_weights_and_nan():
    spoiled, weights = ends(0.5).copy(), np.ones(len(STARTS))
    spoiled[7], spoiled[9, 2], weights[7] = 0.1, np.nan, 0
    arguments = {"x_next": [ends(0.1), spoiled], "feature_names": NAMES, "sample_weight": [2.0, weights]}
    with pytest.raises(ValueError, match=r"x_next\[1\] holds NaN in row 9"):
        quartic().fit([STARTS, STARTS], [0.1, 0.5], **arguments)
    assert_hamiltonian(
        quartic(nan_policy="omit").fit([STARTS, STARTS], [0.1, 0.5], **arguments), HENON_HEILES, 1e-10
    )


def test_inputs_hold_still_over_a_step_while_time_runs():
    step, (q, p, force) = 0.3, STARTS[:, :3].T
    t = np.arange(len(q)) * step

    def forced(t):  # a solution of q'' = −q + force + sin 2t
        return force - np.sin(2 * t) / 3 + 1j * (-2 * np.cos(2 * t) / 3)

    end = (q + 1j * p - forced(t)) * np.exp(-1j * step) + forced(t + step)
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(3) + fs.TermLibrary("x0*sin(2*t)"))
    model.fit(STARTS[:, :2], step, u=force, x_next=np.column_stack([end.real, end.imag]))
    assert_hamiltonian(model, {"x0^2": 0.5, "x1^2": 0.5, "x0 u0": -1, "x0*sin(2*t)": -1}, 1e-10)


@pytest.mark.parametrize(("batch", "rtol"), [(4, 1e-4), (200, 1e-11)])
def test_streams(batch, rtol):
    model = quartic()
    for first in range(0, 400, batch):
        rows = slice(first, first + batch)
        model.partial_fit(STARTS[rows], 0.1, x_next=ends(0.1)[rows], feature_names=NAMES)
    assert_hamiltonian(model, HENON_HEILES, rtol)
    with pytest.raises(ValueError, match="came with x_next"):
        model.partial_fit(STARTS, x_dot=henon_heiles(STARTS))


@pytest.mark.parametrize(
    "t", [np.arange(300) * 0.8, np.cumsum(np.random.default_rng(0).uniform(0.3, 0.7, 300))]
)
def test_a_coarse_trajectory(t):
    z = flow(henon_heiles, [0, 0.1, 0.45, 0.1], t)[0]
    model = quartic().fit(z, t, feature_names=NAMES)
    assert_hamiltonian(model, HENON_HEILES, 1e-9)
    assert model.score(z, t) == pytest.approx(1, abs=1e-12)


def test_trajectories_of_two_snapshots():
    model = quartic().fit(np.stack([STARTS, ends(0.1)], axis=1), 0.1, feature_names=NAMES)
    assert_hamiltonian(model, HENON_HEILES, 1e-11)


def test_pairs_on_dask():
    dask = pytest.importorskip("dask.array")
    first, second = (dask.from_array(array, (250, 4)) for array in (STARTS, ends(0.5)))
    assert_hamiltonian(quartic().fit(first, 0.5, x_next=second, feature_names=NAMES), HENON_HEILES, 1e-11)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "t is missing"),
        ({"t": 0.1, "x_dot": STARTS}, "not both"),
        ({"t": np.arange(600) ** 2}, "one step"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        quartic().fit(STARTS, x_next=ends(0.1), **arguments)


@pytest.mark.parametrize("step", [2.0, 2.5, 3.0])
def test_too_long_a_step_is_refused(step):
    with pytest.raises(ValueError, match="too long"):
        quartic().fit(STARTS, step, x_next=ends(step))
