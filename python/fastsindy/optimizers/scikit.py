"""The few of scikit-learn's own types that a regressor must use when it is among scikit-learn's."""

import functools
import sys
from typing import Any

from fastsindy.errors import NotFittedError


def regressor_tags() -> Any:
    """Only scikit-learn asks for these, so it is there to import."""
    from sklearn.utils import RegressorTags, Tags, TargetTags

    targets = TargetTags(required=True, multi_output=True)
    return Tags(estimator_type="regressor", target_tags=targets, regressor_tags=RegressorTags())


def not_fitted(message: str) -> NotFittedError:
    """Ours, and scikit-learn's NotFittedError as well where that has been imported."""
    exceptions = sys.modules.get("sklearn.exceptions")
    return (_also(exceptions.NotFittedError) if exceptions else NotFittedError)(message)


@functools.cache
def _also(theirs: type) -> type[NotFittedError]:
    def reduce(error: NotFittedError) -> tuple[Any, ...]:
        return not_fitted, error.args

    return type("NotFittedError", (NotFittedError, theirs), {"__reduce__": reduce})
