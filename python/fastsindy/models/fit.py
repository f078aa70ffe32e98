"""Everything that a fitted model knows."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fastsindy.formulations.base import Formulation
from fastsindy.optimizers.base import Optimizer
from fastsindy.optimizers.problem import Solution
from fastsindy.reduce.factor import Factor
from fastsindy.refine.refinement import Refinement
from fastsindy.simulate.dynamics import Dynamics
from fastsindy.terms.term_set import TermSet


class Variables(NamedTuple):
    """The names of what the terms are functions of."""

    states: tuple[str, ...]
    inputs: tuple[str, ...]
    order: int

    @property
    def names(self) -> tuple[str, ...]:
        """The states, their velocities in a second-order model, and the inputs."""
        if self.order == 1:
            return self.states + self.inputs
        return self.states + tuple(f"{state}_t" for state in self.states) + self.inputs


class Tally(NamedTuple):
    """How much data a model has seen."""

    snapshots: int
    omitted: int  # for holding NaN, or for lying in a piece too short to use
    batches: int
    chosen_on: int = 1  # the batch that the way to derivatives was chosen on


@dataclass(slots=True)
class Fit:
    """Never changed once a model holds it. A model swaps it whole, so a failed call leaves no trace."""

    variables: Variables
    terms: TermSet  # the candidates, which the coefficients go with
    formulation: Formulation
    targets_given: bool  # whether the data came with x_dot or x_next
    step: float | None  # of the data, if it was given as one number
    tally: Tally
    factor: Factor
    optimizer: Optimizer
    constraints: tuple[Any, ...]
    solution: Solution | None = None  # None while a stream has not yet settled it
    unsettled: str = ""  # then, why
    refinement: Refinement | None = None  # if the coefficients were then refitted to trajectories
    native: Dynamics | None = field(default=None, init=False, repr=False, compare=False)  # made on first use
