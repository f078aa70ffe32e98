"""Finds the guide of a flow-map fit: rounds of fits on a sample, each along the paths of the one before."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.data.passes import load
from fastsindy.data.segment import Segment
from fastsindy.data.stored import are_stored
from fastsindy.derivatives.probe import Probe
from fastsindy.formulations.base import TargetQuality
from fastsindy.formulations.flow_map import MOST_NODES, FlowMap
from fastsindy.models.energy_problem import energy_problem
from fastsindy.models.fit import Fit
from fastsindy.optimizers.auto_select import AutoSelect
from fastsindy.reduce.factor import Factor, norms
from fastsindy.reduce.merge import merge
from fastsindy.reduce.stacking import unconserved_share
from fastsindy.terms.gradients import Gradients
from fastsindy.terms.pruning import with_constant_first
from fastsindy.types import Array

_LEAST_SAMPLE = 1024
_SAMPLE_ROWS_PER_TERM = 16
_MOST_ROUNDS = 40
_PATIENCE = 4  # rounds without a smaller change
_ROUNDING = 1e-14
_NEGLIGIBLE = 1e-3  # of the misfit, which is noise or a missing term once the change is this far below it
_MOST_TRUNCATION = 1e-3  # told to AutoSelect, which under more would find no small terms to guide with
_HIDDEN_ERROR = 4  # an integrator's whole error over the part of it that no Hamiltonian could cause
_ASTRAY = 5e-3  # a misfit too large to come from the quadrature
_GOOD_DIFFERENCES = 1e-8
_COARSE = 3  # samples in the motion's time scale, below which signal can look like noise


class _Round(NamedTuple):
    """The figures are shares of the targets' norm."""

    next_rows: FlowMap  # guided by this round's fit
    change: float  # of the fitted motion, since the round before
    misfit: float


class Guiding:
    """The first round uses the trapezoid rule. Each further one has a better guide and one more node, so the
    change in the fitted motion measures both of the errors that the round before it had.

    The guide is `AutoSelect`'s whatever the model's optimizer is, so that the factor serves them all.
    """

    def __init__(self, gradients: Gradients, constraints: Sequence[Any], threads: int) -> None:
        self._gradients = gradients
        self._constraints = constraints
        self._threads = threads
        self._sample_size = _LEAST_SAMPLE + _SAMPLE_ROWS_PER_TERM * len(gradients.basis)

    def flow_map(self, segments: Sequence[Segment], stream: Fit | None) -> FlowMap:
        """In a stream, the earlier batches help to find the guide, and their error counts in the quality."""
        if (settled := self._settle(segments, stream.factor if stream else None)) is None:
            raise ValueError(
                "the step t is too long to tell which path leads from each state to the next: "
                "the flow map needs steps below about a quarter of the fastest period"
            )
        form = settled.next_rows
        if stream is None:
            return form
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
        settled = self._settle(segments, None)
        # Noise would leave the flow map twice the error of the differences.
        better = settled and (settled.misfit < min(error, 1) / 2 or error == math.inf)
        return settled.next_rows if settled and better else None

    def _settle(self, segments: Sequence[Segment], earlier: Factor | None) -> _Round | None:
        """The round that changed least, or None if better paths made the fit worse."""
        rounds: list[_Round] = []
        for latest in self._rounds(segments, earlier):
            rounds.append(latest)
            best = min(rounds, key=attrgetter("change"))
            if not any(best is recent for recent in rounds[-_PATIENCE:]):
                break
        if _ASTRAY < best.misfit > 1.5 * min((each.misfit for each in rounds[2:]), default=math.inf):
            return None
        terms, guide = with_constant_first(self._gradients.basis, best.next_rows.guide)
        return best._replace(next_rows=replace(best.next_rows, guide_terms=terms, guide=guide))

    def _rounds(self, segments: Sequence[Segment], earlier: Factor | None) -> Iterator[_Round]:
        """The first stands for no fit at all."""
        gradients, states = self._gradients, len(self._gradients.places)
        coefficients, change = np.zeros(len(gradients.terms)), 1.0
        paired, quality = segments[0].target is not None, TargetQuality((_MOST_TRUNCATION,) * states)
        steps = [segment.length - (not paired) for segment in segments]
        if are_stored(segments):
            segments = _load_sample(segments, steps, self._sample_size)
        form = FlowMap(paired, 2, gradients.basis, gradients.motion(coefficients), quality)
        yield _Round(form, math.inf, math.inf)
        for done in range(_MOST_ROUNDS):
            if (factor := self._reduce(form, segments, sum(steps), earlier)) is None:
                return
            problem = energy_problem(factor, gradients, form.quality, self._constraints, self._threads)
            last, last_change = coefficients, change
            coefficients = AutoSelect().solve(problem).coefficients[0]
            change, misfit = _change_and_misfit(problem.factor, coefficients, last)
            too_few = problem.factor.rows < len(coefficients)  # to trust that the guide improves
            error = change if too_few else change * min(change / last_change, 1)
            systematic = _HIDDEN_ERROR * unconserved_share(factor, gradients, problem.factor)
            quality = TargetQuality((min(max(error, systematic), _MOST_TRUNCATION),) * states)
            nodes = form.nodes + 1 if form.nodes < MOST_NODES else MOST_NODES - 1
            form = FlowMap(paired, nodes, gradients.basis, gradients.motion(coefficients), quality)
            yield _Round(form, change, misfit)
            if done and (too_few or error <= _ROUNDING or change <= _NEGLIGIBLE * misfit):
                return

    def _reduce(
        self, form: FlowMap, segments: Sequence[Segment], steps: int, earlier: Factor | None
    ) -> Factor | None:
        """None where the rows are not finite, which is for the whole reduction to explain."""
        basis = self._gradients.basis
        rows = form.rows(basis.program, segments, self._threads)
        size = self._sample_size
        sample = rows.sample(size) if rows.shape[0] > 2 * size else rows
        try:
            (arrays,) = core.reduce_by_reflections(sample, 1, self._threads, None)
        except core.NonFiniteEntry:
            return None
        factor = Factor(*arrays, sample.shape[0], sample.shape[0])
        if earlier is not None:
            factor = merge([earlier, factor], [sample.shape[0] / max(steps, 1), 1.0])
            factor.error[:] = 0  # a guide needs no proof
        return factor


def _load_sample(segments: Sequence[Segment], steps: Sequence[int], size: int) -> list[Segment]:
    """The steps that `_reduce` would sample, of stored segments that hold so many `steps` each."""
    starts, total = [0, *accumulate(steps)], sum(steps)
    if total <= 2 * size:
        return load(segments)
    runs, excerpts = size // core.sampled_run_rows, []
    for first in range(0, runs * (total // runs), total // runs):
        stop = first + core.sampled_run_rows
        for index in range(bisect_right(starts, first) - 1, bisect_left(starts, stop)):
            begin, end = max(first - starts[index], 0), min(stop - starts[index], steps[index])
            excerpts.append(segments[index].excerpt(begin, end, 1))
    return load(excerpts)


def _change_and_misfit(factor: Factor, coefficients: Array, earlier: Array) -> tuple[float, float]:
    size = factor.target_norms().item() or 1.0
    change = float(norms(factor.theta @ (coefficients - earlier)))
    return max(change / size, _ROUNDING), factor.misfits(coefficients[None]).item() / size
