"""Prints how many times faster a Hamiltonian fit is than tuned NumPy: 4 coordinates, degree 4, 69 terms.

Both NumPy fits sum normal equations in blocks, at their best block size and split of the cores. One forms the
stacked gradients, less the columns that are zero. The other borrows fastsindy's shared basis.
"""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from timing import best_blocked_time, best_time

import fastsindy as fs
from fastsindy.types import Array

STATES, DEGREE, SNAPSHOTS, THRESHOLD = 4, 4, 1_000_000, 0.05
TERMS = [f for d in range(DEGREE + 1) for f in itertools.combinations_with_replacement(range(STATES), d)]
BASIS = [factors for factors in TERMS if len(factors) < DEGREE]
PARENTS = [BASIS.index(factors[:-1]) for factors in BASIS]
PARTNERS = np.roll(np.arange(STATES), STATES // 2).tolist()
# In the motion of a state, basis term b is the gradient of the term b × partner, up to a multiple.
COLUMNS = np.array([[TERMS.index(tuple(sorted((*b, i)))) - 1 for b in BASIS] for i in PARTNERS])
MULTIPLES = np.array([[(b.count(i) + 1.0) * (1 if 2 * i >= STATES else -1) for b in BASIS] for i in PARTNERS])


def fill_basis(z: Array, out: Array) -> None:
    out[0], out[1 : STATES + 1] = 1, z.T
    for k in range(STATES + 1, len(BASIS)):
        np.multiply(out[PARENTS[k]], out[1 + BASIS[k][-1]], out=out[k])


def stacked_gradients(z: Array, z_dot: Array, size: int) -> Array:
    """For each component, the inner products of its gradients and its target."""
    basis, block = np.empty((len(BASIS), size)), np.empty((len(BASIS) + 1, size))
    products = np.zeros((STATES, len(block), len(block)))
    for first in range(0, len(z), size):
        rows = min(size, len(z) - first)
        fill_basis(z[first : first + rows], basis[:, :rows])
        for c in range(STATES):
            np.multiply(basis[:, :rows], MULTIPLES[c, :, None], out=block[:-1, :rows])
            block[-1, :rows] = z_dot[first : first + rows, c]
            products[c] += block[:, :rows] @ block[:, :rows].T
    return products


def shared_basis(z: Array, z_dot: Array, size: int) -> Array:
    """The same from one product of the basis and all the targets."""
    block = np.empty((len(BASIS) + STATES, size))
    shared = np.zeros((len(block), len(block)))
    for first in range(0, len(z), size):
        part = block[:, : min(size, len(z) - first)]
        fill_basis(z[first : first + size], part)
        part[len(BASIS) :] = z_dot[first : first + size].T
        shared += part @ part.T
    picks = [[*range(len(BASIS)), len(BASIS) + c] for c in range(STATES)]
    multiples = np.column_stack([MULTIPLES, np.ones(STATES)])
    return np.array([shared[np.ix_(p, p)] * np.outer(m, m) for p, m in zip(picks, multiples, strict=True)])


def numpy_fit(reduce: Callable[..., Array], z: Array, z_dot: Array, size: int, threads: int) -> Array:
    with ThreadPoolExecutor(threads) as pool:
        shares = pool.map(
            partial(reduce, size=size), np.array_split(z, threads), np.array_split(z_dot, threads)
        )
        products = np.sum(list(shares), axis=0)
    gram, right = np.zeros((len(TERMS) - 1,) * 2), np.zeros(len(TERMS) - 1)
    for columns, own in zip(COLUMNS, products, strict=True):
        gram[np.ix_(columns, columns)] += own[:-1, :-1] / own[-1, -1]
        right[columns] += own[:-1, -1] / own[-1, -1]
    xi, kept = np.linalg.solve(gram, right), np.ones(len(right), bool)
    while (kept != (large := np.abs(xi) >= THRESHOLD)).any():
        kept, xi[~large], xi[large] = large, 0, np.linalg.solve(gram[np.ix_(large, large)], right[large])
    return np.asarray(xi, float)


def main() -> None:
    z = np.random.default_rng(0).uniform(-0.5, 0.5, (SNAPSHOTS, STATES))
    x, y, px, py = z.T
    z_dot = np.column_stack([px, py, -x - 2 * x * y, -y - x**2 + y**2])  # Hénon–Heiles

    def fit(optimizer: fs.STLSQ | None) -> Array:
        return fs.HamiltonianSINDy(fs.PolynomialLibrary(DEGREE), optimizer).fit(z, x_dot=z_dot).coefficients()

    ours = best_time(partial(fit, fs.STLSQ(THRESHOLD)))
    print(f"{'fastsindy, STLSQ':28}{1e3 * ours:8.1f} ms")
    print(f"{'fastsindy, AutoSelect':28}{1e3 * best_time(partial(fit, None)):8.1f} ms")
    for reduce in (stacked_gradients, shared_basis):
        np.testing.assert_allclose(numpy_fit(reduce, z, z_dot, 4096, 1), fit(fs.STLSQ(THRESHOLD)), rtol=1e-9)
        theirs = best_blocked_time(partial(numpy_fit, reduce, z, z_dot))
        print(
            f"{'NumPy, ' + reduce.__name__.replace('_', ' '):28}{1e3 * theirs:8.1f} ms{theirs / ours:7.1f}×"
        )


if __name__ == "__main__":
    main()
