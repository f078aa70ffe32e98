"""Equations without the terms that they do not use."""

import numpy as np

from fastsindy.terms.graph import ONE
from fastsindy.terms.term_set import TermSet
from fastsindy.types import Array


def with_constant_first(terms: TermSet, coefficients: Array) -> tuple[TermSet, Array]:
    """The same equations on the constant and their nonzero terms alone."""
    used = [int(i) for i in np.flatnonzero(coefficients.any(axis=0)) if terms.expressions[i] is not ONE]
    names, expressions = [terms.names[i] for i in used], [terms.expressions[i] for i in used]
    constant = coefficients[:, [expression is ONE for expression in terms.expressions]].sum(axis=1)
    return (
        TermSet(terms.variables, ["1", *names], [ONE, *expressions]),
        np.column_stack([constant, coefficients[:, used]]),
    )
