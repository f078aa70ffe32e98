"""SR3, SSR and FROLS, and STLSQ's options, beside pysindy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastsindy as fs
from problems import problem_of, sparse_system
from systems import assert_same_model, lorenz, lorenz_coefficients

ps = pytest.importorskip("pysindy")
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def ours(name, settings, theta, y):
    return getattr(fs, name)(**settings).solve(problem_of(theta, y)).coefficients


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("STLSQ", {"threshold": 0.1, "alpha": 5.0, "unbias": True}),
        ("STLSQ", {"threshold": 3.0, "alpha": 0.01, "unbias": False, "normalize_columns": True}),
        ("SR3", {}),
        ("SR3", {"regularizer": "l0", "relax_coeff_nu": 0.01, "reg_weight_lam": 2.0, "max_iter": 10}),
        ("SR3", {"regularizer": "l1", "relax_coeff_nu": 0.1, "reg_weight_lam": 1.0}),
        ("SR3", {"regularizer": "l1", "reg_weight_lam": 0.1, "unbias": True}),
        ("SR3", {"regularizer": "l2", "reg_weight_lam": 0.3}),
        ("SR3", {"regularizer": "weighted_l1", "reg_weight_lam": np.linspace(0, 1, 12)[None]}),
        ("SR3", {"reg_weight_lam": 2.0, "normalize_columns": True}),
        ("SSR", {}),
        ("SSR", {"criteria": "model_residual"}),
        ("SSR", {"kappa": 0.1, "unbias": False}),
        ("FROLS", {"kappa": 1e-4}),
    ],
)
def test_equals_pysindy(name, settings, seed):
    theta, y, _ = sparse_system(seed, targets=1)
    expected = getattr(ps, name)(**settings).fit(theta, y).coef_
    assert_allclose(ours(name, settings, theta, y), expected, rtol=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_frols_adds_terms_in_the_order_of_pysindy(seed):
    theta, y, truth = sparse_system(seed, targets=1)
    theirs = ps.FROLS().fit(theta, y)
    for size in range(1, np.count_nonzero(truth) + 1):
        assert_array_equal(ours("FROLS", {"max_iter": size}, theta, y) != 0, theirs.history_[size] != 0)


@pytest.mark.parametrize("noise", [0, 1e-3])
@pytest.mark.parametrize("name", ["SR3", "SSR", "FROLS"])
def test_defaults_find_equations_of_different_sizes(name, noise):
    rng = np.random.default_rng(0)
    theta = rng.normal(size=(1000, 56))
    truth = np.zeros((3, 56))
    truth[0, 5], truth[1, [0, 9, 55]], truth[2, 10:17] = 1, [2, -1, 0.5], 1.5
    found = ours(name, {}, theta, theta @ truth.T + noise * rng.normal(size=(1000, 3)))
    assert_allclose(found, truth, rtol=1e-3)


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_frols_lets_go_of_a_term_that_later_ones_replace(noise):
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 100))
    found = ours("FROLS", {}, np.c_[a + b + 0.1 * c, a, b], a + b + noise * d)
    assert_allclose(found, [[0, 1, 1]], rtol=1e-12 + noise)


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("SR3", {"regularizer": "l3"}),
        ("SR3", {"relax_coeff_nu": 0}),
        ("SR3", {"max_iter": 0}),
        ("SR3", {"reg_weight_lam": -1}),
        ("SSR", {"criteria": "size"}),
        ("SSR", {"kappa": -1}),
        ("FROLS", {"max_iter": 0}),
        ("FROLS", {"alpha": np.inf}),
    ],
)
def test_bad_settings_are_named(name, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        ours(name, setting, *sparse_system(0)[:2])


@pytest.mark.parametrize("kind", [fs.SINDy, fs.WeakSINDy])
def test_frols_does_not_fit_the_error_of_a_stencil(kind):
    model = kind(fs.PolynomialLibrary(3), fs.FROLS()).fit(lorenz(3000), 0.002)
    assert_same_model(model.coefficients(), lorenz_coefficients(3), 1e-4)
