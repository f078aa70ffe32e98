"""Finite differences."""

from collections.abc import Sequence

from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import LocalDerivative, Stencil
from fastsindy.parameters import whole_number

HIGHEST_ORDER = 64


class FiniteDifference(LocalDerivative):
    """Differences of an even `order`, on even or uneven time: centred, and one-sided at the ends."""

    def __init__(self, order: int = 2) -> None:
        self.order = order

    def stencil(self, segments: Sequence[Segment], threads: int) -> Stencil:
        order = whole_number(self.order, "FiniteDifference's order", 2, HIGHEST_ORDER)
        if order % 2:
            raise ValueError(f"FiniteDifference's order must be even, but is {order}: try {order + 1}")
        return Stencil(order // 2, order)
