"""The progress bar."""

import io
import sys
import time
import types

import dask.array as da
import numpy as np
import pytest

import fastsindy as fs
from fastsindy import progress


class Screen(io.StringIO):
    def __init__(self, terminal):
        super().__init__()
        self.terminal = terminal

    def isatty(self):
        return self.terminal


def slow_fit(wrap, screen, patience):
    """A fit whose term holds it up until a bar has shown some progress."""
    until = time.monotonic() + patience

    def dawdling(a):
        if isinstance(a, np.ndarray) and time.monotonic() < until and "fitting" not in screen.getvalue():
            time.sleep(0.002)
        return np.interp(a, [-1, 1], [0, 1])

    x = np.random.default_rng(0).normal(size=(200_000, 1))
    fs.SINDy(fs.CustomLibrary([dawdling]), fs.STLSQ(), n_jobs=1).fit(wrap(x), x_dot=x)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(progress, "_DELAY", 0.05)
    monkeypatch.setattr(progress, "_INTERVAL", 0.01)


@pytest.mark.parametrize("kind", ["memory", "memmap", "dask"])
def test_a_long_fit_shows_a_bar_in_a_terminal(kind, stores, impatient, monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Screen(terminal=True))
    wraps = {"memory": np.asarray, "memmap": stores["memmap"], "dask": lambda x: da.from_array(x, 50_000)}
    slow_fit(wraps[kind], screen, patience=20)
    assert "fitting" in screen.getvalue()
    assert "/200k snapshots" in screen.getvalue()
    assert "\n" not in screen.getvalue()


def test_a_notebook_gets_the_bar_too(impatient, monkeypatch):
    shell = types.SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "ipykernel", types.SimpleNamespace())
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setattr(sys, "stderr", screen := Screen(terminal=False))
    slow_fit(np.asarray, screen, patience=20)
    assert "fitting" in screen.getvalue()


def test_a_pipe_stays_silent(impatient, monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Screen(terminal=False))
    slow_fit(np.asarray, screen, patience=0.2)
    assert screen.getvalue() == ""


def test_a_quick_fit_stays_silent(stores, monkeypatch):
    monkeypatch.setattr(progress, "_DELAY", 600)
    monkeypatch.setattr(sys, "stderr", screen := Screen(terminal=True))
    slow_fit(stores["memmap"], screen, patience=0)
    assert screen.getvalue() == ""
