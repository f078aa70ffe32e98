"""Constraints hold exactly, and the fit within them is the best one."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import block_diag, null_space
from scipy.optimize import lsq_linear

import fastsindy as fs
from problems import every_optimizer, numpy_stlsq, problem_of, sparse_system

seeded = settings(max_examples=60, deadline=None, derandomize=True)
seeds = st.integers(0, 2**31)


def solve(theta, y, constraints, optimizer=None):
    return (optimizer or fs.STLSQ(0.0)).solve(problem_of(theta, y, constraints, parts=10)).coefficients


def equalities(weights, totals, terms):
    return [
        fs.Linear({(f"y{i // terms}", f"t{i % terms}"): w for i, w in enumerate(row)}, total)
        for row, total in zip(weights, totals, strict=True)
    ]


def bounds(low, high, terms):
    return [
        fs.Bound(f"y{i // terms}", f"t{i % terms}", *ends)
        for i, ends in enumerate(zip(low, high, strict=True))
    ]


def best_under_equalities(a, b, weights, totals):
    start, free = np.linalg.lstsq(weights, totals, rcond=None)[0], null_space(weights)
    return start + free @ np.linalg.lstsq(a @ free, b - a @ start, rcond=None)[0]


@seeded
@given(seeds, st.integers(1, 30))
def test_bounds_match_lsq_linear(seed, terms):
    rng = np.random.default_rng(seed)
    theta, y, _ = sparse_system(seed, terms + 10, terms, 1, noise=1.0)
    theta += 3 * theta[:, :1]
    low = rng.choice([-np.inf, -0.5, 0, 0.1], terms)
    high = rng.choice([np.inf, 0.2, 1], terms)
    found = solve(theta, y, bounds(low, high, terms))[0]
    assert_allclose(found, lsq_linear(theta, y[:, 0], (low, high), "bvls", tol=1e-14).x, atol=1e-10)
    assert ((low <= found) & (found <= high)).all()


@seeded
@given(seeds, st.integers(1, 6))
def test_equalities_across_equations_match_the_null_space_method(seed, count):
    rng = np.random.default_rng(seed)
    theta, y, _ = sparse_system(seed, 40, 5, 3, noise=1.0)
    weights = rng.normal(size=(count, 15)) * (rng.random((count, 15)) < 0.2)
    weights = np.vstack([weights, 0.3 * weights[0] - weights[-1]])  # one that repeats the others
    totals = weights @ rng.normal(size=15)
    found = solve(theta, y, equalities(weights, totals, 5)).ravel()
    assert_allclose(weights @ found, totals, rtol=0, atol=1e-12)
    assert_allclose(
        found, best_under_equalities(block_diag(*[theta] * 3), y.T.ravel(), weights, totals), atol=1e-9
    )


@seeded
@given(seeds, st.integers(1, 3))
def test_bounds_with_equalities_match_a_search_of_every_active_set(seed, count):
    rng = np.random.default_rng(seed)
    theta, y, _ = sparse_system(seed, 20, 3, 2, noise=3.0)
    a, b = block_diag(theta, theta), y.T.ravel()
    weights = rng.integers(-1, 2, (count, 6)).astype(float)
    totals = weights @ rng.integers(0, 2, 6)
    best = np.inf
    for pinned in itertools.product([False, True], repeat=6):
        rows, values = np.vstack([weights, np.eye(6)[list(pinned)]]), np.append(totals, [0] * sum(pinned))
        xi = best_under_equalities(a, b, rows, values)
        if xi.min() > -1e-10 and np.allclose(rows @ xi, values):
            best = min(best, np.linalg.norm(a @ xi - b))
    found = solve(theta, y, equalities(weights, totals, 3) + bounds([0] * 6, [None] * 6, 3)).ravel()
    assert found.min() >= 0
    assert_allclose(weights @ found, totals, rtol=0, atol=1e-12)
    assert np.linalg.norm(a @ found - b) == pytest.approx(best, rel=1e-10)


@pytest.mark.parametrize(
    "optimizer",
    [
        *every_optimizer(),
        fs.STLSQ(0.3, 2.0),
        fs.STLSQ(100.0),
        fs.SR3(0.2, "l1"),
        fs.SR3(0.2, "l2"),
        fs.SSR(kappa=1),
    ],
    ids=repr,
)
@pytest.mark.parametrize("seed", range(5))
def test_every_kind_holds_under_every_optimizer(optimizer, seed):
    theta, y, _ = sparse_system(seed, targets=4, noise=0.05)
    constraints = [
        fs.Only("y0", ["t0", "t1", "t2", "t3"]),
        fs.Without("y1", "t0"),
        fs.Keep("y3", ["t5", "t6"]),
        fs.Fix("y0", "t1", 0.001),
        fs.Bound("y2", "t0", high=0.7),
        fs.Bound("y3", "t7", 0.002, 0.003),
        fs.Linear({("y0", "t0"): 1, ("y1", "t4"): 3, ("y0", "t1"): 5}, equals=0.01),
        fs.Linear({("y2", "t8"): 1, ("y2", "t9"): 1}, equals=1e-3),
    ]
    xi = solve(theta, y, constraints, optimizer)
    assert not xi[0, 4:].any()
    assert xi[1, 0] == 0
    assert xi[3, 5:7].all()
    assert xi[0, 1] == 0.001
    assert xi[2, 0] <= 0.7
    assert 0.002 <= xi[3, 7] <= 0.003
    assert xi[0, 0] + 3 * xi[1, 4] + 5 * xi[0, 1] == pytest.approx(0.01, abs=1e-12)
    assert xi[2, 8] + xi[2, 9] == pytest.approx(1e-3, abs=1e-12)


def test_a_fixed_term_is_subtracted_before_the_rest_is_fitted():
    theta, y, _ = sparse_system(0, targets=1)
    expected = numpy_stlsq(theta[:, 1:], y - 0.4 * theta[:, :1], 0.1, alpha=2.0)
    assert_allclose(
        solve(theta, y, [fs.Fix("y0", "t0", 0.4)], fs.STLSQ(0.1, 2.0)), np.c_[0.4, expected], rtol=1e-10
    )


@pytest.mark.parametrize("optimizer", every_optimizer(), ids=repr)
def test_a_small_term_stays_if_a_large_one_is_tied_to_it(optimizer):
    theta = np.random.default_rng(0).normal(size=(200, 4))
    truth = np.array([[1, 0, 0, 0], [0.001, 1, 0, 0]])
    ties = [fs.Linear({("y0", "t0"): 1, ("y1", "t0"): -1000}), fs.Linear({("y0", "t3"): 1, ("y1", "t3"): 1})]
    assert_allclose(solve(theta, theta @ truth.T, ties, optimizer), truth, rtol=1e-4)


@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_a_fixed_term_can_stand_in_for_the_target(unit):
    a, b, c = unit * np.random.default_rng(0).normal(size=(3, 50))
    found = solve(np.c_[2 * b, b, c], 0 * a, [fs.Fix("y0", "t0", 1)], fs.STLSQ(relative=True))
    assert_allclose(found, [[1, -2, 0]], rtol=1e-12)


def test_equalities_hold_between_terms_of_any_size():
    theta = np.random.default_rng(0).normal(size=(50, 3)) * [1e-40, 1, 1e40]
    truth = np.array([2e40, 3, 1e-40])
    found = solve(theta, theta @ truth, equalities([[1e-40, 1, 1e40], [1e-40, 0, -2e40]], [6, 0], 3))
    assert_allclose(found[0], truth, rtol=1e-12)


@pytest.mark.parametrize(
    ("constraint", "dependent"),
    [
        (fs.Only("y0", ["t1", "t2"]), []),
        (fs.Keep("y0", "t2"), [1]),
        (fs.Fix("y0", "t2", 2.0), []),
        (fs.Bound("y0", "t2", low=1), [1]),
        (fs.Linear({("y0", "t2"): 1}, equals=2), [1]),
    ],
    ids=repr,
)
def test_dependence_is_judged_within_what_is_allowed(constraint, dependent):
    a, b = np.random.default_rng(0).normal(size=(2, 50))
    solution = fs.STLSQ().solve(problem_of(np.c_[a, b, a + b], 2 * (a + b), [constraint]))
    assert_allclose(solution.coefficients, [[0, 0, 2]], rtol=1e-12)
    assert solution.dependent == dependent


def test_a_dependent_term_that_may_not_be_zero_is_refused():
    a = np.random.default_rng(0).normal(size=50)
    with pytest.raises(ValueError, match="combination of other"):
        solve(np.c_[a, a], a, bounds([0.1, 0.1], [1, 1], 2))
