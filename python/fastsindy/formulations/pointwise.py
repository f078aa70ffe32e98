"""One row for each snapshot. These differ only in where the target comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import Stencil, WholeSeriesDerivative
from fastsindy.formulations.base import Formulation, TargetQuality

_UNKNOWN_QUALITY = TargetQuality()


class Pointwise(Formulation):
    pointwise: ClassVar[bool] = True

    def independent_rows(self, segments: Sequence[Segment], rows: int) -> float:
        if segments[0].weight is None:
            return rows
        weights = (s.weight[s.begin : s.end] for s in segments if s.weight is not None)
        return min(rows, sum(int(np.count_nonzero(weight)) for weight in weights))


@dataclass(frozen=True)
class GivenTargets(Pointwise):
    """The user measured or computed the targets."""

    quality: TargetQuality = _UNKNOWN_QUALITY

    @property
    def reach(self) -> int:
        return 0

    @property
    def least_length(self) -> int:
        return 1

    def describe(self) -> str:
        return "given targets"

    def rows(self, program: core.Program, segments: Sequence[Segment], threads: int) -> core.Rows:
        return core.pointwise_rows(program, segments, 1, 0, 0)


@dataclass(frozen=True)
class NextState(Pointwise):
    """The target is the following snapshot."""

    quality: TargetQuality = _UNKNOWN_QUALITY

    @property
    def reach(self) -> int:
        return 1

    @property
    def least_length(self) -> int:
        return 2

    def describe(self) -> str:
        return "the next snapshot"

    def rows(self, program: core.Program, segments: Sequence[Segment], threads: int) -> core.Rows:
        pairs = [
            s.cut(s.begin, stop)._replace(target=s.x[s.begin + 1 : stop + 1])
            for s in segments
            if (stop := min(s.end, len(s.x) - 1)) >= s.begin
        ]
        return core.pointwise_rows(program, pairs, 1, 0, 0)


@dataclass(frozen=True)
class StencilTargets(Pointwise):
    """A stencil gives the velocities of a second-order model, and the targets where the user gave none."""

    stencil: Stencil
    order: int
    quality: TargetQuality = _UNKNOWN_QUALITY

    @property
    def reach(self) -> int:
        return self.stencil.width

    @property
    def least_length(self) -> int:
        return self.stencil.width

    def describe(self) -> str:
        return self.stencil.describe()

    def rows(self, program: core.Program, segments: Sequence[Segment], threads: int) -> core.Rows:
        return core.pointwise_rows(program, segments, self.order, *self.stencil)


@dataclass(frozen=True)
class WholeSeriesTargets(Pointwise):
    """The same, from a method that differentiates each segment beforehand."""

    method: WholeSeriesDerivative
    order: int
    quality: TargetQuality = _UNKNOWN_QUALITY

    @property
    def reach(self) -> None:
        return None

    @property
    def least_length(self) -> int:
        return self.method.least_length

    def describe(self) -> str:
        return repr(self.method)

    def rows(self, program: core.Program, segments: Sequence[Segment], threads: int) -> core.Rows:
        differentiated = [
            s._replace(
                velocity=method.differentiate(s, 1, threads) if self.order == 2 else None,
                target=method.differentiate(s, self.order, threads) if s.target is None else s.target,
            )
            for s, method in (self.method.smoothed(segment, threads) for segment in segments)
        ]
        return core.pointwise_rows(program, differentiated, self.order, 0, 0)
