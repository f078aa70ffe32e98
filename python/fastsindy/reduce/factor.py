"""The factor: all that least squares needs from any number of rows."""

from dataclasses import dataclass

import numpy as np

from fastsindy.types import Array


@dataclass(slots=True)
class Factor:
    """The triangular factor of [Θ | Y], for p terms and k targets. Never changed once made.

    ‖Θξ − y_j‖² = ‖r[:, :p] ξ − r[:, p + j]‖² + residual[j]² for every ξ.
    """

    r: Array  # (p, p + k), upper triangular, in Fortran order and in the data's units
    residual: Array  # (k,)
    error: Array  # (p + k,): inner products are within error[i]·error[j]; zero when made by reflections
    rows: int
    independent_rows: float  # fewer than `rows` where rows overlap, as weak-form windows do
    noise: "Factor | None" = None  # the factor of the same rows' noise alone, where it can be estimated
    parts: "tuple[Factor, ...]" = ()  # of consecutive stretches, each with its noise; they merge to this

    @property
    def n_terms(self) -> int:
        return int(self.r.shape[0])

    @property
    def n_targets(self) -> int:
        return len(self.residual)

    @property
    def theta(self) -> Array:
        return self.r[:, : len(self.r)]

    @property
    def targets(self) -> Array:
        return self.r[:, len(self.r) :]

    @property
    def is_exact(self) -> bool:
        """Whether the factor is as good as QR of the rows, so that results from it need no proof."""
        return not self.error.any()

    def target_norms(self) -> Array:
        """‖y_j‖ for each target."""
        return np.hypot(norms(self.targets), self.residual)

    def misfits(self, coefficients: Array) -> Array:
        """‖Θξ_j − y_j‖ for each target, from (targets, terms) coefficients."""
        return np.hypot(norms(self.theta @ coefficients.T - self.targets), self.residual)


def norms(columns: Array) -> Array:
    """Of each column, without squaring its entries, which may overflow."""
    lengths: Array = np.hypot.reduce(columns, axis=0, initial=0.0)
    return lengths
