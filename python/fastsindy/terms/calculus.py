"""Derivatives of expressions, and substitution into them."""

from collections.abc import Callable, Mapping, Sequence

from fastsindy.terms.graph import ONE, ZERO, Expression, call, product, rebuilt, variable, walk, weighted_sum

# The derivative of y = f(x), from x and y.
_SLOPES: dict[str, Callable[[Expression, Expression], Expression]] = {
    "sin": lambda x, y: call("cos", x),
    "cos": lambda x, y: -call("sin", x),
    "tan": lambda x, y: 1 + y**2,
    "asin": lambda x, y: (1 - x**2) ** -0.5,
    "acos": lambda x, y: -((1 - x**2) ** -0.5),
    "atan": lambda x, y: 1 / (1 + x**2),
    "sinh": lambda x, y: call("cosh", x),
    "cosh": lambda x, y: call("sinh", x),
    "tanh": lambda x, y: call("cosh", x) ** -2,
    "asinh": lambda x, y: (1 + x**2) ** -0.5,
    "acosh": lambda x, y: (x**2 - 1) ** -0.5,
    "atanh": lambda x, y: 1 / (1 - x**2),
    "exp": lambda x, y: y,
    "expm1": lambda x, y: call("exp", x),
    "log": lambda x, y: 1 / x,
    "log1p": lambda x, y: 1 / (1 + x),
    "sqrt": lambda x, y: 0.5 / y,
    "abs": lambda x, y: call("sign", x),
    "sign": lambda x, y: ZERO,
}


def _partial(node: Expression, position: int) -> Expression:
    """The derivative of a product or a call by one of its operands."""
    if node.op == "callback":
        raise node.value.refusal("differentiated")
    if node.op == "product":
        return node.weights[position] * product([(node, 1), (node.operands[position], -1)])
    if node.op in _SLOPES:
        return _SLOPES[node.op](node.operands[0], node)
    a, b = node.operands
    if node.op == "pow":
        return node * call("log", a) if position else b * a ** (b - 1)
    if node.op == "atan2":
        return (-a if position else b) / (a**2 + b**2)
    lead = call("sign", b - a if position else a - b)
    return 0.5 * (1 + lead if node.op == "max" else 1 - lead)


def differentiate(
    expressions: Sequence[Expression], index: int, *, across_jumps: bool = False
) -> list[Expression]:
    """The derivative of each expression by the variable `index`; ZERO where it does not depend on it.

    A monomial's is a constant times a monomial, which `split_constant` takes apart. The kinks of abs, min and
    max get the mean of the two slopes. A ValueError refuses an untraced function, and also sign, which has no
    derivative at its jump, unless `across_jumps` asks for the slope 0 that it has everywhere else.
    """
    slopes = {variable(index): ONE}
    for node in walk(expressions):
        changing = [position for position, operand in enumerate(node.operands) if operand in slopes]
        if not changing:
            continue
        if node.op == "sign" and not across_jumps:
            raise ValueError("sign(...) jumps, so it cannot be differentiated; abs(...) and tanh(...) can")
        slope = weighted_sum(
            (slopes[node.operands[i]], node.weights[i])
            if node.op == "sum"
            else (_partial(node, i) * slopes[node.operands[i]], 1.0)
            for i in changing
        )
        if slope is not ZERO:
            slopes[node] = slope
    return [slopes.get(expression, ZERO) for expression in expressions]


def substitute(
    expressions: Sequence[Expression], replacements: Mapping[Expression, Expression]
) -> list[Expression]:
    """The expressions with each key, usually a `variable(i)`, replaced. All are replaced at once."""
    changed = dict(replacements)
    for node in walk(expressions):
        if node not in changed and any(operand in changed for operand in node.operands):
            operands = [changed.get(operand, operand) for operand in node.operands]
            changed[node] = rebuilt(node.op, node.value, operands, node.weights)
    return [changed.get(expression, expression) for expression in expressions]
