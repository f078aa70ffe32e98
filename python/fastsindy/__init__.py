"""Recovers the governing equations of a system from measurements (SINDy)."""

from fastsindy.config import __version__, show_config
from fastsindy.errors import CoarseFactorError, DependentTermsWarning
from fastsindy.terms.fourier import FourierLibrary
from fastsindy.terms.polynomial import PolynomialLibrary
from fastsindy.terms.written import TermLibrary

__all__ = [
    "CoarseFactorError",
    "DependentTermsWarning",
    "FourierLibrary",
    "PolynomialLibrary",
    "TermLibrary",
    "__version__",
    "show_config",
]
