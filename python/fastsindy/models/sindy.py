"""Differential equations from snapshots."""

from collections.abc import Sequence
from typing import Any

from fastsindy.data.segment import Segment
from fastsindy.derivatives.base import Derivative
from fastsindy.formulations.base import Formulation
from fastsindy.formulations.choice import choose_formulation
from fastsindy.models.continuous import ContinuousModel
from fastsindy.optimizers.base import Optimizer
from fastsindy.terms.library import Library


class SINDy(ContinuousModel):
    """Fits x' = Θ(x, u, t) Ξ with a sparse Ξ; `order=2` fits x'' and needs no velocities.

    `feature_library` defaults to `PolynomialLibrary(2)`, and `optimizer` to `AutoSelect()`. The default
    `differentiation_method` follows from the noise and the sampling rate. `nan_policy="omit"` leaves out rows
    that hold NaN. `n_jobs` caps the threads. `reduction="householder"` never takes the fast way to the
    factor, so that `reselect` can serve any optimizer.
    """

    def __init__(
        self,
        feature_library: Library | None = None,
        optimizer: Optimizer | None = None,
        *,
        differentiation_method: Derivative | None = None,
        order: int = 1,
        constraints: Sequence[Any] = (),
        nan_policy: str = "raise",
        n_jobs: int | None = None,
        reduction: str = "auto",
    ) -> None:
        super().__init__(
            feature_library,
            optimizer,
            constraints=constraints,
            nan_policy=nan_policy,
            n_jobs=n_jobs,
            reduction=reduction,
        )
        self.differentiation_method = differentiation_method
        self.order = order

    def _choose(
        self, segments: Sequence[Segment], optimizer: Optimizer | None, terms: int, threads: int
    ) -> Formulation:
        method = self.differentiation_method
        if method is not None and not isinstance(method, Derivative):
            raise TypeError(
                "differentiation_method must be a fastsindy method such as FiniteDifference(), "
                f"not {method!r}"
            )
        rate = optimizer is not None and optimizer.reads_quality
        return choose_formulation(segments, method, self._order(), terms, threads, rate=rate)
