"""Bagging, by a block bootstrap over the factors of consecutive stretches of the data."""

import copy
import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fastsindy._native import core
from fastsindy.constraints.resolved import ResolvedConstraints
from fastsindy.optimizers.base import ExactOptimizer, Optimizer
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.parameters import real_number, whole_number
from fastsindy.reduce.factor import Factor
from fastsindy.reduce.merge import merge_each
from fastsindy.types import Array, Mask

if TYPE_CHECKING:
    from typing_extensions import Self

_BLOCKS = 50  # enough for the spread of an interval to be good to a tenth, and few enough for long blocks
_FEWEST_BLOCKS = 8
_PARTS_BYTES = 2**30  # of the blocks' factors, beyond which there are fewer blocks
_MOST_MODELS = 100_000
_BATCH_BYTES = 2**25  # of the members' factors that exist at once
_LEAST_THREADED_ENTRIES = 2500


class Ensemble(ExactOptimizer):
    """Runs an optimizer on resampled blocks of the data, and keeps the terms that most members choose.

    Their coefficients are the optimizer's own, on all the data.

    Args:
        optimizer: Any other optimizer. It is never changed.
        n_models: The number of members.
        random_state: A seed or a NumPy generator, which is copied; None draws afresh at every fit.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        n_models: int = 100,
        random_state: "int | np.random.Generator | np.random.RandomState | None" = None,
    ) -> None:
        self.optimizer = optimizer
        self.n_models = n_models
        self.random_state = random_state

    def n_parts(self, n_terms: int) -> int:
        return min(max(_PARTS_BYTES // (8 * n_terms**2), _FEWEST_BLOCKS), _BLOCKS)

    @property
    def reads_quality(self) -> bool:
        return isinstance(self.optimizer, Optimizer) and self.optimizer.reads_quality

    def solve(self, problem: Problem) -> Solution:
        if not isinstance(self.optimizer, Optimizer) or isinstance(self.optimizer, Ensemble):
            raise ValueError(
                f"optimizer must be another fastsindy optimizer, such as STLSQ(), not {self.optimizer!r}"
            )
        whole = self.optimizer.solve(problem)
        members = self._members(problem)
        whole.members = np.stack([member.coefficients for member in members])
        # A member whose sample is too small to tell the terms apart has no say.
        voters = whole.members[[len(member.dependent) <= len(whole.dependent) for member in members]]
        if 2 * len(voters) < len(members):
            return whole
        elected = np.mean(voters != 0, axis=0) >= 0.5
        final = self.optimizer.solve(problem.under(_keeping_only(elected, problem.constraint_arrays())))
        return replace(whole, coefficients=final.coefficients)

    def _frozen(self) -> "Self":
        twin = super()._frozen()
        if isinstance(self.optimizer, Optimizer):
            twin.optimizer = self.optimizer._frozen()
        return twin

    def _members(self, problem: Problem) -> list[Solution]:
        parts = problem.factor.parts
        if len(parts) < 2:
            raise ValueError(
                "Ensemble resamples stretches of the data, and this fit has kept fewer than two: "
                "fit from the data with the Ensemble as the optimizer, on more than 1 sample"
            )
        n_models = whole_number(self.n_models, "n_models", 1, _MOST_MODELS)
        counts = self._generator().multinomial(len(parts), np.full(len(parts), 1 / len(parts)), n_models)

        batches = np.array_split(
            counts.astype(float), math.ceil(n_models * problem.factor.r.nbytes / _BATCH_BYTES)
        )
        return [
            member
            for batch in batches
            for member in self._solve_each(problem, merge_each(parts, batch, problem.threads))
        ]

    def _solve_each(self, problem: Problem, factors: list[Factor]) -> list[Solution]:
        def member(i: int) -> Solution:
            return self.optimizer.solve(replace(problem, factor=factors[i], threads=1))

        # A small member is solved in less time than it takes to hand the GIL to another thread.
        size = problem.factor.r.size
        threads = problem.threads if size >= _LEAST_THREADED_ENTRIES else 1
        return core.parallel_map(member, len(factors), len(factors) * size * problem.factor.n_terms, threads)

    def _generator(self) -> "np.random.Generator":
        state = copy.deepcopy(self.random_state)
        if isinstance(state, np.random.RandomState):
            return np.random.default_rng(state.randint(2**31, size=4))
        if state is None or isinstance(state, np.random.Generator):
            return np.random.default_rng(state)
        return np.random.default_rng(whole_number(state, "random_state", 0))


def inclusion_probabilities(solution: Solution) -> Array:
    """The share of members that use each term, as (targets, terms)."""
    return np.asarray(np.mean(_members_of(solution) != 0, axis=0))


def coefficient_intervals(solution: Solution, level: float) -> Array:
    """The low and high ends of percentile intervals, as (2, targets, terms)."""
    if real_number(level, "level", positive=True) >= 1:
        raise ValueError(f"level is a share below 1, such as 0.95, but is {level!r}")
    # Weibull's positions leave the stated share outside on average, however few the members are.
    return np.quantile(_members_of(solution), [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")


def _members_of(solution: Solution) -> Array:
    if solution.members is None:
        raise ValueError("this needs a model that was fitted with optimizer=Ensemble(...)")
    return solution.members


def _keeping_only(elected: Mask, given: ResolvedConstraints) -> ResolvedConstraints:
    """The given constraints, with the elected terms kept and only those others that they may need."""
    allowed = elected | given.kept | given.tied
    low, high = (np.where(allowed, bound, 0.0) for bound in (given.low, given.high))
    return replace(given, low=low, high=high, kept=given.kept | elected)
