"""Which rows a continuous-time model fits."""

import copy
from collections.abc import Sequence

from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import Derivative, LocalDerivative, WholeSeriesDerivative
from fastsindy.derivatives.finite_difference import FiniteDifference
from fastsindy.formulations.base import Formulation
from fastsindy.formulations.pointwise import GivenTargets, StencilTargets, WholeSeriesTargets


def choose_formulation(
    segments: Sequence[Segment], method: Derivative | None, order: int, threads: int
) -> Formulation:
    """The segments may still hold NaN: a ValueError from here makes the caller look for it."""
    if order == 1 and segments[0].target is not None:
        return GivenTargets()
    if method is None:
        method = FiniteDifference()
    if isinstance(method, LocalDerivative):
        return StencilTargets(method.stencil(segments, threads), order)
    assert isinstance(method, WholeSeriesDerivative)
    return WholeSeriesTargets(copy.copy(method), order)
