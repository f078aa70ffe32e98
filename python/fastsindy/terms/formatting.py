"""Equations as plain text."""

from collections.abc import Iterable, Sequence

from fastsindy.parameters import whole_number
from fastsindy.terms.naming import as_factor, signed_sum


def format_number(magnitude: float, precision: int) -> str:
    """To `precision` significant digits, without trailing zeros; with an exponent only far from 1."""
    rounded = float(f"{magnitude:.{precision}g}")
    return f"{rounded:.{max(precision, 6)}g}"


def format_equation(coefficients: Iterable[float], names: Sequence[str], precision: int = 4) -> str:
    """The right-hand side `-10 x + 10 y`, with every nonzero term, or "0"."""
    digits = min(whole_number(precision, "precision", 1), 17)
    return signed_sum(
        (value, format_number(abs(value), digits) + ("" if name == "1" else f" {as_factor(name)}"))
        for value, name in zip(coefficients, names, strict=True)
        if value != 0
    )
