"""The graph as plain data: a list of nodes, in which operands are the positions of earlier nodes."""

from collections.abc import Sequence
from typing import Any

from fastsindy.terms.functions import FUNCTIONS
from fastsindy.terms.graph import MAX_WHOLE_POWER, Expression, rebuilt, walk

Record = list[Any]  # op, value, operands, weights


def flatten(expressions: Sequence[Expression]) -> tuple[list[Record], list[int]]:
    """The records of all the nodes, and the position of each expression among them."""
    positions = {node: position for position, node in enumerate(walk(expressions))}
    records = [
        [node.op, node.value, [positions[operand] for operand in node.operands], list(node.weights)]
        for node in positions
    ]
    return records, [positions[expression] for expression in expressions]


def unflatten(records: Sequence[Record], outputs: Sequence[int]) -> list[Expression]:
    """The inverse of `flatten`, for records that are trusted or have passed `check_records`."""
    nodes: list[Expression] = []
    for op, value, operands, weights in records:
        nodes.append(rebuilt(op, value, [nodes[position] for position in operands], weights))
    return [nodes[position] for position in outputs]


def _are_indices(values: object, stop: int) -> bool:
    return isinstance(values, list) and all(type(value) is int and 0 <= value < stop for value in values)


def _is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < 2**53)


def _is_node(record: object, position: int, variables: int) -> bool:
    match record:
        case ["constant", value, [], []]:
            return _is_number(value)
        case ["variable", index, [], []]:
            return _are_indices([index], variables)
        case [str(op), 0, list(operands), list(weights)] if _are_indices(operands, position) and operands:
            if op == "sum":
                return len(weights) == len(operands) and all(map(_is_number, weights))
            if op == "product":
                whole = all(type(weight) is int and abs(weight) <= MAX_WHOLE_POWER for weight in weights)
                return len(weights) == len(operands) and whole
            return op in FUNCTIONS and not weights
    return False


def check_records(records: object, outputs: object, variables: int) -> None:
    """Raises a ValueError unless these could have come from `flatten`, with no callback among them."""
    if not isinstance(records, list) or not _are_indices(outputs, len(records)):
        raise ValueError("the nodes are not a list, or an output is not the position of a node")
    for position, record in enumerate(records):
        if not _is_node(record, position, variables):
            raise ValueError(f"node {position} is malformed")
