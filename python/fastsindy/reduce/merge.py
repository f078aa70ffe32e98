"""Joining factors: the one operation behind streams, files, clusters and bootstrap samples."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fastsindy._native import core
from fastsindy.reduce.factor import Factor
from fastsindy.types import Array


def merge(factors: Sequence[Factor], weights: Sequence[float] | None = None) -> Factor:
    """The factor of all the rows, without parts. A weight multiplies a factor's squared residuals."""
    shares = np.ones(len(factors)) if weights is None else np.asarray(weights, np.float64)
    return merge_each(factors, shares[None], 1)[0]


def merge_each(factors: Sequence[Factor], weights: Array, threads: int) -> list[Factor]:
    """One such merge for each row of `weights`, in parallel."""
    arrays = core.merge([(f.r, f.residual, f.error) for f in factors], weights, threads)
    rows = ((weights > 0) @ np.array([f.rows for f in factors], np.int64)).tolist()
    independent_rows = (weights @ [f.independent_rows for f in factors]).tolist()
    merged = [Factor(*own, rows[i], independent_rows[i]) for i, own in enumerate(arrays)]
    if noisy := {i: f.noise for i, f in enumerate(factors) if f.noise is not None}:
        noises = merge_each(list(noisy.values()), weights[:, list(noisy)], threads)
        for factor, noise in zip(merged, noises, strict=True):
            factor.noise = noise
    return merged


def join(factors: Sequence[Factor], n_parts: int, weights: Sequence[float] | None = None) -> Factor:
    """The same for consecutive stretches of data, keeping from `n_parts` to twice as many parts."""
    if len(factors) == 1 and weights is None:
        return factors[0]
    joined = merge(factors, weights)
    if n_parts:
        joined.parts = _join_parts(factors, n_parts, weights or [1.0] * len(factors))
    return joined


def _join_parts(factors: Sequence[Factor], n_parts: int, weights: Sequence[float]) -> tuple[Factor, ...]:
    parts = [
        part if weight == 1 else merge([part], [weight])
        for factor, weight in zip(factors, weights, strict=True)
        for part in factor.parts or (factor,)
    ]
    edges, rows = list(range(len(parts) + 1)), [part.independent_rows for part in parts]
    while len(rows) > 2 * n_parts:  # the two neighbours with the least data, after forgetting, become one
        least = int(np.add(rows[:-1], rows[1:]).argmin())
        rows[least : least + 2] = [rows[least] + rows[least + 1]]
        del edges[least + 1]
    return tuple(
        parts[first] if stop == first + 1 else merge(parts[first:stop]) for first, stop in pairwise(edges)
    )
