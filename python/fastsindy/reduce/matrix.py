"""The rows of a ready-made Θ."""

import functools

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.formulations.pointwise import GivenTargets
from fastsindy.reduce.reduce import Reduction
from fastsindy.terms.compiler import compile_program
from fastsindy.terms.graph import variable
from fastsindy.types import Floats


def reduction_of_matrix(theta: Floats, y: Floats, weight: Floats | None, threads: int) -> Reduction:
    """For `reduce_and_solve`. `theta` and `y` are 2-D, and all three are read in place."""
    rows, terms = theta.shape
    segment = Segment(theta, None, None, y, weight, None, 0.0, 1.0, 0, rows, 0, rows, 0, 0)
    return Reduction(GivenTargets(), _identity(terms), [segment], threads)


@functools.lru_cache(maxsize=8)
def _identity(terms: int) -> core.Program:
    return compile_program([variable(index) for index in range(terms)], terms + 1)
