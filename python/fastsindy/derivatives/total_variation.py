"""The total-variation regularised derivative."""

import math
from functools import cache

import numpy as np

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import Stencil, WholeSeriesDerivative
from fastsindy.derivatives.probe import Probe
from fastsindy.parameters import real_number
from fastsindy.types import Array

_SLOPES = Stencil(1, 2)
_ROUGH_TOLERANCE = 1e-4  # enough to compare penalties
_LOWEST_OCTAVE = -5  # of the penalties tried, as multiples of the noise
_EXCERPTS = 4  # alpha is chosen on this many stretches of a long series...
_EXCERPT_LENGTH = 1024  # ...each this long
_PRICE_OF_A_JUMP = 4  # in noise variances: twice Mallows' 2, since a derivative needs a smoother curve


class TotalVariation(WholeSeriesDerivative):
    """The derivative u that makes alpha ∫|u'| dt + ½ ∫(∫u − x)² dt least, on even or uneven time.

    It smooths noise away and keeps jumps. Without `alpha`, each state gets one that suits its noise. Time and
    memory are linear in the samples.
    """

    def __init__(self, alpha: float | None = None) -> None:
        self.alpha = alpha

    @property
    def least_length(self) -> int:
        return _SLOPES.width

    def differentiate(self, segment: Segment, derivative: int, threads: int) -> Array:
        return _SLOPES.differentiate(self.smoothed(segment, threads)[0], derivative, threads)

    def smoothed(self, segment: Segment, threads: int) -> tuple[Segment, Stencil]:
        alpha = None if self.alpha is None else real_number(self.alpha, "alpha")
        probe = Probe.of([segment])
        if segment.times is None:
            times = np.arange(len(segment.x), dtype=np.float64)
        else:
            times = np.subtract(segment.times, segment.times[0], dtype=np.float64) / segment.step
        trend = np.subtract(segment.x, probe.centre, dtype=np.float64, order="F")
        sizes = np.maximum(trend.max(axis=0), -trend.min(axis=0))
        sizes[sizes == 0] = 1
        trend /= sizes

        def penalty(state: int) -> float:
            size = float(sizes[state])
            if alpha is not None:
                # No jump is left at this cap, so a larger penalty would change nothing.
                return min(alpha / size / segment.step / segment.step, float(len(trend)) ** 2)
            noise = 0.0 if probe.smooth[state] else probe.noise[state] * probe.spread[state] / size
            return noise and _choose_penalty(trend[:, state], times, noise)

        penalties = [penalty(state) for state in range(len(sizes))]
        core.total_variation_smooth(trend, np.diff(times), penalties, threads)
        trend *= sizes
        trend += probe.centre
        return segment._replace(x=trend), _SLOPES


def _choose_penalty(x: Array, times: Array, noise: float) -> float:
    """The penalty with the least estimated error. `times` has a mean step of 1."""
    merged = 1
    while len(x) >= 2 * _EXCERPT_LENGTH:
        # Averaging neighbours loses nothing while the curvature of the result is hidden in its noise.
        coarse_x, coarse_times = ((a[: len(a) - 1 : 2] + a[1::2]) / 2 for a in (x, times))
        share = np.diff(coarse_times)[:-1] / (coarse_times[2:] - coarse_times[:-2])
        off_the_chord = coarse_x[1:-1] - (1 - share) * coarse_x[:-2] - share * coarse_x[2:]
        if np.mean(off_the_chord**2 / (1 + share**2 + (1 - share) ** 2)) * 2 * merged > 1.3 * noise**2:
            break
        x, times, merged = coarse_x, coarse_times, 2 * merged

    excerpts = [(x, np.diff(times))]
    if len(x) > _EXCERPTS * _EXCERPT_LENGTH:
        starts = np.linspace(0, len(x) - _EXCERPT_LENGTH, _EXCERPTS).astype(int)
        excerpts = [(x[i : i + _EXCERPT_LENGTH], np.diff(times[i : i + _EXCERPT_LENGTH])) for i in starts]

    @cache
    def risk(octave: int) -> float:
        penalty = noise * 2.0**octave / math.sqrt(merged)
        total = 0.0
        for values, steps in excerpts:
            fitted, freedom = core.total_variation_trend(values, steps / merged, penalty, _ROUGH_TOLERANCE)
            misfit = (fitted - values) / noise
            total += merged * float(misfit @ misfit) + _PRICE_OF_A_JUMP * freedom
        return total

    best = octave = _LOWEST_OCTAVE
    while octave < best + 4:
        octave += 2
        if risk(octave) < risk(best) - 0.01:
            best = octave
    return noise * 2.0 ** min(best, best - 1, best + 1, key=risk) * math.sqrt(merged) ** 3
