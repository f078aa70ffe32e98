"""What every estimate of the derivative provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.data.arguments import transposition_hint
from fastsindy.data.cutting import cut_at_gaps
from fastsindy.data.recording import read_recording
from fastsindy.data.segment import Segment
from fastsindy.parameters import Configurable
from fastsindy.threads import thread_count
from fastsindy.types import Array


class Stencil(NamedTuple):
    """A polynomial fitted to 2·half_width + 1 samples. At degree 2·half_width it gives finite differences."""

    half_width: int
    degree: int

    @property
    def width(self) -> int:
        return 2 * self.half_width + 1

    def describe(self) -> str:
        if self.degree == 2 * self.half_width:
            return f"finite differences of order {self.degree}"
        return f"smoothed differences (degree {self.degree} over {self.width} samples)"

    def differentiate(self, segment: Segment, derivative: int, threads: int) -> Array:
        """The first or second derivative at the segment's snapshots."""
        return core.differentiate(segment, self.half_width, self.degree, derivative, threads)


class Derivative(Configurable, ABC):
    """Subclass `LocalDerivative` or `WholeSeriesDerivative`."""

    def __call__(self, x: Any, t: Any = 1.0) -> Any:
        """The derivative of x at each of its snapshots, shaped like x. `t` is a step or the sample times."""
        threads = thread_count(None)
        recording = read_recording(x, t, threads=threads).in_memory()
        recording.require_finite(threads)
        segments = cut_at_gaps(recording.segments, threads)
        method = self._method_for(segments, threads)
        least = method.width if isinstance(method, Stencil) else method.least_length
        pieces: list[list[Array]] = [[] for _ in recording.segments]
        for segment in segments:
            if len(segment.x) < least:
                where = f" between gaps, from row {segment.first_row}" if len(segments) > len(pieces) else ""
                raise ValueError(
                    f"{self!r} needs at least {least} samples, but {recording.label('x', segment)} has "
                    f"{len(segment.x)}{where}{transposition_hint(segment.x)}"
                )
            pieces[segment.trajectory].append(method.differentiate(segment, 1, threads))
        results = [
            (parts[0] if len(parts) == 1 else np.concatenate(parts)).reshape(np.shape(item))
            for parts, item in zip(pieces, x if recording.several else [x], strict=True)
        ]
        if not recording.several:
            return results[0]
        return results if isinstance(x, list | tuple) else np.stack(results)

    @abstractmethod
    def _method_for(self, segments: Sequence[Segment], threads: int) -> "Stencil | WholeSeriesDerivative": ...


class LocalDerivative(Derivative):
    """A stencil. A fit applies it inside its one pass over the data."""

    @abstractmethod
    def stencil(self, segments: Sequence[Segment], threads: int) -> Stencil:
        """Checks the settings, and chooses from the data what they leave open."""

    def _method_for(self, segments: Sequence[Segment], threads: int) -> Stencil:
        return self.stencil(segments, threads)


class WholeSeriesDerivative(Derivative):
    """A method whose value at one snapshot depends on all the others."""

    @property
    @abstractmethod
    def least_length(self) -> int:
        """The fewest samples that it works on."""

    @abstractmethod
    def differentiate(self, segment: Segment, derivative: int, threads: int) -> Array:
        """The first or second derivative of a whole, finite segment, as (rows, states)."""

    def smoothed(self, segment: Segment, threads: int) -> "tuple[Segment, Stencil | WholeSeriesDerivative]":
        """The segment with the states that go with the derivatives, and what gives those from it."""
        return segment, self

    def _method_for(self, segments: Sequence[Segment], threads: int) -> "WholeSeriesDerivative":
        return self
