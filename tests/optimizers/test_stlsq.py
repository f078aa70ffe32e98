import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastsindy as fs
from problems import numpy_stlsq, problem_of, sparse_system
from systems import monomials

seeded = settings(max_examples=40, deadline=None, derandomize=True)
seeds = st.integers(0, 2**31)
ridges = st.sampled_from([0.0, 0.003, 2.0])


def solve(theta, y, *args, **kwargs):
    return fs.STLSQ(*args, **kwargs).solve(problem_of(theta, y)).coefficients


def test_the_damped_oscillator_is_exact():
    a = np.array([[-0.1, 2.0], [-2.0, -0.1]])
    x = np.random.default_rng(0).normal(size=(500, 2))
    xi = solve(monomials(x, 3), x @ a.T)
    assert_allclose(xi[:, 1:3], a, rtol=0, atol=1e-10)
    assert np.count_nonzero(xi) == 4


@seeded
@given(seeds, st.integers(1, 90), st.integers(1, 6), ridges, st.sampled_from([None, 0, 1, 2]))
def test_matches_numpy_on_lapack_qr(seed, terms, targets, alpha, max_iter):
    theta, y, _ = sparse_system(seed, terms + 3 + seed % 97, terms, targets, noise=1.0)
    expected = numpy_stlsq(theta, y, 0.2, alpha, max_iter)
    assert_allclose(solve(theta, y, 0.2, alpha, max_iter), expected, rtol=1e-8)


@seeded
@given(seeds, st.integers(2, 20), ridges, st.floats(0.05, 1.5))
def test_the_guarantees_of_zhang_and_schaeffer(seed, terms, alpha, threshold):
    theta, y, _ = sparse_system(seed, terms + 5, terms, 1, noise=1.0)
    a = np.vstack([theta, np.sqrt(alpha) * np.eye(terms)])
    b = np.append(y, np.zeros(terms))

    def objective(xi):
        return np.sum((a @ xi - b) ** 2) / np.linalg.norm(a, 2) ** 2 + threshold**2 * np.count_nonzero(xi)

    steps = [solve(theta, y, threshold, alpha, rounds)[0] for rounds in range(terms + 1)]
    for before, after in itertools.pairwise(steps):
        assert not after[before == 0].any()
        assert np.array_equal(before, after) or objective(after) < objective(before)
    final = solve(theta, y, threshold, alpha)[0]
    assert_array_equal(final, steps[-1])
    support = final != 0
    assert (np.abs(final[support]) >= threshold).all()
    assert_allclose(final[support], np.linalg.lstsq(a[:, support], b, rcond=None)[0], rtol=1e-8)


@pytest.mark.parametrize("shape", [(12,), (2, 1), (2, 12)])
def test_thresholds_broadcast(shape):
    theta, y, _ = sparse_system(1)
    thresholds = np.random.default_rng(0).uniform(0, 2, shape)
    assert_allclose(solve(theta, y, thresholds), numpy_stlsq(theta, y, thresholds), rtol=1e-10)


@pytest.mark.parametrize("alpha", [0.0, 30.0])
def test_a_relative_threshold_applies_to_shares(alpha):
    theta, y, _ = sparse_system(2)
    theta *= np.logspace(-1, 1, 12)
    thresholds = 0.3 * np.linalg.norm(y, axis=0)[:, None] / np.linalg.norm(theta, axis=0)
    expected = numpy_stlsq(theta, y, thresholds, alpha)
    assert_allclose(solve(theta, y, 0.3, alpha, relative=True), expected, rtol=1e-10)


@pytest.mark.parametrize(("term_power", "target_power"), [(300, 0), (-300, 0), (300, 290), (-300, -290)])
def test_units_do_not_matter(term_power, target_power):
    theta, y, _ = sparse_system(3)
    units = np.logspace(0, term_power, 12)
    scaled = solve(theta * units, y * 10.0**target_power, relative=True)
    assert_allclose(scaled / 10.0**target_power * units, solve(theta, y, relative=True), rtol=1e-10)


@pytest.mark.parametrize("alpha", [0.0, 0.1])
def test_dependent_terms_are_dropped_in_order(alpha):
    theta, y, _ = sparse_system(4, terms=50)
    wider = np.insert(theta, [0, 3, 40], np.c_[0 * y[:, 0], theta[:, 0] - theta[:, 2], 1e30 * theta[:, 7]], 1)
    solution = fs.STLSQ(alpha=alpha).solve(problem_of(wider, y))
    assert solution.dependent == [0, 4, 42]
    expected = np.insert(numpy_stlsq(theta, y, 0.05, alpha), [0, 3, 40], 0, axis=1)
    assert_allclose(solution.coefficients, expected, rtol=1e-9)


def test_nearly_dependent_terms_stay():
    theta = np.random.default_rng(5).normal(size=(100, 2)) @ [[1, 1], [0, 1e-9]]
    assert_allclose(solve(theta, theta @ [[1.0], [2.0]]), [[1, 2]], rtol=1e-5)


def test_nothing_to_fit_gives_the_empty_model():
    theta, y, _ = sparse_system(6)
    assert not solve(theta, 0 * y).any()
    assert not solve(0 * theta, y).any()
    assert not solve(theta, y, 100.0).any()


def test_threads_give_the_same_bits():
    theta, y, _ = sparse_system(7, 400, 200, 16, noise=1.0)
    one, two = (fs.STLSQ().solve(problem_of(theta, y, threads=n)).coefficients for n in (1, 2))
    assert_array_equal(one, two)


@pytest.mark.parametrize(
    "setting",
    [
        {"threshold": -1},
        {"threshold": np.nan},
        {"threshold": "0.1"},
        {"threshold": None},
        {"threshold": [0.1, 0.2, 0.3]},
        {"threshold": [np.nan]},
        {"alpha": -1.0},
        {"max_iter": -1},
        {"max_iter": 1.5},
        {"relative": "yes"},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        solve(*sparse_system(8)[:2], **setting)
