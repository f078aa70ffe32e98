"""Reads an expression into the graph. The text is only ever parsed, never run."""

import ast
import difflib
import functools
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from fastsindy.terms.functions import FUNCTIONS
from fastsindy.terms.graph import Expression, call, constant, variable

MAX_LENGTH = 2_000
MAX_NESTING = 50

_OPERATORS: dict[type, Callable[[Expression, Expression], Expression]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_NUMPY_SPELLINGS = {function.__name__: name for name, function in FUNCTIONS.items()}
_TOKEN = (
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<word>\w+)|(?P<mark>\*\*|[-+*/^(),])|\S"
)
_PLAIN_NAME = re.compile(r"(?![0-9])\w+")


def scope_of(variables: Sequence[str]) -> dict[str, Expression]:
    """The variables by name, and time as `t` unless a variable has that name."""
    return {"t": variable(len(variables))} | {name: variable(index) for index, name in enumerate(variables)}


def parse(text: object, scope: Mapping[str, Expression]) -> Expression:
    """The expression that `text` spells with the names of `scope`, or a ValueError that quotes it."""
    if not isinstance(text, str):
        raise ValueError(f"a term must be a string such as 'sin(x)', but one is {text!r}")
    if text in scope:
        return scope[text]
    try:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"it is longer than {MAX_LENGTH:,} characters")
        leaves: list[Expression] = []
        source = " ".join(_python_tokens(text, scope, leaves))
        try:
            tree = ast.parse(source, mode="eval")
        except (SyntaxError, RecursionError, MemoryError):
            raise ValueError(f"it has a syntax error, or is nested more than {MAX_NESTING} deep") from None
        return _build(tree.body, leaves, 0)
    except ValueError as error:
        shown = text if len(text) <= 120 else text[:117] + "..."
        raise ValueError(f"cannot read the term {shown!r}: {error}") from None


def _python_tokens(text: str, scope: Mapping[str, Expression], leaves: list[Expression]) -> Iterator[str]:
    """Python's spelling of the text, in which names and numbers are `_0`, `_1`, ..., appended to `leaves`.

    So a name may be any text, and `x^2 y` means what it does in a list of terms.
    """
    odd_names = sorted(
        (name for name in scope if name and not _PLAIN_NAME.fullmatch(name)), key=len, reverse=True
    )
    # A column called 0 or 2 must not capture the number in x0 + 2; it can stand alone as a whole term.
    alternatives = "|".join(re.escape(name) for name in odd_names if not name.isdigit()) or "(?!)"
    after_operand = False
    for match in re.finditer(rf"(?P<odd>{alternatives})(?:(?<=\W)|(?!\w))|{_TOKEN}", text):
        token, kind = match[0], match.lastgroup
        if kind is None:
            raise ValueError(f"{token!r} has no meaning in a term")
        is_number = kind == "number"
        if after_operand and is_number:
            raise ValueError(f"an operator is missing before {token}")
        if after_operand and (kind != "mark" or token == "("):
            yield "*"
        is_call = kind == "word" and text[match.end() :].lstrip().startswith("(")
        name = _NUMPY_SPELLINGS.get(token, token)
        if kind == "mark":
            yield "**" if token == "^" else token
            after_operand = token == ")"
        elif is_call and name in FUNCTIONS:
            yield name
            after_operand = False
        elif is_call and (token not in scope or text[match.end()] == "("):
            raise ValueError(f"{token!r} is not a known function; these are: {', '.join(FUNCTIONS)}")
        else:
            leaves.append(constant(float(token)) if is_number else _look_up(token, scope))
            yield f"_{len(leaves) - 1}"
            after_operand = True


def _look_up(name: str, scope: Mapping[str, Expression]) -> Expression:
    if name in scope:
        return scope[name]
    if name == "pi":
        return constant(math.pi)
    if name in ("np", "numpy", "math") or name in FUNCTIONS:
        raise ValueError(f"{name!r} is not a variable; write a call as in sin(x)")
    nearest = difflib.get_close_matches(name, list(scope), 20, cutoff=0)
    raise ValueError(f"{name!r} is not a variable; the nearest are: {', '.join(nearest)}")


def _build(node: ast.expr, leaves: list[Expression], depth: int) -> Expression:
    if depth > MAX_NESTING:
        raise ValueError(f"it is nested more than {MAX_NESTING} deep")
    chain = []  # a + b + c leans left in the tree, but is not nested
    while isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        chain.append((_OPERATORS[type(node.op)], _build(node.right, leaves, depth + 1)))
        node = node.left
    match node:
        case ast.Name(id=name) if name.startswith("_"):
            result = leaves[int(name[1:])]
        case ast.UnaryOp(op=sign, operand=operand):
            result = _build(operand, leaves, depth + 1) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            operands = [_build(argument, leaves, depth + 1) for argument in arguments]
            if name in ("min", "max") and len(operands) > 2:
                operands = [functools.reduce(functools.partial(call, name), operands[:-1]), operands[-1]]
            result = call(name, *operands)
        case _:
            raise ValueError("it has a syntax error")
    for combine, right in reversed(chain):
        result = combine(result, right)
    return result
