"""The least-squares fit of the coefficients to runs of fixed lengths.

The core eliminates each run's start and reduces the rest to a triangle, so SciPy sees one residual for each
coefficient, and one more for all that no coefficient can explain.
"""

import contextlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.refine.coordinates import Coordinates, Unknowns
from fastsindy.refine.motion import Family
from fastsindy.refine.track import Runs, Track
from fastsindy.types import Array

_MOST_SHOTS = 40
_MOST_DESCENTS = 8
_NEGLIGIBLE_GAIN = 0.01  # of a sample's variance: a move by a tenth of a standard error
_BLURRED_GAIN = 1e-3  # of the cost: if a step fails that promised no more, the ODE solver's error is why


class Shot(NamedTuple):
    """The runs at some values of the unknowns, each from the start that suits them best."""

    values: Array
    runs: Runs
    jacobian: Array  # of `residuals`, with the starts following the unknowns
    residuals: Array  # whose squares add up to those of all the samples, in the runs that are not lost
    responses: Array  # (runs, states, unknowns): how the starts follow
    growth: Array  # how far each run magnifies a change of its start; NaN if it is lost
    lost: int  # the measurements in runs that the model cannot follow

    @property
    def cost(self) -> float:
        return float(self.residuals @ self.residuals)

    def beats(self, other: "Shot") -> bool:
        """A lost measurement counts as the worst misfit that any run may have."""
        return self.cost - other.cost < core.lost_misfit**2 * (other.lost - self.lost)


class _Stop(Exception):
    """Ends SciPy's solver early."""


@dataclass(frozen=True)
class Shooting:
    family: Family
    unknowns: Unknowns
    track: Track
    weights: Array  # of each measured state's misfit
    tolerance: float
    threads: int

    def shoot(self, values: Array, runs: Runs) -> Shot:
        motion = self.family.at(values, self.tolerance)
        r, rest, starts, responses, growth = core.shoot_runs(
            motion, self.track, runs, self.weights, self.threads
        )
        jacobian = np.vstack([r[:, :-1], np.zeros(len(values))])
        responses = responses.reshape(*starts.shape, len(values))
        lost = int(runs.lengths[np.isnan(growth)].sum()) * len(self.weights)
        residuals = np.append(-r[:, -1], rest)
        return Shot(values, runs._replace(starts=starts), jacobian, residuals, responses, growth, lost)

    def shoot_near(self, values: Array, shot: Shot) -> Shot:
        starts = shot.runs.starts + shot.responses @ (values - shot.values)
        return self.shoot(values, shot.runs._replace(starts=starts))

    def paths(self, shot: Shot) -> Array:
        """The states at every row of the track, with NaN where a run did not arrive."""
        motion = self.family.at(shot.values, self.tolerance)
        return core.follow_runs(motion, self.track, shot.runs, self.threads)[0]

    def misfits(self, shot: Shot) -> Array:
        """Of each measured state, weighted, in the runs that are not lost."""
        misfits: Array = (self.paths(shot)[:, : len(self.weights)] - self.track.x) * self.weights
        return np.asarray(np.nan_to_num(misfits[np.repeat(~np.isnan(shot.growth), shot.runs.lengths)]))

    def freedom(self, shot: Shot) -> int:
        """How many more measurements there are than fitted numbers."""
        starts = shot.runs.starts[~np.isnan(shot.growth)].size
        return int(self.track.x.size - shot.lost - starts - len(shot.values) + len(self.unknowns.equalities))

    def variance(self, shot: Shot) -> float:
        """Of a weighted measurement about the runs, and no less than the solver's own error explains."""
        return shot.cost / max(self.freedom(shot), 1) + (10 * self.tolerance) ** 2

    def improve(self, shot: Shot) -> Shot:
        """The best shot that the constraints allow. The given one never beats it."""
        for _ in range(_MOST_DESCENTS):
            descent = _Descent(self, shot)
            shot = descent.run()
            if not descent.unfinished:
                break
        return shot


class _Descent:
    """One call of SciPy's solver, in one set of coordinates."""

    def __init__(self, shooting: Shooting, shot: Shot) -> None:
        self._shooting = shooting
        self._coordinates = Coordinates(shooting.unknowns, shot.values)
        self._best = self._last = shot
        self.unfinished = False  # whether a follower's bound was in the way, or the runs to fit changed

    def run(self) -> Shot:
        from scipy.optimize import least_squares

        unknowns, leaders = self._shooting.unknowns, self._coordinates.leaders
        if len(leaders) == 0:
            return self._best
        bounds = unknowns.low[leaders], unknowns.high[leaders]
        with contextlib.suppress(_Stop), np.errstate(all="ignore"):
            least_squares(
                self._residuals,
                self._best.values[leaders],
                self._jacobian,
                bounds,
                "dogbox" if np.isfinite(bounds).any() else "trf",  # dogbox ends exactly on a bound
                ftol=1e-5,
                xtol=1e-12,
                gtol=1e-15,
                x_scale="jac",
                max_nfev=_MOST_SHOTS,
            )
        return self._best

    def _residuals(self, leaders: Array) -> Array:
        values = self._coordinates.values(leaders)
        if values is None:
            self.unfinished = True
            return np.full_like(self._best.residuals, np.inf)
        if not np.array_equal(values, self._last.values):
            earlier, self._last = self._best, self._shooting.shoot_near(values, self._best)
            if self._last.beats(earlier):
                self._best = self._last
            else:
                self._stop_if_gain_below(_BLURRED_GAIN * earlier.cost)
            if self._best.lost != earlier.lost:
                self.unfinished = True
                raise _Stop
        if self._last.lost != self._best.lost:
            return np.full_like(self._best.residuals, np.inf)
        self._stop_if_gain_below(_NEGLIGIBLE_GAIN * self._shooting.variance(self._best))
        return self._last.residuals

    def _jacobian(self, _leaders: Array) -> Array:
        """SciPy asks for it only at the point whose residuals it last had."""
        return self._last.jacobian @ self._coordinates.directions

    def _stop_if_gain_below(self, least: float) -> None:
        """The gain is what a full Gauss–Newton step from the best shot promises."""
        shot, shooting = self._best, self._shooting
        reachable = np.linalg.qr(shot.jacobian[:-1] @ self._coordinates.directions)[0]
        gain = np.sum((shot.residuals[:-1] @ reachable) ** 2)
        if gain <= least + shooting.track.x.size * (10 * shooting.tolerance) ** 2:
            self.unfinished = False
            raise _Stop
