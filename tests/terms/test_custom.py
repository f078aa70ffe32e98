import copy
import math
import pickle

import numpy as np
import pytest

import fastsindy as fs
from fastsindy.terms.calculus import differentiate

XY = ("x", "y")
DATA = np.random.default_rng(0).normal(size=(700, 2))


def in_place(a):
    b = a * 1
    b += 2
    return b * a


@pytest.mark.parametrize(
    "function",
    [
        np.exp,
        np.square,
        np.cbrt,
        in_place,
        lambda a: a * abs(a),
        lambda a, power=3: -(a**power) / np.float64(2),
        lambda a: 2**a + np.log10(np.hypot(a, 1)),
        lambda a: np.clip(a, -0.5, 1) + np.ones_like(a),
        lambda a: np.heaviside(np.maximum(a, 0), 0.25),
    ],
)
def test_a_traced_function_keeps_its_values_and_its_name_spells_it(function):
    library = fs.CustomLibrary([function])
    terms = pickle.loads(pickle.dumps(library)).terms(XY)
    assert terms == library.terms(XY)
    np.testing.assert_allclose(terms.evaluate(DATA), function(DATA), rtol=1e-13)
    np.testing.assert_allclose(
        fs.TermLibrary(*terms.names).terms(XY).evaluate(DATA), function(DATA), rtol=1e-13
    )


def test_combinations_and_names():
    functions = [np.exp, lambda a, b: np.sin(a - b)]
    assert fs.CustomLibrary(functions).terms(XY).names == ("exp(x)", "exp(y)", "sin(x - y)")
    named = fs.CustomLibrary([lambda a, b: a * b], [lambda a, b: a + "·" + b], False, include_bias=True)
    for library in (named, copy.deepcopy(named), pickle.loads(pickle.dumps(named))):
        assert library.terms(XY).names == ("1", "x·x", "x·y", "y·y")


def test_a_closure_is_traced_at_each_use():
    rate = [1.0]
    library = fs.CustomLibrary([lambda a: np.exp(rate[0] * a)])
    before = library.terms(XY)
    rate[0] = 2.0
    np.testing.assert_allclose(library.terms(XY).evaluate(DATA), np.exp(2 * DATA))
    np.testing.assert_allclose(before.evaluate(DATA), np.exp(DATA))


@pytest.mark.parametrize(
    "function",
    [
        np.floor,
        math.erf,
        lambda a: a if a > 0 else 0.0,
        lambda a: 1.0 if a == 0 else a * a,
        lambda a: a * a if a else 1.0,
        lambda a: np.where(a > 0, a, 0.1 * a),
        lambda a: a > 0,
    ],
)
def test_an_untraced_function_runs_and_says_what_it_cannot_do(function):
    terms = fs.CustomLibrary([function]).terms(XY)
    values = np.vstack([DATA, [0, 0]])
    np.testing.assert_array_equal(terms.evaluate(values), np.vectorize(function, otypes=[float])(values))
    assert np.isnan(terms.evaluate([[np.nan, np.nan]])).all()
    with pytest.raises(ValueError, match="cannot be saved"):
        terms.to_json()
    with pytest.raises(ValueError, match="cannot be differentiated"):
        differentiate(terms.expressions, 0)


def test_an_untraced_function_fits():
    x = np.random.default_rng(1).normal(0, 3, (5000, 2))
    x_dot = 2 * np.floor(x) - x[:, ::-1]
    library = fs.PolynomialLibrary(1) + fs.CustomLibrary([np.floor])
    model = fs.SINDy(library, fs.STLSQ(0.1)).fit(x, x_dot=x_dot)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).predict(x), x_dot, atol=1e-9)
    with pytest.raises(ValueError, match=r"'floor' could not be traced .* cannot be exported"):
        model.to_sympy()


def test_a_failing_function_reaches_the_caller():
    def fails(a):
        raise KeyError("no table")

    x = np.random.default_rng(2).normal(size=(5000, 2))
    with pytest.raises(KeyError, match="no table"):
        fs.SINDy(fs.CustomLibrary([fails]), fs.STLSQ()).fit(x, x_dot=x)
    with pytest.raises(ValueError, match="one real number a row"):
        fs.CustomLibrary([lambda a: np.floor(a)[:2]]).terms(XY).evaluate(DATA)


def test_a_model_of_lambdas_survives_pickling_and_saving(tmp_path):
    x_dot = -0.5 * np.sign(DATA) - 2 * DATA * abs(DATA)
    library = fs.CustomLibrary([np.sign, lambda a: a * abs(a)])
    model = fs.SINDy(library, fs.STLSQ(0.1)).fit(DATA, x_dot=x_dot)
    model.save(tmp_path / "model.json")
    assert (tmp_path / "model.json").stat().st_size < 10_000
    np.testing.assert_allclose(model.predict(DATA), x_dot, rtol=1e-12)
    for restored in (fs.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(restored.predict(DATA), model.predict(DATA))


@pytest.mark.parametrize(
    "function", [lambda a: np.cumsum(a), lambda a: a - a.mean(), lambda a: np.roll(a, 1)]
)
def test_a_function_that_mixes_rows_is_refused(function):
    with pytest.raises(ValueError, match="depends on other rows"):
        fs.SINDy(fs.CustomLibrary([function]), fs.STLSQ()).fit(DATA, x_dot=DATA)
