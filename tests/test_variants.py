"""The other tests run on the variant chosen at import. These run the numerical ones on each of the others."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import fastsindy as fs
from fastsindy._native import runnable_variants, variant

NUMERICAL = ["terms", "rows", "derivatives", "reduce", "optimizers", "data/test_forms.py"]


def python(isa, *arguments):
    environment = {**os.environ, "FASTSINDY_ISA": isa}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("isa", [name for name in runnable_variants() if name != variant])
def test_every_other_variant(isa):
    assert f"instruction set: {isa}" in python(isa, "-c", "import fastsindy; fastsindy.show_config()").stdout
    result = python(isa, "-m", "pytest", "-q", *(str(Path(__file__).parent / name) for name in NUMERICAL))
    assert result.returncode == 0, result.stdout


def test_show_config_names_the_variant(capsys):
    fs.show_config()
    assert f"instruction set: {variant}" in capsys.readouterr().out


def test_an_unknown_variant_is_refused():
    assert "FASTSINDY_ISA is 'sse9'" in python("sse9", "-c", "import fastsindy").stderr
