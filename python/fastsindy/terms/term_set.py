"""The terms of a library over named variables."""

import difflib
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastsindy._native import core
from fastsindy.terms.compiler import compile_program
from fastsindy.terms.graph import Expression, variable, walk
from fastsindy.terms.parser import parse, scope_of
from fastsindy.terms.records import Record, check_records, flatten, unflatten
from fastsindy.types import Array

MAX_TERMS = 6_000
_MOST_COMPLEXITY = 10**6


class TermSet:
    """Distinct, named expressions, never changed. Variable i is `variables[i]`, and time is one more."""

    def __init__(
        self, variables: Iterable[str], names: Iterable[str], expressions: Iterable[Expression]
    ) -> None:
        self.variables = tuple(variables)
        self.names = tuple(names)
        self.expressions = tuple(expressions)
        if not len(self.names) == len(self.expressions) == len(set(self.expressions)):
            raise ValueError("the terms must be distinct, and have one name each")

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<TermSet of {len(self)} terms in {', '.join(self.variables)}>"

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, TermSet) and self._value == other._value)

    def __hash__(self) -> int:
        return self._hash

    @property
    def _value(self) -> tuple[Any, ...]:
        return self.variables, self.names, self.expressions

    @cached_property
    def _hash(self) -> int:
        return hash(self._value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_records, (self.variables, self.names, *flatten(self.expressions))

    def __deepcopy__(self, memo: object) -> "TermSet":
        return self

    @cached_property
    def program(self) -> "core.Program":
        """The terms in executable form."""
        return compile_program(self.expressions, len(self.variables) + 1)

    @cached_property
    def uses_time(self) -> bool:
        return variable(len(self.variables)) in walk(self.expressions)

    @cached_property
    def calls_back(self) -> bool:
        """Whether a term runs Python. More threads would then only queue for the GIL."""
        return any(node.op == "callback" for node in walk(self.expressions))

    @cached_property
    def complexity(self) -> tuple[int, ...]:
        """A monomial's degree. A call or a division adds 1, and the parts of a sum add up."""
        costs: dict[Expression, int] = {}
        for node in walk(self.expressions):
            if node.op == "product":
                divides = min(node.weights) < 0
                cost = sum(abs(power) * costs[factor] for factor, power in node.parts) + divides
            else:
                cost = sum(costs[operand] for operand in node.operands) + (node.op not in ("constant", "sum"))
            costs[node] = min(cost, _MOST_COMPLEXITY)
        return tuple(costs[expression] for expression in self.expressions)

    def subset(self, indices: Iterable[int]) -> "TermSet":
        """The terms at these positions, in that order."""
        chosen = list(indices)
        return TermSet(self.variables, (self.names[i] for i in chosen), (self.expressions[i] for i in chosen))

    def find(self, text: str) -> int:
        """The position of the term that has this name, or that equals this expression."""
        if text in self.names:
            return self.names.index(text)
        try:
            expression = parse(text, scope_of(self.variables))
        except ValueError as error:
            reason = f" ({error})"
        else:
            if expression in self.expressions:
                return self.expressions.index(expression)
            reason = ""
        typed = str(text)[:200].replace("**", "^")
        nearest = difflib.get_close_matches(typed.replace("*", " "), self.names, 1, cutoff=0)[0]
        raise ValueError(f"the library has no term {typed!r}{reason}; the nearest is {nearest!r}")

    def evaluate(self, *columns: ArrayLike, t: ArrayLike = 0.0) -> Array:
        """Θ at a few rows. The arguments, 1-D or 2-D, hold the variables side by side, and perhaps time."""
        values = np.column_stack([np.asarray(column, dtype=float) for column in columns])
        if values.shape[1] == len(self.variables):
            values = np.column_stack([values, np.broadcast_to(np.asarray(t, dtype=float), len(values))])
        return self.program.evaluate(values)

    def to_json(self) -> dict[str, Any]:
        """The graph, as plain data. Raises a ValueError if a term calls back into Python."""
        for node in walk(self.expressions):
            if node.op == "callback":
                raise node.value.refusal("saved")
        records, outputs = flatten(self.expressions)
        return {
            "variables": list(self.variables),
            "names": list(self.names),
            "nodes": records,
            "outputs": outputs,
        }

    @staticmethod
    def from_json(data: object) -> "TermSet":
        """The inverse of `to_json`. Anything else gets a ValueError."""
        try:
            if not isinstance(data, dict) or set(data) != {"variables", "names", "nodes", "outputs"}:
                raise ValueError("expected the fields variables, names, nodes and outputs")
            for field in ("variables", "names"):
                texts = data[field]
                if not (isinstance(texts, list) and texts and all(type(text) is str for text in texts)):
                    raise ValueError(f"{field} is not a list of strings")
            if len(data["names"]) > MAX_TERMS:
                raise ValueError(f"there are more than {MAX_TERMS:,} terms")
            if len(set(data["variables"])) < len(data["variables"]):
                raise ValueError("two variables have the same name")
            check_records(data["nodes"], data["outputs"], len(data["variables"]) + 1)
            return _from_records(data["variables"], data["names"], data["nodes"], data["outputs"])
        except ValueError as error:
            raise ValueError(f"the stored terms are damaged: {error}") from None


def _from_records(
    variables: Iterable[str], names: Iterable[str], records: list[Record], outputs: list[int]
) -> TermSet:
    return TermSet(variables, names, unflatten(records, outputs))
