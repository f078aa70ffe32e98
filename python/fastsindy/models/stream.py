"""What a fit that goes on batch by batch must see to, since earlier data cannot be read again."""

from collections.abc import Sequence
from dataclasses import replace

from fastsindy.formulations.base import Formulation
from fastsindy.models.fit import Fit
from fastsindy.reduce.factor import Factor, norms
from fastsindy.reduce.merge import join

_HEADROOM = 2.0  # of the error, and so 4 times the bound on the coefficients
# Of a column's norm. Its square is below what QR's own rounding does to any term that is not dependent.
_NEGLIGIBLE_ERROR = 1e-14
_SNAPSHOTS_TO_CHOOSE_ON = 256
_OUTWEIGHS = 8
_SNAPSHOTS_PER_TERM = 50  # below which terms may be dependent only for want of data


def extended(earlier: Factor, new: Factor, forgetting: float, n_parts: int) -> Factor:
    """The factor of a stream after one more batch."""
    factor = join([earlier, new], n_parts, [forgetting, 1.0])
    if forgetting < 1 and new.is_exact and not factor.is_exact:
        # Forgotten batches take their error along, but it would never quite reach 0.
        factor.error *= (factor.error > _NEGLIGIBLE_ERROR * norms(factor.r)).any()
    return factor


def with_headroom(factor: Factor) -> Factor:
    """For proving that a batch may take the fast way with room to spare for what later batches will ask."""
    return replace(factor, error=_HEADROOM * factor.error)


def should_choose_again(earlier: Fit, snapshots: int) -> bool:
    """Whether the choices so far rest on too little data, beside a batch of this size, to be kept."""
    seen = earlier.tally.snapshots
    return seen < _SNAPSHOTS_TO_CHOOSE_ON and snapshots >= _OUTWEIGHS * seen


def can_share_a_factor(one: Formulation, other: Formulation) -> bool:
    """Windows of different widths, or windows and snapshots, give rows whose errors differ greatly."""
    return (one.pointwise and other.pointwise) or one is other or one.describe() == other.describe()


def newly_dependent(fit: Fit, earlier: Fit | None) -> Sequence[int]:
    """The dependent terms, if the stream is no longer short and the user has not yet heard of all of them."""
    dependent = _dependent_for_good(fit)
    return () if earlier and set(dependent) <= set(_dependent_for_good(earlier)) else dependent


def _dependent_for_good(fit: Fit) -> Sequence[int]:
    is_short = fit.tally.snapshots < _SNAPSHOTS_PER_TERM * len(fit.terms)
    return () if is_short or fit.solution is None else fit.solution.dependent
