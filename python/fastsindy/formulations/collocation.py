"""The nodes and weights of collocation on [0, 1], where a polynomial stands in for the path over one step."""

import functools

import numpy as np

from fastsindy.types import Array

_GAUSS_STAGES = 6  # as in the core


@functools.cache
def lobatto_rule(count: int) -> tuple[Array, Array, Array]:
    """The nodes, weights and bends of the core's PathRule. Three nodes make Simpson's rule."""
    from numpy.polynomial import Legendre

    inner = np.sort(np.array(Legendre.basis(count - 1).deriv().roots(), float))
    nodes = np.concatenate([[0], (1 + (inner - inner[::-1]) / 2) / 2, [1]])
    integrals, _ = _interpolation(nodes, nodes)
    return nodes, integrals[-1], integrals - np.outer(nodes, integrals[-1])


@functools.cache
def gauss_rule() -> tuple[Array, Array, Array, Array]:
    """The nodes, weights, shares and values of the core's GaussRule."""
    from numpy.polynomial.legendre import leggauss

    stages = (1 + leggauss(_GAUSS_STAGES)[0]) / 2
    points = np.append(stages, [0, 1])
    integrals, values = _interpolation(stages, points)
    shares = integrals / integrals[-1]
    below = np.tril(shares[:-2], -1)  # these lie near 1, so that 1 minus each is exact
    shares[:-2] = below + np.triu(1 - below.T, 1) + np.eye(_GAUSS_STAGES) / 2
    shares[-2] = 0
    return points, integrals[-1], shares, values


def _interpolation(nodes: Array, points: Array) -> tuple[Array, Array]:
    """From values at the nodes to their polynomial's integral from 0 to each point, and its value there."""
    from numpy.polynomial.legendre import legint, legval, legvander

    cardinal = np.linalg.inv(legvander(2 * nodes - 1, len(nodes) - 1))
    integrals, values = (
        np.array(legval(2 * points - 1, series), float).T
        for series in (legint(cardinal, lbnd=-1, scl=0.5), cardinal)
    )
    return integrals, values
