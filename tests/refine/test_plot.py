import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

import fastsindy as fs
from systems import OSCILLATOR, lorenz, model_of, oscillator

TIMES = np.arange(300) * 0.02


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.subplots()
    figure.draw_without_rendering()


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_importing_the_package_loads_no_plotting():
    code = "import sys, fastsindy as fs; fs.plot.simulation; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_missing_matplotlib_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ModuleNotFoundError, match="pip install"):
        fs.plot.coefficients(model_of({"x": {"x": -1}}))


def test_coefficients_are_written_in_their_cells(ax):
    assert fs.plot.coefficients(fs.SINDy().fit(oscillator(TIMES), TIMES), ax=ax) is ax
    assert texts(ax.get_yticklabels()) == ["x0", "x1"]
    assert {text.get_position(): float(text.get_text()) for text in ax.texts} == dict(
        np.ndenumerate(OSCILLATOR)
    )


def test_hundreds_of_terms_are_cut_to_the_largest(ax):
    x = np.random.default_rng(0).normal(size=(400, 20))
    fs.plot.coefficients(
        fs.SINDy(optimizer=fs.STLSQ(0)).fit(x, x_dot=x**2 + 1e-3 * x[::-1]), max_terms=20, ax=ax
    )
    assert texts(ax.get_yticklabels()) == [f"x{i}^2" for i in range(20)]
    assert ax.get_ylabel() == "20 of 231 terms"


def test_an_empty_model_says_so(ax):
    fs.plot.coefficients(fs.SINDy(optimizer=fs.STLSQ(100)).fit(oscillator(TIMES), TIMES), ax=ax)
    assert texts(ax.texts) == ["no terms"]


def test_inclusion_and_the_selection_path(ax):
    model = fs.SINDy(optimizer=fs.Ensemble(fs.STLSQ(0.1), 10, random_state=0)).fit(lorenz(2000), 0.002)
    assert texts(fs.plot.inclusion(model, ax=ax).texts) == ["100%"] * 7
    lines = fs.plot.selection_path(model, ax=Figure().subplots()).lines
    assert [line.get_xdata().tolist() for line in lines[1::2]] == [[2], [3], [2]]
    assert lines[0].get_ydata()[1] == model.selection_path()["x0"][1].error


def test_names_show_as_typed(ax):
    x = oscillator(TIMES)
    model = fs.SINDy().fit(x, TIMES, feature_names=["_a_b_c", r"$\cost$"])
    assert texts(fs.plot.simulation(model, x, TIMES, ax=ax).get_legend().texts) == [" _a_b_c", r"\$\cost\$"]
    fs.plot.coefficients(model, ax=ax.figure.add_subplot())
    fs.plot.phase_portrait(model, x, TIMES, ax=ax.figure.add_subplot())


def test_the_line_is_the_simulation_thinned_to_its_envelope(ax):
    t = np.arange(100_000) * 1e-3
    model = model_of({"q": {"q": -400}}, order=2)
    times, values = fs.plot.simulation(model, np.cos(20 * t), t, x0=[0, 20], ax=ax).lines[0].get_data()
    assert len(times) <= 4000
    np.testing.assert_allclose(values, np.sin(20 * times), atol=1e-5)


def test_divergence_is_marked_and_leaves_the_data_in_view(ax):
    model, x = model_of({"x": {"x**2": 1}}), np.cos(TIMES)
    fs.plot.simulation(model, x, TIMES, ax=ax)
    assert ax.collections[0].get_segments()[0][0, 0] == pytest.approx(1, abs=0.03)
    assert np.abs(ax.get_ylim()).max() < 3
    curves = fs.plot.validation(model.validate(x, TIMES), ax=ax.figure.add_subplot())
    assert texts(curves.get_legend().texts) == ["x", "share of runs diverged"]


@pytest.mark.parametrize(
    ("equations", "options", "labels"),
    [
        ({"q": {"q": -1}}, {"order": 2}, ("q", "q_t")),
        ({"x": {"x": 3.7, "x**2": -3.7}}, {"kind": "DiscreteSINDy"}, ("x", "x, 1 sample(s) later")),
    ],
)
def test_one_measured_state_has_a_phase_portrait(ax, equations, options, labels):
    fs.plot.phase_portrait(model_of(equations, **options), 0.5 + 0.3 * np.sin(TIMES), TIMES, ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == labels
    assert np.isfinite(ax.lines[1].get_xydata()[:-1]).all()


def test_the_line_curves_between_coarse_samples(ax):
    t, model = np.arange(20.0), model_of({"q": {"q": -1, "u": 1}}, ["u"], order=2)
    times, values = fs.plot.simulation(model, np.cos(t) + t, t, t, x0=[1, 1], ax=ax).lines[0].get_data()
    assert len(times) > 2 * len(t)
    np.testing.assert_allclose(values, np.cos(times) + times, atol=1e-6)


@pytest.mark.parametrize("states", [["x0"], ["x0", "y"], []])
def test_bad_states_are_refused(states):
    x = oscillator(TIMES)
    with pytest.raises(ValueError, match="states must"):
        fs.plot.phase_portrait(fs.SINDy().fit(x, TIMES), x, TIMES, states=states)
