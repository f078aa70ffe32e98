"""The weak form: one row for each window, in which a test function takes the derivative off the data."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import Stencil
from fastsindy.formulations.base import Formulation, TargetQuality

NARROWEST = 2  # the least half-width of a window, in samples, where the stretch has room
SHORTEST = 6  # the samples that give two such windows
_ROUGHNESS_REACH = 3


@dataclass(frozen=True)
class WeakForm(Formulation):
    """Rows −∫φ'x = ∫φΘ, or ∫φ''x = ∫φΘ for a second-order model, for φ = (1 − s²)⁸ on overlapping windows."""

    order: int
    stencil: Stencil  # for the velocities of a second-order model
    half_width: int  # in samples of `step`; a segment of another step gets as long a time
    step: float
    widest: int  # the greatest half-width in any segment
    usual: int  # the half-width in the stretches that hold most of the evidence
    desired: float  # a stretch that is far too short for this half-width gets flat windows; none does at 0
    shortest: int  # the fewest samples in a stretch that is used
    # Of each state. Noise in the terms grows with the distance from the centre, so such windows weigh less.
    centre: tuple[float, ...]
    spread: tuple[float, ...]
    roughness: float  # as in `Probe`. Windows that are much rougher weigh less, unless this is 0.
    noise: tuple[float, ...]  # the deviation of each state's noise; empty where it is not to be allowed for
    quality: TargetQuality

    @property
    def reach(self) -> int:
        return self.widest + max(self.stencil.width, _ROUGHNESS_REACH)

    @property
    def least_length(self) -> int:
        return self.shortest

    def describe(self) -> str:
        velocities = f", with velocities from {self.stencil.describe()}" if self.order == 2 else ""
        return f"the weak form (windows of {2 * self.half_width + 1} samples){velocities}"

    def rows(self, program: core.Program, segments: Sequence[Segment], threads: int) -> core.Rows:
        return core.weak_rows(program, segments, self, False)

    def noise_rows(
        self, program: core.Program, segments: Sequence[Segment], threads: int
    ) -> core.Rows | None:
        """The same windows with every other sample's sign flipped, which cancels the signal alone."""
        return core.weak_rows(program, segments, self, True) if self.noise else None

    def independent_rows(self, segments: Sequence[Segment], rows: int) -> float:
        return core.independent_windows(segments, self)
