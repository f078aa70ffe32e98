"""Hamiltonian systems with their motion written out by hand. Each takes rows of positions, then momenta."""

import numpy as np
from scipy.integrate import solve_ivp

import fastsindy as fs

NAMES = ["x", "y", "px", "py"]
HENON_HEILES = {"x^2": 0.5, "y^2": 0.5, "px^2": 0.5, "py^2": 0.5, "x^2 y": 1, "y^3": -1 / 3}
PENDULUM = {"p^2": 0.5, "cos(1 q)": -9.81}
GRAVITY, SUN, EARTH = 6.674e-11, 1.989e30, 5.972e24


def henon_heiles(z):
    x, y, px, py = z.T
    return np.array([px, py, -x - 2 * x * y, -y - x**2 + y**2]).T


def pendulum(z):
    q, p = z.T
    return np.array([p, -9.81 * np.sin(q)]).T


def toda(z):
    """A ring of particles."""
    q, p = np.hsplit(z, 2)
    pull = np.exp(q - np.roll(q, -1, axis=1))
    return np.hstack([p, np.roll(pull, 1, axis=1) - pull])


def kepler(z, mass=1.0, strength=1.0):
    q, p = np.hsplit(z, 2)
    return np.hstack([p / mass, -strength * q / np.linalg.norm(q, axis=1, keepdims=True) ** 3])


def flow(field, starts, t):
    """(starts, times, states), from SciPy's DOP853."""
    starts = np.atleast_2d(starts).astype(float)
    path = solve_ivp(
        lambda _, z: field(z.reshape(starts.shape)).ravel(),
        (t[0], t[-1]),
        starts.ravel(),
        "DOP853",
        t,
        rtol=3e-14,
        atol=1e-15 * np.abs(starts).max(),
    ).y
    return path.reshape(*starts.shape, len(t)).transpose(0, 2, 1)


def pairs(field, starts, step):
    return starts, flow(field, starts, [0, step])[:, 1]


def assert_hamiltonian(model, expected, rtol):
    """Just these terms, with coefficients within `rtol`."""
    found = {n: c for n, c in zip(model.get_feature_names(), model.coefficients(), strict=True) if c}
    assert set(found) == set(expected)
    np.testing.assert_allclose([found[name] for name in expected], list(expected.values()), rtol=rtol)


def model_with(terms, names, inputs=()):
    """A model of this Hamiltonian, given as {term: coefficient}."""
    rows = np.random.default_rng(0).uniform(0.1, 0.9, (50, len(names) + len(inputs)))
    x, u = np.hsplit(rows, [len(names)])
    fixed = [fs.Fix("H", term, value) for term, value in terms.items()]
    model = fs.HamiltonianSINDy(fs.TermLibrary(*terms), fs.STLSQ(0), constraints=fixed)
    return model.fit(x, 0.1, x, u if inputs else None, [*names, *inputs])
