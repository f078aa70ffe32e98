"""Constraints as users write them, through the models."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import odeint

import fastsindy as fs
from problems import every_optimizer

EVERY_KIND = [
    fs.Only("x", ["x", "y", "y*x"]),
    fs.Without("y", "1"),
    fs.Keep("y", ["x**2"]),
    fs.Fix("x", "y", 2),
    fs.Bound("x", "x", high=0),
    fs.Linear({("x", "x"): 1, ("y", "y"): -1}),
]


def fit(constraints):
    x = np.random.default_rng(0).normal(size=(100, 2))
    model = fs.SINDy(optimizer=fs.STLSQ(), constraints=constraints)
    return model.fit(x, x_dot=x @ [[-0.2, -2], [2, -0.3]], feature_names=["x", "y"])


@pytest.mark.parametrize("optimizer", every_optimizer(), ids=repr)
def test_three_species_allowed_only_terms_that_hold_their_own(optimizer):
    growth = np.array([1.0, -0.5, -0.4])
    meetings = np.array([[0, -0.8, -0.3], [0.6, 0, -0.5], [0.2, 0.4, 0]])
    x = odeint(lambda s, _: s * (growth + meetings @ s), [1, 0.5, 0.3], np.arange(0, 30, 0.02))
    only = [fs.Only(own, [own, *(f"{own}*{other}" for other in "abc")]) for own in "abc"]
    model = fs.SINDy(optimizer=optimizer, constraints=only)
    model.fit(x, x_dot=x * (growth + x @ meetings.T), feature_names=list("abc"))
    expected = np.zeros((3, 10))
    expected[:, 1:4] = np.diag(growth)
    expected[[0, 0, 1, 1, 2, 2], [5, 6, 5, 8, 6, 8]] = meetings[meetings != 0]
    assert_allclose(model.coefficients(), expected, rtol=1e-6)


def test_constraints_are_plain_values(tmp_path):
    model = fit(EVERY_KIND)
    model.save(tmp_path / "model.json")
    for copy in (fs.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert list(copy.constraints) == EVERY_KIND
        assert_array_equal(copy.reselect(fs.STLSQ()).coefficients(), model.coefficients())
    assert repr(EVERY_KIND[4]) == "Bound(equation='x', term='x', high=0)"


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        (fs.Only("xx", ["x"]), "did you mean 'x'"),
        (fs.Keep("x", ["x*z"]), "nearest is 'x"),
        (fs.Without("x", [1]), "named by a string"),
        (fs.Fix("x", "y", np.nan), "value must be a finite number"),
        (fs.Bound("x", "y"), "low, high or both"),
        (fs.Bound("x", "y", 1, 0), "low is above high"),
        (fs.Bound("x", "y", low=np.inf), "low must be"),
        (fs.Linear({"xy": 1}), "must map"),
        (fs.Linear({("x", "y"): 0}, equals=1), "cannot be met"),
    ],
    ids=repr,
)
def test_a_mistake_is_explained(constraint, message):
    with pytest.raises(ValueError, match=message) as error:
        fit([constraint])
    assert repr(constraint) in str(error.value)


@pytest.mark.parametrize(
    "conflict",
    [
        [fs.Keep("x", "y"), fs.Without("x", ["y"])],
        [fs.Only("x", ["x"]), fs.Fix("x", "y", 1)],
        [fs.Fix("x", "x*y", 1), fs.Fix("x", "y*x", 2)],
        [fs.Bound("x", "y", high=0), fs.Fix("x", "y", 1)],
        [fs.Linear({("x", "y"): 1, ("y", "x"): 1}), fs.Linear({("x", "y"): 2, ("y", "x"): 2}, 1)],
        [fs.Linear({("x", "y"): 1, ("y", "x"): 1}), fs.Bound("x", "y", low=1), fs.Bound("y", "x", low=0)],
    ],
    ids=repr,
)
def test_just_the_constraints_that_conflict_are_named(conflict):
    with pytest.raises(ValueError, match="conflict") as error:
        fit([fs.Keep("y", "y"), *conflict, fs.Without("y", "1")])
    assert str(error.value).endswith(": " + " and ".join(map(repr, conflict)))


def test_something_else_is_refused():
    with pytest.raises(TypeError, match="constraints must list"):
        fit([np.eye(2)])
