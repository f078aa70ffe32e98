"""Which rows a continuous-time model fits."""

import copy
from collections.abc import Sequence

from fastsindy._native import core
from fastsindy.data.arguments import transposition_hint
from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import Derivative, LocalDerivative, Stencil, WholeSeriesDerivative
from fastsindy.derivatives.probe import GOOD_DIFFERENCES, Probe
from fastsindy.derivatives.total_variation import TotalVariation
from fastsindy.formulations.base import Formulation, TargetQuality
from fastsindy.formulations.pointwise import GivenTargets, StencilTargets, WholeSeriesTargets
from fastsindy.formulations.weak import NARROWEST, SHORTEST, WeakForm
from fastsindy.parameters import whole_number

_LEAST_ROWS = 8  # for four windows of the narrowest kind
_LEAST_ROWS_FOR_WINDOWS = 24
_THREE_POINTS = 3  # the least that a stencil or a window needs
_ACCURATE_WINDOW = 8  # the half-width from which quadrature is as good as exact
_MEASURING_WINDOW = 4  # the half-width from which alternating signs cancel the signal
_WIDEST_WINDOW = 1 << 15
_NOISE_FOR_FULL_WIDTH = {1: 2e-4, 2: 1e-3}  # by order: friction that switches shows only in narrow windows
_SLIGHT_NOISE = 1e-5  # too little to bias a fit, so not worth a second pass to measure
_SLIGHT_ROUGHNESS = 1e-8  # too little to spoil a window
_UNRESOLVED_RESIDUAL = 2e-6
_ALL_ERROR = 100.0  # as a share of the target: so much that no term pays
_ROUGH_INPUT = 0.25  # an input that seems to hold this much noise is taken to be a random excitation


def choose_formulation(
    segments: Sequence[Segment],
    method: Derivative | None,
    order: int,
    terms: int,
    threads: int,
    *,
    rate: bool,
) -> Formulation:
    """With `rate`, the formulation's `quality` is filled in even where nothing else needs a look at the data.

    Segments are as for `Probe.of`. They may hold NaN: a ValueError from here makes the caller look for it.
    """
    given = segments[0].target is not None
    if given and order == 1:
        if not rate:
            return GivenTargets()
        probe = Probe.of(segments)
        return GivenTargets(TargetQuality(probe.given_truncation, probe.smooth_targets))
    derivative = 1 if given else order
    if isinstance(method, WholeSeriesDerivative):
        like = Stencil(1, 2) if isinstance(method, TotalVariation) else None
        quality = (
            _quality(Probe.of(segments, derivative), like, smooths=like is not None)
            if rate
            else TargetQuality()
        )
        return WholeSeriesTargets(copy.copy(method), order, quality)
    if isinstance(method, LocalDerivative):
        stencil = method.stencil(segments, threads)
        if not rate:
            return StencilTargets(stencil, order)
        return _with_stencil(Probe.of(segments, derivative), stencil, order)

    probe = Probe.of(segments, derivative)
    stencil, error = probe.best_differences()
    # A stencil would read the samples of weight 0 beside its own, which windows step over.
    if (
        (error < GOOD_DIFFERENCES and not probe.masked)
        or probe.rows < _LEAST_ROWS_FOR_WINDOWS
        or probe.room < _THREE_POINTS
        or (probe.usual_length < SHORTEST and (probe.white_noise == 0 or probe.usual_length == _THREE_POINTS))
    ):
        return _with_stencil(probe, stencil, order)
    if given:
        return _with_stencil(probe, _velocity_stencil(probe), order)
    return choose_windows(probe, segments, terms)


def choose_windows(
    probe: Probe, segments: Sequence[Segment], terms: int, half_width: int | None = None
) -> WeakForm:
    """The weak form with windows of this half-width, or else of one that suits the data."""
    if probe.rows < _LEAST_ROWS:
        raise ValueError(
            f"the weak form needs at least {_LEAST_ROWS} snapshots, but x has {probe.rows}"
            f"{transposition_hint(segments[0].x)}"
        )
    order = probe.derivative
    desired = 0.0
    if half_width is None:
        half_width = _half_width(probe, terms)
        # Flat windows fill their stretch, so there must be stretches enough to tell the terms apart.
        if probe.white_noise > 0 and probe.rows / probe.usual_length >= _LEAST_ROWS + terms:
            desired = min(_desired_half_width(probe), 4.0 * probe.longest)
    half_width = whole_number(half_width, "half_width", NARROWEST, _WIDEST_WINDOW)
    finest = min(segment.step for segment in segments)
    widest = round(min(max(half_width, desired) * max(probe.step / finest, 2), _WIDEST_WINDOW))
    usual = max(min(half_width, core.room_for_windows(probe.usual_length)), 1)
    return WeakForm(
        order=order,
        # A stretch that is too short for this stencil gets one of its own.
        stencil=_velocity_stencil(probe._replace(room=_WIDEST_WINDOW)) if order == 2 else Stencil(0, 0),
        half_width=half_width,
        step=probe.step,
        widest=widest,
        usual=usual,
        desired=desired,
        shortest=max(min(probe.room, SHORTEST), _THREE_POINTS),
        centre=probe.centre if order == 1 else (),
        spread=probe.spread if order == 1 else (),
        roughness=max(probe.roughness, _SLIGHT_ROUGHNESS),
        noise=_noise_to_allow_for(probe) if usual >= _MEASURING_WINDOW else (),
        quality=_quality(probe, Stencil(usual, 2 * usual) if usual < _ACCURATE_WINDOW else None),
    )


def _noise_to_allow_for(probe: Probe) -> tuple[float, ...]:
    if probe.white_noise <= _SLIGHT_NOISE or max(probe.input_noise, default=0) >= _ROUGH_INPUT:
        return ()
    # A state that is white throughout may be just what the others depend on.
    states = zip(probe.noise, probe.spread, probe.smooth, probe.white, strict=True)
    return tuple(0.0 if smooth or white else noise * spread for noise, spread, smooth, white in states)


def _desired_half_width(probe: Probe) -> float:
    """As wide as a window can be without averaging the motion away, and narrower where noise is slight."""
    wanted = 2.65 * probe.samples_per_time_scale
    if probe.white_noise > 0:
        wanted *= min(probe.white_noise / _NOISE_FOR_FULL_WIDTH[probe.derivative], 1) ** (1 / 3)
    return wanted


def _half_width(probe: Probe, terms: int) -> int:
    most = min(
        max(probe.rows // 16, min(probe.rows // 6, _ACCURATE_WINDOW), NARROWEST),
        max(2 * probe.rows // max(terms, 1), 2 * NARROWEST),  # so that there are more windows than terms
        max(core.room_for_windows(probe.longest), NARROWEST),
        _WIDEST_WINDOW,
    )
    return round(min(max(_desired_half_width(probe), _ACCURATE_WINDOW), most))


def _velocity_stencil(probe: Probe) -> Stencil:
    """Smoothed differences, or high-order ones where those would be as narrow."""
    smoothing = probe.best_smoothing()
    if smoothing.half_width > 5:
        return smoothing
    half_width = max(min(5, (probe.room - 1) // 2), 1)
    return Stencil(half_width, 2 * half_width)


def _with_stencil(probe: Probe, stencil: Stencil, order: int) -> StencilTargets:
    return StencilTargets(
        stencil, order, _quality(probe, stencil, smooths=stencil.degree < 2 * stencil.half_width)
    )


def _quality(probe: Probe, stencil: Stencil | None, *, smooths: bool = False) -> TargetQuality:
    """Of targets about as accurate as `stencil`. Smoothing leaves a bias, even where noise hides its size."""
    if probe.smooth_targets:
        return TargetQuality((), probe.smooth_targets)
    errors = [0.0] * len(probe.white)
    if stencil:
        # A residual this small is lost in the rounding of moments, so the probe has to vouch for it.
        least = min(*probe.error, _UNRESOLVED_RESIDUAL)
        errors = [max(error, least) for error in probe.truncation_of(stencil)]
    # Differences of white noise correlate with the noise itself, which would pass for a law of motion.
    truncation = tuple(
        _ALL_ERROR if white else error for white, error in zip(probe.white, errors, strict=True)
    )
    # Data this clean is simulated, and an integrator's error is smooth even where its kinks look like noise.
    biased = smooths or min(probe.error) < GOOD_DIFFERENCES
    return TargetQuality(truncation, tuple(biased or smooth for smooth in probe.smooth))
