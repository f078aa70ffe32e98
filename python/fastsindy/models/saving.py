"""Saving and loading a fitted model: its settings and its fit, with no data rows and no code."""

import copy
import itertools
import os
from typing import TYPE_CHECKING, cast

import numpy as np

from fastsindy.derivatives.base import Stencil
from fastsindy.formulations.base import Formulation, TargetQuality
from fastsindy.models.fit import Fit, Tally, Variables
from fastsindy.models.kind import Kind
from fastsindy.optimizers.problem import Solution
from fastsindy.parameters import Configurable
from fastsindy.reduce.factor import Factor
from fastsindy.refine.refinement import Refinement
from fastsindy.serialize.codec import Codec, Unsavable, own_subclasses
from fastsindy.serialize.document import read_document, write_document
from fastsindy.terms.loaded import LoadedLibrary

if TYPE_CHECKING:
    from fastsindy.models.base import Model

# The names of these classes and of their fields are the file format, as are the settings' and formulations'.
_RECORDS = (Fit, Variables, Tally, Factor, Solution, Refinement, Stencil, TargetQuality)


def _codec() -> Codec:
    return Codec(itertools.chain(_RECORDS, own_subclasses(Configurable), own_subclasses(Formulation)))


def save(model: Kind, path: str | os.PathLike[str]) -> None:
    codec, fit = _codec(), model._fitted()
    try:
        codec.encode(model.feature_library)
    except Unsavable:  # its functions are code, but the terms traced from them are data
        model = copy.copy(model).set_params(feature_library=LoadedLibrary(fit.terms))
    write_document(path, {"model": codec.encode(model), "fit": codec.encode(fit)})


def load(path: str | os.PathLike[str]) -> "Model":
    """The model that `save` wrote. Nothing in the file runs as code."""
    content, codec = read_document(path), _codec()
    try:
        model = codec.decode(content["model"])
        model._fit = codec.decode(content["fit"])
        _require_consistent(model, model._fit)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"{os.fspath(path)!r} is damaged: {type(error).__name__}: {error}") from error
    return cast("Model", model)


def _require_consistent(model: Kind, fit: Fit) -> None:
    terms, states = len(model._columns(fit.terms, fit.variables)), len(fit.variables.states)
    if fit.variables.names != fit.terms.variables or not isinstance(fit.formulation, Formulation):
        raise ValueError("the terms do not go with the variables")
    factors = [fit.factor, *fit.factor.parts]
    for factor in factors + [factor.noise for factor in factors if factor.noise is not None]:
        shapes = factor.r.shape, factor.residual.shape, factor.error.shape
        if (
            shapes != ((terms, terms + states), (states,), (terms + states,))
            or not np.isfinite(factor.r).all()
        ):
            raise ValueError("the factor does not go with the terms")
        factor.r = np.asfortranarray(factor.r)
    if fit.solution is not None:
        coefficients = fit.solution.coefficients
        problem = model._problem(fit, 1)
        problem.resolved_constraints()
        equations = len(problem.equation_names)
        if coefficients.shape != (equations, len(fit.terms)) or not np.isfinite(coefficients).all():
            raise ValueError("the coefficients do not go with the terms")
        if fit.refinement is not None and fit.refinement.standard_errors.shape != coefficients.shape:
            raise ValueError("the refinement does not go with the coefficients")
