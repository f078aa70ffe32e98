"""Recovers the governing equations of a system from measurements (SINDy)."""

from fastsindy.config import __version__, show_config
from fastsindy.constraints.kinds import Bound, Fix, Keep, Linear, Only, Without
from fastsindy.derivatives.finite_difference import FiniteDifference
from fastsindy.errors import CoarseFactorError, DependentTermsWarning, NotFittedError
from fastsindy.models.discrete import DiscreteSINDy
from fastsindy.models.saving import load
from fastsindy.models.sindy import SINDy
from fastsindy.optimizers.stlsq import STLSQ
from fastsindy.terms.custom import CustomLibrary
from fastsindy.terms.fourier import FourierLibrary
from fastsindy.terms.polynomial import PolynomialLibrary
from fastsindy.terms.written import TermLibrary

__all__ = [
    "STLSQ",
    "Bound",
    "CoarseFactorError",
    "CustomLibrary",
    "DependentTermsWarning",
    "DiscreteSINDy",
    "FiniteDifference",
    "Fix",
    "FourierLibrary",
    "Keep",
    "Linear",
    "NotFittedError",
    "Only",
    "PolynomialLibrary",
    "SINDy",
    "TermLibrary",
    "Without",
    "__version__",
    "load",
    "show_config",
]
