"""Equations as SymPy expressions, built node by node, so that no text is ever evaluated."""

from collections.abc import Iterable
from typing import Any

from fastsindy.extras import import_extra
from fastsindy.terms.graph import Expression, walk
from fastsindy.terms.term_set import TermSet

_SYMPY_NAMES = {"abs": "Abs", "min": "Min", "max": "Max", "pow": "Pow"}


def to_sympy(coefficients: Iterable[Iterable[float]], terms: TermSet) -> list[Any]:
    """Σ coefficient × term for each row, in plain symbols that are named after the variables."""
    sympy = import_extra("sympy", "sympy")
    equations = [
        [(float(value), term) for value, term in zip(row, terms.expressions, strict=True) if value != 0]
        for row in coefficients
    ]

    def number(value: float) -> Any:
        return sympy.Integer(int(value)) if value == int(value) and abs(value) <= 100 else sympy.Float(value)

    converted: dict[Expression, Any] = {}
    for node in walk(term for equation in equations for _, term in equation):
        operands = [converted[operand] for operand in node.operands]
        match node.op:
            case "callback":
                raise node.value.refusal("exported")
            case "variable":
                result = sympy.Symbol((*terms.variables, "t")[node.value])
            case "constant":
                result = number(node.value)
            case "sum":
                result = sympy.Add(*(number(weight) * converted[part] for part, weight in node.parts))
            case "product":
                result = sympy.Mul(*(converted[factor] ** power for factor, power in node.parts))
            case "expm1":
                result = sympy.exp(*operands) - 1
            case "log1p":
                result = sympy.log(1 + operands[0])
            case name:
                result = getattr(sympy, _SYMPY_NAMES.get(name, name))(*operands)
        converted[node] = result
    return [sympy.Add(*(sympy.Float(value) * converted[term] for value, term in row)) for row in equations]
