"""The factor of a Hamiltonian's one regression, from that of all the states' derivatives on a shared basis.

The regression stacks the rows of every component of the motion. Each component's terms are multiples of basis
terms, so its rows have the basis's factor with columns picked and scaled, and the data is not read again.
"""

import functools
import math

import numpy as np

from fastsindy._native import core
from fastsindy.reduce.factor import Factor, norms
from fastsindy.terms.gradients import Gradients
from fastsindy.types import Array, Indices

_LEAST_SPREAD = 0.25  # of a component's norm, or a steady drift would dwarf the shares of all other terms
_MOSTLY_NOISE = 0.7  # of a component's norm, left by the fit on the whole basis
_MANY_ENTRIES = 200_000
_LEAST_NOISE = 1e-7
_CHANCE = 2  # times what the basis explains of white noise on average


def row_scales(factor: Factor, gradients: Gradients) -> Array:
    """A multiplier for each component's rows that takes away its units: one over its spread.

    A component that is only noise, as the derivative of a conserved momentum is, would drown the small terms
    of the others at that weight. It weighs as much as their own noise instead.
    """
    targets = factor.targets
    spreads = np.hypot(norms(targets[1:]), factor.residual)  # the constant is the first basis term
    sizes = np.hypot(spreads, targets[0])
    spreads = np.maximum(spreads, _LEAST_SPREAD * sizes)
    moving = factor.residual < _MOSTLY_NOISE * sizes
    if moving.all():
        return np.asarray(1 / spreads)
    if not moving.any():
        moving = sizes > 0
    scales = np.where(moving, 1 / np.where(moving, spreads, 1), 0)
    noise = max((scales * factor.residual).max(), _LEAST_NOISE)
    lengths = norms(factor.theta)[gradients.places] * np.abs(gradients.multiples)
    elsewhere = norms(scales[:, None] * lengths)
    for c in np.flatnonzero(~moving):
        # Without a spread, its units come from the terms that it shares with the components that move.
        shared = (lengths[c] > 0) & (elsewhere > 0)
        limits = [np.median(elsewhere[shared] / lengths[c, shared])] if shared.any() else []
        limits += [noise / sizes[c]] if sizes[c] > 0 else []
        scales[c] = min(limits, default=1.0)
    return scales


@functools.lru_cache(maxsize=32)
def _columns(gradients: Gradients) -> tuple[Indices, Array]:
    """By term of H, with the target last, and by component: a column of the factor, and its multiple."""
    states = len(gradients.places)
    targets = len(gradients.basis) + np.arange(states)
    return np.vstack([gradients.places.T, targets]), np.vstack([gradients.multiples.T, np.ones(states)])


def stack(factor: Factor, gradients: Gradients, scales: Array) -> Factor:
    """One target on the terms of H. `factor` has the basis as its terms, and a target for each state."""
    states, terms = gradients.places.shape
    picks, multiples = _columns(gradients)
    multiples = multiples * scales
    if picks.size * factor.n_terms < _MANY_ENTRIES:
        rows = (factor.r.T[picks] * multiples[:, :, None]).reshape(terms + 1, -1).T
    else:
        rows = np.hstack([_compact(factor.r, *own).T for own in zip(picks.T, multiples.T, strict=True)]).T
    r, residual, error = core.factorize(rows, terms)
    return Factor(
        r,
        np.hypot(residual, math.hypot(*(scales * factor.residual).tolist())),
        error if factor.is_exact else norms((factor.error[picks] * multiples).T),  # by Cauchy–Schwarz
        states * factor.rows,
        states * factor.independent_rows,
        factor.noise and stack(factor.noise, gradients, scales),
        tuple([stack(part, gradients, scales) for part in factor.parts]),
    )


def _compact(r: Array, picks: Indices, multiples: Array) -> Array:
    """Rows equivalent to one component's, and no more of them than it has columns that are not zero."""
    used = np.flatnonzero(multiples)
    own = np.asfortranarray(r[:, picks[used]] * multiples[used])
    if len(used) < len(own):
        own = core.factorize(own, len(used))[0]
    rows = np.zeros((len(own), len(picks)), order="F")
    rows[:, used] = own
    return rows


def unconserved_share(factor: Factor, gradients: Gradients, stacked: Factor) -> float:
    """The share of the targets that is a smooth function of the state, but the motion of no candidate H."""
    free = float(norms(row_scales(factor, gradients) * factor.residual))
    bound = float(stacked.residual[0])
    spare_rows = factor.independent_rows - factor.n_terms
    by_chance = _CHANCE * free**2 * factor.n_terms / spare_rows if spare_rows > 0 else math.inf
    size = stacked.target_norms().item() or 1.0
    return math.sqrt(max(bound**2 - free**2 - by_chance, 0)) / size
