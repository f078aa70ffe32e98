"""STLSQ in NumPy, from the plain way to the best that we can write."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.linalg import lapack, solve_triangular
from suite.workloads import STEP, THRESHOLD, Workload

from fastsindy.types import Array, Mask


def term_count(work: Workload) -> int:
    states: int = work.x.shape[1]
    return math.comb(states + work.degree, states) + 2 * states * work.harmonics


def fill_terms(work: Workload, x: Array, out: Array) -> None:
    """Θᵀ. The monomials that start with a state are that state times a tail of the degree below."""
    n = x.shape[1]
    out[0], out[1 : n + 1] = 1, x.T
    end = n + 1
    for degree in range(1, work.degree):
        below = end
        for i in range(n):
            tail = math.comb(n - i + degree - 1, degree)
            np.multiply(out[1 + i], out[below - tail : below], out=out[end : end + tail])
            end += tail
    if work.harmonics:
        sines, cosines = (
            out[end : end + 2 * n * work.harmonics].reshape(-1, n, 2, len(x)).transpose(2, 0, 1, 3)
        )
        sines[0], cosines[0] = np.sin(out[1 : n + 1]), np.cos(out[1 : n + 1])
        for k in range(1, work.harmonics):
            np.add(sines[k - 1] * cosines[0], cosines[k - 1] * sines[0], out=sines[k])
            np.subtract(cosines[k - 1] * cosines[0], sines[k - 1] * sines[0], out=cosines[k])


def transposed_blocks(work: Workload, first: int, stop: int, size: int) -> Iterator[Array]:
    """[Θ | Ẋ]ᵀ for the rows [first, stop), in one buffer."""
    p, n = term_count(work), work.x.shape[1]
    storage = np.empty((p + n) * min(size, stop - first))
    for a in range(first, stop, size):
        b = min(a + size, stop)
        block = storage[: (p + n) * (b - a)].reshape(p + n, b - a)
        fill_terms(work, work.x[a:b], block)
        if work.x_dot is not None:
            block[p:] = work.x_dot[a:b].T
        else:
            margin = min(a, 2)
            slopes = np.gradient(work.x[a - margin : b + 1], STEP, axis=0, edge_order=2)
            block[p:] = slopes[margin : margin + b - a].T
        yield block


def over_threads(work: Workload, threads: int, reduce: Callable[[int, int], Array]) -> list[Array]:
    edges = [len(work.x) * i // threads for i in range(threads + 1)]
    if threads == 1:
        return [reduce(*edges)]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(reduce, edges[:-1], edges[1:]))


def threshold(solve: Callable[[Mask | slice, int | slice], Array]) -> Array:
    """STLSQ, given least squares for some terms and targets."""
    coefficients = solve(slice(None), slice(None)).T.copy()
    for j, xi in enumerate(coefficients):
        size = len(xi)
        while size > np.count_nonzero(large := np.abs(xi) >= THRESHOLD):
            size = int(large.sum())
            xi[~large], xi[large] = 0, solve(large, j)
    return coefficients


def plain(work: Workload) -> Array:
    """Stores Θ and calls lstsq."""
    (rows,) = transposed_blocks(work, 0, len(work.x), len(work.x))
    theta, y = np.hsplit(rows.T, [term_count(work)])
    return threshold(
        lambda terms, j: np.asarray(np.linalg.lstsq(theta[:, terms], y[:, j], rcond=None)[0], np.float64)
    )


def tuned(work: Workload, size: int, threads: int) -> Array:
    """Normal equations, summed in blocks. Fast, and silently wrong where Θ is ill-conditioned."""

    def products(first: int, stop: int) -> Array:
        return np.asarray(sum(block @ block.T for block in transposed_blocks(work, first, stop, size)))

    return from_products(np.asarray(sum(over_threads(work, threads, products))), term_count(work))


def from_products(total: Array, p: int) -> Array:
    """STLSQ on the normal equations of p terms, given the products of [Θ | Ẋ]."""
    gram, right = total[:p, :p], total[:p, p:]
    return threshold(lambda terms, j: np.asarray(np.linalg.solve(gram[terms][:, terms], right[terms, j])))


def lapack_qr(work: Workload, size: int, threads: int) -> Array:
    """LAPACK's triangular-pentagonal QR, a block at a time."""
    p = term_count(work)
    width = p + work.x.shape[1]

    def triangle(first: int, stop: int) -> Array:
        r = np.zeros((width, width)).T
        for block in transposed_blocks(work, first, stop, size):
            r, *_ = lapack.dtpqrt(0, min(width, 16), r, block.T, overwrite_a=1, overwrite_b=1)
        return r

    theta, y = np.hsplit(np.linalg.qr(np.concatenate(over_threads(work, threads, triangle)), "r")[:p], [p])

    def solve(terms: Mask | slice, j: int | slice) -> Array:
        orthogonal, upper = np.linalg.qr(theta[:, terms])
        return np.asarray(solve_triangular(upper, orthogonal.T @ y[:, j]), np.float64)

    return threshold(solve)
