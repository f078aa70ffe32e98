"""Judging a fitted model by its simulations, and refitting it to them."""

import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fastsindy.data.cutting import cut_at_gaps, cut_out_non_finite
from fastsindy.models.kind import Kind
from fastsindy.models.naming import require_same_variables
from fastsindy.refine.refinement import Refinement, refine
from fastsindy.refine.track import Track, lay_track
from fastsindy.refine.validation import Validation, validate
from fastsindy.terms.term_set import TermSet
from fastsindy.threads import thread_count
from fastsindy.types import Array

if TYPE_CHECKING:
    from typing_extensions import Self


class Refinable(Kind):
    def validate(
        self,
        x: Any,
        t: Any = None,
        u: Any = None,
        *,
        horizon: float | None = None,
        n_starts: int | None = None,
    ) -> Validation:
        """Simulates from many rows of held-out data, and reports the error against the time since the start.

        The data is given as for `fit`, and `t` defaults to the step that `fit` was given. `horizon` is how
        long each run lasts, in the units of `t`: by default about ten times as long as the states take to
        move by their spread. `n_starts` defaults to 200, or fewer if the runs are very long.
        """
        threads = thread_count(self.n_jobs)
        return validate(self._native(), self._track(x, t, u, threads), horizon, n_starts, threads)

    def refine(self, x: Any, t: Any = None, u: Any = None) -> "Self":
        """Refits the nonzero coefficients, within the constraints, so that simulations follow the data.

        The data is given as for `validate`. `refinement()` then holds the starting states and the misfit.
        `fit`, `partial_fit` and `reselect` go back to the regression, so refine after them.
        """
        threads, fit, solution = thread_count(self.n_jobs), self._fitted(), self._solution()
        track = self._track(x, t, u, threads).bridged()
        constraints = self._problem(fit, threads).constraint_arrays()
        coefficients, refinement = refine(
            solution.coefficients, constraints, self._dynamics_with, track, threads
        )
        self._fit = replace(fit, solution=replace(solution, coefficients=coefficients), refinement=refinement)
        return self

    def refinement(self) -> Refinement:
        """After `refine`: the segments, their starting states, the misfit and the standard errors."""
        refinement = self._fitted().refinement
        if refinement is None:
            raise ValueError("these coefficients have not been refined: call refine first")
        return copy.deepcopy(refinement)

    def _dynamics_with(self, coefficients: Array) -> tuple[TermSet, Array]:
        other = copy.copy(self)
        other._fit = replace(self._fitted(), solution=replace(self._solution(), coefficients=coefficients))
        return other._dynamics()

    def _track(self, x: Any, t: Any, u: Any, threads: int) -> Track:
        fit = self._fitted()
        recording = self._read(x, fit.step if t is None else t, None, u, None, None, fit, threads).in_memory()
        require_same_variables(recording, fit.variables)
        pieces = recording.segments
        if self._omits_nan():
            pieces = cut_out_non_finite(pieces, threads)
        else:
            recording.require_finite()
        pieces = cut_at_gaps(pieces, threads, is_map=self._is_map)
        return lay_track(pieces, fit.variables.order, threads, discrete=self._is_map)
