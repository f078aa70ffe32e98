"""Recovers the governing equations of a system from measurements (SINDy)."""

import importlib
from typing import TYPE_CHECKING

from fastsindy.config import __version__, show_config
from fastsindy.constraints.kinds import Bound, Fix, Keep, Linear, Only, Without
from fastsindy.derivatives.finite_difference import FiniteDifference
from fastsindy.derivatives.smoothed import SmoothedFiniteDifference
from fastsindy.derivatives.spectral import SpectralDerivative
from fastsindy.derivatives.total_variation import TotalVariation
from fastsindy.errors import CoarseFactorError, DependentTermsWarning, DivergenceError, NotFittedError
from fastsindy.models.discrete import DiscreteSINDy
from fastsindy.models.hamiltonian import HamiltonianSINDy
from fastsindy.models.saving import load
from fastsindy.models.sindy import SINDy
from fastsindy.models.weak import WeakSINDy
from fastsindy.optimizers.auto_select import AutoSelect
from fastsindy.optimizers.ensemble import Ensemble
from fastsindy.optimizers.frols import FROLS
from fastsindy.optimizers.sr3 import SR3
from fastsindy.optimizers.ssr import SSR
from fastsindy.optimizers.stlsq import STLSQ
from fastsindy.terms.custom import CustomLibrary
from fastsindy.terms.fourier import FourierLibrary
from fastsindy.terms.polynomial import PolynomialLibrary
from fastsindy.terms.written import TermLibrary

__all__ = [
    "FROLS",
    "SR3",
    "SSR",
    "STLSQ",
    "AutoSelect",
    "Bound",
    "CoarseFactorError",
    "CustomLibrary",
    "DependentTermsWarning",
    "DiscreteSINDy",
    "DivergenceError",
    "Ensemble",
    "FiniteDifference",
    "Fix",
    "FourierLibrary",
    "HamiltonianSINDy",
    "Keep",
    "Linear",
    "NotFittedError",
    "Only",
    "PolynomialLibrary",
    "SINDy",
    "SmoothedFiniteDifference",
    "SpectralDerivative",
    "TermLibrary",
    "TotalVariation",
    "WeakSINDy",
    "Without",
    "__version__",
    "load",
    "show_config",
]

if TYPE_CHECKING:
    from fastsindy import plot as plot
else:

    def __getattr__(name: str) -> object:
        """Loads `fastsindy.plot` on first use."""
        if name == "plot":
            return importlib.import_module("fastsindy.plot")
        raise AttributeError(f"module 'fastsindy' has no attribute {name!r}")
