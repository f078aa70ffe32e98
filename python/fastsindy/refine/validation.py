"""How fast simulations drift from the data that they start on."""

from dataclasses import dataclass

import numpy as np

from fastsindy._native import core
from fastsindy.errors import DivergenceError
from fastsindy.parameters import real_number, whole_number
from fastsindy.refine.motion import Motion
from fastsindy.refine.track import Runs, Track, evenly_from
from fastsindy.simulate.dynamics import Dynamics
from fastsindy.simulate.trajectories import integrate
from fastsindy.types import Array, Indices

_TOLERANCE = 1e-9
_MOST_STEPS = 100  # for each sample, before a run is left to the stiff solver
_MEMORIES = 10  # in the default horizon
_STARTS = 200
_ROWS_OF_WORK = 1_000_000  # that the default number of starts stays near
_SHOWN_HORIZONS = 6
_SHOWN_STATES = 8


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The error of many short simulations against how long they have run."""

    states: tuple[str, ...]
    horizons: Array  # the time from a start to the next sample, to the one after, and so on
    errors: Array  # (horizons, states): root mean square over the runs still going; infinite if none is
    spreads: Array  # each state's standard deviation, which is the error of always guessing its mean
    runs: int
    diverged_by: Indices  # how many runs have diverged, up to each horizon

    @property
    def relative_errors(self) -> Array:
        """`errors` as shares of `spreads`."""
        return self.errors / self.spreads

    @property
    def diverged(self) -> int:
        """How many of the runs diverged."""
        return int(self.diverged_by[-1])

    def __repr__(self) -> str:
        shown = np.unique(np.geomspace(1, len(self.horizons), _SHOWN_HORIZONS).round().astype(int)) - 1
        table = [["horizon", *self.states[:_SHOWN_STATES], "worst share", "diverged"]]
        for k, worst in zip(shown, self.relative_errors[shown].max(axis=1), strict=True):
            errors = [f"{error:.3g}" for error in self.errors[k, :_SHOWN_STATES]]
            table.append([f"{self.horizons[k]:.4g}", *errors, f"{worst:.2g}", str(self.diverged_by[k])])
        widths = [max(map(len, column)) + 2 for column in zip(*table, strict=True)]
        heading = (
            f"{self.runs:,} runs, {self.diverged:,} diverged. RMS error, and its share of the state's spread:"
        )
        return "\n".join([heading, *("".join(map(str.rjust, row, widths)) for row in table)])


def validate(
    dynamics: Dynamics, track: Track, horizon: float | None, n_starts: int | None, threads: int
) -> Validation:
    ahead = _rows_ahead(track, horizon)
    if n_starts is None:
        n_starts = min(_STARTS, 2 + _ROWS_OF_WORK // ahead)
    runs = _spread_runs(track, ahead, whole_number(n_starts, "n_starts", 1))
    lags, rows, measured = runs.lags, runs.rows, track.x.shape[1]
    spreads = track.spreads[:measured]
    misses = (follow(dynamics, track, runs, threads)[:, :measured] - track.x[rows]) / spreads
    lost = np.isnan(misses[:, 0])
    misses[lost] = 0

    going = np.bincount(lags, ~lost)[1:, None]
    squares = np.column_stack([np.bincount(lags, column**2)[1:] for column in misses.T])
    errors = np.where(going > 0, np.sqrt(squares / np.maximum(going, 1)), np.inf) * spreads
    elapsed = track.clock[rows] - track.clock[rows - lags]
    horizons = (np.bincount(lags, elapsed) / np.bincount(lags))[1:]
    diverged = np.bincount(lags[1:][lost[1:] & ~lost[:-1]], minlength=len(horizons) + 1)[1:].cumsum()
    return Validation(dynamics.state_names[:measured], horizons, errors, spreads, len(runs.firsts), diverged)


def _rows_ahead(track: Track, horizon: float | None) -> int:
    if horizon is None:
        typical = np.median(np.repeat(track.lengths, track.lengths)[track.sample()])
        return max(min(_MEMORIES * track.memory(), int(typical) // 2), 1)
    spans = track.clock[track.firsts + track.lengths - 1]
    step = float(spans.sum() / (track.lengths - 1).sum())
    if not step / 2 < real_number(horizon, "horizon", positive=True) < spans.max() + step / 2:
        raise ValueError(
            f"horizon is a span of time, from one step ({step:.6g}) to the longest unbroken stretch of x "
            f"({spans.max():.6g}), but is {horizon}"
        )
    return round(horizon / step)


def _spread_runs(track: Track, ahead: int, count: int) -> Runs:
    """Evenly among the rows that have `ahead` more after them. A shorter piece offers its first row."""
    choices = np.maximum(track.lengths - ahead, 1)
    chosen, ends = evenly_from(int(choices.sum()), count), np.cumsum(choices)
    pieces = np.searchsorted(ends, chosen, side="right")
    firsts = chosen + (track.firsts - ends + choices)[pieces]
    return Runs(firsts, np.minimum(track.lengths[pieces], ahead + 1), track.states[firsts])


def follow(dynamics: Dynamics, track: Track, runs: Runs, threads: int) -> Array:
    """The runs end to end, with NaN once one has diverged. `simulate` judges those that the core gives up."""
    paths, stuck = core.follow_runs(Motion(dynamics.motion, _TOLERANCE, _MOST_STEPS), track, runs, threads)
    ends = np.cumsum(runs.lengths)
    for run in stuck:
        rows = slice(runs.firsts[run], runs.firsts[run] + runs.lengths[run])
        times = (track.times if dynamics.uses_time else track.clock)[rows]
        inputs = track.inputs[rows] if dynamics.input_names else None
        try:
            path = integrate(
                dynamics, runs.starts[run], times, inputs, 1e-8, _TOLERANCE * track.spreads.min()
            )
        except DivergenceError as error:
            path = error.path
        path = path[np.cumsum(np.abs(path) > track.limits, axis=0).sum(axis=1) == 0]
        paths[ends[run] - len(times) :][: len(path)] = path
    return paths
