"""Systems with known equations, and plain NumPy versions of what the package computes."""

import functools
import itertools

import numpy as np
from scipy.integrate import odeint

import fastsindy as fs

OSCILLATOR = np.array([[-0.2, 2.0], [-2.0, -0.2]])


def integrate(field, start, t):
    return odeint(lambda x, _: field(x), start, t, rtol=1e-12, atol=1e-13, mxstep=100_000)


def oscillator(t):
    """x' = OSCILLATOR x from (2, 0), in closed form."""
    return 2 * np.exp(-0.2 * t)[:, None] * np.column_stack([np.cos(2 * t), -np.sin(2 * t)])


def lorenz_field(state):
    x, y, z = np.asarray(state).T
    return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]).T


@functools.cache
def lorenz(rows, step=0.002):
    x = integrate(lorenz_field, [-8, 8, 27], np.arange(rows) * step)
    x.flags.writeable = False
    return x


def lorenz_coefficients(degree):
    coefficients = np.zeros((3, len(monomials(np.ones((1, 3)), degree).T)))
    coefficients[0, [1, 2]] = -10, 10
    coefficients[1, [1, 2, 6]] = 28, -1, -1
    coefficients[2, [3, 5]] = -8 / 3, 1
    return coefficients


def monomials(x, degree):
    states = range(x.shape[1])
    factors = (f for d in range(degree + 1) for f in itertools.combinations_with_replacement(states, d))
    return np.column_stack([x[:, list(f)].prod(axis=1) for f in factors])


def assert_same_model(found, expected, rtol=1e-8):
    """The same support, and coefficients within `rtol`."""
    np.testing.assert_array_equal(found != 0, np.asarray(expected) != 0)
    np.testing.assert_allclose(found, expected, rtol=rtol, atol=0)


def model_of(equations, inputs=(), order=1, kind="SINDy", **settings):
    """A model with these equations, given as {state: {term: coefficient}}, each coefficient fixed."""

    library = fs.TermLibrary(*dict.fromkeys(term for equation in equations.values() for term in equation))
    states = list(equations)
    t = np.arange(400) * 0.05
    columns = 1.1 + np.sin(t[:, None] * np.sqrt(np.arange(2, 2 + len(states) + len(inputs))))
    x, u = np.hsplit(columns, [len(states)])
    fixed = [
        fs.Fix(state, term, equations[state].get(term, 0)) for state in states for term in library.expressions
    ]
    model = getattr(fs, kind)(
        library, fs.STLSQ(0), constraints=fixed, **settings, **({"order": 2} if order == 2 else {})
    )
    return model.fit(x, 0.05, u=u if inputs else None, feature_names=[*states, *inputs])


def noisy(x, level, seed=0):
    """x plus white noise that is this share of each column's spread."""
    return x + level * x.std(axis=0) * np.random.default_rng(seed).normal(size=x.shape)


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array
