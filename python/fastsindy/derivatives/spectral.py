"""Derivatives by the Fourier transform."""

import numpy as np
from numpy.polynomial.polynomial import polyvander

from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import WholeSeriesDerivative
from fastsindy.types import Array, Mask

_DEGREE = 6  # of the polynomials that continue a series beyond its ends
_END_SAMPLES = 8  # that each is fitted to
_BRIDGE = 56  # the samples in which one fades into the other without any frequency too high for the grid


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
        x = np.subtract(segment.x, segment.x[0], dtype=np.float64)
        result = np.empty(x.shape)
        periodic = _is_periodic(x)
        for columns, series in ((periodic, x[:, periodic]), (~periodic, _continued(x[:, ~periodic]))):
            result[:, columns] = _periodic_derivative(series, segment.step, derivative, threads)[: len(x)]
        return result


def _periodic_derivative(x: Array, step: float, derivative: int, threads: int) -> Array:
    from scipy.fft import irfft, rfft, rfftfreq

    factor = (2j * np.pi * rfftfreq(len(x), step)) ** derivative
    spectrum = rfft(x, axis=0, workers=threads) * factor[:, None]
    return np.asarray(irfft(spectrum, len(x), axis=0, workers=threads))


def _is_periodic(x: Array) -> Mask:
    """Whether each column is as smooth from its last sample to its first as it is elsewhere."""
    order = min(_DEGREE, len(x) // 3)
    across = np.diff(np.concatenate([x[-order:], x[:order]]), order, axis=0)
    return np.asarray(np.abs(across).max(axis=0) <= 2 * np.abs(np.diff(x, order, axis=0)).max(axis=0))


def _continued(x: Array) -> Array:
    """x, then a bridge that leads smoothly back to its start, in a length that transforms quickly."""
    from scipy.fft import next_fast_len
    from scipy.special import erfc

    known, beyond = np.split(np.arange(-_END_SAMPLES, _BRIDGE) / _END_SAMPLES + 0.5, [_END_SAMPLES])
    fade = erfc(np.linspace(-7, 7, _BRIDGE))[:, None] / 2
    extend = fade * polyvander(beyond, _DEGREE) @ np.linalg.pinv(polyvander(known, _DEGREE))
    bridge = np.zeros((next_fast_len(len(x) + _BRIDGE, real=True) - len(x), x.shape[1]))
    bridge[:_BRIDGE] += extend @ x[-_END_SAMPLES:]
    bridge[-_BRIDGE:] += (extend @ x[:_END_SAMPLES][::-1])[::-1]
    return np.concatenate([x, bridge])
