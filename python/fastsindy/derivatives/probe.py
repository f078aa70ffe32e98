"""How noisy the data is and how finely it is sampled, and the stencils that suit it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from fastsindy._native import core
from fastsindy.data.passes import take_rows
from fastsindy.data.segment import Segment
from fastsindy.data.stored import are_stored
from fastsindy.derivatives.base import Stencil

PerState = tuple[float, ...]

_EXACT_ENOUGH = 1e-9
GOOD_DIFFERENCES = 1e-4  # an error in the derivative, below which smoothing has nothing to add
SMOOTHING_DEGREE = 6
WIDEST_SMOOTHING = 512
_AMPLE_LENGTH = 30  # below which a stretch has narrower windows, and so noisier rows


def sampled_rows(lengths: Sequence[int]) -> list[list[int]]:
    """The few thousand rows that `Probe.of` reads from segments of these lengths: a rising list for each."""
    return core.sampled_rows(lengths)


class Probe(NamedTuple):
    """What a sample of the rows says about the data."""

    centre: PerState
    spread: PerState
    noise: PerState  # the most white noise that there can be, as a share of the spread
    smooth: tuple[bool, ...]  # whether what looks like noise is signal
    white: tuple[bool, ...]  # whether the state cannot be told from white noise
    truncation: tuple[PerState, ...]  # of differences of order 2, 4... 10, as a share of the derivative
    error: tuple[float, ...]  # the same with noise, in the worst state
    time_scale: float  # in which the states move by half their spread
    input_noise: tuple[float, ...]
    smooth_targets: tuple[bool, ...]  # where they are given
    given_truncation: PerState  # of given first derivatives, if a low-order stencil appears to have made them
    roughness: float  # the sum over the states of (sixth difference / spread)², over its noise gain
    masked: bool  # whether some samples have the weight 0
    step: float  # the mean over all the rows
    rows: int
    room: int  # the widest stencil that leaves out no trajectory and few rows
    usual_length: int  # the median over the rows, where those of short stretches count less
    longest: int
    derivative: int

    @classmethod
    def of(cls, segments: Sequence[Segment], derivative: int = 1) -> "Probe":
        """Reads only the `sampled_rows`, and raises ValueError if one of those is not finite."""
        if are_stored(segments):
            segments = take_rows(segments, sampled_rows([segment.length for segment in segments]))
        rows = sum(segment.length for segment in segments)
        step = sum(segment.step * (segment.length / rows) for segment in segments)
        return cls._make(
            (*core.probe(segments, derivative), step, rows, *_lengths(segments, rows), derivative)
        )

    @property
    def samples_per_time_scale(self) -> float:
        return self.time_scale / self.step

    @property
    def white_noise(self) -> float:
        """The noise of the noisiest state, and 0 for clean data."""
        return max(0.0 if smooth else noise for noise, smooth in zip(self.noise, self.smooth, strict=True))

    def best_differences(self) -> tuple[Stencil, float]:
        """The narrowest finite differences that are nearly as good as any, and the least error of any."""
        errors = self.error[: max((self.room - 1) // 2, 1)]
        least = min(errors)
        index = next(i for i, error in enumerate(errors) if error <= max(_EXACT_ENOUGH, 3 * least))
        # Noise averages out over the rows and truncation does not, so one more order may still pay.
        biased = max(self.truncation[index]) > max(_EXACT_ENOUGH, least / 10)
        if (
            biased
            and least < GOOD_DIFFERENCES
            and any(error < errors[index] * 1.2 for error in errors[index + 1 :])
        ):
            index += 1
        elif self.white_noise == 0 and errors[index + 1 : index + 2] == (math.inf,):
            index += 1  # the data is too short to rate this one, but shows no noise to hold against it
        return Stencil(index + 1, 2 * index + 2), least

    def best_smoothing(self, degree: int = SMOOTHING_DEGREE) -> Stencil:
        """The local polynomial of this degree whose bias is well below its noise, which fits average out."""
        # Bias grows as width**degree and noise falls as width**-1.5. The constants are fitted.
        scale = self.samples_per_time_scale**0.8 * self.white_noise ** (1 / (degree + 1.5))
        wanted = 3.2 * degree / SMOOTHING_DEGREE * scale
        widest = max(min((self.room - 1) // 2, WIDEST_SMOOTHING), 1)
        half_width = min(max(round(wanted), math.ceil(degree / 2) + 1), widest)
        return Stencil(half_width, min(degree, 2 * half_width))

    def truncation_of(self, stencil: Stencil) -> PerState:
        """The error of a stencil without noise, as a share of the derivative."""
        accuracy = min((stencil.degree + 2 - self.derivative) // 2, len(self.truncation))
        errors = self.truncation[accuracy - 1]
        if stencil.degree == 2 * stencil.half_width:
            return errors
        # A least-squares polynomial errs about as much as an interpolating one on a grid this much coarser.
        coarser = max(1.3 * (stencil.half_width + 0.5) / (accuracy + 0.65), 1)
        return tuple(min(error * coarser ** (2 * accuracy), 0.03) for error in errors)


def _lengths(segments: Sequence[Segment], rows: int) -> tuple[int, int, int]:
    """A probe's `room`, `usual_length` and `longest`."""
    if len(segments) == 1:
        return rows, rows, rows
    lengths = sorted((segment.length, segment.trajectory) for segment in segments)
    longest_of_each = {trajectory: length for length, trajectory in lengths}
    short = lengths[bisect_right(list(accumulate(length for length, _ in lengths)), rows / 10)][0]
    worth = list(accumulate(length * min(length, _AMPLE_LENGTH) ** 2 for length, _ in lengths))
    usual = lengths[bisect_right(worth, worth[-1] / 2)][0]
    return min(short, *longest_of_each.values()), usual, lengths[-1][0]
