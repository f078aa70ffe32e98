"""With nothing set, on the kinds of data that users have."""

import numpy as np
import pytest
from scipy.integrate import odeint, solve_ivp
from scipy.signal import lfilter

import fastsindy as fs
from systems import assert_same_model, integrate, lorenz, lorenz_coefficients, lorenz_field, noisy

EITHER = pytest.mark.parametrize("kind", [fs.SINDy, fs.WeakSINDy])
CUBIC = fs.PolynomialLibrary(3)
SHAPE = (4000, 3)
NOISES = {
    "white": lambda rng: rng.normal(size=SHAPE),
    "heavy-tailed": lambda rng: rng.standard_t(3, SHAPE) / np.sqrt(3),
    "filtered": lambda rng: lfilter([0.87], [1, -0.5], rng.normal(size=SHAPE), axis=0),
}


@EITHER
@pytest.mark.parametrize("level", [0, 1e-7, 1e-4, 0.01, 0.05])
@pytest.mark.parametrize("noise", NOISES)
def test_lorenz(kind, level, noise):
    x = lorenz(4000, 0.005)
    x = x + level * x.std(axis=0) * NOISES[noise](np.random.default_rng(0))
    assert_same_model(kind(CUBIC).fit(x, 0.005).coefficients(), lorenz_coefficients(3), 1e-5 + 8 * level)


@pytest.mark.parametrize(
    ("derivative", "rtol"),
    [(lambda x: np.gradient(x, 0.002, axis=0), 0.01), (lambda x: np.diff(x, axis=0) / 0.002, 0.3)],
    ids=["gradient", "diff"],
)
def test_the_error_of_the_users_own_differences_gets_no_terms(derivative, rtol):
    x_dot = derivative(lorenz(10_000))
    model = fs.SINDy(CUBIC).fit(lorenz(10_000)[: len(x_dot)], x_dot=x_dot)
    assert_same_model(model.coefficients(), lorenz_coefficients(3), rtol)


def test_the_error_of_a_chosen_stencil_gets_no_terms():
    model = fs.SINDy(CUBIC, differentiation_method=fs.FiniteDifference()).fit(lorenz(10_000), 0.002)
    assert_same_model(model.coefficients(), lorenz_coefficients(3), 0.01)


def test_the_error_of_a_loose_integrator_gets_no_terms():
    t = 0.005 * np.arange(4000)
    x = solve_ivp(lambda _, z: lorenz_field(z), (0, t[-1]), [-8, 8, 27], t_eval=t).y.T
    assert_same_model(fs.SINDy(CUBIC).fit(x, t).coefficients(), lorenz_coefficients(3), 0.05)


@EITHER
def test_units_far_apart(kind):
    x = integrate(
        lambda z: [z[0] - 0.5 * z[0] * z[1], -z[1] + 0.3 * z[0] * z[1]], [2, 1], 0.01 * np.arange(2000)
    )
    expected = [[0, 1, 0, 0, -0.0005, 0], [0, 0, -1, 0, 300, 0]]
    assert_same_model(kind().fit(x * [1e-3, 1e3], 0.01).coefficients(), expected, 1e-6)


@EITHER
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("rows", [40, 300, 10_000])
def test_pure_noise_gives_the_empty_model(kind, order, rows):
    for seed in range(10):
        assert (
            not kind(order=order)
            .fit(np.random.default_rng(seed).normal(size=(rows, 2)), 1)
            .coefficients()
            .any()
        )


@EITHER
def test_a_state_that_is_constant_in_each_run(kind):
    t = 0.01 * np.arange(400)
    runs = [np.c_[noisy(np.exp(-rate * t), 0.002), np.full(400, rate)] for rate in (0.3, 0.7, 1.1)]
    assert_same_model(kind().fit(runs, 0.01).coefficients(), [[0, 0, 0, 0, -1, 0], [0] * 6], 0.01)


def test_a_driven_circuit_at_nine_samples_a_period():
    rng = np.random.default_rng(0)
    frequencies, phases = rng.uniform(0.2, 1.6, 40), rng.uniform(0, 2 * np.pi, 40)
    t = 0.7 * np.arange(2000)

    def drive(time):
        return 0.05 * np.cos(np.multiply.outer(time, frequencies) + phases).sum(axis=-1)

    y = odeint(lambda z, s: [z[1], drive(s) - z[0] - 0.1 * z[1] - 0.1 * z[0] ** 3], [0, 0], t, rtol=1e-7)[
        :, 0
    ]
    model = fs.SINDy(CUBIC, order=2).fit(noisy(y, 1e-3), t, u=drive(t), feature_names=["y", "u"])
    truth = {"y": -1, "y_t": -0.1, "u": 1, "y^3": -0.1}
    assert_same_model(
        model.coefficients()[0], [truth.get(name, 0) for name in model.get_feature_names()], 0.02
    )


def test_a_pendulum_with_friction_from_an_encoder():
    t = 0.001 * np.arange(15_000)
    field = lambda z, _: [z[1], -60 * np.sin(z[0]) - 0.05 * z[1] - 0.12 * np.tanh(1e3 * z[1])]  # noqa: E731
    angle = np.round(odeint(field, [1.6, 0], t, rtol=1e-10, atol=1e-10)[:, 0] / 3e-4) * 3e-4
    library = fs.TermLibrary("1", "q", "q_t", "sin(q)", "cos(q)", "sign(q_t)", "q_t*abs(q_t)")
    model = fs.SINDy(library, order=2).fit(angle, t, feature_names=["q"])
    assert_same_model(model.coefficients(), [[0, 0, -0.05, -60, 0, -0.12, 0]], 0.02)


def test_fourteen_yearly_counts_of_predator_and_prey():
    x = integrate(
        lambda z: [0.55 * z[0] - 0.028 * z[0] * z[1], -0.8 * z[1] + 0.024 * z[0] * z[1]],
        [30, 4],
        np.arange(14.0),
    )
    expected = [[0, 0.55, 0, 0, -0.028, 0], [0, 0, -0.8, 0, 0.024, 0]]
    assert_same_model(fs.SINDy().fit(noisy(x, 0.05), 1).coefficients(), expected, 0.3)
