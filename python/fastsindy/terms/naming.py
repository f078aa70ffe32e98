"""Names for products and powers of terms, in pysindy's style: `x^2 y`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fastsindy.terms.graph import Expression

_INNERMOST = re.compile(r"\([^()]*\)")


class Term(NamedTuple):
    name: str
    expression: Expression


def _outside_parentheses(name: str) -> str:
    while (shorter := _INNERMOST.sub("_", name)) != name:
        name = shorter
    return name


def as_factor(name: str) -> str:
    """The name, in parentheses if it would read wrongly after a number or another name."""
    return f"({name})" if re.search(r"^[0-9.]|[-+]", _outside_parentheses(name)) else name


def power_name(powers: Iterable[tuple[Term, int]]) -> str:
    """The name of Π term ** power."""
    parts = []
    for (name, expression), power in powers:
        if expression.op != "variable":
            compound = power != 1 and re.search(r"\W", _outside_parentheses(name))
            name = f"({name})" if compound else as_factor(name)
        parts.append(name if power == 1 else f"{name}^{power}")
    return " ".join(parts) or "1"
