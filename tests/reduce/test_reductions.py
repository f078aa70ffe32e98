import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastsindy as fs
from fastsindy._native import core
from fastsindy.data.recording import read_recording
from fastsindy.formulations.pointwise import GivenTargets
from fastsindy.reduce.matrix import reduction_of_matrix
from fastsindy.reduce.merge import join, merge
from fastsindy.reduce.reduce import Reduction
from systems import lorenz, lorenz_field, monomials

EPSILON = np.finfo(float).eps


def terms_of(library, states):
    return library.terms(tuple(f"x{i}" for i in range(states)))


def reduction_of(library, x, y, weight=None, threads=2):
    segments = read_recording(x, 1.0, None, y, weight).segments
    return Reduction(GivenTargets(), terms_of(library, x.shape[1]).program, segments, threads)


def assert_matches_lapack(factor, theta, y, tolerance):
    terms = theta.shape[1]
    scale = np.abs(np.c_[theta, y]).max(axis=0)
    expected = np.linalg.qr(np.c_[theta, y] / scale, mode="r")
    norms = np.linalg.norm(expected, axis=0)
    signs = np.sign(np.diag(expected)[:terms] * np.diag(factor.r))[:, None]
    np.testing.assert_allclose(signs * factor.r / scale / norms, expected[:terms] / norms, atol=tolerance)
    residual = np.linalg.norm(expected[terms:, terms:], axis=0)
    np.testing.assert_allclose(factor.residual / scale[terms:], residual, rtol=tolerance)


@given(st.integers(1, 6), st.integers(0, 3), st.integers(0, 3000), st.booleans(), st.integers(0, 2**32))
def test_both_reductions_match_lapack(states, degree, extra_rows, weighted, seed):
    rng = np.random.default_rng(seed)
    rows = 8 * math.comb(states + degree, degree) + extra_rows
    x, y = rng.normal(size=(2, rows, states))
    weight = rng.uniform(0, 2, rows) if weighted else np.ones(rows)
    reduction = reduction_of(fs.PolynomialLibrary(degree), x, y, weight if weighted else None)
    root = np.sqrt(weight)[:, None]
    for factor in reduction.by_reflections(), reduction.by_reflections(7), reduction.by_moments():
        assert_matches_lapack(factor, root * monomials(x, degree), root * y, 1e-12)


@pytest.mark.parametrize(
    ("library", "states"),
    [
        (fs.PolynomialLibrary(3), 10),
        (fs.PolynomialLibrary(2), 25),
        (fs.PolynomialLibrary(3, include_bias=False), 3),
        (fs.PolynomialLibrary(4, include_interaction=False), 4),
        (fs.PolynomialLibrary(3, interaction_only=True), 5),
        (fs.PolynomialLibrary(2) + fs.FourierLibrary(2), 3),
        (fs.PolynomialLibrary(1) * fs.FourierLibrary(1), 2),
        (fs.TermLibrary("x0**3", "2*x0*x1", "x1/(2+x0**2)", "x0*x1**2", "sin(x0)*x1", "x1"), 2),
    ],
    ids=repr,
)
def test_shared_products_stand_for_the_right_sums(library, states):
    x, y = np.random.default_rng(0).normal(size=(2, 3001, states))
    reduction, theta = reduction_of(library, x, y), terms_of(library, states).evaluate(x)
    assert_matches_lapack(reduction.by_moments(), theta, y, 1e-11)
    assert_matches_lapack(reduction.by_reflections(), theta, y, 1e-13)


@pytest.mark.parametrize(("states", "degree"), [(3, 2), (3, 5), (10, 3), (40, 2)])
def test_a_polynomial_library_sums_little_but_its_distinct_moments(states, degree):
    terms = terms_of(fs.PolynomialLibrary(degree), states)
    distinct = math.comb(states + 2 * degree, states) + (len(terms) + 1) * states
    assert distinct <= core.MomentPlan(terms.program, len(terms), states).products <= 1.15 * distinct


def exact_products(columns):
    """To twice the working precision, by splitting each value so that its products are exact."""
    high = columns.astype(np.float32).astype(float)
    halves = high, columns - high
    width = columns.shape[1]
    products = np.zeros((width, width), object)
    for i, j in zip(*np.triu_indices(width), strict=True):
        parts = np.concatenate([a[:, i] * b[:, j] for a in halves for b in halves]).tolist()
        total = math.fsum(parts)
        products[i, j] = Fraction(total) + Fraction(math.fsum([*parts, -total]))
    return products


@pytest.mark.parametrize("kind", ["lorenz", "offset", "outlier", "plateaus"])
def test_the_error_bound_holds_for_every_product(kind):
    rng = np.random.default_rng(1)
    x = {
        "lorenz": lorenz(20_000),
        "offset": 30 + rng.normal(size=(20_000, 3)),
        "outlier": np.r_[rng.normal(size=(20_000, 3)), [[300.0, -200, 100]]],
        "plateaus": np.repeat(rng.uniform(1, 2, size=(12, 3)), 2048, axis=0),  # roundings all fall one way
    }[kind]
    y = lorenz_field(x)
    factor = reduction_of(fs.PolynomialLibrary(2), x, y).by_moments()
    exact = exact_products(np.c_[monomials(x, 2), y])
    r = np.vectorize(Fraction)(factor.r)
    implied = r.T @ r
    implied[range(10, 13), range(10, 13)] += np.vectorize(Fraction)(factor.residual) ** 2
    known = np.triu(np.ones((13, 13), bool))
    known[10:, 10:] = np.eye(3)
    error = np.abs((implied - exact).astype(float))
    assert (error <= np.outer(factor.error, factor.error))[known].all()


@given(st.lists(st.sampled_from([1e-290, 1e-170, 1e-60, 1.0, 1e60, 1e170, 1e290]), min_size=6, max_size=6))
def test_columns_of_any_size_are_reduced_and_merged(scales):
    columns = np.random.default_rng(2).normal(size=(900, 6)) * scales
    theta, y = columns[:, :4], columns[:, 4:]
    assert_matches_lapack(reduction_of_matrix(theta, y, None, 2).by_reflections(), theta, y, 1e-13)
    halves = [
        reduction_of_matrix(theta[s], y[s], None, 1).by_reflections() for s in (slice(3), slice(3, None))
    ]
    assert_matches_lapack(merge(halves), theta, y, 1e-13)


def test_merging_weighs_rows_and_keeps_the_bound():
    theta, y = np.random.default_rng(3).normal(size=(2, 600, 5))
    first = reduction_of_matrix(theta[:200], y[:200], None, 1).by_moments()
    second = reduction_of_matrix(theta[200:], y[200:], None, 1).by_reflections()
    merged = merge([first, second], [0.25, 4])
    root = np.repeat([0.5, 2], [200, 400])[:, None]
    assert_matches_lapack(merged, root * theta, root * y, 1e-13)
    np.testing.assert_allclose(merged.error, first.error / 2)
    assert merged.rows == 600


def test_joining_keeps_a_bounded_number_of_parts():
    theta, y = np.random.default_rng(4).normal(size=(2, 3000, 3))
    joined = None
    for start in range(0, 3000, 100):
        batch = reduction_of_matrix(
            theta[start : start + 100], y[start : start + 100], None, 1
        ).by_reflections(8)
        joined = join([joined, batch], 8) if joined else batch
        assert 8 <= len(joined.parts) <= 16
    assert_matches_lapack(merge(joined.parts), theta, y, 1e-13)


def test_repeated_and_zero_columns_leave_the_products_right():
    a, b = np.random.default_rng(5).normal(size=(2, 700))
    theta = np.column_stack([a, 0 * a, *[a] * 30, b, a + b])
    reduction = reduction_of_matrix(theta, b[:, None], None, 1)
    r = reduction.by_reflections().r
    np.testing.assert_allclose(r[:, :-1].T @ r, theta.T @ np.c_[theta, b], atol=700 * 50 * EPSILON)
    assert reduction.by_moments() is None


def test_the_same_thread_count_gives_the_same_bits():
    x, y = np.random.default_rng(6).normal(size=(2, 300_001, 3))
    reduction = reduction_of(fs.PolynomialLibrary(2), x, y, threads=3)
    for reduce in reduction.by_moments, reduction.by_reflections:
        assert len({reduce().r.tobytes() for _ in range(4)}) == 1
