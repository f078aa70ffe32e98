"""Expressions in canonical form. Equal expressions are one object, so `is`, `==` and `hash` all agree.

Build them with `variable`, `constant`, `call` and Python's arithmetic operators. Sums and products are
flattened and sorted, and constants are folded; nothing is multiplied out.
"""

import math
import weakref
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from fastsindy.locks import process_lock
from fastsindy.terms.functions import FUNCTIONS

MAX_DEPTH = 200
MAX_WHOLE_POWER = 10_000  # beyond it, a power is a call of pow rather than multiplications

Operand: TypeAlias = "Expression | float"


class Expression:
    """An immutable node. By `op`, it is

    - "constant": the number `value`;
    - "variable": the variable whose index is `value`;
    - "sum": Σ weight × operand, where the operand ONE, if any, comes last;
    - "product": Π operand ** weight, with whole weights and no constant factor;
    - "callback": `value(*operands)`, for a Python function that could not be traced;
    - a key of FUNCTIONS: that function of the operands.
    """

    __slots__ = ("__weakref__", "depth", "op", "operands", "rank", "value", "weights")
    __array_ufunc__ = None  # so that a NumPy number defers to the operators below

    op: str
    value: Any
    operands: tuple["Expression", ...]
    weights: tuple[float, ...]
    depth: int
    rank: tuple[Any, ...]  # sorts by structure alone, so the order of arithmetic is the same in every run

    @property
    def parts(self) -> Iterable[tuple["Expression", Any]]:
        """The operands of a sum or a product, each with its weight."""
        return zip(self.operands, self.weights, strict=True)

    def __add__(self, other: Operand) -> "Expression":
        return weighted_sum([(self, 1.0), (as_expression(other), 1.0)])

    def __sub__(self, other: Operand) -> "Expression":
        return weighted_sum([(self, 1.0), (as_expression(other), -1.0)])

    def __rsub__(self, other: float) -> "Expression":
        return constant(other) - self

    def __neg__(self) -> "Expression":
        return weighted_sum([(self, -1.0)])

    def __mul__(self, other: Operand) -> "Expression":
        return product([(self, 1), (as_expression(other), 1)])

    def __truediv__(self, other: Operand) -> "Expression":
        return product([(self, 1), (as_expression(other), -1)])

    def __rtruediv__(self, other: float) -> "Expression":
        return constant(other) / self

    def __pow__(self, other: Operand) -> "Expression":
        return call("pow", self, other)

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuilt, (self.op, self.value, self.operands, self.weights)

    __radd__ = __add__
    __rmul__ = __mul__


_nodes: "weakref.WeakValueDictionary[tuple[Any, ...], Expression]" = weakref.WeakValueDictionary()
_PLACES = {"variable": 0, "product": 1, "sum": 2, "constant": 4}  # calls take the place in between


def _node(
    op: str, value: Any = 0, operands: tuple[Expression, ...] = (), weights: tuple[float, ...] = ()
) -> Expression:
    key = (op, value, operands, weights)
    if (known := _nodes.get(key)) is not None:
        return known
    node = Expression()
    node.op, node.value, node.operands, node.weights = key
    node.depth = 1 + max([operand.depth for operand in operands], default=0)
    if node.depth > MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    label = id(value) if op == "callback" else value
    node.rank = (_PLACES.get(op, 3), op, label, *[operand.rank for operand in operands], (-1, weights))
    with process_lock("graph"):
        return _nodes.setdefault(key, node)


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError("a constant part of it is not a finite real number")
    return float(number) + 0.0  # which turns -0.0 into 0.0


def constant(value: float) -> Expression:
    return _node("constant", _finite(value))


def variable(index: int) -> Expression:
    return _node("variable", index)


def as_expression(operand: Operand) -> Expression:
    return operand if isinstance(operand, Expression) else constant(operand)


ZERO = constant(0.0)
ONE = constant(1.0)


def split_constant(expression: Expression) -> tuple[float, Expression]:
    """(c, e) such that the expression is c × e, and e has no constant factor. For a constant, e is ONE."""
    if expression.op == "constant":
        return expression.value, ONE
    if expression.op == "sum" and len(expression.operands) == 1:
        return expression.weights[0], expression.operands[0]
    return 1.0, expression


def _sorted_parts(weights: dict[Expression, Any]) -> tuple[tuple[Expression, ...], tuple[Any, ...]]:
    kept = sorted(
        [operand for operand, weight in weights.items() if weight], key=lambda operand: operand.rank
    )
    return tuple(kept), tuple([weights[operand] for operand in kept])


def weighted_sum(parts: Iterable[tuple[Expression, float]]) -> Expression:
    """Σ weight × expression."""
    totals: dict[Expression, float] = {}
    for expression, weight in parts:
        factor, rest = split_constant(expression)
        factor *= weight
        # Other factors stay outside, since a (t - b) is more accurate than a t - a b.
        for operand, inner in rest.parts if rest.op == "sum" and abs(factor) == 1 else [(rest, 1.0)]:
            totals[operand] = _finite(totals.get(operand, 0.0) + factor * inner)
    operands, weights = _sorted_parts(totals)
    if any(operand.op == "sum" and abs(totals[operand]) == 1 for operand in operands):
        return weighted_sum(totals.items())
    if operands in ((), (ONE,)):
        return constant(sum(weights))
    return operands[0] if weights == (1.0,) else _node("sum", 0, operands, weights)


def product(parts: Iterable[tuple[Expression, int]]) -> Expression:
    """Π expression ** exponent."""
    scale = 1.0
    totals: dict[Expression, int] = {}
    for expression, exponent in parts:
        factor, rest = split_constant(expression)
        if factor != 1:
            power = _folded("pow", factor, abs(exponent))
            scale = scale * power if exponent > 0 else _finite(scale / power if power else math.nan)
        if rest is not ONE:
            for operand, inner in rest.parts if rest.op == "product" else [(rest, 1)]:
                totals[operand] = totals.get(operand, 0) + exponent * inner
    if any(abs(exponent) > MAX_WHOLE_POWER for exponent in totals.values()):
        return scale * product((call("pow", operand, exponent), 1) for operand, exponent in totals.items())
    operands, exponents = _sorted_parts(totals)
    if not operands:
        return constant(scale)
    unscaled = operands[0] if exponents == (1,) else _node("product", 0, operands, exponents)
    return unscaled if scale == 1 else weighted_sum([(unscaled, scale)])


def _folded(name: str, *numbers: float) -> float:
    with np.errstate(all="ignore"):
        return _finite(FUNCTIONS[name](*numbers))


def call(name: str, *arguments: Operand) -> Expression:
    """One of FUNCTIONS, applied to the arguments."""
    operands = tuple(map(as_expression, arguments))
    if len(operands) != FUNCTIONS[name].nin:
        raise ValueError(f"{name} takes {FUNCTIONS[name].nin} argument(s), but has {len(operands)}")
    if all(operand.op == "constant" for operand in operands):
        return constant(_folded(name, *(operand.value for operand in operands)))
    if name == "pow" and operands[1].op == "constant":
        base, exponent = operands[0], operands[1].value
        if exponent.is_integer() and abs(exponent) <= MAX_WHOLE_POWER:
            return product([(base, int(exponent))])
        if (2 * exponent).is_integer() and abs(exponent) < 8:
            return product([(call("sqrt", base), int(2 * exponent))])
    if name in ("min", "max"):
        operands = tuple(sorted(operands, key=lambda operand: operand.rank))
    return _node(name, 0, operands)


def rebuilt(op: str, value: Any, operands: Iterable[Expression], weights: Iterable[Any] = ()) -> Expression:
    """The canonical expression with these fields, which are as `Expression` describes them."""
    if op == "constant":
        return constant(value)
    if op in ("variable", "callback"):
        return _node(op, value, tuple(operands))
    if op in ("sum", "product"):
        return (weighted_sum if op == "sum" else product)(zip(operands, weights, strict=True))
    return call(op, *operands)


def walk(roots: Iterable[Expression]) -> list[Expression]:
    """Every node under the roots, once, after its operands."""
    order: dict[Expression, None] = {}

    def visit(node: Expression) -> None:
        for operand in node.operands:
            if operand not in order:
                visit(operand)
        order[node] = None

    for root in roots:
        visit(root)
    return list(order)
