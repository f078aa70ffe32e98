import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.metrics import r2_score
from threadpoolctl import threadpool_limits

import fastsindy as fs
from fastsindy._native import core
from fastsindy.threads import container_quota, thread_count
from systems import (
    OSCILLATOR,
    assert_same_model,
    integrate,
    lorenz,
    lorenz_coefficients,
    lorenz_field,
    monomials,
    oscillator,
)

T = np.arange(1000) * 0.01


def fit_lorenz(n_jobs=2):
    x = lorenz(50_000)
    return (
        fs.SINDy(fs.PolynomialLibrary(3), fs.STLSQ(), n_jobs=n_jobs)
        .fit(x, x_dot=lorenz_field(x))
        .coefficients()
    )


@pytest.mark.parametrize("scale", [1e-60, 1e-3, 1, 1e60])
@pytest.mark.parametrize("rows", [500, 50_000])
def test_units_do_not_matter(scale, rows):
    x = lorenz(50_000)[:: 50_000 // rows]
    model = fs.SINDy(fs.PolynomialLibrary(4), fs.STLSQ(1e-3, relative=True))
    found = model.fit(x * scale, x_dot=lorenz_field(x) * scale).coefficients()
    unit = scale / monomials(np.full((1, 3), scale), 4)
    assert_same_model(found, lorenz_coefficients(4) * unit, 1e-10)


def test_small_states_keep_their_linear_coefficients():
    model = fs.SINDy(fs.PolynomialLibrary(1), fs.STLSQ()).fit(1e-3 * oscillator(T), T)
    assert_same_model(model.coefficients(), np.c_[np.zeros(2), OSCILLATOR], 1e-3)


@pytest.mark.parametrize("optimizer", [None, fs.STLSQ()], ids=repr)
def test_a_conserved_sum_drops_the_dependent_terms_by_name(optimizer):
    def sir(state):
        infections, recoveries = 0.5 * state[0] * state[1], 0.2 * state[1]
        return [-infections, infections - recoveries, recoveries]

    x = integrate(sir, [0.98, 0.02, 0], np.arange(600) * 0.1)
    with pytest.warns(fs.DependentTermsWarning, match=r"'R', 'S R', 'I R', 'R\^2'"):
        model = fs.SINDy(optimizer=optimizer).fit(x, 0.1, feature_names=["S", "I", "R"])
    expected = np.zeros((3, 10))
    expected[:, 5], expected[:, 2] = [-0.5, 0.5, 0], [0, -0.2, 0.2]
    assert_same_model(model.coefficients(), expected, 1e-3)


def test_score_is_the_mean_r_squared():
    x = lorenz(3000)
    x_dot = lorenz_field(x) + np.random.default_rng(0).normal(size=x.shape) * [1, 30, 100] + 50
    library = fs.PolynomialLibrary(2, include_bias=False)
    model = fs.SINDy(library, fs.STLSQ(0.5), differentiation_method=fs.FiniteDifference()).fit(
        x, 0.002, x_dot
    )
    predicted = monomials(x, 2)[:, 1:] @ model.coefficients().T
    assert model.score(x, x_dot=x_dot) == pytest.approx(r2_score(x_dot, predicted), rel=1e-12)
    differences = np.gradient(x, 0.002, axis=0, edge_order=2)
    assert model.score(x, 0.002) == pytest.approx(r2_score(differences, predicted), rel=1e-12)
    assert model.score(x) == model.score(x, 0.002)


def test_reselect_equals_a_new_fit_and_leaves_the_original():
    x = lorenz(5000)
    model = fs.SINDy(optimizer=fs.STLSQ(0.05)).fit(x, 0.002)
    before = model.coefficients()
    expected = fs.SINDy(optimizer=fs.STLSQ(2)).fit(x, 0.002).coefficients()
    assert_same_model(model.reselect(fs.STLSQ(2)).coefficients(), expected)
    np.testing.assert_array_equal(model.coefficients(), before)
    assert model.optimizer.threshold == 0.05


@pytest.mark.parametrize("n_jobs", [1, 3, 16, -1, None])
def test_any_number_of_threads(n_jobs):
    assert_same_model(fit_lorenz(n_jobs), lorenz_coefficients(3), 1e-11)


def test_fits_from_several_python_threads():
    expected = fit_lorenz()
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(lambda _: fit_lorenz(), range(16)):
            np.testing.assert_array_equal(found, expected)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_fits_after_the_parent_used_threads():
    expected, context = fit_lorenz(), multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(fit_lorenz()), daemon=True)
    child.start()
    assert_same_model(results.get(timeout=60), expected, 1e-11)
    child.join()


@pytest.mark.skipif(core.openmp_version is None, reason="built without OpenMP")
def test_threadpoolctl_limits_the_default_threads():
    with threadpool_limits(1):
        assert thread_count(None) == 1


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, 1024),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1024),
    ],
)
def test_container_quotas(tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert container_quota(tmp_path) == cores


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory in Linux's units")
@pytest.mark.parametrize("reduction", ["auto", "householder"])
def test_extra_memory_is_small(reduction):
    script = f"""
import resource, numpy as np, fastsindy as fs
x = np.random.default_rng(0).standard_normal((4_000_000, 3), np.float32)
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak()
model = fs.SINDy(fs.PolynomialLibrary(5), fs.STLSQ(), differentiation_method=fs.FiniteDifference(), n_jobs=2)
model.set_params(reduction={reduction!r}).fit(x, 0.1)
print(peak() - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 32 * 1024
