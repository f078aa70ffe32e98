"""Refits coefficients to trajectories, and records how that went."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.constraints.resolved import ResolvedConstraints
from fastsindy.reduce.factor import norms
from fastsindy.refine.coordinates import Coordinates, Unknowns
from fastsindy.refine.ladder import climb
from fastsindy.refine.motion import Family, Share
from fastsindy.refine.shooting import Shooting, Shot
from fastsindy.refine.track import Track, counted_off
from fastsindy.terms.term_set import TermSet
from fastsindy.types import Array

# The right-hand sides that any coefficients stand for, which must be linear in them.
RightHandSides = Callable[[Array], tuple[TermSet, Array]]

_MOST_UNKNOWNS = 500
_FIRST_TOLERANCE = 1e-8


class Refinement(NamedTuple):
    """What `refine` found, apart from the coefficients. Misfits are RMS, as shares of the spread."""

    starts: Array  # (segments, states): where each segment begins, velocities included
    segments: tuple[tuple[int, int, int], ...]  # the trajectory, first row and number of rows of each
    lost: tuple[int, ...]  # the segments that the model cannot follow, which had no say
    misfit_before: float  # of the earlier coefficients on the same segments, from their own best starts
    misfit: float
    persistence: float  # about how many samples in a row share their misfit: 1 for white noise
    standard_errors: Array  # of the coefficients, from the fit to the trajectories

    @property
    def leaves_only_noise(self) -> bool:
        """Whether the simulations explain the data, however badly the regression's targets were estimated."""
        return not self.lost and (self.misfit < 1e-4 or (self.misfit < 0.3 and self.persistence < 3))

    def describe(self) -> str:
        count, longest = len(self.segments), max(rows for _, _, rows in self.segments)
        segments = f"{count:,} segments of up to" if count > 1 else "one trajectory of"
        lost = f", less {len(self.lost):,} that it cannot follow" if self.lost else ""
        return (
            f"to {segments} {longest:,} snapshots{lost}; the misfit went from "
            f"{self.misfit_before:.3g} to {self.misfit:.3g} of the spread"
        )


def refine(
    coefficients: Array, constraints: ResolvedConstraints, sides: RightHandSides, track: Track, threads: int
) -> tuple[Array, Refinement]:
    unknowns = Unknowns.of(coefficients, constraints)
    if len(unknowns.places) > _MOST_UNKNOWNS:
        raise ValueError(
            f"refine takes at most {_MOST_UNKNOWNS} nonzero coefficients, but the model has "
            f"{len(unknowns.places):,}: select a sparser one first"
        )
    family = Family(_shares(coefficients, unknowns, sides), track)
    weights = 1 / track.spreads[: track.x.shape[1]]
    first_values = coefficients.flat[unknowns.places] / unknowns.units
    shooting, shot = climb(
        Shooting(family, unknowns, track, weights, _FIRST_TOLERANCE, threads), first_values
    )

    # Either guess at the starts may be the one from which the earlier coefficients find their best.
    before = shooting.shoot(first_values, shot.runs)
    afresh = shooting.shoot(first_values, shot.runs._replace(starts=track.states[shot.runs.firsts]))
    before = afresh if afresh.beats(before) else before
    if not shot.beats(before):
        shot = shooting.improve(before)

    refined, errors = coefficients.copy(), np.zeros(coefficients.shape)
    refined.flat[unknowns.places] = shot.values * unknowns.units
    persistence = _persistence(shooting.misfits(shot))
    errors.flat[unknowns.places] = _standard_errors(shooting, shot, persistence) * unknowns.units
    costs = np.array([before.cost + core.lost_misfit**2 * max(before.lost - shot.lost, 0), shot.cost])
    misfit_before, misfit = np.sqrt(costs / (track.x.size - shot.lost)).tolist()
    lost = tuple(np.flatnonzero(np.isnan(shot.growth)).tolist())
    return refined, Refinement(
        shot.runs.starts, _segments(track, shot), lost, misfit_before, misfit, persistence, errors
    )


def _shares(coefficients: Array, unknowns: Unknowns, sides: RightHandSides) -> list[Share]:
    def shares_of(values: Array, owner: int | None) -> list[Share]:
        terms, weights = sides(values)
        return [
            Share(i, owner, terms.expressions[j] * float(weights[i, j]))
            for i, j in np.argwhere(weights).tolist()
        ]

    held = coefficients.copy()
    held.flat[unknowns.places] = 0
    shares = shares_of(held, None)
    for owner, (place, unit) in enumerate(zip(unknowns.places, unknowns.units, strict=True)):
        alone = np.zeros(coefficients.shape)
        alone.flat[place] = unit
        shares += shares_of(alone, owner)
    if not shares:
        raise ValueError("the model has no terms, so there is nothing to refine")
    return shares


def _segments(track: Track, shot: Shot) -> tuple[tuple[int, int, int], ...]:
    """In the rows that the user gave, holes included."""
    trajectories, firsts, lengths = np.array([(p.trajectory, p.first_row, len(p.x)) for p in track.pieces]).T
    given_rows = np.repeat(firsts, lengths) + counted_off(lengths)
    first, last = given_rows[shot.runs.firsts], given_rows[shot.runs.firsts + shot.runs.lengths - 1]
    owners = np.repeat(trajectories, lengths)[shot.runs.firsts]
    return tuple(zip(owners.tolist(), first.tolist(), (last + 1 - first).tolist(), strict=True))


def _standard_errors(shooting: Shooting, shot: Shot, persistence: float) -> Array:
    """Of the unknowns. Samples that share their misfit count as one, while one is left for each unknown."""
    unknowns = shooting.unknowns
    coordinates = Coordinates(unknowns, shot.values)
    inside = (unknowns.low < shot.values) & (shot.values < unknowns.high)
    directions = coordinates.directions[:, inside[coordinates.leaders]]
    if directions.size == 0:
        return np.zeros(len(shot.values))
    jacobian = shot.jacobian @ directions
    lengths = np.maximum(norms(jacobian), 1e-100)
    _, singular_values, axes = np.linalg.svd(jacobian / lengths, full_matrices=False)
    errors = norms(axes @ (directions / lengths).T / np.maximum(singular_values, 1e-16)[:, None])
    persistence = min(persistence, max(shooting.freedom(shot) / len(lengths), 1))
    return np.asarray(errors * np.sqrt(shooting.variance(shot) * persistence))


def _persistence(misfits: Array) -> float:
    """(1 + ρ) / (1 − ρ) for the correlation ρ of neighbours, and at least 1."""
    jumps = np.sum(np.diff(misfits, axis=0) ** 2)
    return max(float(4 * np.sum(misfits**2) / jumps - 1), 1.0) if jumps else 1.0
