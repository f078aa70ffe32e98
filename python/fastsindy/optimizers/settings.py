"""Checks on the kinds of setting that optimizers share."""

import sys

import numpy as np

from fastsindy._native import core
from fastsindy.errors import CoarseFactorError
from fastsindy.optimizers.problem import Problem
from fastsindy.parameters import real_number, whole_number
from fastsindy.reduce.factor import norms
from fastsindy.types import Array


def most_rounds(max_iter: object, least: int) -> int:
    """`max_iter` as a number, with None for no limit."""
    return sys.maxsize if max_iter is None else min(whole_number(max_iter, "max_iter", least), sys.maxsize)


def per_coefficient(value: object, name: str, problem: Problem) -> float | Array:
    """A number that is not negative, or an array of them shaped like the coefficients."""
    if type(value) is float or np.isscalar(value) or value is None:
        return real_number(value, name)
    shape = problem.factor.n_targets, problem.factor.n_terms
    values = np.asarray(value)
    if values.dtype.kind not in "fiu" or not (values >= 0).all():
        raise ValueError(f"{name} must hold numbers of at least 0, but is {value!r}")
    try:
        return np.broadcast_to(values.astype(float), shape)
    except ValueError:
        raise ValueError(
            f"{name} has shape {values.shape}, which does not broadcast against the coefficients' "
            f"(equations, terms) = {shape}"
        ) from None


def term_penalty(kappa: object, problem: Problem, normalized: bool) -> float | None:
    """`kappa` times the condition number of the independent terms."""
    if kappa is None:
        return None
    weight = real_number(kappa, "kappa")
    if not problem.factor.is_exact:
        raise CoarseFactorError("the condition number that kappa multiplies")
    _, dependent, _ = core.stlsq(problem, 0.0, False, 0.0, False, 0, False)
    terms = np.delete(problem.factor.theta, dependent, axis=1)
    if terms.size == 0:
        return weight
    return weight * float(np.linalg.cond(terms / norms(terms) if normalized else terms))
