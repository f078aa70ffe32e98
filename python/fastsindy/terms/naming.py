"""Names for expressions, in pysindy's style: `x^2 y`."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fastsindy.terms.graph import ONE, Expression, walk

_INNERMOST = re.compile(r"\([^()]*\)")
_LONGEST_NAME = 200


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
    parts, powers = [], list(powers)
    for (name, expression), power in powers:
        if expression.op == "variable":
            if (power != 1 or len(powers) > 1) and re.search(r"[-+*/^]", _outside_parentheses(name)):
                name = f"({name})"
        else:
            compound = power != 1 and re.search(r"\W", _outside_parentheses(name))
            name = f"({name})" if compound else as_factor(name)
        parts.append(name if power == 1 else f"{name}^{power}")
    return " ".join(parts) or "1"


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def signed_sum(parts: Iterable[tuple[float, str]]) -> str:
    """Joins texts that spell magnitudes, with the signs of the numbers beside them."""
    text = "".join(f" {'-' if sign < 0 else '+'} {magnitude}" for sign, magnitude in parts)
    return "-" + text[3:] if text.startswith(" -") else text[3:] or "0"


def spelled(expression: Expression, arguments: Sequence[Term]) -> str | None:
    """The expression as text, where variable i is `arguments[i]`. None if it calls back or is too long."""
    terms: dict[Expression, Term] = {}
    for node in walk([expression]):
        if node.op == "variable":
            terms[node] = arguments[node.value]
            continue
        if node.op == "constant":
            name = _number(node.value)
        elif node.op == "sum":
            name = signed_sum((weight, _multiple(abs(weight), terms[part])) for part, weight in node.parts)
        elif node.op == "product":
            name = power_name((terms[factor], power) for factor, power in node.parts if power > 0)
            if below := [(terms[factor], -power) for factor, power in node.parts if power < 0]:
                divisor = power_name(below)
                name += f"/({divisor})" if " " in _outside_parentheses(divisor) else f"/{divisor}"
        else:
            name = f"{node.op}({', '.join(terms[operand].name for operand in node.operands)})"
        if node.op == "callback" or len(name) > _LONGEST_NAME:
            return None
        terms[node] = Term(name, node)
    return terms[expression].name


def _multiple(weight: float, term: Term) -> str:
    if term.expression is ONE:
        return _number(weight)
    if term.name.startswith("1/") and term.expression.op == "product":
        return _number(weight) + term.name[1:]
    return power_name([(term, 1)]) if weight == 1 else f"{_number(weight)} {power_name([(term, 1)])}"
