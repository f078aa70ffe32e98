"""Derivatives of local least-squares polynomials (Savitzky–Golay)."""

from collections.abc import Mapping, Sequence

from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import LocalDerivative, Stencil
from fastsindy.derivatives.probe import SMOOTHING_DEGREE, Probe
from fastsindy.parameters import whole_number

_LONGEST_WINDOW = 10_001
_HIGHEST_DEGREE = 12


class SmoothedFiniteDifference(LocalDerivative):
    """Differentiates a polynomial fitted around each sample, on even or uneven time.

    `smoother_kws` may set the odd `window_length` and the degree `polyorder`. The degree defaults to 3
    with a window. Without one it is 6, and the window is chosen from the noise and the sampling rate.
    """

    def __init__(self, smoother_kws: Mapping[str, int] | None = None) -> None:
        self.smoother_kws = smoother_kws

    def stencil(self, segments: Sequence[Segment], threads: int) -> Stencil:
        settings = {} if self.smoother_kws is None else self.smoother_kws
        if not isinstance(settings, Mapping) or set(settings) - {"window_length", "polyorder"}:
            raise ValueError(
                f"smoother_kws must be a dict of window_length and polyorder, but is {settings!r}"
            )
        if "window_length" not in settings:
            degree = whole_number(
                settings.get("polyorder", SMOOTHING_DEGREE), "polyorder", 2, _HIGHEST_DEGREE
            )
            return Probe.of(segments).best_smoothing(degree)
        window = whole_number(settings["window_length"], "window_length", 3, _LONGEST_WINDOW)
        if window % 2 == 0:
            raise ValueError(f"window_length must be odd, but is {window}: try {window + 1}")
        highest = min(window - 1, _HIGHEST_DEGREE)
        return Stencil(
            window // 2, whole_number(settings.get("polyorder", min(3, highest)), "polyorder", 2, highest)
        )
