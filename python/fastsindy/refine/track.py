"""Measured trajectories in the form that the core simulates along."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastsindy.data.segment import Segment
from fastsindy.derivatives.probe import Probe
from fastsindy.types import Array, Indices

_ESCAPE = 1e3  # times a state's largest measured value
_LEAST_SPREAD = 1e-8  # of that value
_SAMPLED_ROWS = 5000


class Runs(NamedTuple):
    """Simulations along a track."""

    firsts: Indices
    lengths: Indices  # in rows, the first included
    starts: Array  # (runs, states)

    @property
    def lags(self) -> Indices:
        """For the runs end to end, how many rows each is past its run's first."""
        return counted_off(self.lengths)

    @property
    def rows(self) -> Indices:
        """The track's rows, for the runs end to end."""
        return np.repeat(self.firsts, self.lengths) + self.lags


class Track(NamedTuple):
    """Unbroken pieces of trajectories, end to end. The arrays have a row for each sample."""

    states: Array  # as measured, and then the estimated velocities of a second-order model
    x: Array  # the measured columns of `states`
    times: Array
    clock: Array  # the time since the piece began, which no large offset blurs
    steps: Array | None  # to the next sample; None for a map
    cubics: Array | None  # for each input, 4 coefficients in the time since the sample, highest power first
    limits: Array  # of each state, past which a run has diverged
    spreads: Array  # of each state, positive
    pieces: Sequence[Segment]
    lengths: Indices  # of the pieces

    @property
    def firsts(self) -> Indices:
        return np.cumsum(self.lengths) - self.lengths

    @property
    def inputs(self) -> Array:
        return self.x[:, :0] if self.cubics is None else self.cubics[:, 3::4]

    def sample(self) -> Indices:
        """A few thousand rows from all over the track."""
        return evenly_from(len(self.x), _SAMPLED_ROWS)

    def memory(self) -> int:
        """The rows in which the states move by their spread: about a sixth of an oscillation's period."""
        rows, spreads = self.sample(), self.spreads[: self.x.shape[1]]
        ends = np.cumsum(self.lengths)
        room = ends[np.searchsorted(ends, rows, side="right")] - rows
        moving = int(np.count_nonzero(np.ptp(self.x[rows], axis=0))) or 1
        lag = 1
        while len(early := rows[room > lag]):
            if np.sum(((self.x[early + lag] - self.x[early]) / spreads) ** 2) >= moving * len(early):
                break
            lag += 1 + lag // 4
        return lag

    def bridged(self) -> "Track":
        """With the pieces of a trajectory joined across short holes. `pieces` and `clock` stay as they were.

        A map cannot skip rows, and inputs are unknown in a hole.
        """
        if self.steps is None or self.cubics is not None:
            return self
        lasts = self.firsts[1:] - 1
        holes = self.times[lasts + 1] - self.times[lasts]
        joined = np.diff([piece.trajectory for piece in self.pieces]) == 0
        joined &= (holes > 0) & (holes <= (self.memory() + 3) * self.steps[lasts - 1])
        steps = self.steps.copy()
        steps[lasts] = np.where(joined, holes, 0)
        return self._replace(steps=steps, lengths=np.diff(lasts[~joined], prepend=-1, append=len(steps) - 1))


def counted_off(counts: Indices) -> Indices:
    """0, 1, ... up to each count in turn."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def evenly_from(count: int, most: int) -> Indices:
    """Up to `most` of the numbers below `count`, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def lay_track(pieces: Sequence[Segment], order: int, threads: int, *, discrete: bool) -> Track:
    """From finite pieces without gaps. Those too short to simulate along are left out."""
    least = 2 * order
    pieces = [piece for piece in pieces if len(piece.x) >= least]
    if not pieces:
        raise ValueError(f"x must hold at least {least} snapshots in a row, without a gap or a NaN")
    if order == 2:
        probe = Probe.of(pieces)
        stencil = probe.best_smoothing() if probe.white_noise else probe.best_differences()[0]
        pieces = [piece for piece in pieces if len(piece.x) >= stencil.width]
    states = np.concatenate([piece.x for piece in pieces], dtype=float)
    if order == 2:
        velocities = np.concatenate([stencil.differentiate(piece, 1, threads) for piece in pieces])
        states = np.hstack([states, velocities])
    clocks = [_elapsed(piece) for piece in pieces]
    times = np.concatenate([piece.start + clock for piece, clock in zip(pieces, clocks, strict=True)])
    steps = None if discrete else np.concatenate([np.diff(clock, append=clock[-1]) for clock in clocks])
    cubics = None
    if pieces[0].u is not None:
        cubics = np.concatenate([_cubics(*each, discrete) for each in zip(pieces, clocks, strict=True)])
    peaks = np.array([np.abs(column).max() for column in states.T])
    spreads = np.array([_spread(column, peak) for column, peak in zip(states.T, peaks, strict=True)])
    lengths = np.array([len(clock) for clock in clocks])
    x = states[:, : pieces[0].x.shape[1]]
    limits = _ESCAPE * np.maximum(peaks, spreads)
    return Track(states, x, times, np.concatenate(clocks), steps, cubics, limits, spreads, pieces, lengths)


def _spread(column: Array, peak: float) -> float:
    """The standard deviation, or the size of a state that stands still."""
    share = float(np.std(column / peak)) if peak else 0.0
    return share * peak if share > _LEAST_SPREAD else peak or 1.0


def _elapsed(piece: Segment) -> Array:
    times = np.asarray(piece.step * np.arange(len(piece.x)) if piece.times is None else piece.times, float)
    return np.asarray(times - times[0])


def _cubics(piece: Segment, clock: Array, held: bool) -> Array:
    """The spline that `simulate` lays through the inputs; a map needs their samples only."""
    assert piece.u is not None
    cubics = np.zeros((*piece.u.shape, 4))
    cubics[:, :, 3] = piece.u
    if not held:
        from scipy.interpolate import CubicSpline

        cubics[:-1] = CubicSpline(clock, cubics[:, :, 3]).c.transpose(1, 2, 0)
    return cubics.reshape(len(clock), -1)
