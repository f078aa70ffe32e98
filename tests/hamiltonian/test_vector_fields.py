"""Hamiltonians from derivatives and from trajectories."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import fastsindy as fs
from hamiltonians import (
    EARTH,
    GRAVITY,
    HENON_HEILES,
    NAMES,
    PENDULUM,
    SUN,
    assert_hamiltonian,
    flow,
    henon_heiles,
    kepler,
    pendulum,
    toda,
)


def states(rows, columns, size=0.4, seed=0):
    return np.random.default_rng(seed).uniform(-size, size, (rows, columns))


@pytest.mark.parametrize("optimizer", [None, fs.STLSQ(0.05), fs.STLSQ(0.01, relative=True), fs.SR3(0.005)])
@pytest.mark.parametrize("rows", [40, 20_000])
def test_henon_heiles_from_exact_derivatives(optimizer, rows):
    z = states(rows, 4)
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(4), optimizer)
    assert_hamiltonian(model.fit(z, x_dot=henon_heiles(z), feature_names=NAMES), HENON_HEILES, 1e-10)
    assert model.coefficients().shape == (69,)


def test_pendulum_from_exact_derivatives():
    z = states(500, 2, 3)
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(4) + fs.FourierLibrary(3))
    assert_hamiltonian(model.fit(z, x_dot=pendulum(z), feature_names=["q", "p"]), PENDULUM, 1e-10)


@pytest.mark.parametrize("size", [3, 5])
def test_toda_lattice_from_exact_derivatives(size):
    z = states(1000, 2 * size, 1)
    pulls = [f"exp(x{i} - x{j})" for i in range(size) for j in range(size) if i != j]
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(2) + fs.TermLibrary(pulls)).fit(z, x_dot=toda(z))
    expected = {f"exp(x{i} - x{(i + 1) % size})": 1 for i in range(size)}
    assert_hamiltonian(model, expected | {f"x{size + i}^2": 0.5 for i in range(size)}, 1e-10)


@pytest.mark.parametrize("given_derivatives", [True, False])
def test_one_orbit_of_the_earth_in_si_units(given_derivatives):
    radius, strength = 1.496e11, GRAVITY * SUN * EARTH
    speed = (GRAVITY * SUN / radius) ** 0.5
    z = flow(kepler, [0.9, 0, 0, 1.1], np.arange(800) * 0.01)[0] * np.repeat([radius, EARTH * speed], 2)
    library = fs.TermLibrary("1/sqrt(x^2 + y^2)", "1/(x^2 + y^2)") + fs.PolynomialLibrary(4)
    z_dot = kepler(z, EARTH, strength) if given_derivatives else None
    with pytest.warns(fs.DependentTermsWarning):  # one orbit holds several quantities still
        model = fs.HamiltonianSINDy(library).fit(z, 0.01 * radius / speed, z_dot, feature_names=NAMES)
    assert_hamiltonian(
        model, {"px^2": 0.5 / EARTH, "py^2": 0.5 / EARTH, "1/sqrt(x^2 + y^2)": -strength}, 1e-8
    )


def test_the_sun_and_earth_example(capsys):

    example = runpy.run_path(Path(__file__).parents[2] / "examples" / "sun_earth.py")
    expected = {"pxs^2": 0.5 / SUN, "pys^2": 0.5 / SUN, "pxe^2": 0.5 / EARTH, "pye^2": 0.5 / EARTH}
    assert_hamiltonian(
        example["model"], expected | {f"1/{example['DISTANCE']}": -GRAVITY * SUN * EARTH}, 1e-8
    )
    assert "5 of 92 terms" in capsys.readouterr().out


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(-30, 30), st.integers(-30, 30), st.integers(-30, 30), st.integers(-15, 15))
def test_units_do_not_matter(x_power, y_power, action_power, time_power):
    x_unit, y_unit, action, time = 10.0 ** np.array([x_power, y_power, action_power, time_power])
    units = np.array([x_unit, y_unit, action / x_unit, action / y_unit])
    z = states(200, 4)
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(3)).fit(z * units, x_dot=henon_heiles(z) * units / time)
    assert np.count_nonzero(model.coefficients()) == 6
    np.testing.assert_allclose(model.predict(z * units) * time / units, henon_heiles(z), atol=1e-11)


def test_equals_least_squares_on_the_stacked_gradients():
    texts = ["q^2", "q*p", "p^2*cos(q)", "exp(q - 2*p)", "sqrt(1 + q^2 + p^2)", "p*tanh(3*q)"]
    z, z_dot = states(300, 2, 1), 5 * states(300, 2, seed=1)
    z_dot += pendulum(z) + np.array([4, 0])
    weights = np.random.default_rng(2).uniform(0, 2, 300)
    q, p = sympy.symbols("q p")
    terms = [sympy.sympify(text) for text in texts]
    blocks = [
        np.column_stack(
            [sympy.lambdify((q, p), sign * term.diff(by))(*z.T) + np.zeros(300) for term in terms]
        )
        for sign, by in ((1, p), (-1, q))
    ]
    spreads = np.sqrt(weights @ (z_dot - np.average(z_dot, 0, weights)) ** 2)
    roots = np.concatenate([np.sqrt(weights) / spread for spread in spreads])
    expected = np.linalg.lstsq(np.vstack(blocks) * roots[:, None], z_dot.T.ravel() * roots, rcond=None)[0]
    model = fs.HamiltonianSINDy(fs.TermLibrary(texts), fs.STLSQ(0))
    model.fit(z, x_dot=z_dot, feature_names=["q", "p"], sample_weight=weights)
    np.testing.assert_allclose(model.coefficients(), expected, rtol=1e-10)


@pytest.mark.parametrize("seed", range(6))
def test_noisy_trajectories_take_the_weak_form(seed):
    z = flow(henon_heiles, states(1 + seed % 3, 4, 0.25, seed), np.arange(2000) * 0.05)
    z += 0.01 * z.std() * np.random.default_rng(seed).standard_normal(z.shape)
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(3 + seed % 2)).fit(z, 0.05, feature_names=NAMES)
    assert_hamiltonian(model, HENON_HEILES, 0.03)
    assert "weak form" in model.summary()


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_conserved_momentum_does_not_drown_small_terms(noise, capsys):
    def field(z):
        x, _, px, py = z.T
        return np.array([px, py + 0.3 * x, -x - 0.3 * py - 0.1 * x**3, 0 * x]).T

    z = flow(field, states(4, 4, 1), np.arange(1000) * 0.02)
    z += noise * np.random.default_rng(0).standard_normal(z.shape)
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(4)).fit(z, 0.02, feature_names=NAMES)
    expected = {"x^2": 0.5, "x py": 0.3, "px^2": 0.5, "py^2": 0.5, "x^4": 0.025}
    assert_hamiltonian(model, expected, 1e-8 + 10 * noise)
    model.print()
    assert "poorly" not in capsys.readouterr().out


def test_a_fast_drift_leaves_the_other_terms_their_shares():
    z = states(200, 4) + np.array([0, 0, 0, 1e3])
    z_dot = np.column_stack([z[:, 2:], -z[:, :2]])
    model = fs.HamiltonianSINDy(
        fs.TermLibrary([f"x{i}^{k}" for i in range(4) for k in (2, 3)]), fs.STLSQ(relative=True)
    )
    assert_hamiltonian(model.fit(z, x_dot=z_dot), {f"x{i}^2": 0.5 for i in range(4)}, 1e-10)


def test_many_coordinates_with_few_terms_each():
    z = states(2000, 20, 3)
    z_dot = np.hstack([np.sin(z[:, 10:]), -2 * np.cos(2 * z[:, :10])])
    model = fs.HamiltonianSINDy(fs.FourierLibrary(4)).fit(z, x_dot=z_dot)
    assert_hamiltonian(
        model, {f"sin(2 x{i})": 1 for i in range(10)} | {f"cos(1 x{i})": -1 for i in range(10, 20)}, 1e-10
    )


def test_inputs_and_time():
    t = np.arange(500) * 0.02
    z, u = states(500, 2, 1), states(500, 1, seed=1)
    z_dot = np.column_stack([z[:, 1], -z[:, 0] + 2 * u[:, 0] + 0.5 * np.cos(3 * t)])
    model = fs.HamiltonianSINDy(fs.PolynomialLibrary(2) + fs.TermLibrary("q*cos(3*t)", "cos(3*t)"))
    model.fit(z, t, z_dot, u, ["q", "p", "f"])
    assert_hamiltonian(model, {"q^2": 0.5, "q f": -2, "p^2": 0.5, "q*cos(3*t)": -0.5}, 1e-10)
    assert not {"1", "f", "f^2", "cos(3*t)"} & set(model.get_feature_names())
    energy = (z**2).sum(axis=1) / 2 - z[:, 0] * (2 * u[:, 0] + 0.5 * np.cos(3 * t))
    np.testing.assert_allclose(model.hamiltonian(z, u, t), energy, atol=1e-12)


def test_gradients_that_vanish_or_repeat_keep_their_place():
    z = states(100, 2, 2)
    extra = fs.TermLibrary("cos(q)", "cos(q) + 1", "(p + 1)^2", "sin(q)^2 + cos(q)^2")
    with pytest.warns(fs.DependentTermsWarning, match=r"'cos\(q\) \+ 1', '\(p \+ 1\)\^2', 'sin"):
        model = fs.HamiltonianSINDy(fs.PolynomialLibrary(2) + extra).fit(
            z, None, pendulum(z), None, ["q", "p"]
        )
    assert_hamiltonian(model, {"p^2": 0.5, "cos(q)": -9.81}, 1e-10)
    assert len(model.coefficients()) == 9
