import numpy as np
import pytest
from sklearn import clone, config_context
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit

import fastsindy as fs
from systems import assert_same_model, integrate, lorenz, lorenz_coefficients

GRID = {"optimizer__threshold": [50, 5, 0.5]}


@pytest.mark.parametrize("kind", [fs.SINDy, fs.WeakSINDy, fs.DiscreteSINDy])
def test_a_clone_has_the_settings_and_no_fit(kind):
    library = fs.PolynomialLibrary(1) + fs.TermLibrary("x0*x1")
    model = kind(library, fs.STLSQ(0.2), constraints=[fs.Keep("x0", ["x1"])]).fit(lorenz(3000), 0.002)
    copy = clone(model).set_params(feature_library__left__degree=2)
    assert (copy.feature_library.left.degree, library.left.degree) == (2, 1)
    assert repr(clone(model)) == repr(model)
    with pytest.raises(fs.NotFittedError):
        copy.coefficients()


@pytest.mark.parametrize("folds", [None, KFold(3), TimeSeriesSplit(3)], ids=repr)
@pytest.mark.parametrize("time", ["step", "times", "times as y"])
def test_a_grid_search_recovers_the_system(folds, time):
    x, t = lorenz(5000), np.arange(5000) * 0.002
    search = GridSearchCV(fs.SINDy(optimizer=fs.STLSQ()), GRID, cv=folds)
    with config_context(enable_metadata_routing=time == "times"):
        search.fit(x, t) if time == "times as y" else search.fit(x, t=0.002 if time == "step" else t)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert_same_model(search.best_estimator_.coefficients(), lorenz_coefficients(2), 1e-4)


def test_a_grid_search_with_inputs():
    t = np.arange(900) * 0.01
    x = integrate(lambda s: [-2 * s[0] + np.sin(3 * s[1]), 1], [1, 0], t)[:, :1]
    search = GridSearchCV(fs.SINDy(optimizer=fs.STLSQ()), GRID, cv=TimeSeriesSplit(3))
    with config_context(enable_metadata_routing=True):
        search.fit(x, t=0.01, u=np.sin(3 * t))
    assert_same_model(search.best_estimator_.coefficients(), [[0, -2, 1, 0, 0, 0]], 1e-6)


@pytest.mark.parametrize("kind", [fs.SINDy, fs.WeakSINDy])
@pytest.mark.parametrize("withheld", ["t", "u"])
def test_a_search_without_routing_ranks_by_the_training_rows(kind, withheld):
    t = np.arange(900) * 0.01
    x = integrate(lambda s: [-2 * s[0] + np.sin(3 * s[1]), 1], [1, 0], t)[:, :1]
    search = GridSearchCV(kind(optimizer=fs.STLSQ()), GRID, cv=TimeSeriesSplit(3))
    with pytest.warns(UserWarning, match=f"did not pass {withheld}"):
        search.fit(x, t=t if withheld == "t" else 0.01, u=np.sin(3 * t))
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert_same_model(search.best_estimator_.coefficients(), [[0, -2, 1, 0, 0, 0]], 1e-6)
    with pytest.raises(ValueError, match="u is missing"):
        search.best_estimator_.score(x, t)


@pytest.mark.parametrize(
    ("kind", "target"), [(fs.SINDy, "x_dot"), (fs.HamiltonianSINDy, "x_dot"), (fs.DiscreteSINDy, "x_next")]
)
def test_the_estimated_score_is_near_the_held_out_one(kind, target):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 2))
    given = {target: x @ [[0, -2], [2, 0]] + 0.3 * rng.normal(size=x.shape)}
    search = GridSearchCV(kind(optimizer=fs.STLSQ()), GRID, cv=3)
    with config_context(enable_metadata_routing=True):
        held_out = search.fit(x, **given).cv_results_["mean_test_score"]
    with pytest.warns(UserWarning, match=target):
        assert search.fit(x, **given).cv_results_["mean_test_score"] == pytest.approx(held_out, abs=0.01)
