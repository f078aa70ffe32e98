"""Finds the guide of a flow-map fit: rounds of fits on a sample, each along the paths of the one before."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.data.stored import are_stored, in_memory
from fastsindy.derivatives.probe import Probe
from fastsindy.formulations.base import TargetQuality
from fastsindy.formulations.flow_map import MOST_NODES, FlowMap
from fastsindy.models.energy_problem import energy_problem
from fastsindy.models.fit import Fit
from fastsindy.optimizers.auto_select import AutoSelect
from fastsindy.optimizers.problem import Problem
from fastsindy.reduce.factor import Factor, norms
from fastsindy.reduce.merge import merge
from fastsindy.terms.gradients import Gradients
from fastsindy.types import Array

_LEAST_SAMPLE = 1024
_SAMPLE_ROWS_PER_TERM = 16
_MOST_ROUNDS = 40
_PATIENCE = 4  # rounds without a better one
_MOST_TRUNCATION = 1e-3  # told to AutoSelect, which would find no small terms to guide with under more
_GOOD_DIFFERENCES = 1e-8
_COARSE = 3  # samples in the motion's time scale, below which signal can look like noise
_EXCERPTS = 32
_EXCERPT_ROWS = 256
_ROUNDING = 1e-14
_NEGLIGIBLE = 1e-4  # of the misfit, which is noise or a missing term once the error is this far below it


class Guiding:
    """The first round uses the trapezoid rule. Each further one has a better guide and one more node, so the
    change in the fitted motion measures both of the errors that the round before it had.

    The guide is `AutoSelect`'s whatever the model's optimizer is, so that the factor serves them all.
    """

    def __init__(self, gradients: Gradients, constraints: Sequence[Any], threads: int) -> None:
        self._gradients = gradients
        self._constraints = constraints
        self._threads = threads

    def flow_map(self, segments: Sequence[Segment], stream: Fit | None) -> FlowMap:
        """In a stream, the earlier batches help to find the guide, and their error counts in the quality."""
        if stream is None:
            return self._settle(segments, None)[0]
        form = self._settle(segments, stream.factor)[0]
        seen, new = stream.tally.snapshots, sum(segment.length for segment in segments)
        errors = zip(stream.formulation.quality.truncation, form.quality.truncation, strict=True)
        truncation = tuple(math.sqrt((seen * old**2 + new * own**2) / (seen + new)) for old, own in errors)
        return replace(form, quality=TargetQuality(truncation))

    def flow_map_if_better(self, segments: Sequence[Segment]) -> FlowMap | None:
        """For trajectories that are clean, but too coarse or too short for differences."""
        probe = Probe.of(segments)
        error = probe.best_differences()[1]
        plainly_noisy = probe.white_noise > 0 and probe.samples_per_time_scale > _COARSE and error < math.inf
        if error < _GOOD_DIFFERENCES or plainly_noisy or segments[0].u is not None or probe.room < 2:
            return None
        form, misfit = self._settle(segments, None)
        # Noise would leave the flow map twice the error of the differences.
        return form if misfit < min(error, 1) / 2 or error == math.inf else None

    def _settle(self, segments: Sequence[Segment], earlier: Factor | None) -> tuple[FlowMap, float]:
        """Also what the guide leaves of the targets, as a share of their norm."""
        segments = _excerpts(segments) if are_stored(segments) else segments
        basis, states = self._gradients.basis, len(self._gradients.places)
        quality = TargetQuality((_MOST_TRUNCATION,) * states)
        form = FlowMap(segments[0].target is not None, 2, basis, np.zeros((states, len(basis))), quality)
        best, least_misfit, waited = form, math.inf, 0
        coefficients, change = np.zeros(len(self._gradients.terms)), 1.0
        for done in range(_MOST_ROUNDS):
            if waited == _PATIENCE or (problem := self._problem(form, segments, earlier)) is None:
                break
            last, last_change = coefficients, change
            coefficients = AutoSelect().solve(problem).coefficients[0]
            change, misfit = _change_and_misfit(problem.factor, coefficients, last)
            error = change * min(change / last_change, 1)
            form = replace(
                form,
                nodes=form.nodes + 1 if form.nodes < MOST_NODES else MOST_NODES - 1,
                guide=self._gradients.motion(coefficients),
                quality=TargetQuality((min(error, _MOST_TRUNCATION),) * states),
            )
            if done and error <= max(_ROUNDING, _NEGLIGIBLE * misfit):
                return form, misfit
            waited += 1
            if misfit < least_misfit:
                best, least_misfit, waited = form, misfit, 0
        return best, least_misfit

    def _problem(self, form: FlowMap, segments: Sequence[Segment], earlier: Factor | None) -> Problem | None:
        """None where the rows are not finite, which is for the whole reduction to explain."""
        basis = self._gradients.basis
        rows = form.rows(basis.program, segments, self._threads)
        size = _LEAST_SAMPLE + _SAMPLE_ROWS_PER_TERM * len(basis)
        sample = rows.sample(size) if rows.shape[0] > 2 * size else rows
        try:
            (arrays,) = core.reduce_by_reflections(sample, 1, self._threads, None)
        except core.NonFiniteEntry:
            return None
        factor = Factor(*arrays, sample.shape[0], sample.shape[0])
        if earlier is not None:
            factor = merge([earlier, factor], [sample.shape[0] / max(rows.shape[0], 1), 1.0])
            factor.error[:] = 0  # a guide needs no proof
        return energy_problem(factor, self._gradients, form.quality, self._constraints, self._threads)


def _excerpts(segments: Sequence[Segment]) -> list[Segment]:
    """Evenly spaced stretches of data that lies in files or on Dask, read into memory."""
    ends = np.cumsum([segment.length for segment in segments])
    excerpts = []
    for row in range(0, ends[-1], max(ends[-1] // _EXCERPTS, _EXCERPT_ROWS)):
        index = int(np.searchsorted(ends, row, side="right"))
        segment, left = segments[index], int(ends[index]) - row
        first = segment.length - left
        excerpts.append(in_memory(segment.excerpt(first, first + min(left, _EXCERPT_ROWS), 1)))
    return excerpts


def _change_and_misfit(factor: Factor, coefficients: Array, earlier: Array) -> tuple[float, float]:
    theta, target, rest = factor.r[:, :-1], factor.r[:, -1], float(factor.residual[0])
    size = math.hypot(norms(target), rest) or 1.0
    change, left = norms(theta @ (coefficients - earlier)), norms(theta @ coefficients - target)
    return max(float(change) / size, _ROUNDING), math.hypot(left, rest) / size
