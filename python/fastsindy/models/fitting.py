"""The methods that take data and make or judge a fit."""

import copy
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fastsindy.data.arguments import transposition_hint
from fastsindy.errors import DependentTermsWarning
from fastsindy.models import searching, stream
from fastsindy.models.absorbing import absorb, require_time, solved
from fastsindy.models.fit import Fit
from fastsindy.models.kind import Kind
from fastsindy.models.naming import require_same_variables
from fastsindy.optimizers.base import Optimizer
from fastsindy.parameters import real_number
from fastsindy.progress import Progress
from fastsindy.reduce.scoring import r_squared
from fastsindy.terms.pruning import with_constant_first
from fastsindy.threads import thread_count

if TYPE_CHECKING:
    from typing_extensions import Self


class Fittable(Kind):
    def fit(
        self,
        x: Any,
        t: Any = None,
        x_dot: Any = None,
        u: Any = None,
        feature_names: Sequence[str] | None = None,
        *,
        x_next: Any = None,
        sample_weight: Any = None,
    ) -> "Self":
        """Finds the equations, and forgets any earlier fit.

        `x` has a row for each snapshot and a column for each state; a lone state may be a vector. `t` is the
        time between two rows, or that of each row. `x_dot`, `x_next`, the inputs `u` and `sample_weight`
        match `x` row by row. For several trajectories, give lists or stacks of all these, though one `t` can
        serve them all. `feature_names` names the states, then the inputs.
        """
        threads = thread_count(self.n_jobs)
        with Progress():
            recording = self._read(x, t, x_dot, u, x_next, sample_weight, None, threads)
            fit = absorb(self, recording, feature_names, None, None, threads)
        if fit.solution is None:
            raise ValueError(fit.unsettled + transposition_hint(recording.segments[0].x))
        return self._adopt(fit, fit.solution.dependent)

    def partial_fit(
        self,
        x: Any,
        t: Any = None,
        x_dot: Any = None,
        u: Any = None,
        feature_names: Sequence[str] | None = None,
        *,
        x_next: Any = None,
        sample_weight: Any = None,
        forgetting: float = 1.0,
    ) -> "Self":
        """Takes in a batch, given as for `fit`, which need not follow on from the last.

        The weight of all earlier data is first multiplied by `forgetting`. The terms, and the way to
        derivatives, are those of the first batch, unless that was too short to choose on.
        """
        if real_number(forgetting, "forgetting", positive=True) > 1:
            raise ValueError(f"forgetting is the weight left to earlier data, at most 1, but is {forgetting}")
        threads, earlier = thread_count(self.n_jobs), self._fit
        with Progress():
            recording = self._read(x, t, x_dot, u, x_next, sample_weight, earlier, threads)
            fit = absorb(self, recording, feature_names, earlier, float(forgetting), threads)
        return self._adopt(fit, stream.newly_dependent(fit, earlier))

    def reselect(self, optimizer: Optimizer) -> "Self":
        """A copy whose terms `optimizer` has chosen from the factor, under the current `constraints`."""
        if not isinstance(optimizer, Optimizer):
            raise TypeError(f"reselect takes an optimizer such as STLSQ(0.1), but got {optimizer!r}")
        frozen = optimizer._frozen()
        fit = replace(self._fitted(), optimizer=frozen, constraints=self._constraints(), refinement=None)
        fit = solved(self, fit, thread_count(self.n_jobs))
        if fit.solution is None:
            raise ValueError(fit.unsettled)
        known = self._fitted().solution
        news = (
            () if known and list(known.dependent) == list(fit.solution.dependent) else fit.solution.dependent
        )
        return copy.copy(self).set_params(optimizer=optimizer)._adopt(fit, news)

    def score(self, x: Any, t: Any = None, x_dot: Any = None, u: Any = None, *, x_next: Any = None) -> float:
        """The mean of each equation's R² on this data, whose targets are made as `fit` would make them.

        `t` defaults to the step that `fit` was given.
        """
        threads, fit = thread_count(self.n_jobs), self._fitted()
        lacking = searching.withheld(fit, t, u, x_next if x_dot is None else x_dot)
        if lacking and searching.is_scikit_learn(sys._getframe(1)):
            return searching.estimated_score(fit, *self._dynamics(), lacking)
        terms, coefficients = with_constant_first(*self._dynamics())
        t = fit.step if t is None else t
        with Progress():
            recording = self._read(x, t, x_dot, u, x_next, None, fit, threads)
            require_same_variables(recording, fit.variables)
            require_time(recording, terms)
            batch = self._batch(recording, fit.variables.order, threads)
            formulation = self._formulation(batch, recording, terms, None, None, threads)
            batch.select(formulation)
            factor = batch.reduce_and_solve(formulation, terms, lambda factor: factor, exact=True)
        return float(r_squared(factor, coefficients, constant=0).mean())

    def _adopt(self, fit: Fit, dependent: Sequence[int] = ()) -> "Self":
        """Makes a fit the model's own, with a warning that names the `dependent` terms, if any."""
        if dependent:
            warnings.warn(DependentTermsWarning.about([fit.terms.names[i] for i in dependent]), stacklevel=3)
        self._fit = fit
        return self
