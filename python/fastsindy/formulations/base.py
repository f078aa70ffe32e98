"""What every formulation provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from fastsindy._native import core
from fastsindy.data.segment import Segment


@dataclass(frozen=True)
class TargetQuality:
    """What is known of each target's error before fitting. Empty when nothing is."""

    truncation: tuple[float, ...] = ()  # the error of the stencil, as a share of the target
    smooth: tuple[bool, ...] = ()  # whether the state's roughness is signal rather than white noise


class Formulation(ABC):
    """A rule for the rows of [Θ | Y], with every choice already made from the data.

    Subclasses are frozen dataclasses of plain values, so that they can be saved and sent to workers.
    """

    quality: TargetQuality
    pointwise: ClassVar[bool] = False  # whether a row holds the terms at one snapshot, up to a weight

    @property
    @abstractmethod
    def reach(self) -> int | None:
        """The margin, in snapshots, that a chunk needs on each side; None if it needs the whole series."""

    @property
    @abstractmethod
    def least_length(self) -> int:
        """The fewest snapshots in a stretch that give a row."""

    @abstractmethod
    def describe(self) -> str:
        """A phrase for `summary()`."""

    @abstractmethod
    def rows(self, program: "core.Program", segments: Sequence[Segment], threads: int) -> "core.Rows":
        """The rows of segments that are all long enough."""

    def noise_rows(
        self, program: "core.Program", segments: Sequence[Segment], threads: int
    ) -> "core.Rows | None":
        """Rows that hold the noise of `rows` and none of their signal, where there are such."""
        return None

    def independent_rows(self, segments: Sequence[Segment], rows: int) -> float:
        """How many rows with independent errors the `rows` rows of these segments are worth."""
        return rows
