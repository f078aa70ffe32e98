"""What a Hamiltonian model shares with the others."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.base
import sympy

import fastsindy as fs
from hamiltonians import HENON_HEILES, NAMES, assert_hamiltonian, henon_heiles, pairs, pendulum

Z = np.random.default_rng(0).uniform(-0.4, 0.4, (300, 4))
ENERGY = (Z**2).sum(axis=1) / 2 + Z[:, 0] ** 2 * Z[:, 1] - Z[:, 1] ** 3 / 3


def cubic(optimizer=None, **settings):
    return fs.HamiltonianSINDy(fs.PolynomialLibrary(3), optimizer, **settings)


@pytest.fixture(scope="module", params=["x_dot", "x_next"])
def model(request):
    target = henon_heiles(Z) if request.param == "x_dot" else pairs(henon_heiles, Z, 0.1)[1]
    frames = [pd.DataFrame(values, columns=NAMES) for values in (Z, target)]
    return cubic().fit(frames[0], 0.1, **{request.param: frames[1][NAMES[::-1]]})


def test_presentation(model, capsys):
    model.print()
    assert capsys.readouterr().out == "H = 0.5 x^2 + 0.5 y^2 + 0.5 px^2 + 0.5 py^2 + 1 x^2 y - 0.3333 y^3\n"
    assert model.equations() == ["1 px", "1 py", "-1 x - 2 x y", "-1 y - 1 x^2 + 1 y^2"]
    assert "H &= 0.5" in model._repr_latex_()
    assert [term.name for term in model.summary().equations[0].terms] == list(HENON_HEILES)
    assert "py' 1.000000" in model.summary()
    exported = sympy.lambdify(sympy.symbols(NAMES), model.to_sympy())(*Z.T)
    np.testing.assert_allclose(np.transpose(exported), henon_heiles(Z), atol=1e-12)


def test_evaluation(model):
    np.testing.assert_allclose(model.predict(Z), henon_heiles(Z), atol=1e-12)
    np.testing.assert_allclose(model.rhs(0, Z[0]), henon_heiles(Z[0]), atol=1e-12)
    np.testing.assert_allclose(model.hamiltonian(Z), ENERGY, atol=1e-12)
    assert np.shape(model.hamiltonian(Z[0])) == ()
    assert model.hamiltonian(Z.reshape(3, 100, 4)).shape == (3, 100)
    assert [values.shape for values in model.hamiltonian([Z[:5], Z])] == [(5,), (300,)]
    noisy = henon_heiles(Z) + 0.1 * Z[::-1]
    expected = 1 - ((0.1 * Z) ** 2).mean(axis=0) / noisy.var(axis=0)
    assert model.score(Z, x_dot=noisy) == pytest.approx(expected.mean())


def test_saving_and_copying(model, tmp_path):
    model.save(tmp_path / "model.json")
    for copy in (fs.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.simulate(Z[0], [0, 1]), model.simulate(Z[0], [0, 1]))
        np.testing.assert_array_equal(copy.hamiltonian(Z), model.hamiltonian(Z))
        assert_hamiltonian(copy.reselect(fs.STLSQ(0.1)), HENON_HEILES, 1e-10)
    assert repr(sklearn.base.clone(model)) == repr(model)


def test_a_custom_library_is_differentiated_and_saved(tmp_path):
    z = 5 * Z[:, :2]
    model = fs.HamiltonianSINDy(fs.CustomLibrary([np.cos, lambda a: a * a])).fit(z, x_dot=pendulum(z))
    model.save(tmp_path / "model.json")
    np.testing.assert_allclose(fs.load(tmp_path / "model.json").predict(z), pendulum(z), atol=1e-12)


def test_constraints_and_thresholds_go_with_the_terms():
    constraints = [fs.Fix("H", "px**2", 0.4), fs.Linear({("H", "x^2"): 1, ("H", "y^2"): -2}, equals=0)]
    model = cubic(fs.STLSQ(0.1), constraints=constraints).fit(Z, None, henon_heiles(Z), None, NAMES)
    found = dict(zip(model.get_feature_names(), model.coefficients(), strict=True))
    assert (found["px^2"], found["x^2"]) == pytest.approx((0.4, 2 * found["y^2"]))
    thresholds = np.where(np.array(model.get_feature_names()) == "y^3", 1, 0.2)
    pruned = cubic(fs.STLSQ(thresholds)).fit(Z, x_dot=henon_heiles(Z))
    assert np.count_nonzero(pruned.coefficients()) == 5


def test_ensemble():
    noisy = henon_heiles(Z) + np.random.default_rng(1).normal(0, 0.002, Z.shape)
    model = cubic(fs.Ensemble(fs.AutoSelect(), 30, 0)).fit(Z, x_dot=noisy, feature_names=NAMES)
    assert_hamiltonian(model, HENON_HEILES, 0.01)
    np.testing.assert_array_equal(model.inclusion_probabilities() > 0.9, model.coefficients() != 0)
    low, high = model.coefficient_intervals()
    assert (low <= model.coefficients()).all()
    assert (model.coefficients() <= high).all()


def test_batches_give_the_fit_of_all_the_data():
    noisy = henon_heiles(Z) + 0.02 * Z[::-1]
    stream = cubic(fs.STLSQ(0))
    for rows in np.split(np.arange(300), [2, 50]):
        stream.partial_fit(Z[rows], x_dot=noisy[rows])
    whole = cubic(fs.STLSQ(0)).fit(Z, x_dot=noisy)
    np.testing.assert_allclose(stream.coefficients(), whole.coefficients(), atol=1e-11)


def test_a_library_without_the_potential_is_shown_to_fit_poorly(capsys):
    fs.HamiltonianSINDy(fs.TermLibrary("x1^2")).fit(Z[:, :2], x_dot=pendulum(Z[:, :2])).print()
    assert "fits poorly" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("library", "x", "message"),
    [
        (None, Z[:, :3], "odd number of columns, 3"),
        (None, Z[:, 0], "odd number of columns, 1"),
        (fs.TermLibrary("x0^2", "x1*sign(x0)"), Z, r"'x1\*sign\(x0\)' cannot be part of a Hamiltonian"),
        (
            fs.CustomLibrary([np.vectorize(lambda a: a if a > 0 else 0.0)]),
            Z,
            "cannot be part of a Hamiltonian",
        ),
        (fs.PolynomialLibrary(0), Z, "H would be constant"),
        (fs.PolynomialLibrary(4), Z[:10], "10 snapshots"),
    ],
)
def test_refusals(library, x, message):
    with pytest.raises(ValueError, match=message):
        fs.HamiltonianSINDy(library).fit(x, x_dot=x)
