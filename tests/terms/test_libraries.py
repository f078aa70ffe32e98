import copy
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

import fastsindy as fs
from fastsindy._native import core
from fastsindy.terms.term_set import MAX_TERMS, TermSet

XY = ("x", "y")
DATA = np.random.default_rng(0).uniform(0.5, 2, (37, 3))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("PolynomialLibrary", {"degree": 4}),
        ("PolynomialLibrary", {"degree": 3, "include_bias": False}),
        ("PolynomialLibrary", {"degree": 5, "interaction_only": True}),
        ("PolynomialLibrary", {"degree": 3, "include_interaction": False}),
        ("FourierLibrary", {"n_frequencies": 3}),
        ("FourierLibrary", {"n_frequencies": 2, "include_sin": False}),
    ],
)
def test_names_and_values_match_pysindy(kind, settings):
    theirs = getattr(pytest.importorskip("pysindy"), kind)(**settings).fit(DATA)
    terms = getattr(fs, kind)(**settings).terms(("a", "b c", "sin"))
    assert list(terms.names) == theirs.get_feature_names(["a", "b c", "sin"])
    np.testing.assert_allclose(
        terms.evaluate(DATA), np.asarray(theirs.transform(DATA)), rtol=1e-14, atol=1e-15
    )
    assert [terms.find(f" {name}") for name in terms.names] == list(range(len(terms)))


def test_a_repeated_term_is_kept_where_it_first_appears():
    library = fs.TermLibrary("y*x", "sin(x)") + fs.PolynomialLibrary(2) + fs.FourierLibrary(include_cos=False)
    assert library.terms(XY).names == ("y*x", "sin(x)", "1", "x", "y", "x^2", "y^2", "sin(1 y)")


def test_products():
    square = (fs.PolynomialLibrary(2) * fs.PolynomialLibrary(2)).terms(XY)
    assert set(square.names) == set(fs.PolynomialLibrary(4).terms(XY).names)
    terms = (fs.PolynomialLibrary(1).on("x") * fs.TermLibrary("1 - y", "cos(y)")).terms(XY)
    assert terms.names == ("1 - y", "cos(y)", "x (1 - y)", "x cos(y)")
    x, y = DATA.T[:2]
    np.testing.assert_allclose(terms.evaluate(x, y).T, [1 - y, np.cos(y), x * (1 - y), x * np.cos(y)])


def test_on_expressions_and_time():
    library = fs.PolynomialLibrary(2, include_bias=False).on("x - y") + fs.FourierLibrary(2, False).on("t")
    terms = library.terms(XY)
    assert terms.names == ("(x - y)", "(x - y)^2", "cos(1 t)", "cos(2 t)")
    x, y, t = DATA.T
    np.testing.assert_allclose(terms.evaluate(x, y, t=t).T, [x - y, (x - y) ** 2, np.cos(t), np.cos(2 * t)])
    assert terms.uses_time
    assert not library.terms(("x", "y", "t")).uses_time


def test_complexity():
    terms = fs.TermLibrary("1", "x", "x^2 y", "sin(x)", "1/x").terms(XY)
    assert terms.complexity == (0, 1, 3, 2, 2)


def test_find_takes_any_spelling_and_suggests_the_nearest():
    terms = fs.PolynomialLibrary(2).terms(("prey", "y"))
    assert {terms.find(text) for text in ("y*prey", "prey y", "y prey", "prey*y*1")} == {4}
    assert {terms.find(text) for text in ("y^2", "y**2", "y*y", "y^3/y")} == {5}
    with pytest.raises(ValueError, match="nearest is 'prey y'"):
        terms.find("pray*y")


@pytest.mark.parametrize(
    ("library", "variables"),
    [
        (fs.PolynomialLibrary(10**9), 1),
        (fs.PolynomialLibrary(10**9, include_interaction=False), 3),
        (fs.PolynomialLibrary(10**9, interaction_only=True), 50),
        (fs.PolynomialLibrary(2), 20_000),
        (fs.FourierLibrary(10**12), 2),
        (fs.FourierLibrary(200) * fs.PolynomialLibrary(20), 2),
        (fs.CustomLibrary([lambda a, b, c: a * b * c]), 2_000),
    ],
)
def test_too_many_terms_are_refused(library, variables):
    with pytest.raises(ValueError, match=f"limit is {MAX_TERMS:,}"):
        library.terms(tuple(f"x{i}" for i in range(variables)))


def test_the_largest_libraries_compile():
    powers = fs.PolynomialLibrary(MAX_TERMS - 1).terms(("x",)).evaluate([1.001])[0]
    np.testing.assert_allclose(powers, 1.001 ** np.arange(MAX_TERMS), rtol=1e-12)


@pytest.mark.parametrize(
    ("library", "message"),
    [
        (fs.PolynomialLibrary(2.0), "degree"),
        (fs.PolynomialLibrary(-1), "degree"),
        (fs.PolynomialLibrary(0, include_bias=False), "no terms"),
        (fs.PolynomialLibrary(2, False, True), "interaction_only"),
        (fs.PolynomialLibrary(include_bias="no"), "include_bias"),
        (fs.FourierLibrary(1, False, False), "no terms"),
        (fs.TermLibrary(), "no terms"),
        (fs.TermLibrary(expressions=[np.sin]), "strings"),
        (fs.PolynomialLibrary().on("z"), "'z' is not a variable"),
    ],
)
def test_bad_settings_are_refused(library, message):
    fs.PolynomialLibrary(2).terms(XY)  # the cache must not let 2.0 pass for 2
    with pytest.raises(ValueError, match=message):
        library.terms(XY)


def test_composites_clone_and_take_nested_settings():
    library = fs.PolynomialLibrary(1) + fs.TermLibrary("sin(x)") * fs.CustomLibrary([lambda a: a**2]).on("y")
    before = library.terms(XY)
    changed = clone(library).set_params(left__degree=0, right__left__expressions=["cos(x)"])
    assert changed.terms(XY).names == ("1", "cos(x) y^2")
    assert library.terms(XY) is before


def stored_terms():
    return (fs.PolynomialLibrary(2) + fs.TermLibrary("min(x, 2)/sqrt(y + t)", "x**1.5 - 3")).terms(XY)


def test_copies_are_equal():
    terms = stored_terms()
    from_json = TermSet.from_json(json.loads(json.dumps(terms.to_json())))
    assert terms == from_json == pickle.loads(pickle.dumps(terms)) == copy.deepcopy(terms)
    np.testing.assert_array_equal(from_json.evaluate(DATA), terms.evaluate(DATA))


JUNK = st.sampled_from(
    [None, True, -1, 0, 3, 10**400, 0.5, np.nan, np.inf, "", "callback", "sin", [], [0], [[0]], {}]
)


@given(st.integers(0, 12), st.integers(0, 3), JUNK, st.sampled_from(["variables", "names", "outputs"]))
def test_damaged_json_gives_terms_or_a_value_error(node, place, junk, field):
    data = stored_terms().to_json()
    data["nodes"][node][place] = junk
    try:
        assert TermSet.from_json(data).evaluate(DATA).shape == (len(DATA), 8)
    except ValueError as error:
        assert "damaged" in str(error)  # noqa: PT017
    with pytest.raises(ValueError, match="damaged"):
        TermSet.from_json(stored_terms().to_json() | {field: junk})


@pytest.mark.parametrize(
    ("code", "outputs"),
    [
        ([("add", 0, 1)], [1]),
        ([("sin", -1, 0)], [1]),
        ([], [1]),
        ([("sin_of_sum", 0, 0)], [1]),
        ([("callback", 0, 0)], [1]),
    ],
)
def test_the_core_refuses_a_program_that_reads_ahead(code, outputs):
    with pytest.raises(ValueError, match="exist"):
        core.Program(1, [(core.operations[op], left, right, 0.0) for op, left, right in code], outputs, [])
