"""partial_fit, against one fit of all the batches and against weighted least squares in NumPy."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastsindy as fs
from systems import assert_same_model, lorenz, lorenz_coefficients, lorenz_field, monomials

X = lorenz(6000, 0.004)
NOISY = X + 0.2 * np.random.default_rng(0).normal(size=X.shape)


def streamed(model, batches, **arguments):
    for batch in batches:
        model.partial_fit(batch, **arguments)
    return model


@pytest.mark.parametrize(
    "model",
    [
        fs.SINDy(optimizer=fs.STLSQ(0), differentiation_method=fs.FiniteDifference(4)),
        fs.SINDy(optimizer=fs.STLSQ(0), differentiation_method=fs.FiniteDifference(), order=2),
        fs.SINDy(optimizer=fs.STLSQ(0), differentiation_method=fs.SpectralDerivative()),
        fs.DiscreteSINDy(optimizer=fs.STLSQ(0)),
    ],
    ids=repr,
)
def test_a_stream_equals_the_fit_of_its_batches(model):
    batches = np.split(NOISY, [20, 1000, 1030, 4000])
    found = streamed(model, batches, t=0.004).coefficients()
    assert_same_model(found, model.fit(batches, 0.004).coefficients())


@given(
    st.lists(st.integers(1, 40), min_size=1, max_size=8), st.sampled_from([1, 0.9, 0.3]), st.integers(0, 99)
)
def test_forgetting_is_a_weighted_fit(sizes, forgetting, seed):
    sizes = [*sizes, 12]
    x, x_dot = np.random.default_rng(seed).normal(size=(2, sum(sizes), 2))
    model = fs.SINDy(optimizer=fs.STLSQ(0))
    for rows in np.split(np.arange(len(x)), np.cumsum(sizes)[:-1]):
        model.partial_fit(x[rows], x_dot=x_dot[rows], forgetting=forgetting)
    roots = np.sqrt(np.repeat(float(forgetting) ** np.arange(len(sizes))[::-1], sizes))[:, None]
    expected = np.linalg.lstsq(roots * monomials(x, 2), roots * x_dot, rcond=None)[0]
    assert_same_model(model.coefficients(), expected.T)


@pytest.mark.parametrize("forgetting", [0, -1, 1.5, np.nan, "a"])
def test_bad_forgetting(forgetting):
    with pytest.raises(ValueError, match="forgetting"):
        fs.SINDy().partial_fit(X, 0.004, forgetting=forgetting)


def test_a_short_stream_has_no_coefficients_yet_and_does_not_nag():
    model = fs.SINDy(fs.PolynomialLibrary(5), fs.STLSQ())
    model.partial_fit(X[:3], x_dot=lorenz_field(X[:3]))
    with pytest.raises(fs.NotFittedError, match="add more data"):
        model.coefficients()
    for batch in np.split(X[3:3003], 100):
        model.partial_fit(batch, x_dot=lorenz_field(batch))
    assert_same_model(model.coefficients(), lorenz_coefficients(5), 1e-7)


def test_terms_that_stay_dependent_are_named_once():
    x = np.random.default_rng(0).normal(size=(2000, 2))
    x[:, 1] = 1 - x[:, 0]
    model = fs.SINDy(fs.PolynomialLibrary(1), fs.STLSQ())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for batch in np.split(x, 40):
            model.partial_fit(batch, x_dot=2 * batch)
    assert [(w.category, w.filename) for w in caught] == [(fs.DependentTermsWarning, __file__)]


def test_choices_are_made_on_the_first_batch():
    model = streamed(fs.SINDy(), [NOISY[:3000], X[3000:]], t=0.004)
    assert model._fit.formulation == fs.SINDy().fit(NOISY[:3000], 0.004)._fit.formulation
    assert "chosen on the first batch" in model.summary()


def test_a_first_batch_too_short_to_choose_on_does_not_spoil_the_stream():
    model = streamed(fs.SINDy(), np.split(NOISY, [8, 3000]), t=0.004)
    assert_same_model(model.coefficients(), lorenz_coefficients(2), 0.05)
    assert "chosen on batch 2" in model.summary()
    assert "8 rows left out" in model.summary()


def test_a_failed_batch_leaves_no_trace_and_a_loaded_model_goes_on(tmp_path):
    first, second = np.split(NOISY, 2)
    model = fs.SINDy().partial_fit(first, 0.004)
    for bad in (
        {"x": second * np.nan},
        {"x": second[:, :2]},
        {"x": second, "x_dot": second},
        {"x": second[:2]},
    ):
        with pytest.raises(ValueError, match=r"\bx"):
            model.partial_fit(t=0.004, **bad)
    model.save(tmp_path / "model.json")
    resumed = fs.load(tmp_path / "model.json").partial_fit(second, 0.004)
    assert_same_model(
        resumed.coefficients(), streamed(fs.SINDy(), [first, second], t=0.004).coefficients(), 1e-12
    )


def test_well_conditioned_batches_take_the_fast_way_and_the_factor_carries_the_bound():
    x = np.random.default_rng(0).normal(size=(200_000, 3))
    model = fs.SINDy(fs.PolynomialLibrary(3), fs.STLSQ())
    for batch in np.split(x, 20):
        model.partial_fit(batch, x_dot=lorenz_field(batch))
    factor = model._fit.factor
    whole = fs.SINDy(fs.PolynomialLibrary(3), fs.STLSQ()).fit(x, x_dot=lorenz_field(x))._fit.factor
    assert not whole.is_exact
    np.testing.assert_allclose(factor.error, whole.error, rtol=0.5)
    assert_same_model(model.coefficients(), lorenz_coefficients(3), 1e-11)


def drifting(kind, number, rng):
    x = rng.normal(size=(4000, 3))
    rate = 1.0
    if kind == "a term fades":
        rate = 0.8**number
    elif kind == "an input sticks" and number > 3:
        x[:, 2] = 1
    elif kind == "sensors converge":
        x[:, 1] = x[:, 0] + 0.8**number * x[:, 1]
    elif kind == "the state grows":
        x *= 1.1**number
    return x, np.column_stack([x[:, 1] + rate * x[:, 0] ** 3, -x[:, 0], x[:, 0] * x[:, 2]])


@pytest.mark.filterwarnings("ignore::fastsindy.DependentTermsWarning")
@pytest.mark.parametrize("kind", ["a term fades", "an input sticks", "sensors converge", "the state grows"])
@pytest.mark.parametrize("forgetting", [1, 0.2])
@pytest.mark.parametrize(("optimizer", "noise"), [(fs.STLSQ(1e-3), 0), (fs.AutoSelect(), 1e-3)], ids=str)
def test_a_stream_that_changes_stays_usable(kind, forgetting, optimizer, noise):
    rng, went_fast = np.random.default_rng(0), False
    model, safe = (
        fs.SINDy(fs.PolynomialLibrary(3), optimizer, reduction=way) for way in ("auto", "householder")
    )
    for number in range(50):
        x, x_dot = drifting(kind, number, rng)
        x_dot += noise * rng.normal(size=x.shape)
        for each in (model, safe):
            each.partial_fit(x, x_dot=x_dot, forgetting=forgetting)
        went_fast |= not model._fit.factor.is_exact
        np.testing.assert_allclose(model.predict(x[:9]), safe.predict(x[:9]), rtol=1e-6, atol=1e-3)
    assert went_fast


def test_an_ensemble_keeps_a_bounded_number_of_parts():
    optimizer = fs.Ensemble(fs.STLSQ(0.1), n_models=5, random_state=0)
    model = streamed(fs.SINDy(optimizer=optimizer), np.split(X, 10), t=0.004, forgetting=0.9)
    assert 50 <= len(model._fit.factor.parts) <= 100
    assert_same_model(model.coefficients(), lorenz_coefficients(2), 1e-5)
