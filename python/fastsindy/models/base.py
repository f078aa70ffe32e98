"""What can be done with any fitted model."""

import os
from typing import Any

from fastsindy.models.describing import Describable
from fastsindy.models.fitting import Fittable
from fastsindy.models.refining import Refinable
from fastsindy.models.saving import save
from fastsindy.optimizers.auto_select import Candidate, selection_path
from fastsindy.optimizers.ensemble import coefficient_intervals, inclusion_probabilities
from fastsindy.simulate.prediction import predict
from fastsindy.terms.latex import latex_display, latex_name
from fastsindy.terms.symbolic import to_sympy
from fastsindy.threads import thread_count
from fastsindy.types import Array


class Model(Fittable, Describable, Refinable):
    """The methods that every model has."""

    def coefficients(self) -> Array:
        """Ξᵀ, as (states, terms)."""
        return self._solution().coefficients.copy()

    def get_feature_names(self) -> list[str]:
        """The name of each candidate term."""
        return list(self._fitted().terms.names)

    def selection_path(self) -> dict[str, list[Candidate]]:
        """For each equation, the best model of each size that `AutoSelect` finds: terms against error.

        These are plain least-squares fits, to which bounds and equalities are not applied.
        """
        return selection_path(self._problem(self._fitted(), thread_count(self.n_jobs)))

    def inclusion_probabilities(self) -> Array:
        """After an `Ensemble` fit: the share of members that use each term, shaped like `coefficients()`."""
        return inclusion_probabilities(self._solution()).reshape(self.coefficients().shape)

    def coefficient_intervals(self, level: float = 0.95) -> tuple[Array, Array]:
        """After an `Ensemble` fit: the low and high ends of intervals that hold this share of the members.

        The members are regressions, which `refine` leaves as they are.
        """
        low, high = coefficient_intervals(self._solution(), level).reshape(2, *self.coefficients().shape)
        return low, high

    def predict(self, x: Any, u: Any = None, t: Any = None) -> Any:
        """The right-hand sides at each row of `x`: an array, or a list of them for a list of trajectories.

        With `order=2`, `x` holds positions and then velocities, and the result is x''. `t` is a step or the
        times, and matters only if a term names time.
        """
        return predict(
            self._native(), x, u, t, allow_nan=self._omits_nan(), threads=thread_count(self.n_jobs)
        )

    def to_sympy(self) -> list[Any]:
        """The right-hand sides as SymPy expressions, in plain symbols named after the variables."""
        terms, coefficients = self._dynamics()
        return to_sympy(coefficients, terms)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as JSON for `fastsindy.load`: all of it or, on any failure, nothing."""
        save(self, path)

    def _repr_latex_(self) -> str | None:
        if self._fit is None or self._fit.solution is None:
            return None
        terms, coefficients = self._dynamics()
        sides = [self._latex_side(latex_name(state)) for state in self._fit.variables.states]
        return latex_display(sides, coefficients, terms)

    def _latex_side(self, state: str) -> str:
        return rf"\{'d' * self._fitted().variables.order}ot{{{state}}}"

    def __sklearn_is_fitted__(self) -> bool:
        return self._fit is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def get_metadata_routing(self) -> Any:
        """Asks scikit-learn's searches to pass each fold's share of the other arguments."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for name in ("t", "x_dot", "u", "x_next", "feature_names", "sample_weight"):
            request.fit.add_request(param=name, alias=True)
        for name in ("t", "x_dot", "u", "x_next"):
            request.score.add_request(param=name, alias=True)
        return request

    _get_default_requests = get_metadata_routing  # where scikit-learn 1.6 and 1.7 look for those of `score`
