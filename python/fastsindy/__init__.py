"""Recovers the governing equations of a system from measurements (SINDy)."""

from fastsindy.config import __version__, show_config
from fastsindy.errors import CoarseFactorError, DependentTermsWarning

__all__ = [
    "CoarseFactorError",
    "DependentTermsWarning",
    "__version__",
    "show_config",
]
