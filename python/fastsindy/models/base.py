"""What can be done with any fitted model."""

from fastsindy.models.fitting import Fittable
from fastsindy.types import Array


class Model(Fittable):
    """The methods that every model has."""

    def coefficients(self) -> Array:
        """Ξᵀ, as (states, terms)."""
        return self._solution().coefficients.copy()

    def get_feature_names(self) -> list[str]:
        """The name of each candidate term."""
        return list(self._fitted().terms.names)
