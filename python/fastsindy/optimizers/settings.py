"""Checks on the kinds of setting that optimizers share."""

import sys

import numpy as np

from fastsindy.optimizers.problem import Problem
from fastsindy.parameters import real_number, whole_number
from fastsindy.types import Array


def flag(value: object, name: str) -> bool:
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    raise ValueError(f"{name} must be True or False, but is {value!r}")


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
