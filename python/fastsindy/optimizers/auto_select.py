"""Selection without a threshold."""

from typing import NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.optimizers.base import Optimizer
from fastsindy.optimizers.exchange import with_exchanges
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.reduce.factor import norms
from fastsindy.types import Array


class AutoSelect(Optimizer):
    """Keeps the terms that lower the residual by more than their price, which rises with complexity.

    It has nothing to tune, and rescaling the data changes no choice. Pure noise gives the empty model.
    """

    @property
    def reads_quality(self) -> bool:
        return True

    def solve(self, problem: Problem) -> Solution:
        return with_exchanges(_search, problem)


def _search(problem: Problem) -> Solution:
    return Solution(*core.auto_select(problem))


class Candidate(NamedTuple):
    """One model of one equation."""

    terms: tuple[str, ...]
    coefficients: Array  # of those terms
    error: float  # the residual's norm as a share of the target's


def selection_path(problem: Problem) -> dict[str, list[Candidate]]:
    """For each equation, the best model found of each size, to a few terms more than `AutoSelect` keeps."""
    factor = problem.factor
    sizes = factor.target_norms()
    path = {}
    for j, (name, models) in enumerate(
        zip(problem.equation_names, core.selection_path(problem), strict=True)
    ):
        left = norms(factor.theta @ models - factor.targets[:, j, None])
        errors = np.hypot(left, factor.residual[j]) / (sizes[j] or 1.0)
        path[name] = [
            Candidate(
                tuple(problem.term_names[i] for i in np.flatnonzero(model).tolist()),
                model[model != 0],
                float(error),
            )
            for model, error in zip(models.T, errors, strict=True)
        ]
    return path
