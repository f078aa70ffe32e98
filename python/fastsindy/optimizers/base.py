"""What every optimizer provides."""

import warnings
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastsindy.errors import DependentTermsWarning
from fastsindy.optimizers import scikit
from fastsindy.optimizers.matrix import MatrixData, read_theta
from fastsindy.optimizers.problem import Problem, Solution
from fastsindy.parameters import Configurable
from fastsindy.types import Array

if TYPE_CHECKING:
    from typing_extensions import Self


class Optimizer(Configurable, ABC):
    """Chooses sparse coefficients from a factor. Also a scikit-learn regressor on a ready-made Θ.

    Attributes:
        coef_: After `fit`: (targets, terms), or (terms,) for a 1-D `y`.
        n_iter_: The most least-squares fits that led to any equation.
    """

    @abstractmethod
    def solve(self, problem: Problem) -> Solution:
        """Checks the settings and solves, leaving self as it was.

        Raises CoarseFactorError if the factor's error could change the result.
        """

    def n_parts(self, n_terms: int) -> int:
        """How many factors of consecutive stretches `solve` wants in `factor.parts`."""
        return 0

    @property
    def reads_quality(self) -> bool:
        """Whether `solve` uses `problem.quality`, which takes a look at the data to fill in."""
        return False

    @property
    def needs_exact_factor(self) -> bool:
        """Whether a factor made from moments is not worth trying."""
        return False

    def fit(self, theta: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "Self":
        """Fits y ≈ Θξ, with Θ as (samples, terms). There is no intercept unless Θ has a column of ones."""
        data = MatrixData(theta, y, sample_weight)
        n_parts = self.n_parts(data.theta.shape[1])
        solution = data.solve(self.solve, exact=self.needs_exact_factor, n_parts=n_parts)
        if solution.dependent:
            dependent = [data.term_names[i] for i in solution.dependent]
            warnings.warn(DependentTermsWarning.about(dependent), stacklevel=2)
        self.coef_: Array = solution.coefficients[0] if data.single_target else solution.coefficients
        self.intercept_ = 0.0
        self.n_iter_ = solution.fits
        self.n_features_in_ = data.theta.shape[1]
        vars(self).pop("feature_names_in_", None)
        if data.columns:
            self.feature_names_in_ = np.array(data.columns, object)
        return self

    def predict(self, theta: ArrayLike) -> Array:
        """Θξ, shaped as `y` was."""
        name, coefficients = type(self).__name__, self._coefficients()
        matrix = read_theta(theta, list(getattr(self, "feature_names_in_", [])))
        if matrix.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {matrix.shape[1]} features, but {name} is expecting {self.n_features_in_} features "
                "as input: theta must have the columns that fit was given"
            )
        return np.asarray(matrix @ coefficients.T, float)

    def score(self, theta: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The mean of each target's R²."""
        predicted = self.predict(theta)
        return MatrixData(predicted.reshape(len(predicted), -1), y, sample_weight).r_squared()

    @property
    def complexity(self) -> int:
        """The number of coefficients that are not 0."""
        return int(np.count_nonzero(self._coefficients()))

    def _coefficients(self) -> Array:
        if not hasattr(self, "coef_"):
            raise scikit.not_fitted(f"this {type(self).__name__} is not fitted yet: call fit first")
        return self.coef_

    def __sklearn_tags__(self) -> Any:
        return scikit.regressor_tags()


class ExactOptimizer(Optimizer):
    """One that ranks terms or residuals down to rounding, which a factor made from moments seldom proves."""

    @property
    def needs_exact_factor(self) -> bool:
        return True
