"""One scalar H(q, p), whose motion conserves it by construction."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from fastsindy.data.arguments import transposition_hint
from fastsindy.data.recording import Recording, read_recording
from fastsindy.derivatives.base import Derivative
from fastsindy.formulations.base import Formulation, TargetQuality
from fastsindy.formulations.flow_map import MOST_NODES, FlowMap
from fastsindy.models.batch import Batch
from fastsindy.models.energy_problem import energy_problem
from fastsindy.models.fit import Fit, Variables
from fastsindy.models.guiding import Guiding
from fastsindy.models.sindy import SINDy
from fastsindy.optimizers.base import Optimizer
from fastsindy.optimizers.problem import Problem
from fastsindy.reduce.scoring import r_squared
from fastsindy.simulate.energy import Energy
from fastsindy.simulate.prediction import predict
from fastsindy.simulate.symplectic import follow
from fastsindy.terms.gradients import Gradients, gradients_of
from fastsindy.terms.latex import latex_display
from fastsindy.terms.library import Library
from fastsindy.terms.term_set import TermSet
from fastsindy.threads import thread_count
from fastsindy.types import Array


class HamiltonianSINDy(SINDy):
    """Fits H = Θ(q, p, u, t) ξ with a sparse ξ, where q' = ∂H/∂p and p' = −∂H/∂q.

    The columns of `x` are the positions and then their momenta. `fit` takes trajectories, `x_dot`, or
    `x_next`: the states one step `t` after those of `x`. `simulate` is symplectic. Constraints name the
    equation "H". The arguments are those of `SINDy`.
    """

    _integrate = staticmethod(follow)

    def __init__(
        self,
        feature_library: Library | None = None,
        optimizer: Optimizer | None = None,
        *,
        differentiation_method: Derivative | None = None,
        constraints: Sequence[Any] = (),
        nan_policy: str = "raise",
        n_jobs: int | None = None,
        reduction: str = "auto",
    ) -> None:
        super().__init__(
            feature_library,
            optimizer,
            differentiation_method=differentiation_method,
            constraints=constraints,
            nan_policy=nan_policy,
            n_jobs=n_jobs,
            reduction=reduction,
        )

    def coefficients(self) -> Array:
        """ξ, with one entry for each term."""
        return self._solution().coefficients.flatten()

    def hamiltonian(self, x: Any, u: Any = None, t: Any = None) -> Any:
        """H at each row of `x`, less the constant that no motion reveals. Arguments are as for `predict`."""
        fit = self._fitted()
        energy = Energy(fit.terms, self._solution().coefficients, len(fit.variables.states))
        allow_nan, threads = self._omits_nan(), thread_count(self.n_jobs)
        values = predict(energy, x, u, t, allow_nan=allow_nan, threads=threads)
        return [own[:, 0] for own in values] if isinstance(values, list) else values[..., 0][()]

    def _read(
        self, x: Any, t: Any, x_dot: Any, u: Any, x_next: Any, weight: Any, fit: Fit | None, threads: int
    ) -> Recording:
        if x_next is None:
            recording = super()._read(x, t, x_dot, u, None, weight, fit, threads)
        else:
            recording = _read_pairs(x, t, x_dot, u, x_next, weight, fit, threads)
        if recording.n_states % 2:
            raise ValueError(
                f"x must hold the positions and then a momentum for each, but has an odd number of columns, "
                f"{recording.n_states}{transposition_hint(recording.segments[0].x)}"
            )
        return recording

    def _candidates(self, library: Library, variables: Variables) -> TermSet:
        return gradients_of(library.terms(variables.names), len(variables.states)).terms

    def _columns(self, candidates: TermSet, variables: Variables) -> TermSet:
        return gradients_of(candidates, len(variables.states)).basis

    def _formulation(
        self,
        batch: Batch,
        recording: Recording,
        terms: TermSet,
        optimizer: Optimizer | None,
        kept: Fit | None,
        threads: int,
    ) -> Formulation:
        paired = recording.target_name == "x_next"
        if kept and paired != (isinstance(kept.formulation, FlowMap) and kept.formulation.paired):
            raise ValueError(
                f"the earlier batches came with {'x_dot' if paired else 'x_next'}, so this one must too"
            )
        from_states = recording.segments[0].target is None
        if optimizer is None:
            if paired or (from_states and isinstance(self._fitted().formulation, FlowMap)):
                return FlowMap(paired, MOST_NODES, *self._dynamics(), TargetQuality())
        elif paired or from_states:
            guiding = Guiding(gradients_of(terms, recording.n_states), self._constraints(), threads)
            if paired or (kept and isinstance(kept.formulation, FlowMap)):
                return batch.choose(lambda segments: guiding.flow_map(segments, kept))
            if not kept and self.differentiation_method is None:
                usual = partial(self._choose, optimizer=optimizer, terms=len(terms), threads=threads)
                return batch.choose(lambda segments: guiding.flow_map_if_better(segments) or usual(segments))
        return super()._formulation(batch, recording, terms, optimizer, kept, threads)

    def _problem(self, fit: Fit, threads: int) -> Problem:
        return energy_problem(fit.factor, _gradients(fit), fit.formulation.quality, fit.constraints, threads)

    def _dynamics(self) -> tuple[TermSet, Array]:
        gradients = _gradients(self._fitted())
        return gradients.basis, gradients.motion(self._solution().coefficients[0])

    def _scores(self, problem: Problem) -> Array:
        """H fits as well as its worst equation of motion does, of those that are more than noise."""
        factor = self._fitted().factor
        judged = factor.noise is None or factor.noise.target_norms() < factor.target_norms() / 2
        return np.array([self._scores_of_motion().min(where=judged, initial=1)])

    def _scores_of_motion(self) -> Array:
        return r_squared(self._fitted().factor, self._dynamics()[1], constant=None)

    def _facts(self) -> dict[str, str]:
        scores = zip(self._fitted().variables.states, self._scores_of_motion(), strict=True)
        return super()._facts() | {
            "R² of the motion": ", ".join(f"{name}' {score:.6f}" for name, score in scores)
        }

    def _left_side(self, equation: str) -> str:
        return equation

    def _repr_latex_(self) -> str | None:
        if self._fit is None or self._fit.solution is None:
            return None
        return latex_display(["H"], self._fit.solution.coefficients, self._fit.terms)


def _gradients(fit: Fit) -> Gradients:
    return gradients_of(fit.terms, len(fit.variables.states))


def _read_pairs(
    x: Any, t: Any, x_dot: Any, u: Any, x_next: Any, weight: Any, fit: Fit | None, threads: int
) -> Recording:
    if x_dot is not None:
        raise ValueError("give x_dot or x_next, not both")
    if t is None:
        raise ValueError("t is missing: give the time step that leads from x to x_next")
    recording = read_recording(
        x, t, u, x_next, weight, target_name="x_next", known=fit.variables if fit else None, threads=threads
    )
    if any(segment.times is not None for segment in recording.segments):
        raise ValueError(
            "t must be the one step that leads from x to x_next, but holds uneven times: "
            "pass a list of tables with a step for each, or a trajectory without x_next"
        )
    return recording
