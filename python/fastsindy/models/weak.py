"""Differential equations from noisy snapshots, without differentiating them."""

from collections.abc import Sequence
from typing import Any

from fastsindy.data.segment import Segment
from fastsindy.derivatives.probe import Probe
from fastsindy.formulations.base import Formulation
from fastsindy.formulations.choice import choose_windows
from fastsindy.models.continuous import ContinuousModel
from fastsindy.optimizers.base import Optimizer
from fastsindy.terms.library import Library


class WeakSINDy(ContinuousModel):
    """Fits the equations of `SINDy` in integral form, over overlapping windows of the data.

    `half_width` is the samples on each side of a window's centre; by default it is chosen from the data. The
    other arguments are as for `SINDy`.
    """

    def __init__(
        self,
        feature_library: Library | None = None,
        optimizer: Optimizer | None = None,
        *,
        order: int = 1,
        half_width: int | None = None,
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
        self.order = order
        self.half_width = half_width

    def _choose(
        self, segments: Sequence[Segment], optimizer: Optimizer | None, terms: int, threads: int
    ) -> Formulation:
        if segments[0].target is not None:
            raise ValueError(
                "WeakSINDy takes no x_dot, since it needs no derivatives: to fit them, use SINDy"
            )
        return choose_windows(Probe.of(segments, self._order()), segments, terms, self.half_width)
