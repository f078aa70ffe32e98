"""The vectorised functions against NumPy's, which are good to about one unit in the last place."""

import itertools

import numpy as np
import pytest

import fastsindy as fs
from fastsindy.terms.functions import FUNCTIONS

SPECIAL = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    -3.0,
    5e-324,
    1e-310,
    1e300,
    -1e300,
    709.7,
    -740.0,
    np.inf,
    -np.inf,
    np.nan,
]


def arguments(seed, count=20_001):
    rng = np.random.default_rng(seed)
    signs = rng.choice([-1, 1], count)
    near_one = signs * (1 + rng.normal(size=count) * 10 ** rng.uniform(-16, 0, count))
    spreads = [signs * 10 ** rng.uniform(-most, most, count) for most in (3, 20, 300)]
    near_zeros = np.pi / 2 * np.round(10 ** rng.uniform(0, 14, count))
    return np.concatenate([rng.normal(size=count), near_one, *spreads, near_zeros])


def assert_within_ulps(name, *columns, ulps):
    variables = ("a", "b")[: len(columns)]
    found = fs.TermLibrary(f"{name}({', '.join(variables)})").terms(variables).evaluate(*columns)[:, 0]
    with np.errstate(all="ignore"):
        expected = FUNCTIONS[name](*columns)
    expected[np.isnan(columns).any(axis=0)] = np.nan
    np.testing.assert_allclose(found, expected, rtol=ulps * 2.0**-52, atol=1e-322)


@pytest.mark.parametrize("name", [name for name, function in FUNCTIONS.items() if function.nin == 1])
def test_functions_of_one_argument(name):
    exact = name in ("abs", "sign", "sqrt")
    assert_within_ulps(name, np.concatenate([arguments(0), SPECIAL]), ulps=0 if exact else 4)


@pytest.mark.parametrize(("name", "ulps"), [("min", 0), ("max", 0), ("atan2", 4), ("pow", 6)])
def test_functions_of_two_arguments(name, ulps):
    a = arguments(1)
    assert_within_ulps(name, a, arguments(2), ulps=ulps)
    assert_within_ulps(name, a, np.random.default_rng(3).uniform(-9, 9, len(a)), ulps=ulps)
    assert_within_ulps(name, *np.array(list(itertools.product(SPECIAL, SPECIAL))).T, ulps=ulps)


def test_a_sine_and_cosine_together_equal_each_alone():
    x = np.concatenate([arguments(4), SPECIAL])
    alone = [fs.TermLibrary(text).terms(("x",)).evaluate(x) for text in ("sin(x)", "cos(x)")]
    np.testing.assert_array_equal(fs.FourierLibrary().terms(("x",)).evaluate(x), np.hstack(alone))


@pytest.mark.parametrize("waves", [(True, True), (True, False), (False, True)])
def test_harmonics(waves):
    x = np.round(np.random.default_rng(5).normal(0, 30, 2000) * 2**30) / 2**30  # so that k x is exact
    functions = list(itertools.compress((np.sin, np.cos), waves))
    expected = np.column_stack([function(k * x) for k in range(1, 41) for function in functions])
    np.testing.assert_allclose(
        fs.FourierLibrary(40, *waves).terms(("x",)).evaluate(x), expected, rtol=0, atol=4e-15
    )


def test_a_row_does_not_depend_on_its_neighbours():
    terms = fs.TermLibrary("sin(x)", "exp(x)", "log(x)", "x**1.3").terms(("x",))
    x = np.random.default_rng(6).uniform(0.1, 5, 100)
    mixed = np.where(np.arange(100) % 2, x, np.nan)
    np.testing.assert_array_equal(terms.evaluate(mixed)[1::2], terms.evaluate(x)[1::2])
