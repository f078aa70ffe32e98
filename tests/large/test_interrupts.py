"""Ctrl-C, with real signals, in a process of its own."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_every_call_and_leaves_the_model_as_it_was():
    """The process ends only if every call stops, Dask's threads included."""
    script = Path(__file__).with_name("endless_calls.py")
    run = subprocess.run(
        [sys.executable, script, "0.3"], capture_output=True, text=True, timeout=60, check=True
    )
    lines = [line.split("\t") for line in run.stdout.splitlines()]
    assert len(lines) == 9
    assert [name for name, _, unchanged in lines if unchanged != "True"] == []
    assert run.stderr == ""
