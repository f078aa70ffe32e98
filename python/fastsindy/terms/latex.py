"""Equations as LaTeX, for notebooks. Names are escaped, so they are only ever shown."""

import re
from collections.abc import Iterable, Sequence

from fastsindy.terms.formatting import format_number
from fastsindy.terms.graph import ONE, Expression, split_constant, walk
from fastsindy.terms.naming import signed_sum
from fastsindy.terms.term_set import TermSet

_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega"
_SYMBOLS = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "<": r"\lt ", ">": r"\gt ", " ": r"\ "}
_ESCAPES = str.maketrans(_SYMBOLS | {mark: "\\" + mark for mark in "#$%&_{}"})
_LONGEST = 2_000
_DIGITS = 4


def latex_name(name: str) -> str:
    """`x0` and `q_t` get subscripts, `theta` is Greek, and any other word is upright."""
    parts = re.fullmatch(r"([^\W\d_]+)(?:_?([0-9]+)|_([^\W_]+))?", name)
    if parts is None:
        return rf"\mathrm{{{' '.join(name.split()).translate(_ESCAPES)}}}"
    stem, index = parts[1], parts[2] or parts[3]
    if stem in _GREEK.split():
        stem = "\\" + stem
    elif len(stem) > 1:
        stem = rf"\mathrm{{{stem}}}"
    return f"{stem}_{{{index}}}" if index else stem


def _latex_number(magnitude: float) -> str:
    digits, _, exponent = format_number(magnitude, _DIGITS).partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


class _Printer:
    def __init__(self, variables: Sequence[str], expressions: Iterable[Expression]) -> None:
        self._variables = (*variables, "t")
        self._texts: dict[Expression, str] = {}
        for node in walk(expressions):
            text = self._text(node)
            self._texts[node] = text if len(text) <= _LONGEST else r"\ldots"

    def sum(self, parts: Iterable[tuple[Expression, float]]) -> str:
        return signed_sum((weight, self._multiple(abs(weight), node)) for node, weight in parts if weight)

    def _multiple(self, weight: float, node: Expression) -> str:
        number = _latex_number(weight)
        if node is ONE:
            return number
        return self._power(node, 1) if number == "1" else rf"{number}\, {self._power(node, 1)}"

    def _power(self, node: Expression, power: int | str) -> str:
        text = self._texts[node]
        is_plain = node.op == "variable" or (node.op == "constant" and text.replace(".", "").isdigit())
        if node.op == "sum" or (power != 1 and not is_plain and node.op != "abs"):
            text = rf"\left({text}\right)"
        return text if power == 1 else f"{{{text}}}^{{{power}}}"

    def _text(self, node: Expression) -> str:
        arguments = ", ".join(self._texts[operand] for operand in node.operands)
        match node.op:
            case "variable":
                return latex_name(self._variables[node.value])
            case "constant":
                return self.sum([(ONE, node.value)])
            case "sum":
                return self.sum(node.parts)
            case "product":
                above = r"\, ".join(self._power(factor, power) for factor, power in node.parts if power > 0)
                below = r"\, ".join(self._power(factor, -power) for factor, power in node.parts if power < 0)
                return rf"\frac{{{above or 1}}}{{{below}}}" if below else above
            case "pow":
                return self._power(node.operands[0], self._texts[node.operands[1]])
            case "sqrt":
                return rf"\sqrt{{{arguments}}}"
            case "abs":
                return rf"\left|{arguments}\right|"
        name = (
            node.op if node.op != "callback" else re.sub(r"[^A-Za-z0-9]|lambda", "", node.value.label) or "f"
        )
        return rf"\operatorname{{{name}}}\left({arguments}\right)"


def latex_equation(coefficients: Iterable[float], terms: TermSet) -> str:
    """The right-hand side Σ coefficient × term, without dollar signs."""
    parts = []
    for coefficient, expression in zip(coefficients, terms.expressions, strict=True):
        if coefficient != 0:
            factor, rest = split_constant(expression)
            parts.append((rest, float(coefficient) * factor))
    return _Printer(terms.variables, (node for node, _ in parts)).sum(parts)


def latex_display(left_sides: Iterable[str], coefficients: Iterable[Iterable[float]], terms: TermSet) -> str:
    """Aligned equations, as `_repr_latex_` returns them. The left sides are LaTeX already."""
    lines = (
        f"{left} &= {latex_equation(row, terms)}" for left, row in zip(left_sides, coefficients, strict=True)
    )
    return "$$\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}$$"
