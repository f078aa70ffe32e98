"""Turns expressions into a program for the core, in which each shared part is computed once."""

from collections.abc import Callable, Sequence

from fastsindy._native import core
from fastsindy.terms.graph import ONE, Expression, call, split_constant, walk, weighted_sum
from fastsindy.types import Array

_Powers = tuple[tuple[int, int], ...]  # (slot, positive exponent)
# Each angle addition adds about one rounding, as much as rounding the product k x would cost at |x| = 1.
_MOST_HARMONICS = 16


def compile_program(expressions: Sequence[Expression], variables: int) -> "core.Program":
    """A program over this many variables, time included, whose outputs are the expressions."""
    compiler = _Compiler(variables, walk(expressions))
    outputs = [compiler.slot(expression) for expression in expressions]
    return core.Program(variables, compiler.code, outputs, compiler.callbacks)


class _Compiler:
    def __init__(self, variables: int, nodes: list[Expression]) -> None:
        self.code: list[tuple[int, int, int, float]] = []
        self.callbacks: list[tuple[list[int], Callable[[Array], Array]]] = []
        self._variables = variables
        self._nodes = set(nodes)
        self._slots: dict[Expression, int] = {}
        self._monomials: dict[_Powers, int] = {}
        self._waves: dict[Expression, int] = {}  # by angle: the slot of its sine, which its cosine follows
        for node in nodes:
            if node.op in ("product", "sin", "cos", "callback") or node.depth % 16 == 0:
                self.slot(node)  # from the leaves up, which keeps the recursion shallow

    def slot(self, node: Expression) -> int:
        if node not in self._slots:
            self._slots[node] = self._compile(node)
        return self._slots[node]

    def _emit(self, op: str, left: int = 0, right: int = 0, constant: float = 0.0) -> int:
        self.code.append((core.operations[op], left, right, constant))
        return self._variables + len(self.code) - 1

    def _compile(self, node: Expression) -> int:
        if node.op == "variable":
            return int(node.value)
        if node.op == "constant":
            return self._emit("constant", constant=node.value)
        if node.op == "sum":
            return self._sum(node)
        if node.op in ("sin", "cos") and self._shares_work(node.operands[0]):
            return self._wave(node.operands[0]) + (node.op == "cos")
        slots = [self.slot(operand) for operand in node.operands]
        if node.op == "product":
            return self._quotient(tuple(zip(slots, map(int, node.weights), strict=True)))
        if node.op == "callback":
            self.callbacks.append((slots, node.value))
            return self._emit("callback", constant=len(self.callbacks) - 1)
        return self._emit(node.op, *slots)

    def _sum(self, node: Expression) -> int:
        (first, weight), *others = node.parts
        total = self._scaled(first, weight)
        for operand, weight in others:
            if operand is ONE:
                total = self._emit("shift", total, constant=weight)
            else:
                total = self._emit(
                    "add" if weight > 0 else "subtract", total, self._scaled(operand, abs(weight))
                )
        return total

    def _scaled(self, node: Expression, weight: float) -> int:
        return self.slot(node) if weight == 1 else self._emit("scale", self.slot(node), constant=weight)

    def _quotient(self, powers: _Powers) -> int:
        above = self._monomial(tuple((slot, power) for slot, power in powers if power > 0))
        below = tuple((slot, -power) for slot, power in powers if power < 0)
        return self._emit("divide", above, self._monomial(below)) if below else above

    def _monomial(self, powers: _Powers) -> int:
        """One multiplication where a parent has been computed, and a few by halving where not."""
        if not powers:
            return self.slot(ONE)
        slot, power = powers[-1]
        if len(powers) == 1 and power == 1:
            return slot
        if powers not in self._monomials:
            left = powers[:-1] + ((slot, power - 1),) * (power > 1)
            right: _Powers = ((slot, 1),)
            if left not in self._monomials and len(powers) > 1:
                left, right = powers[: (len(powers) + 1) // 2], powers[(len(powers) + 1) // 2 :]
            elif left not in self._monomials:
                left, right = ((slot, power - power // 2),), ((slot, power // 2),)
            self._monomials[powers] = self._emit("multiply", self._monomial(left), self._monomial(right))
        return self._monomials[powers]

    def _wanted(self, angle: Expression) -> int:
        return sum(call(name, angle) in self._nodes for name in ("sin", "cos"))

    def _addends(self, angle: Expression) -> tuple[Expression, Expression] | None:
        """(k - 1) x and x, for an angle k x, if waves of both are wanted anyway."""
        multiple, base = split_constant(angle)
        if not (multiple.is_integer() and 2 <= multiple <= _MOST_HARMONICS):
            return None
        previous = weighted_sum([(base, multiple - 1)])
        return (previous, base) if self._wanted(previous) and self._wanted(base) else None

    def _shares_work(self, angle: Expression) -> bool:
        multiple, base = split_constant(angle)
        following = weighted_sum([(base, multiple + 1)])
        feeds_another = self._wanted(following) and self._addends(following)
        return bool(self._wanted(angle) == 2 or self._addends(angle) or feeds_another)

    def _wave(self, angle: Expression) -> int:
        if angle not in self._waves:
            addends = self._addends(angle)
            slots = [self._wave(addend) for addend in addends] if addends else [self.slot(angle)]
            self._waves[angle] = self._emit("sin_of_sum" if addends else "sin", *slots)
            self._emit("cos_of_sum" if addends else "cos", *slots)
        return self._waves[angle]
