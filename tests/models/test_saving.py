import copy
import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import fastsindy as fs
from fastsindy.serialize.document import write_document
from systems import assert_same_model, lorenz, lorenz_field

X = lorenz(3000)
RELEASED = Path(__file__).parent / "saved"
shares_a_folder = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "model.json"
    fs.SINDy(constraints=[fs.Bound("x0", "x0", high=0)]).fit(X, 0.002).save(path)
    return path


def test_the_file_is_small_whatever_the_data(tmp_path):
    x = lorenz(50_000)
    fs.SINDy().fit(x, 0.002).save(tmp_path / "model.json")
    assert (tmp_path / "model.json").stat().st_size < 8000


@pytest.mark.parametrize("way", ["file", "pickle", "deepcopy"])
def test_a_copy_is_whole_and_goes_on(way, tmp_path):
    model = fs.SINDy(optimizer=fs.STLSQ(np.full((3, 10), 0.1)), n_jobs=1).fit(X[:1500], 0.002)
    model.predict(X)
    model.save(tmp_path / "model.json")
    twin = {
        "file": lambda: fs.load(tmp_path / "model.json"),
        "pickle": lambda: pickle.loads(pickle.dumps(model)),
        "deepcopy": lambda: copy.deepcopy(model),
    }[way]()
    assert (repr(twin), twin.summary()) == (repr(model), model.summary())
    np.testing.assert_array_equal(twin.predict(X), model.predict(X))
    for each in model, twin:
        each.partial_fit(X[1500:], 0.002)
    np.testing.assert_array_equal(twin.coefficients(), model.coefficients())


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    before, model = saved.read_bytes(), fs.SINDy().fit(X, x_dot=lorenz_field(X))

    def full_disk(_):
        raise OSError("no space left")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        model.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_reformatted_file_opens(saved):
    expected = fs.load(saved).coefficients()
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2, sort_keys=True))
    np.testing.assert_array_equal(fs.load(saved).coefficients(), expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-20], "truncated"),
        (lambda _: "", "truncated"),
        (lambda _: "[" * 100_000, "not valid JSON"),
        (lambda _: "[1, 2]", "not a saved fastsindy model"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer"),
        (lambda text: text.replace('"version":1', '"version":true'), "damaged"),
        (lambda text: text.replace("3000", "3001"), "damaged"),
    ],
)
def test_bad_files_are_refused(saved, change, message):
    saved.write_text(change(saved.read_text()))
    with pytest.raises(ValueError, match=message):
        fs.load(saved)


def places(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 3)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


JUNK = [
    None,
    True,
    -1,
    0,
    2**70,
    1.5,
    "x",
    "__import__('os')",
    [],
    [[]],
    {},
    {"array": [1]},
    {"Popen": {"args": "x"}},
]


@shares_a_folder
@given(st.integers(0, 2**32), st.sampled_from(JUNK))
def test_junk_under_a_valid_checksum_is_refused_or_harmless(saved, place, junk):
    content = json.loads(saved.read_text())["content"]
    every = list(places(content))
    node, key = every[place % len(every)]
    node[key] = junk
    write_document(saved.with_name("forged.json"), content)
    try:
        model = fs.load(saved.with_name("forged.json"))
        equations, summary = model.equations(), model.summary()
    except ValueError:
        return
    assert len(equations) == len(summary.equations) == 3


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.json")), ids=lambda path: path.stem)
def test_files_of_every_released_format_open_whole(path):
    """Each was fitted to x' = p, p' = −4x, or to the map x → p, p → −x."""
    model = fs.load(path)
    is_map = isinstance(model, fs.DiscreteSINDy)
    assert_same_model(model.predict([[1.0, 2.0]])[0, -1:], [-1 if is_map else -4], 1e-2)
    reselected = model.reselect(model.optimizer or fs.AutoSelect()).coefficients()
    assert_same_model(reselected, model.coefficients(), 1e-3 if "refined" in path.stem else 1e-8)
    assert "Reduction" in model.summary()
