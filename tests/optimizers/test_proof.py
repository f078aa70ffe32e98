"""On a factor with an error, an optimizer gives the result of the true factor or CoarseFactorError."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import odeint
from sklearn.preprocessing import PolynomialFeatures

import fastsindy as fs
from fastsindy.reduce.factor import Factor
from problems import MOMENT_ERROR, problem_of, problem_on, sparse_system

CONSTRAINTS = [
    (),
    (fs.Fix("y0", "t1", 3.0), fs.Keep("y1", "t2")),
    (fs.Bound("y0", "t0", high=0.5), fs.Linear({("y0", "t1"): 1, ("y1", "t0"): 2}, equals=1)),
]


def disturbed_factor(theta, y, error, signs):
    """A factor whose inner products are each nearly as wrong as it admits to, in these directions."""
    both = np.column_stack([theta, y])
    p, errors = theta.shape[1], error * np.linalg.norm(both, axis=0)
    gram = both.T @ both + 0.9 * np.outer(errors, errors) * signs
    r = np.linalg.solve(np.linalg.cholesky(gram[:p, :p]), gram[:p])
    residual = np.sqrt(np.maximum(np.diag(gram)[p:] - np.sum(r[:, p:] ** 2, axis=0), 0))
    return Factor(np.asfortranarray(np.triu(r)), residual, errors, len(y), len(y))


def proven(optimizer, problem):
    try:
        return optimizer.solve(problem).coefficients
    except fs.CoarseFactorError:
        return None


@pytest.mark.parametrize(
    "optimizer",
    [
        fs.STLSQ(),
        fs.STLSQ(0.1, alpha=1.0),
        fs.STLSQ(0.0),
        fs.SR3(),
        fs.SR3(0.1, "l1", unbias=True),
        fs.SSR(),
        fs.SSR(criteria="model_residual"),
        fs.FROLS(),
    ],
    ids=repr,
)
def test_a_result_that_is_given_is_right(optimizer):
    rng, outcomes = np.random.default_rng(0), set()
    for seed in range(150):
        theta, y, _ = sparse_system(seed, 60, 6, noise=10 ** rng.uniform(-4, -1))
        theta[:, 3] = theta[:, 2] + 10 ** rng.uniform(-3, 0) * theta[:, 3]
        signs = rng.choice([-1, 1], (8, 8))
        factor = disturbed_factor(theta, y, 10 ** rng.uniform(-7, -4), np.triu(signs) + np.triu(signs, 1).T)
        constraints = CONSTRAINTS[seed % 3]
        found = proven(optimizer, problem_on(factor, constraints))
        outcomes.add(found is None)
        if found is not None:
            assert_allclose(found, optimizer.solve(problem_of(theta, y, constraints)).coefficients, rtol=1e-9)
    assert outcomes == {True, False}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 2**31), st.integers(2, 40), st.floats(-2, 0))
def test_the_bound_is_never_below_the_true_error(seed, terms, gap):
    """With the threshold between a coefficient's true and computed values, no decision may be made."""
    theta, y, _ = sparse_system(seed, 100, terms, 1)
    theta[:, 1] = theta[:, 0] + 10**gap * theta[:, 1]
    true = np.linalg.lstsq(theta, y[:, 0], rcond=None)[0]
    i = seed % terms
    towards = np.append(np.sign(np.linalg.inv(theta.T @ theta)[i]), 0)
    worst = np.outer(towards, np.append(-np.sign(true), 1))
    factor = disturbed_factor(theta, y, 1e-5, np.sign(worst + worst.T))
    computed = np.linalg.solve(factor.r[:, :terms], factor.r[:, terms])
    thresholds = np.full(terms, np.inf)
    thresholds[i] = abs(true[i] + 0.01 * (computed[i] - true[i]))
    with pytest.raises(fs.CoarseFactorError, match="which side"):
        fs.STLSQ(thresholds).solve(problem_on(factor))


def test_the_bound_is_sharp_enough_for_lorenz_at_degree_five():
    def field(s, _=0):
        return [10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]]

    x = odeint(field, [-8, 8, 27], np.arange(0, 100, 0.02))
    problem = problem_of(
        PolynomialFeatures(5).fit_transform(x), np.transpose(field(x.T)), coarse=MOMENT_ERROR
    )
    assert_array_equal(np.count_nonzero(fs.STLSQ().solve(problem).coefficients, axis=1), [2, 3, 2])


@pytest.mark.parametrize("alpha", [0.0, 1.0])
@pytest.mark.parametrize("gap", [0.0, 1e-8])
def test_rank_is_not_decided_on_a_coarse_factor(gap, alpha):
    theta, y, _ = sparse_system(0)
    theta[:, 5] = theta[:, 4] + gap * theta[:, 5]
    assert proven(fs.STLSQ(alpha=alpha), problem_of(theta, y, coarse=MOMENT_ERROR)) is None


def test_a_term_that_is_exactly_zero_needs_no_proof():
    theta, y, _ = sparse_system(0)
    theta[:, 5] = 0
    assert fs.STLSQ().solve(problem_of(theta, y, coarse=MOMENT_ERROR)).dependent == [5]


@pytest.mark.parametrize(("tiny", "provable"), [(0.0, True), (1e-8, False), (1e-2, True)])
def test_a_kept_coefficient_is_accurate_or_mere_rounding(tiny, provable):
    theta = np.random.default_rng(0).normal(size=(200, 2))
    problem = problem_of(theta, theta @ [1, tiny], [fs.Keep("y0", "t1")], coarse=MOMENT_ERROR)
    assert (proven(fs.STLSQ(), problem) is not None) == provable
