"""Derivatives by the Fourier transform."""

from functools import cache, lru_cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyvander
from numpy.typing import NDArray

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import WholeSeriesDerivative
from fastsindy.types import Array

_DEGREE = 6  # of the polynomials that continue a series beyond its ends
_END_SAMPLES = 8  # that each is fitted to
_BRIDGE = 56  # the samples in which one fades into the other without any frequency too high for the grid
_SHORT = 1 << 14  # samples, up to which a series is not worth threads, and its factors are worth keeping


class SpectralDerivative(WholeSeriesDerivative):
    """Exact for periodic, band-limited data on an even grid. It does nothing against noise.

    A state whose end does not join its start smoothly is first continued until it does, so that the result
    does not ring.
    """

    @property
    def least_length(self) -> int:
        return _END_SAMPLES

    def differentiate(self, segment: Segment, derivative: int, threads: int) -> Array:
        if segment.times is not None:
            raise ValueError(
                "SpectralDerivative needs an even grid, but the steps of t are uneven: "
                "use FiniteDifference, SmoothedFiniteDifference or TotalVariation"
            )
        rows, settings = len(segment.x), (segment.step, derivative, threads)
        loops, periodic = core.close_loops(segment, _extension(), _fft().next_fast_len(rows + _BRIDGE, True))
        if len(periodic) == len(loops):
            return _of_periods(loops[:, :rows], *settings).T
        result = _of_periods(loops, *settings)[:, :rows]
        if periodic:
            result[periodic] = _of_periods(loops[periodic, :rows], *settings)
        return result.T


def _of_periods(series: Array, step: float, derivative: int, threads: int) -> Array:
    """The derivative of each row, which is one period."""
    length = series.shape[1]
    factors, workers = (_kept_factors, None) if length <= _SHORT else (_factors, threads)
    spectrum = _fft().rfft(series, workers=workers)
    spectrum *= factors(length, step, derivative)
    result: Array = _fft().irfft(spectrum, length, workers=workers)
    return result


def _factors(length: int, step: float, derivative: int) -> NDArray[Any]:
    frequencies = np.arange(length // 2 + 1) * (2 * np.pi / length / step)
    return 1j * frequencies if derivative == 1 else -np.square(frequencies)


_kept_factors = lru_cache(maxsize=16)(_factors)


@cache
def _fft() -> ModuleType:
    import scipy.fft

    module: ModuleType = scipy.fft
    return module


@cache
def _extension() -> Array:
    """From the last samples of a series to a continuation that fades to 0."""
    from scipy.special import erfc

    known, beyond = np.split(np.arange(-_END_SAMPLES, _BRIDGE) / _END_SAMPLES + 0.5, [_END_SAMPLES])
    fade = erfc(np.linspace(-7, 7, _BRIDGE))[:, None] / 2
    return np.asfortranarray(fade * polyvander(beyond, _DEGREE) @ np.linalg.pinv(polyvander(known, _DEGREE)))
