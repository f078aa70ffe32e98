"""The factor of a Hamiltonian's one regression, from that of all the states' derivatives on a shared basis.

The regression stacks the rows of every component of the motion. Each component's terms are multiples of basis
terms, so its rows have the basis's factor with columns picked and scaled, and the data is not read again.
"""

import numpy as np

from fastsindy._native import core
from fastsindy.reduce.factor import Factor, norms
from fastsindy.terms.gradients import Gradients
from fastsindy.types import Array

_LEAST_SPREAD = 1e-3  # of a component's norm, for a steady drift
_MOSTLY_NOISE = 0.7  # of a component's norm, left by the fit on the whole basis
_LEAST_NOISE = 1e-7


def row_scales(factor: Factor, gradients: Gradients) -> Array:
    """A multiplier for each component's rows that takes away its units: one over its spread.

    A component that is only noise, as the derivative of a conserved momentum is, would drown the small terms
    of the others at that weight. It weighs as much as their own noise instead.
    """
    targets = factor.r[:, factor.n_terms :]
    spreads = np.hypot(norms(targets[1:]), factor.residual)  # the constant is the first basis term
    sizes = np.hypot(spreads, targets[0])
    spreads = np.maximum(spreads, _LEAST_SPREAD * sizes)
    moving = (factor.residual <= _MOSTLY_NOISE * sizes) & (sizes > 0)
    if moving.all():
        return 1 / spreads  # type: ignore[no-any-return]
    if not moving.any():
        moving = sizes > 0
    scales = np.where(moving, 1 / np.where(moving, spreads, 1), 0)
    noise = max((scales * factor.residual).max(), _LEAST_NOISE)
    lengths = norms(factor.r[:, : factor.n_terms])[gradients.places] * np.abs(gradients.multiples)
    elsewhere = norms(scales[:, None] * lengths)
    for c in np.flatnonzero(~moving):
        # Without a spread, its units come from the terms that it shares with the components that move.
        shared = (lengths[c] > 0) & (elsewhere > 0)
        limits = [np.median(elsewhere[shared] / lengths[c, shared])] if shared.any() else []
        limits += [noise / sizes[c]] if sizes[c] > 0 else []
        scales[c] = min(limits, default=1.0)
    return scales


def stack(factor: Factor, gradients: Gradients, scales: Array) -> Factor:
    """One target on the terms of H. `factor` has the basis as its terms, and a target for each state."""
    (states, terms), size = gradients.places.shape, factor.n_terms
    picks = np.column_stack([gradients.places, np.arange(size, size + states)]).T
    multiples = (np.column_stack([gradients.multiples, np.ones(states)]) * scales[:, None]).T
    columns = factor.r.T[picks]
    columns *= multiples[:, :, None]
    r, residual, _ = core.factorize(columns.reshape(terms + 1, -1).T, terms)
    return Factor(
        r,
        np.hypot(residual, norms(scales * factor.residual)),
        norms((factor.error[picks] * multiples).T),  # errors add like this by Cauchy–Schwarz
        states * factor.rows,
        states * factor.independent_rows,
        factor.noise and stack(factor.noise, gradients, scales),
        tuple([stack(part, gradients, scales) for part in factor.parts]),
    )
