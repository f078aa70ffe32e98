import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import odeint
from scipy.optimize import minimize

import fastsindy as fs
from systems import OSCILLATOR, integrate, lorenz, lorenz_coefficients, model_of, noisy, oscillator

LINEAR = fs.PolynomialLibrary(1, include_bias=False)
TIMES = np.arange(120) * 0.05


def rough_fit(x, t=TIMES, optimizer=None, **options):
    method = fs.FiniteDifference()
    return fs.SINDy(LINEAR, optimizer or fs.STLSQ(0), differentiation_method=method, **options).fit(x, t)


def linear_path(matrix, start):
    values, vectors = np.linalg.eig(np.reshape(matrix, (2, 2)))
    return ((np.exp(np.outer(TIMES, values)) * np.linalg.solve(vectors, start)) @ vectors.T).real


def test_halves_the_error_on_noisy_chaos():
    truth, ratios = lorenz_coefficients(2), []
    for seed in range(5):
        x = noisy(lorenz(2000, 0.01), 0.05, seed)
        model = fs.SINDy(differentiation_method=fs.SmoothedFiniteDifference()).fit(x, 0.01)
        before = np.linalg.norm(model.coefficients() - truth)
        assert model.refine(x, 0.01) is model
        ratios.append(np.linalg.norm(model.coefficients() - truth) / before)
        assert len(model.refinement().segments) > 1
        assert model.refinement().misfit == pytest.approx(0.05, rel=0.05)
    assert np.median(ratios) < 0.5


def test_a_short_regular_record_ends_as_one_trajectory():
    t = np.arange(15.0)
    x = integrate(lambda s: [s[0] * (0.55 - 0.028 * s[1]), s[1] * (0.024 * s[0] - 0.8)], [30, 4], t)
    only = [fs.Only("x0", ["x0", "x0 x1"]), fs.Only("x1", ["x1", "x0 x1"])]
    model = fs.SINDy(optimizer=fs.STLSQ(0), constraints=only).fit(x, t).refine(x, t)
    found = model.coefficients()
    np.testing.assert_allclose(found[found != 0], [0.55, -0.028, -0.8, 0.024], rtol=1e-7)
    assert model.refinement().segments == ((0, 0, 15),)
    np.testing.assert_allclose(model.refinement().starts, [[30, 4]], rtol=1e-7)


@pytest.mark.parametrize(
    ("constraints", "bounds", "total"),
    [
        ([], {}, None),
        ([fs.Fix("x0", "x1", 1.98)], {1: (1.98, 1.98)}, None),
        ([fs.Bound("x0", "x1", high=1.998)], {1: (None, 1.998)}, None),
        ([], {}, 0.01),
        ([fs.Bound("x0", "x1", high=2.002), fs.Bound("x1", "x0", high=0)], {1: (None, 2.002)}, 0.01),
        ([fs.Bound("x0", "x1", low=1), fs.Bound("x1", "x0", low=-1.993)], {2: (-1.993, None)}, 0.01),
    ],
)
def test_matches_a_general_optimizer_on_the_closed_form(constraints, bounds, total):
    x = noisy(oscillator(TIMES), 1e-3)
    tie = [] if total is None else [fs.Linear({("x0", "x1"): 1, ("x1", "x0"): 1}, equals=total)]
    model = rough_fit(x, constraints=constraints + tie).refine(x, TIMES)
    best = minimize(
        lambda z: np.sum(((linear_path(z[:4], z[4:]) - x) / x.std(axis=0)) ** 2),
        [*OSCILLATOR.ravel(), 2, 0],
        method="SLSQP",
        bounds=[bounds.get(i, (None, None)) for i in range(6)],
        constraints=[{"type": "eq", "fun": lambda z: z[1] + z[2] - total}] if tie else [],
        tol=1e-13,
    ).x
    found = model.coefficients().ravel()
    np.testing.assert_allclose(found, best[:4], atol=3e-4)
    for i, limits in bounds.items():
        assert found[i] in limits
    if tie:
        assert found[1] + found[2] == pytest.approx(total, abs=1e-14)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.floats(-40, 40), min_size=3, max_size=3))
def test_does_not_depend_on_units(exponents):
    *units, clock = 10.0 ** np.array(exponents)
    x = noisy(oscillator(TIMES), 0.02)
    plain = rough_fit(x).refine(x, TIMES).coefficients()
    scaled = rough_fit(x * units, TIMES * clock).refine(x * units, TIMES * clock).coefficients()
    np.testing.assert_allclose(scaled * clock * units / np.c_[units], plain, rtol=1e-4)


def test_an_exact_model_stays_exact():
    x = oscillator(TIMES)
    model = fs.SINDy(LINEAR, fs.STLSQ(0)).fit(x, TIMES, x @ OSCILLATOR.T).refine(x, TIMES)
    np.testing.assert_allclose(model.coefficients(), OSCILLATOR, rtol=1e-13)


def test_several_trajectories_with_gaps_and_uneven_time():
    t = np.delete(np.cumsum(np.random.default_rng(0).uniform(0.02, 0.06, 200)), slice(80, 130))
    second = 0.5 * oscillator(TIMES)
    second[50, 0] = np.nan
    x, times = [oscillator(t), second], [t, 0.05]
    model = rough_fit(x, times, nan_policy="omit").refine(x, times)
    np.testing.assert_allclose(model.coefficients(), OSCILLATOR, rtol=1e-7)
    assert model.refinement().segments == ((0, 0, 80), (0, 80, 70), (1, 0, 120))


@pytest.mark.parametrize("kind", [fs.SINDy, fs.WeakSINDy])
def test_second_order_with_an_input_and_time(kind):
    t = 3 + np.arange(600) * 0.03
    path = odeint(
        lambda s, t: [s[1], -4 * s[0] - 0.3 * s[1] - s[0] ** 3 + 2 * np.sin(3 * t) + np.cos(t)], [1, 0.5], t
    )
    q, u = noisy(path[:, 0], 0.01), np.sin(3 * t)
    model = kind(fs.TermLibrary("q", "q_t", "q**3", "u", "cos(t)"), fs.STLSQ(0), order=2)
    model.fit(q, t, u=u, feature_names=["q", "u"]).refine(q, t, u)
    refinement = model.refinement()
    assert (np.abs(model.coefficients() - [-4, -0.3, -1, 2, 1]) < 4 * refinement.standard_errors).all()
    assert refinement.standard_errors.max() < 0.01
    np.testing.assert_allclose(refinement.starts, [[1, 0.5]], atol=0.01)


@pytest.mark.parametrize("friction", ["sign(q_t)", "q_t/abs(q_t)"])
def test_friction_that_ends_in_sticking(friction):
    t = np.arange(500) * 0.025
    q = model_of({"q": {"q": -4, "sign(q_t)": -0.5}}, order=2).simulate([1.7, 0.1], t)[:, 0]
    assert np.ptp(q[-20:]) < 1e-6
    q = noisy(q, 1e-3)
    model = fs.SINDy(fs.TermLibrary("q", friction), fs.STLSQ(0), order=2).fit(q, t, feature_names=["q"])
    np.testing.assert_allclose(model.refine(q, t).coefficients(), [[-4, -0.5]], rtol=1e-3)


def test_a_chaotic_map_with_an_input():
    u = np.random.default_rng(1).uniform(-1, 1, 4000)
    x = noisy(
        model_of({"x": {"x": 3.7, "x**2": -3.7, "u": 0.01}}, ["u"], kind="DiscreteSINDy").simulate(
            0.4, 4000, u
        ),
        0.1,
    )
    model = fs.DiscreteSINDy(fs.TermLibrary("x0", "x0**2", "u0"), fs.STLSQ(0)).fit(x, u=u)
    before = np.abs(model.coefficients() - [3.7, -3.7, 0.01]).max()
    assert np.abs(model.refine(x, u=u).coefficients() - [3.7, -3.7, 0.01]).max() < before / 2


@pytest.mark.parametrize(("step", "terms", "poor"), [(0.7, ["x0**2*x1"], False), (0.02, [], True)])
def test_a_poor_fit_is_excused_only_if_simulations_explain_the_data(step, terms, poor):
    t = np.arange(300) * step
    x = noisy(integrate(lambda s: [s[1], 1.5 * (1 - s[0] ** 2) * s[1] - s[0]], [2, 0], t), 0.01)
    model = fs.SINDy(
        fs.TermLibrary("x0", "x1", *terms), fs.STLSQ(0), differentiation_method=fs.FiniteDifference()
    )
    summary = model.fit(x, t).refine(x, t).summary()
    assert summary.equations[1].r_squared < 0.95
    assert ("fits poorly" in summary) == poor


def test_a_hamiltonian_under_a_constraint():
    t = np.arange(300) * 0.2
    x = noisy(integrate(lambda s: [s[1], -2 * np.sin(s[0])], [2, 0], t), 0.02)
    library, unit_mass = fs.TermLibrary("p**2", "cos(q)"), fs.Fix("H", "p**2", 0.5)
    model = fs.HamiltonianSINDy(library, fs.STLSQ(0), constraints=[unit_mass]).fit(
        x, t, feature_names=["q", "p"]
    )
    assert model.refine(x, t).coefficients().tolist() == [0.5, pytest.approx(-2, rel=3e-3)]
    assert "one trajectory" in model.summary()
    assert model.validate(x, t).relative_errors.max() < 0.2


def test_segments_outside_a_terms_domain_have_no_say():
    level = np.maximum(1 - TIMES / 5, 0) ** 2
    model = fs.SINDy(fs.TermLibrary("sqrt(x0)"), fs.STLSQ(0)).fit(level, TIMES, -0.45 * level**0.5)
    np.testing.assert_allclose(model.refine(level, TIMES).coefficients(), [[-0.4]], rtol=1e-6)
    assert "that it cannot follow" in model.summary()


def test_standard_errors_cover_the_truth_when_states_differ_in_noise():
    covered = []
    for seed in range(100):
        x = noisy(oscillator(TIMES), np.array([0.03, 0.01]), seed)
        model = rough_fit(x).refine(x, TIMES)
        covered.append(np.abs(model.coefficients() - OSCILLATOR) < 1.96 * model.refinement().standard_errors)
    assert 0.9 <= np.mean(covered) <= 0.99


def test_the_model_carries_the_refinement(tmp_path):
    x = noisy(oscillator(TIMES), 0.02)
    model = rough_fit(x, optimizer=fs.Ensemble(fs.STLSQ(0), 20, random_state=0))
    regression, intervals = model.coefficients(), model.coefficient_intervals()
    model.predict(x)
    model.refine(x, TIMES).save(tmp_path / "model.json")
    assert model.refinement().misfit < model.refinement().misfit_before
    np.testing.assert_array_equal(model.coefficient_intervals(), intervals)
    for each in model, fs.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_allclose(each.predict(x), x @ model.coefficients().T)
        np.testing.assert_equal(tuple(each.refinement()), tuple(model.refinement()))
        assert "one trajectory of 120 snapshots" in each.summary()
        assert "intervals are from before refining" in each.summary()
        assert each.summary().equations[0].terms[0].standard_error == model.refinement().standard_errors[0, 0]
    for each in model.reselect(fs.STLSQ(0)), model.partial_fit(x, TIMES):
        np.testing.assert_allclose(each.coefficients(), regression)
        assert "Refined" not in each.summary()
        with pytest.raises(ValueError, match="call refine first"):
            each.refinement()


def test_a_model_with_nothing_free_gets_its_start():
    model = model_of({"x": {"x": -0.2, "y": 2}, "y": {"x": -2, "y": -0.2}})
    np.testing.assert_allclose(
        model.refine(noisy(oscillator(TIMES), 0.01), TIMES).refinement().starts, [[2, 0]], atol=0.01
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda x: (x[:, :1], TIMES), "x has 1 columns"),
        (lambda x: (x,), "t is missing"),
        (lambda x: (x, TIMES, TIMES), "inputs are: none"),
        (lambda x: (np.where(x == x[7, 0], np.nan, x), TIMES), "NaN in row 7"),
        (lambda x: (x[:1], 0.05), "at least 2 snapshots"),
        (lambda x: (x[:3], 0.05), "too few"),
    ],
)
def test_a_refusal_leaves_the_model_as_it_was(arguments, message):
    model = rough_fit(oscillator(TIMES))
    summary = model.summary()
    with pytest.raises(ValueError, match=message):
        model.refine(*arguments(oscillator(TIMES)))
    assert model.summary() == summary


def test_refuses_models_that_cannot_be_refined():
    x = oscillator(TIMES)
    with pytest.raises(ValueError, match="no terms"):
        rough_fit(x, optimizer=fs.STLSQ(10)).refine(x, TIMES)
    with pytest.raises(ValueError, match="cannot follow"):
        model_of({"x": {"x**2": 1e3}}).refine(2 + x[:, 0], TIMES)
    with pytest.raises(fs.NotFittedError):
        fs.SINDy().refine(x, TIMES)
