"""The total-variation regularised derivative."""

import math

import numpy as np

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import Stencil, WholeSeriesDerivative
from fastsindy.derivatives.probe import Probe
from fastsindy.parameters import real_number
from fastsindy.types import Array

_SLOPES = Stencil(1, 2)
_OPERATIONS_PER_SAMPLE = 5000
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
        alpha = None if self.alpha is None else real_number(self.alpha, "alpha")
        probe = Probe.of([segment])
        if segment.times is None:
            times = np.arange(len(segment.x), dtype=np.float64)
        else:
            times = np.subtract(segment.times, segment.times[0], dtype=np.float64) / segment.step
        trend = np.subtract(segment.x, probe.centre, dtype=np.float64, order="F")

        def smooth(state: int) -> None:
            x = trend[:, state]
            size = float(np.abs(x).max())
            if size == 0 or (alpha is None and probe.smooth[state]):
                return
            if alpha is None:
                penalty = _choose_penalty(x / size, times, probe.noise[state] * probe.spread[state] / size)
            else:
                # No jump is left at this cap, so a larger penalty would change nothing.
                penalty = min(alpha / size / segment.step / segment.step, float(len(x)) ** 2)
            x[:] = size * core.total_variation_trend(x / size, np.diff(times), penalty)[0]

        core.parallel_map(smooth, trend.shape[1], _OPERATIONS_PER_SAMPLE * trend.size, threads)
        for _ in range(derivative):
            trend = _SLOPES.differentiate(segment._replace(x=trend), 1, threads)
        return trend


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

    least_risk, best = math.inf, 0.0
    penalty = 0.01 * noise * merged**1.5
    while 0 < penalty <= 16 * (best or penalty):
        risk = 0.0
        for values, steps in excerpts:
            fitted, freedom = core.total_variation_trend(values, steps / merged, penalty / merged**2)
            risk += merged * np.sum((fitted - values) ** 2) + _PRICE_OF_A_JUMP * noise**2 * freedom
        if risk < least_risk - 0.01 * noise**2:
            least_risk, best = risk, penalty
        penalty *= 2
    return best
