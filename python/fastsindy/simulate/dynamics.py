"""The right-hand side of a fitted model, in native form."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fastsindy._native import core
from fastsindy.terms.calculus import differentiate, substitute
from fastsindy.terms.compiler import compile_program
from fastsindy.terms.graph import Expression, call, variable, walk
from fastsindy.terms.term_set import TermSet
from fastsindy.types import Array


def _native_field(
    expressions: Sequence[Expression], coefficients: Array, variables: int
) -> "core.VectorField":
    """coefficients @ expressions, over this many variables with time included."""
    return core.VectorField(compile_program(expressions, variables), coefficients)


def with_explicit_signs(expressions: Sequence[Expression]) -> list[Expression]:
    """The same expressions with v / abs(v) as sign(v), so that friction sticks however it is written."""
    replacements: dict[Expression, Expression] = {}
    for node in walk(expressions):
        powers = dict(node.parts) if node.op == "product" else {}
        for factor, power in powers.items():
            if factor.op == "abs" and power < 0 < powers.get(inner := factor.operands[0], 0):
                replacements[node] = replacements.get(node, node) * factor / inner * call("sign", inner)
    return substitute(expressions, replacements)


class Dynamics:
    """Σ coefficient × term for each row of `coefficients`, holding the nonzero terms only.

    The terms' variables are the states and then the inputs. With `order=2` the states are positions and then
    velocities, and there is a row for each position.
    """

    def __init__(self, terms: TermSet, coefficients: Array, order: int = 1) -> None:
        self.terms = terms
        self.coefficients = np.array(coefficients, dtype=float)
        self.order = order
        self.states = order * len(coefficients)
        self.state_names = terms.variables[: self.states]
        self.input_names = terms.variables[self.states :]
        self._time = len(terms.variables)
        used = np.flatnonzero(self.coefficients.any(axis=0))
        self._used = terms.subset(used.tolist())
        self._weights = self.coefficients[:, used]

    def __reduce__(self) -> tuple[Any, ...]:
        return Dynamics, (self.terms, self.coefficients, self.order)

    @property
    def uses_time(self) -> bool:
        return self._used.uses_time

    @cached_property
    def field(self) -> "core.VectorField":
        """The fitted equations."""
        return core.VectorField(self._used.program, self._weights)

    @cached_property
    def motion(self) -> "core.VectorField":
        """The derivative of every state: with `order=2`, the velocities and then the fitted equations."""
        return self.field if self.order == 1 else self._first_order(self._used.expressions, self._time + 1)

    @cached_property
    def switched(self) -> tuple["core.VectorField", "core.VectorField | None"]:
        """The motion with a new variable for each sign(s) of the state, and each s with its gradient."""
        expressions = with_explicit_signs(self._used.expressions)
        signs = [node for node in walk(expressions) if node.op == "sign" and self._moves(node)]
        if not signs:
            return self.motion, None
        width = self._time + 1
        switches = {sign: variable(index) for index, sign in enumerate(signs, width)}
        surfaces = [sign.operands[0] for sign in signs]
        slopes = [differentiate(surfaces, index, across_jumps=True) for index in range(width)]
        distinct: dict[Expression, int] = {}
        places = [
            distinct.setdefault(part, len(distinct))
            for parts in zip(surfaces, *slopes, strict=True)
            for part in parts
        ]
        return (
            self._first_order(substitute(expressions, switches), width + len(signs)),
            _native_field(list(distinct), np.equal.outer(places, range(len(distinct))).astype(float), width),
        )

    def fault_at(self, values: Array) -> str:
        """Why there is no finite result at these values of the variables, and of time if it matters."""
        names = (*self.terms.variables, "t")
        point = ", ".join(f"{name} = {value:g}" for name, value in zip(names[:12], values, strict=False))
        theta = self._used.evaluate(values[None])[0]
        faulty = [name for name, value in zip(self._used.names, theta, strict=True) if not np.isfinite(value)]
        what = (
            f"the term {faulty[0]!r} is outside its domain or overflows" if faulty else "the result overflows"
        )
        return f"{what} at {point}"

    def _moves(self, expression: Expression) -> bool:
        return any(node.op == "variable" and node.value < self.states for node in walk([expression]))

    def _first_order(self, expressions: Sequence[Expression], variables: int) -> "core.VectorField":
        velocities = [variable(index) for index in range(len(self._weights), self.states)]
        count = len(velocities)
        weights = np.eye(self.states, count + len(expressions))
        weights[count:, count:] = self._weights
        return _native_field([*velocities, *expressions], weights, variables)
