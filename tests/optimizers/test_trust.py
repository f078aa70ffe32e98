from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastsindy as fs
from fastsindy.optimizers.trust import lookalikes, standard_errors
from problems import MOMENT_ERROR, lapack_factor, problem_of, problem_on, sparse_system


def errors_of(problem, threshold=0.2):
    return standard_errors(problem, fs.STLSQ(threshold, relative=threshold < 0.2).solve(problem))


@pytest.mark.parametrize("unit", [1.0, 1e200])
def test_standard_errors_are_the_textbook_ones(unit):
    theta, y, truth = sparse_system(0, noise=0.1)
    found = errors_of(problem_of(unit * theta, y), 0.03) * unit
    for errors, support, target in zip(found, truth != 0, y.T, strict=True):
        a = theta[:, support]
        variance = np.linalg.lstsq(a, target, rcond=None)[1] / (len(a) - a.shape[1])
        assert_allclose(errors[support], np.sqrt(variance * np.diag(np.linalg.inv(a.T @ a))), rtol=1e-10)
        assert not errors[~support].any()


def test_overlapping_rows_count_for_less():
    factor = lapack_factor(*sparse_system(0, rows=4000)[:2])
    quarter = replace(factor, independent_rows=1000)
    assert_allclose(errors_of(problem_on(quarter)), 2 * errors_of(problem_on(factor)), rtol=0.01)
    assert np.isinf(errors_of(problem_on(replace(factor, independent_rows=1)))[:, 0]).all()


def test_a_coarse_factor_does_not_claim_a_perfect_fit():
    theta, y, _ = sparse_system(0, noise=0)
    assert errors_of(problem_of(theta, y))[0, 0] < 1e-14
    assert 1e-9 < errors_of(problem_of(theta, y, coarse=MOMENT_ERROR))[0, 0] < 1e-6


def test_errors_under_constraints_match_the_scatter_of_repeated_fits():
    rng = np.random.default_rng(0)
    theta, truth = rng.normal(size=(100, 3)) + 0.5, np.array([[1.0, 2, 3], [-1, 1, 5]])
    constraints = [
        fs.Linear({("y0", "t0"): 1, ("y1", "t0"): 1}),
        fs.Fix("y0", "t2", 3),
        fs.Linear({("y1", "t2"): 2}, equals=10),
    ]
    problems = [
        problem_of(theta, theta @ truth.T + [0.1, 0.5] * rng.normal(size=(100, 2)), constraints)
        for _ in range(200)
    ]
    fits = np.array([fs.STLSQ().solve(problem).coefficients for problem in problems])
    errors = np.array([errors_of(problem) for problem in problems])
    assert_allclose(errors.mean(axis=0), fits.std(axis=0), rtol=0.15, atol=1e-14)
    assert 0.9 <= np.mean((np.abs(fits - truth) <= 1.96 * errors)[:, :, :2]) <= 0.99


@pytest.mark.parametrize(
    ("gap", "noise", "constraints", "expected"),
    [
        (1e-3, 0.1, [fs.Keep("y0", ["t0", "t2"])], [{0, 2}]),
        (0.0, 0.1, [], [{0, 2}]),
        (0.0, 0.0, [], [{0, 2}]),
        (0.0, 0.1, [fs.Without("y0", "t2")], []),
        (1e-3, 1e-6, [], []),
        (1.0, 0.1, [], []),
    ],
)
def test_twins_are_reported_when_the_noise_hides_their_difference(gap, noise, constraints, expected):
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 500))
    problem = problem_of(np.c_[a, b, a + gap * c], a + b + noise * d, constraints)
    found = lookalikes(problem, fs.STLSQ().solve(problem))
    assert [{pair.term, pair.other} for pair in found] == expected
