"""Simulations along the data, thinned to what a picture can show."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastsindy.data.segment import Segment
from fastsindy.models.base import Model
from fastsindy.refine.track import Runs, Track, counted_off, lay_track
from fastsindy.refine.validation import follow
from fastsindy.simulate.arguments import read_start
from fastsindy.threads import thread_count
from fastsindy.types import Array, Indices

TIME_BINS = 2000  # more than the axes have pixels
_SMOOTH_MEMORY = 20  # the rows in which a line may move by its spread, and show no corners


def simulated(model: Model, x: Any, t: Any, u: Any, x0: Any) -> tuple[Track, Track]:
    """The data, and a track whose states are each piece's simulation, with NaN once it has diverged."""
    dynamics, threads = model._native(), thread_count(model.n_jobs)
    data = track = model._track(x, t, u, threads)
    starts = data.states[data.firsts]
    if x0 is not None:
        starts[0] = read_start(x0, dynamics.state_names)
    if (
        data.steps is not None
        and (parts := min(_SMOOTH_MEMORY // data.memory(), TIME_BINS // len(data.x))) > 1
    ):
        pieces = zip(data.pieces, np.split(data.clock, data.firsts[1:]), strict=True)
        track = lay_track([_subdivided(*each, parts) for each in pieces], 1, threads, discrete=False)
        track = track._replace(limits=data.limits, spreads=data.spreads)
    return data, track._replace(
        states=follow(dynamics, track, Runs(track.firsts, track.lengths, starts), threads)
    )


def _subdivided(piece: Segment, clock: Array, parts: int) -> Segment:
    """With each step in parts, so that the line between coarse samples is the model's own curve."""
    from scipy.interpolate import CubicSpline

    times = np.interp(np.arange(parts * (len(clock) - 1) + 1) / parts, np.arange(len(clock)), clock)
    x, u = (None if values is None else CubicSpline(clock, values)(times) for values in (piece.x, piece.u))
    return piece._replace(x=np.asarray(x), u=u, times=times)


def against_later(track: Track, column: int, lag: int) -> Array:
    """A state beside itself `lag` rows later in the same piece."""
    values = track.states[:, column]
    late = counted_off(track.lengths) + lag >= np.repeat(track.lengths, track.lengths)
    return np.column_stack([values, np.where(late, np.nan, np.roll(values, -lag))])


def columns_of(states: Sequence[str], names: Sequence[str]) -> list[int]:
    wanted = [states] if isinstance(states, str) else list(states)
    if not wanted or not set(wanted) <= set(names):
        raise ValueError(f"states must be names from {', '.join(names)}, but is {states!r}")
    return [names.index(name) for name in wanted]


def last_rows_of_diverged(track: Track) -> Indices:
    reached = np.add.reduceat(np.isfinite(track.states[:, 0]).astype(np.intp), track.firsts)
    return np.asarray((track.firsts + reached - 1)[reached < track.lengths])


def extremes(values: Array) -> Indices:
    """The rows of the least and the greatest value in each bin of time, which draw the same line as all."""
    width = -(-len(values) // TIME_BINS)
    bins = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    rows = np.array([bins.argmin(axis=1), bins.argmax(axis=1)]) + width * np.arange(len(bins))
    return np.unique(np.minimum(rows, len(values) - 1))


def broken(track: Track, rows: Indices, *columns: Array) -> list[Array]:
    """These rows of the columns, with a NaN between pieces so that no line joins them."""
    breaks = np.flatnonzero(np.diff(np.searchsorted(track.firsts, rows, side="right"))) + 1
    return [np.insert(column[rows], breaks, np.nan) for column in columns]


def view(data: Array, path: Array) -> tuple[float, float]:
    """Limits that hold the data, and as much of the simulation as leaves the data readable."""
    low, high = np.nanmin(data), np.nanmax(data)
    span = high - low or abs(high) or 1.0
    seen = np.clip(path[np.isfinite(path)], low - span / 2, high + span / 2)
    return float(seen.min(initial=low) - span / 20), float(seen.max(initial=high) + span / 20)
