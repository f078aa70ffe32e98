import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score
from sklearn.utils.estimator_checks import check_estimator

import fastsindy as fs
from problems import every_optimizer, numpy_stlsq, sparse_system


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit", "ignore::fastsindy.DependentTermsWarning")
@pytest.mark.parametrize("optimizer", every_optimizer(), ids=repr)
def test_passes_the_checks_of_scikit_learn(optimizer):
    results = check_estimator(optimizer, on_skip=None, on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("optimizer", every_optimizer(), ids=repr)
def test_works_inside_pysindy(optimizer):
    ps = pytest.importorskip("pysindy")
    a = np.array([[-0.5, 2.0], [-2.0, -0.5]])
    x = np.random.default_rng(0).normal(size=(400, 2))
    model = ps.SINDy(optimizer).fit(x, t=0.1, x_dot=x @ a.T)
    assert_allclose(model.coefficients()[:, 1:3], a, rtol=1e-9)
    assert model.complexity == 4
    assert model.score(x, t=0.1, x_dot=x @ a.T) == pytest.approx(1)
    assert_allclose(model.simulate(x[0], np.array([0, 1e-6]))[1], x[0] + 1e-6 * a @ x[0], rtol=1e-8)


def test_weights_multiply_squared_residuals():
    theta, y, _ = sparse_system(0, noise=0.3)
    weights = np.random.default_rng(0).uniform(0, 2, len(y))
    root = np.sqrt(weights)[:, None]
    fitted = fs.STLSQ(0.2).fit(theta, y, weights)
    assert_allclose(fitted.coef_, numpy_stlsq(root * theta, root * y, 0.2), rtol=1e-10)
    expected = r2_score(y, theta @ fitted.coef_.T, sample_weight=weights)
    assert fitted.score(theta, y, weights) == pytest.approx(expected, rel=1e-12)


def test_a_flat_target_gives_flat_results():
    theta, y, _ = sparse_system(1)
    fitted = fs.STLSQ().fit(theta, y[:, 0])
    assert fitted.coef_.shape == (12,)
    assert fitted.predict(theta).shape == (200,)


def test_an_ill_conditioned_matrix_is_fitted_as_by_qr():
    theta, _, truth = sparse_system(2, rows=20_000)
    theta[:, 1] = theta[:, 0] + 1e-6 * theta[:, 1]
    assert_allclose(fs.STLSQ().fit(theta, theta @ truth.T).coef_, truth, rtol=1e-8)


def test_dependent_columns_are_named():
    theta, y, _ = sparse_system(3, terms=2)
    frame = pd.DataFrame({"a": theta[:, 0], "b": theta[:, 1], "twice a": 2 * theta[:, 0]})
    with pytest.warns(fs.DependentTermsWarning, match="twice a"):
        fitted = fs.STLSQ().fit(frame, y)
    with pytest.raises(ValueError, match="columns"):
        fitted.predict(frame[["b", "a", "twice a"]])


def test_a_failed_fit_names_the_row_and_changes_nothing():
    theta, y, _ = sparse_system(4)
    fitted = fs.STLSQ().fit(theta, y)
    before = fitted.coef_
    y[17, 1] = np.nan
    with pytest.raises(ValueError, match="y holds NaN in row 17"):
        fitted.fit(theta, y)
    assert fitted.coef_ is before


def test_scikit_learn_is_not_imported():
    script = "import sys, fastsindy; fastsindy.STLSQ().fit([[1], [2]], [2, 4]).score([[1], [2]], [2, 4])"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'sklearn' not in sys.modules"], check=True)


def test_a_theta_too_wide_for_its_factor_is_refused():
    with pytest.raises(ValueError, match="100,000 columns, but the limit is 6,000"):
        fs.STLSQ().fit(np.ones((3, 100_000)), np.ones(3))
