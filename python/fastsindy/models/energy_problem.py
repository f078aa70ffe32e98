"""The regression for H, as an optimizer sees it."""

import math
from collections.abc import Sequence
from typing import Any

from fastsindy.formulations.base import TargetQuality
from fastsindy.optimizers.problem import Problem
from fastsindy.reduce.factor import Factor
from fastsindy.reduce.stacking import row_scales, stack
from fastsindy.terms.gradients import Gradients


def energy_problem(
    factor: Factor, gradients: Gradients, quality: TargetQuality, constraints: Sequence[Any], threads: int
) -> Problem:
    """`factor` and `quality` are those of the states' derivatives on the basis of the gradients."""
    terms, states = gradients.terms, factor.n_targets
    truncation = (math.hypot(*quality.truncation) / math.sqrt(states),) if quality.truncation else ()
    smooth: tuple[bool, ...] = ()
    if any(quality.smooth):  # a component that stands still is neither smooth nor rough
        smooth = (all(own or not factor.targets[:, c].any() for c, own in enumerate(quality.smooth)),)
    stacked = stack(factor, gradients, row_scales(factor, gradients))
    quality = TargetQuality(truncation, smooth)
    return Problem(stacked, terms.names, ("H",), terms.complexity, terms.find, constraints, quality, threads)
