"""From data to a fit. The subclasses say what is fitted to what."""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fastsindy.data.arguments import transposition_hint
from fastsindy.data.recording import Recording
from fastsindy.data.segment import Segment
from fastsindy.errors import CoarseFactorError, DependentTermsWarning, NotFittedError
from fastsindy.formulations.base import Formulation
from fastsindy.models import stream
from fastsindy.models.batch import Batch
from fastsindy.models.fit import Fit, Tally, Variables
from fastsindy.models.naming import name_variables, require_same_variables
from fastsindy.models.scoring import with_constant_first
from fastsindy.optimizers.auto_select import AutoSelect
from fastsindy.optimizers.base import Optimizer
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.parameters import Configurable, one_of, real_number
from fastsindy.progress import Progress
from fastsindy.reduce.factor import Factor
from fastsindy.reduce.scoring import r_squared
from fastsindy.terms.library import Library
from fastsindy.terms.polynomial import PolynomialLibrary
from fastsindy.terms.term_set import TermSet
from fastsindy.threads import thread_count
from fastsindy.types import Array

if TYPE_CHECKING:
    from typing_extensions import Self


class Fittable(Configurable, ABC):
    """The way from data to a `Fit`. `Model` adds what can be done with one."""

    _fit: Fit | None = None

    def __init__(
        self,
        feature_library: Library | None = None,
        optimizer: Optimizer | None = None,
        *,
        constraints: Sequence[Any] = (),
        nan_policy: str = "raise",
        n_jobs: int | None = None,
        reduction: str = "auto",
    ) -> None:
        _require_parts(feature_library, optimizer)
        self.feature_library = feature_library
        self.optimizer = optimizer
        self.constraints = constraints
        self.nan_policy = nan_policy
        self.n_jobs = n_jobs
        self.reduction = reduction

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

        `x` is (snapshots, states), 1-D for one state, or a list or 3-D stack of trajectories. `t` is a step
        or the sample times, or a list of either. `x_dot`, `x_next`, the inputs `u` and `sample_weight` have a
        row for each row of `x`. `feature_names` names the states, then the inputs.
        """
        threads = thread_count(self.n_jobs)
        with Progress():
            recording = self._read(x, t, x_dot, u, x_next, sample_weight, None, threads)
            fit = self._absorb(recording, feature_names, None, None, threads)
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
        """Adds one more independent stretch of data, given as for `fit`.

        The weight of all earlier data is first multiplied by `forgetting`. The terms, and the way to
        derivatives, are those of the first batch, unless that was too short to choose on.
        """
        if real_number(forgetting, "forgetting", positive=True) > 1:
            raise ValueError(f"forgetting is the weight left to earlier data, at most 1, but is {forgetting}")
        threads, earlier = thread_count(self.n_jobs), self._fit
        with Progress():
            recording = self._read(x, t, x_dot, u, x_next, sample_weight, earlier, threads)
            fit = self._absorb(recording, feature_names, earlier, float(forgetting), threads)
        return self._adopt(fit, stream.newly_dependent(fit, earlier))

    def reselect(self, optimizer: Optimizer) -> "Self":
        """A new fitted model from the stored factor, without the data, under this model's `constraints`."""
        if not isinstance(optimizer, Optimizer):
            raise TypeError(f"reselect takes an optimizer such as STLSQ(0.1), but got {optimizer!r}")
        fit = replace(self._fitted(), optimizer=optimizer, constraints=self._constraints(), refinement=None)
        fit = self._solved(fit, thread_count(self.n_jobs))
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
        terms, coefficients = with_constant_first(*self._dynamics())
        t = fit.step if t is None else t
        with Progress():
            recording = self._read(x, t, x_dot, u, x_next, None, fit, threads)
            require_same_variables(recording, fit.variables)
            _require_time(recording, terms)
            batch = self._batch(recording, fit.variables.order, threads)
            formulation = self._formulation(batch, recording, terms, None, None, threads)
            batch.select(formulation)
            factor = batch.reduce_and_solve(formulation, terms, lambda factor: factor, exact=True)
        return float(r_squared(factor, coefficients, constant=0).mean())

    @abstractmethod
    def _read(
        self, x: Any, t: Any, x_dot: Any, u: Any, x_next: Any, weight: Any, fit: Fit | None, threads: int
    ) -> Recording:
        """Refuses the arguments that make no sense for this kind of model, and reads the others."""

    @abstractmethod
    def _choose(
        self, segments: Sequence[Segment], optimizer: Optimizer | None, terms: int, threads: int
    ) -> Formulation:
        """The formulation that suits this data, this many terms, and the optimizer if there is to be one."""

    def _formulation(
        self,
        batch: Batch,
        recording: Recording,
        terms: TermSet,
        optimizer: Optimizer | None,
        kept: Fit | None,
        threads: int,
    ) -> Formulation:
        """For a batch that the optimizer is to fit, or else to be scored. The choice of `kept` stands."""
        if kept is not None:
            return kept.formulation
        return batch.choose(lambda segments: self._choose(segments, optimizer, len(terms), threads))

    def _order(self) -> int:
        return 1

    def _candidates(self, library: Library, variables: Variables) -> TermSet:
        return library.terms(variables.names)

    def _columns(self, candidates: TermSet, variables: Variables) -> TermSet:
        """The columns of Θ, from whose factor `_problem` finds the candidates' coefficients."""
        return candidates

    def _problem(self, fit: Fit, threads: int) -> Problem:
        terms, quality = fit.terms, fit.formulation.quality
        states = fit.variables.states
        return Problem(
            fit.factor, terms.names, states, terms.complexity, terms.find, fit.constraints, quality, threads
        )

    def _dynamics(self) -> tuple[TermSet, Array]:
        """The right-hand sides, as terms and their (states, terms) coefficients."""
        return self._fitted().terms, self._solution().coefficients

    def _fitted(self) -> Fit:
        if self._fit is None:
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")
        return self._fit

    def _solution(self) -> Solution:
        fit = self._fitted()
        if fit.solution is None:
            raise NotFittedError(f"{fit.unsettled}; add more data with partial_fit")
        return fit.solution

    def _constraints(self) -> tuple[Any, ...]:
        given = self.constraints
        return tuple(given) if isinstance(given, list | tuple) else () if given is None else (given,)

    def _batch(self, recording: Recording, order: int, threads: int) -> Batch:
        omit_nan = one_of(self.nan_policy, "nan_policy", ("raise", "omit")) == "omit"
        cut_gaps = order == 2 or recording.segments[0].target is None
        return Batch(recording, omit_nan=omit_nan, cut_gaps=cut_gaps, threads=threads)

    def _absorb(
        self,
        recording: Recording,
        feature_names: Any,
        earlier: Fit | None,
        forgetting: float | None,
        threads: int,
    ) -> Fit:
        """`forgetting` is None unless this is a batch of a stream."""
        _require_parts(self.feature_library, self.optimizer)
        optimizer = AutoSelect() if self.optimizer is None else self.optimizer
        exact = one_of(self.reduction, "reduction", ("auto", "householder")) == "householder"
        targets_given = recording.segments[0].target is not None
        if earlier is None:
            variables = name_variables(recording, feature_names, self._order())
            library = PolynomialLibrary() if self.feature_library is None else self.feature_library
            try:
                terms = self._candidates(library, variables)
            except ValueError as error:
                raise ValueError(f"{error}{transposition_hint(recording.segments[0].x)}") from None
        else:
            variables, terms = earlier.variables, earlier.terms
            _require_same_kind(recording, feature_names, earlier)
        _require_time(recording, terms)

        batch = self._batch(recording, variables.order, threads)
        snapshots, omitted, batches, chosen_on = earlier.tally if earlier else (0, 0, 0, 1)
        kept = earlier
        if earlier is None or stream.should_choose_again(earlier, batch.snapshots):
            kept, chosen_on = None, batches + 1
        formulation = self._formulation(batch, recording, terms, optimizer, kept, threads)
        batch.select(formulation)
        if earlier and not stream.can_share_a_factor(earlier.formulation, formulation):
            earlier, snapshots, omitted = None, 0, omitted + snapshots
        tally = Tally(snapshots + batch.snapshots, omitted + batch.omitted, batches + 1, chosen_on)
        constraints, n_parts = self._constraints(), optimizer.n_parts

        def solve(new: Factor) -> Fit:
            factor = (
                new if earlier is None else stream.extended(earlier.factor, new, forgetting or 1.0, n_parts)
            )
            fit = Fit(
                variables,
                terms,
                formulation,
                targets_given,
                recording.step,
                tally,
                factor,
                optimizer,
                constraints,
            )
            if forgetting is not None and not new.is_exact:
                fit.factor = stream.with_headroom(factor)
            try:
                self._solved(fit, threads)
            except CoarseFactorError as error:
                if not new.is_exact:
                    raise
                fit.unsettled = str(error)  # earlier batches are to blame, and they are gone
            fit.factor = factor
            return fit

        exact = exact or optimizer.needs_exact_factor
        foresee = earlier is None or earlier.factor.is_exact  # else the stream has shown that it can go fast
        return batch.reduce_and_solve(
            formulation, self._columns(terms, variables), solve, exact=exact, n_parts=n_parts, foresee=foresee
        )

    def _solved(self, fit: Fit, threads: int) -> Fit:
        """Completes a fit that no model holds yet."""
        problem = self._problem(fit, threads)
        rows = fit.factor.rows if fit.formulation.pointwise else fit.tally.snapshots
        fit.solution, fit.unsettled = None, ""
        if fit.factor.independent_rows == 0:
            fit.unsettled = "sample_weight is zero for every snapshot" + (
                "" if fit.formulation.pointwise else ", or for too many in each of the weak form's windows"
            )
        elif max(rows, problem.factor.rows) < len(fit.terms):  # H has a row for each state of a snapshot
            fit.unsettled = (
                f"x gives {rows} snapshots to fit, fewer than the library's {len(fit.terms)} terms"
            )
        else:
            fit.solution = fit.optimizer.solve(problem)
        return fit

    def _adopt(self, fit: Fit, dependent: Sequence[int] = ()) -> "Self":
        """Makes a fit the model's own, with a warning that names the `dependent` terms, if any."""
        if dependent:
            warnings.warn(DependentTermsWarning.about([fit.terms.names[i] for i in dependent]), stacklevel=3)
        self._fit = fit
        return self


def _require_parts(library: object, optimizer: object) -> None:
    if library is not None and not isinstance(library, Library):
        if isinstance(library, Optimizer):
            raise TypeError(
                "the library and the optimizer are the wrong way round: unlike in pysindy, the library comes "
                "first, so swap them or name them (feature_library=..., optimizer=...)"
            )
        raise TypeError(
            f"feature_library must be a fastsindy library such as PolynomialLibrary(2), not {library!r}"
        )
    if optimizer is not None and not isinstance(optimizer, Optimizer):
        raise TypeError(f"optimizer must be a fastsindy optimizer such as STLSQ(0.1), not {optimizer!r}")


def _require_time(recording: Recording, terms: TermSet) -> None:
    if terms.uses_time and not recording.timed:
        raise ValueError("t is missing, but the library's terms depend on time")


def _require_same_kind(recording: Recording, feature_names: Any, earlier: Fit) -> None:
    variables = earlier.variables
    require_same_variables(recording, variables)
    if feature_names is not None:
        named = name_variables(recording, feature_names, variables.order)
        if named.states != variables.states:
            raise ValueError(f"feature_names differ from the earlier batches' {list(variables.states)}")
    if (recording.segments[0].target is not None) != earlier.targets_given:
        before = "with" if earlier.targets_given else "without"
        raise ValueError(f"the earlier batches came {before} {recording.target_name}, so this one must too")
