"""Problems for optimizers, made by LAPACK from a stored Θ, and independent answers to them."""

import numpy as np

import fastsindy as fs
from fastsindy.formulations.base import TargetQuality
from fastsindy.optimizers.problem import Problem
from fastsindy.reduce.factor import Factor

MOMENT_ERROR = np.sqrt(16 * np.finfo(float).eps)


def every_optimizer():
    return [
        fs.STLSQ(),
        fs.AutoSelect(),
        fs.SR3(),
        fs.SSR(),
        fs.FROLS(),
        fs.Ensemble(fs.STLSQ(), 20, random_state=0),
    ]


def lapack_factor(theta, y, *, coarse=0.0):
    """The factor by QR. With `coarse`, it claims that error, relative to each column's norm."""
    both = np.column_stack([theta, y])
    p = theta.shape[1]
    r = np.linalg.qr(np.vstack([both, np.zeros((both.shape[1],) * 2)]), mode="r")
    norms = np.hypot.reduce(both, axis=0)
    residual = np.hypot.reduce(r[p:, p:], axis=0)
    return Factor(np.asfortranarray(r[:p]), residual, coarse * norms, len(theta), len(theta))


def problem_on(factor, constraints=(), threads=1):
    """Terms are named t0, t1, ... and equations y0, y1, ..."""
    terms = [f"t{i}" for i in range(factor.n_terms)]
    equations = [f"y{j}" for j in range(factor.n_targets)]
    return Problem(
        factor, terms, equations, [1] * len(terms), terms.index, constraints, TargetQuality(), threads
    )


def problem_of(theta, y, constraints=(), *, coarse=0.0, threads=1, parts=0):
    factor = lapack_factor(theta, y, coarse=coarse)
    if parts:
        factor.parts = tuple(map(lapack_factor, np.array_split(theta, parts), np.array_split(y, parts)))
    return problem_on(factor, constraints, threads)


def sparse_system(seed, rows=200, terms=12, targets=2, noise=0.01):
    """Θ with correlated columns, noisy targets, and the true coefficients, a third of them not 0."""
    rng = np.random.default_rng(seed)
    theta = rng.normal(size=(rows, terms)) + 0.5 * rng.normal(size=(rows, 1))
    truth = rng.uniform(0.5, 2, (targets, terms)) * rng.choice([-1, 0, 0, 0, 0, 1], (targets, terms))
    truth[:, 0] = 1.0
    return theta, theta @ truth.T + noise * rng.normal(size=(rows, targets)), truth


def numpy_stlsq(theta, y, threshold, alpha=0.0, max_iter=None):
    p = theta.shape[1]
    a = np.vstack([theta, np.sqrt(alpha) * np.eye(p)])
    result = np.zeros((y.shape[1], p))
    for xi, target, cut in zip(result, y.T, np.broadcast_to(threshold, result.shape), strict=True):
        support = np.ones(p, bool)
        for _ in range(p + 1 if max_iter is None else max_iter + 1):
            q, r = np.linalg.qr(a[:, support])
            xi[:] = 0
            xi[support] = np.linalg.solve(r, q[: len(target)].T @ target)
            if (np.abs(xi) >= cut)[support].all():
                break
            support &= np.abs(xi) >= cut
    return result
