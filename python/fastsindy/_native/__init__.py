"""Loads the variant of the compiled core that suits this CPU, as `core`."""

import importlib
import importlib.util
import os
from typing import TYPE_CHECKING

from fastsindy._native import cpu

_BY_WIDTH = ("baseline", "avx2", "avx512")


def runnable_variants() -> list[str]:
    """The variants that were built and that this machine can run, the fastest last."""
    supported = _BY_WIDTH[: _BY_WIDTH.index(cpu.widest_variant()) + 1]
    return [name for name in supported if importlib.util.find_spec(f"{__name__}.{name}")]


def _choose_variant() -> str:
    runnable = runnable_variants()
    chosen = os.environ.get("FASTSINDY_ISA") or runnable[-1]
    if chosen not in runnable:
        raise ValueError(f"FASTSINDY_ISA is {chosen!r}, but this machine can run only: {', '.join(runnable)}")
    return chosen


variant = _choose_variant()

if TYPE_CHECKING:
    from fastsindy._native import baseline as core
else:
    core = importlib.import_module(f"{__name__}.{variant}")

__all__ = ["core", "runnable_variants", "variant"]
