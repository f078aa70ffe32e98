"""Multiple shooting on segments that lengthen while the fit allows."""

from dataclasses import replace

import numpy as np

from fastsindy.refine.shooting import Shooting, Shot
from fastsindy.refine.track import Runs, Track, counted_off
from fastsindy.types import Array

_LEAST_ROWS = 4
_TOLERABLE_MISFIT = 0.35  # of the spread, on regular motion
_TELLING_MEMORIES = 32  # a segment this long tells chaos from regular motion


def climb(shooting: Shooting, values: Array) -> tuple[Shooting, Shot]:
    """The fit on the longest segments that allow one, and the weights and tolerance that it ended with.

    Longer segments are allowed if they fit as well as noise explains. But a model's own error piles up along
    a segment. Under chaos, the coefficients that make up for it only chase one path; on regular motion they
    simulate best. So a tolerable misfit is allowed too, once the segments show that the motion is regular.
    """
    track = shooting.track
    memory, whole = track.memory(), int(track.lengths.max())
    length, shot = _first_rung(shooting, values, 2 * memory)
    shot = shooting.improve(shot)
    shooting = _tuned(shooting, shot)
    kept = shot = shooting.improve(shooting.shoot(shot.values, shot.runs))
    while length < whole:
        length *= 4 if _is_regular(shot, memory) and length >= _TELLING_MEMORIES * memory else 2
        paths = shooting.paths(shot)
        shot = shooting.shoot(
            shot.values, _cut(track, length, np.where(np.isnan(paths), track.states, paths))
        )
        least_variance = shot.residuals[-1] ** 2 / max(shooting.freedom(shot), 1)
        if not _is_regular(shot, memory) and least_variance > 4 * shooting.variance(kept):
            break
        shot = shooting.improve(shot)
        if shot.lost > kept.lost:
            break
        if _fits_as_well(shooting, kept, shot):
            kept = shot
        elif not _is_regular(shot, memory) or shooting.variance(shot) > _TOLERABLE_MISFIT**2:
            break
        elif length >= min(whole, _TELLING_MEMORIES * memory):
            kept = shot
    return shooting, kept


def _cut(track: Track, length: int, states: Array) -> Runs:
    """Each piece in equal runs of at most this length, which start from `states`."""
    counts = -(-track.lengths // length)
    pieces = np.repeat(np.arange(len(counts)), counts)
    firsts = track.firsts[pieces] + counted_off(counts) * track.lengths[pieces] // counts[pieces]
    return Runs(firsts, np.diff(firsts, append=len(states)), states[firsts])


def _first_rung(shooting: Shooting, values: Array, length: int) -> tuple[int, Shot]:
    """Segments so short that the model as it stands can follow nearly all of them."""
    track = shooting.track
    least = _LEAST_ROWS * len(track.spreads) // track.x.shape[1]
    length = min(length, int(track.lengths.max()))
    while True:
        length = max(length, least)
        shot = shooting.shoot(values, _cut(track, length, track.states))
        lost = np.isnan(shot.growth).mean()
        if length == least or (lost < 0.02 and shooting.variance(shot) <= 1):
            break
        length //= 2
    if lost > 0.5:
        raise ValueError(
            f"the model cannot follow x for even {length} snapshots: it diverges, leaves a term's domain "
            "or is too stiff to refine. Check that x and t are in the units of the fit, and see summary()"
        )
    if shooting.freedom(shot) <= 0:
        raise ValueError(
            f"x has {len(track.x)} snapshots, too few to refit {len(values)} coefficients and the starts"
        )
    return length, shot


def _tuned(shooting: Shooting, shot: Shot) -> Shooting:
    """With each state weighed by its own noise, as far as the samples show it, and a tolerance to suit."""
    misfits = shooting.misfits(shot)
    variances = np.mean(misfits**2, axis=0) + shooting.tolerance**2
    assumed = variances + variances.mean() * (0.01 + 20 / len(misfits))
    if assumed.max() < 2 * assumed.min():  # weights so alike gain next to nothing
        assumed = np.ones_like(assumed)
    # The mean square stays as it was, so that a misfit is still a share of the spread.
    factors = np.sqrt(variances.mean() / np.mean(variances / assumed) / assumed)
    tolerance = float(np.clip(1e-5 * np.sqrt(variances.mean()), 1e-11, 1e-7))
    return replace(shooting, weights=shooting.weights * factors, tolerance=tolerance)


def _is_regular(shot: Shot, memory: int) -> bool:
    """Whether a change of the start grows about as time does, and not exponentially."""
    return bool(
        np.median(np.nan_to_num(shot.growth, nan=np.inf)) <= 10 + 2 * shot.runs.lengths.max() / memory
    )


def _fits_as_well(shooting: Shooting, shorter: Shot, longer: Shot) -> bool:
    """Within what chance makes of the fewer starts."""
    freedom = shooting.freedom(longer)
    chance = 4 * (2 * abs(freedom - shooting.freedom(shorter))) ** 0.5 / freedom
    return bool(shooting.variance(longer) <= shooting.variance(shorter) * (1.02 + chance))
