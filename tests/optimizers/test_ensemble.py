import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import fastsindy as fs
from problems import problem_of, sparse_system

A = np.array([[-0.2, 2.0], [-2.0, -0.2]])


def noisy_model(seed, optimizer, a=A, noise=0.3, **options):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(1000, 2))
    return fs.SINDy(optimizer=optimizer, **options).fit(x, x_dot=x @ a.T + noise * rng.normal(size=x.shape))


def test_members_are_fits_to_resampled_blocks():
    theta, y, _ = sparse_system(0, rows=100, terms=3, noise=0.1)
    solution = fs.Ensemble(fs.STLSQ(0.0), 5, random_state=1).solve(problem_of(theta, y, parts=10))
    for member, counts in zip(
        solution.members, np.random.default_rng(1).multinomial(10, [0.1] * 10, 5), strict=True
    ):
        rows = np.repeat(np.arange(100), np.repeat(counts, 10))
        assert_allclose(member, np.linalg.lstsq(theta[rows], y[rows], rcond=None)[0].T, rtol=1e-9)


def test_the_majority_is_refitted_on_all_the_data():
    theta, y, _ = sparse_system(1, noise=1.0)
    solution = fs.Ensemble(fs.STLSQ(0.1), random_state=0).solve(problem_of(theta, y, parts=20))
    assert_array_equal(solution.coefficients != 0, (solution.members != 0).mean(axis=0) >= 0.5)
    for xi, target in zip(solution.coefficients, y.T, strict=True):
        assert_allclose(xi[xi != 0], np.linalg.lstsq(theta[:, xi != 0], target, rcond=None)[0], rtol=1e-9)


@pytest.mark.parametrize("seed", [3, np.random.default_rng(3), np.random.RandomState(3)])
def test_the_result_depends_on_the_seed_and_not_on_threads(seed):
    theta, y, _ = sparse_system(2, rows=600, terms=30, noise=1.0)
    ensemble = fs.Ensemble(fs.STLSQ(), random_state=seed)
    one, two = (ensemble.solve(problem_of(theta, y, parts=20, threads=n)).members for n in (1, 2))
    assert_array_equal(one, two)
    ensemble.random_state = 4
    assert not np.array_equal(one, ensemble.solve(problem_of(theta, y, parts=20)).members)


def test_an_earlier_fit_leaves_no_trace():
    inner = fs.STLSQ(0.1)
    shared = fs.Ensemble(inner, random_state=0)
    first = noisy_model(0, shared)
    before = first.coefficient_intervals()
    second = noisy_model(1, shared, 3 * A.T)
    fresh = noisy_model(1, fs.Ensemble(fs.STLSQ(0.1), random_state=0), 3 * A.T)
    assert_array_equal(second.coefficient_intervals(), fresh.coefficient_intervals())
    assert_array_equal(first.coefficient_intervals(), before)
    assert vars(inner) == vars(fs.STLSQ(0.1))
    assert_array_equal(first.inclusion_probabilities(), np.c_[[0, 0], A != 0, np.zeros((2, 3))])


@pytest.mark.parametrize("memory", [0.0, 0.7])
def test_intervals_cover_the_truth(memory):
    """With memory, both the states and the noise are correlated in time."""
    covered = []
    for seed in range(200 if memory == 0 else 60):
        x, noise = lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=(2, 2000, 2)), axis=1)
        model = fs.SINDy(fs.PolynomialLibrary(1), fs.Ensemble(fs.STLSQ(0.1), random_state=seed), n_jobs=1)
        low, high = model.fit(x, x_dot=x @ A.T + 0.2 * noise).coefficient_intervals()
        covered.append((low[:, 1:] <= A) & (high[:, 1:] >= A))
    assert 0.9 <= np.mean(covered) <= 0.99


def test_an_error_in_a_member_comes_out():
    class Failing(fs.STLSQ):
        def solve(self, problem):
            if not problem.factor.parts:
                raise RuntimeError("in a member")
            return super().solve(problem)

    theta, y, _ = sparse_system(2, rows=600, terms=30)
    with pytest.raises(RuntimeError, match="in a member"):
        fs.Ensemble(Failing()).solve(problem_of(theta, y, parts=20, threads=2))


def test_what_cannot_work_is_refused():
    plain = noisy_model(0, fs.STLSQ())
    with pytest.raises(ValueError, match="Ensemble"):
        plain.inclusion_probabilities()
    with pytest.raises(ValueError, match="fit from the data"):
        plain.reselect(fs.Ensemble(fs.STLSQ()))
    with pytest.raises(ValueError, match="level"):
        noisy_model(0, fs.Ensemble(fs.STLSQ())).coefficient_intervals(95)
    for name, value in [("optimizer", fs.Ensemble(fs.SSR())), ("n_models", 0), ("random_state", "a")]:
        with pytest.raises(ValueError, match=name):
            noisy_model(0, fs.Ensemble(fs.STLSQ()).set_params(**{name: value}))


def test_a_large_library_gets_fewer_blocks(monkeypatch):
    ensemble = fs.Ensemble(fs.STLSQ(0.1), random_state=0)
    assert ensemble.n_parts(1000) == 50
    assert ensemble.n_parts(5000) * 8 * 5000**2 < 2e9
    monkeypatch.setattr("fastsindy.optimizers.ensemble._PARTS_BYTES", 10 * 8 * 6**2)
    model = noisy_model(0, ensemble)
    assert len(model._fit.factor.parts) == 10
    assert_allclose(model.coefficients()[:, 1:3], A, atol=0.05)
