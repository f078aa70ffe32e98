import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import odeint

import fastsindy as fs
from systems import assert_same_model, integrate, lorenz, lorenz_coefficients, lorenz_field, monomials, noisy


def sparse_problem(seed, rows=200, terms=8, noise=0.3):
    rng = np.random.default_rng(seed)
    theta = rng.normal(size=(rows, terms)) + rng.normal(size=(rows, 1))
    truth = rng.normal(size=terms) * (rng.random(terms) < 4 / terms)
    return theta, theta @ truth + noise * rng.normal(size=rows), truth


@given(st.integers(0, 10_000))
def test_it_finds_the_cheapest_of_all_subsets(seed):
    theta, y, _ = sparse_problem(seed)

    def cost(subset):
        columns = theta[:, np.array(subset)]
        residual = y - columns @ np.linalg.lstsq(columns, y, rcond=None)[0]
        return len(y) * np.log(residual @ residual) + (8 + 3 * np.log(12)) * sum(subset)

    best = min(itertools.product([False, True], repeat=8), key=cost)
    np.testing.assert_array_equal(fs.AutoSelect().fit(theta, y).coef_ != 0, best)


@given(st.integers(0, 10_000), st.lists(st.integers(-70, 70), min_size=9, max_size=9))
def test_units_change_nothing(seed, exponents):
    theta, y, _ = sparse_problem(seed)
    *units, y_unit = 10.0 ** np.array(exponents)
    scaled = fs.AutoSelect().fit(theta * units, y * y_unit).coef_
    assert_same_model(scaled * units / y_unit, fs.AutoSelect().fit(theta, y).coef_)


def test_terms_that_help_only_together_among_hundreds():
    theta = np.random.default_rng(0).normal(size=(1500, 300))
    theta[:, 250] = theta[:, 7] + 0.01 * theta[:, 250]
    y = noisy(theta[:, 250] - theta[:, 7], 0.05, seed=1)
    assert np.flatnonzero(fs.AutoSelect().fit(theta, y).coef_).tolist() == [7, 250]


def test_a_tiny_term_in_exact_data_is_kept():
    theta = monomials(lorenz(3000), 3)
    truth = lorenz_coefficients(3)[1] + 1e-7 * (np.arange(20) == 19)
    assert_same_model(fs.AutoSelect().fit(theta, theta @ truth).coef_, truth, 1e-6)


def test_many_rows_do_not_make_every_term_count():
    rng = np.random.default_rng(0)
    theta = rng.normal(size=(200_000, 6))
    y = theta @ [1, 0.01, 0.01, 0.01, 0.01, 0.01] + 0.2 * rng.normal(size=len(theta))
    assert np.flatnonzero(fs.AutoSelect().fit(theta, y).coef_).tolist() == [0]


@pytest.mark.parametrize("given_derivatives", [False, True])
def test_clean_data_is_proven_on_the_fast_factor(given_derivatives):
    x = lorenz(50_000)
    model = fs.SINDy(fs.PolynomialLibrary(5)).fit(x, 0.002, lorenz_field(x) if given_derivatives else None)
    assert not model._fit.factor.is_exact
    assert_same_model(model.coefficients(), lorenz_coefficients(5))


def test_data_from_an_ordinary_integrator_is_proven_too():
    x = odeint(lambda z, _: lorenz_field(z), [-8, 8, 27], 0.002 * np.arange(30_000))
    model = fs.SINDy(fs.PolynomialLibrary(5)).fit(x, 0.002)
    assert not model._fit.factor.is_exact
    assert_same_model(model.coefficients(), lorenz_coefficients(5), 1e-5)


@pytest.mark.parametrize("size", [1e-9, 1e-8, 3e-8, 1e-7, 1e-6, 1e-5, 1e-2])
def test_both_reductions_choose_alike_near_rounding(size):
    x = lorenz(20_000)
    x_dot = lorenz_field(x) + size * x[:, :1] * x[:, 2:]
    fast, safe = (
        fs.SINDy(fs.PolynomialLibrary(3), reduction=way).fit(x, x_dot=x_dot).coefficients()
        for way in ("auto", "householder")
    )
    assert_same_model(fast, safe, 1e-5)


def test_constraints_on_noisy_data():
    rules = [fs.Fix("y", "x*z", -1), fs.Keep("z", ["1"]), fs.Linear({("x", "x"): 1, ("x", "y"): 1}, equals=0)]
    model = fs.SINDy(constraints=rules).fit(noisy(lorenz(10_000), 0.02), 0.002, feature_names=["x", "y", "z"])
    found = model.coefficients()
    assert (found[1, 6], found[0, 1]) == (-1, pytest.approx(-found[0, 2], rel=1e-12))
    assert 0 < abs(found[2, 0]) < 1
    assert_same_model(found[:, 1:], lorenz_coefficients(2)[:, 1:], 0.05)


def test_a_term_that_its_bound_rules_out_is_replaced():
    x = np.random.default_rng(0).uniform(-1, 1, 500)
    model = fs.SINDy(fs.PolynomialLibrary(3), constraints=[fs.Bound("x0", "x0", high=0)]).fit(x, x_dot=x)
    assert_same_model(model.coefficients(), [[0, 0, 0, np.sum(x**4) / np.sum(x**6)]])


def test_the_path_holds_a_least_squares_model_of_each_size():
    x = lorenz(3000)
    x_dot = noisy(lorenz_field(x), 0.01)
    model = fs.SINDy().fit(x, x_dot=x_dot, feature_names=["x", "y", "z"])
    path = model.selection_path()["y"]
    assert [len(candidate.terms) for candidate in path] == list(range(8))
    assert path[3].terms == ("x", "y", "x z")
    for terms, coefficients, error in path:
        theta = monomials(x, 2)[:, [model.get_feature_names().index(term) for term in terms]]
        np.testing.assert_allclose(
            coefficients, np.linalg.lstsq(theta, x_dot[:, 1], rcond=None)[0], rtol=1e-6
        )
        assert error == pytest.approx(
            np.linalg.norm(theta @ coefficients - x_dot[:, 1]) / np.linalg.norm(x_dot[:, 1])
        )


def test_models_that_share_an_ensemble_depend_on_their_own_data():
    shared = fs.Ensemble(fs.AutoSelect(), 12, random_state=0)
    first = fs.SINDy(optimizer=shared).fit(noisy(lorenz(10_000), 0.01), 0.002)
    second = fs.SINDy(optimizer=shared).fit(noisy(np.exp(-0.002 * np.arange(2000)), 0.01), 0.002)
    assert_same_model(first.coefficients(), lorenz_coefficients(2), 0.05)
    assert_same_model(second.coefficients(), [[0, -1, 0]], 0.02)


@pytest.mark.parametrize("other", [fs.SSR(), fs.FROLS(), fs.SR3()], ids=repr)
def test_a_small_default_fit_serves_any_reselection(other):
    x, library = lorenz(20_000), fs.PolynomialLibrary(3)
    model = fs.SINDy(library).fit(x, x_dot=lorenz_field(x)).reselect(other)
    assert_same_model(model.coefficients(), lorenz_coefficients(3), 1e-6)


@pytest.mark.parametrize("kind", [fs.SINDy, fs.WeakSINDy])
@pytest.mark.parametrize("order", ["SIR", "RIS", "IRS"])
def test_a_true_term_is_found_though_earlier_ones_add_up_to_it(kind, order):
    def epidemic(z):
        s, i, r = z
        return [-0.5 * s * i + 0.05 * r, 0.5 * s * i - 0.2 * i, 0.2 * i - 0.05 * r]

    columns = ["SIR".index(name) for name in order]
    x = integrate(epidemic, [0.98, 0.02, 0], 0.1 * np.arange(1500))[:, columns]
    with pytest.warns(fs.DependentTermsWarning) as caught:
        model = kind().fit(x, 0.1, feature_names=list(order))
    used = np.array(model.get_feature_names())[model.coefficients().any(axis=0)].tolist()
    assert sorted("".join(sorted(name.split())) for name in used) == ["I", "IS", "R"]
    assert not any(repr(name) in str(caught[0].message) for name in used)
    assert np.allclose(model.predict(x), np.transpose(epidemic(x[:, np.argsort(columns)].T))[:, columns])


def test_gravity_is_found_on_one_ellipse_where_polynomials_can_stand_in_for_it():
    angle = np.linspace(0, 6, 2000)
    cos, sin, radius = np.cos(angle), np.sin(angle), 1 / (1 + 0.4 * np.cos(angle))
    z = np.c_[radius * cos, radius * sin, -sin, 0.4 + cos]
    library = fs.PolynomialLibrary(4) + fs.TermLibrary("1/sqrt(x0^2 + x1^2)")
    with pytest.warns(fs.DependentTermsWarning):
        model = fs.HamiltonianSINDy(library).fit(z, x_dot=np.c_[z[:, 2:], -z[:, :2] / radius[:, None] ** 3])
    assert model.coefficients()[model.coefficients() != 0] == pytest.approx([0.5, 0.5, -1], rel=1e-10)
