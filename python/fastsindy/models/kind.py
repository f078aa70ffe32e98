"""A model's settings, and the steps in which one kind of model differs from another."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from fastsindy.data.recording import Recording
from fastsindy.data.segment import Segment
from fastsindy.errors import NotFittedError
from fastsindy.formulations.base import Formulation
from fastsindy.models.batch import Batch
from fastsindy.models.fit import Fit, Variables
from fastsindy.optimizers.base import Optimizer
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.parameters import Configurable, one_of
from fastsindy.simulate.dynamics import Dynamics
from fastsindy.terms.library import Library
from fastsindy.terms.term_set import TermSet
from fastsindy.types import Array


class Kind(Configurable, ABC):
    """The subclasses say what is fitted to what."""

    _fit: Fit | None = None
    _is_map = False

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
        require_parts(feature_library, optimizer)
        self.feature_library = feature_library
        self.optimizer = optimizer
        self.constraints = constraints
        self.nan_policy = nan_policy
        self.n_jobs = n_jobs
        self.reduction = reduction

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

    def _native(self) -> Dynamics:
        """The same, compiled on first use."""
        fit = self._fitted()
        if fit.native is None:
            fit.native = Dynamics(*self._dynamics(), fit.variables.order)
        return fit.native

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

    def _omits_nan(self) -> bool:
        return one_of(self.nan_policy, "nan_policy", ("raise", "omit")) == "omit"

    def _batch(self, recording: Recording, order: int, threads: int) -> Batch:
        if order != self._order():
            raise ValueError(
                f"order is {self._order()}, but was {order} in the fit: set it back, or fit again"
            )
        cut_gaps = order == 2 or recording.segments[0].target is None
        return Batch(
            recording, omit_nan=self._omits_nan(), cut_gaps=cut_gaps, is_map=self._is_map, threads=threads
        )


def require_parts(library: object, optimizer: object) -> None:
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
