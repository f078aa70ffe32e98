"""The motion that each candidate term of a Hamiltonian causes: q' = ∂θ/∂p and p' = −∂θ/∂q."""

import functools
from dataclasses import dataclass

import numpy as np

from fastsindy.terms.calculus import differentiate
from fastsindy.terms.graph import ONE, Expression, split_constant, variable, walk
from fastsindy.terms.naming import Term, spelled
from fastsindy.terms.term_set import MAX_TERMS, TermSet
from fastsindy.types import Array, Indices


@dataclass(frozen=True, eq=False)
class Gradients:
    """Term j adds `multiples[c, j]` times the basis term `places[c, j]` to the derivative of state c.

    Gradients repeat each other: those of all the monomials up to degree 4 are the monomials up to degree 3.
    """

    terms: TermSet  # of the library, less those that hold no state
    basis: TermSet  # the constant first
    places: Indices
    multiples: Array

    def motion(self, coefficients: Array) -> Array:
        """The (states, basis) coefficients of the equations of motion, from those of H."""
        result = np.zeros((len(self.places), len(self.basis)))
        np.add.at(result, (np.arange(len(result))[:, None], self.places), self.multiples * coefficients)
        return result


@functools.lru_cache(maxsize=32)
def gradients_of(library: TermSet, states: int) -> Gradients:
    """The first `states` variables are the positions and then the momenta."""
    terms = _holding_a_state(library, states)
    arguments = [Term(name, variable(index)) for index, name in enumerate((*terms.variables, "t"))]
    basis, names = {ONE: 0}, ["1"]
    places, multiples = np.zeros((states, len(terms)), np.intp), np.zeros((states, len(terms)))
    for partner in range(states):
        state, sign = (partner + states // 2) % states, 1 if 2 * partner >= states else -1
        for j, slope in enumerate(_slopes(terms, partner)):
            multiple, rest = split_constant(slope)
            if rest not in basis:
                basis[rest] = len(basis)
                names.append(spelled(rest, arguments) or f"∂({terms.names[j]})/∂{arguments[partner].name}")
            places[state, j], multiples[state, j] = basis[rest], sign * multiple
        if len(basis) > MAX_TERMS:
            raise ValueError(
                f"the library's terms have more than {MAX_TERMS:,} distinct derivatives, which is the limit: "
                "use fewer terms, or restrict the library with .on(...)"
            )
    found = TermSet(terms.variables, names, basis)
    simplest_first = sorted(range(len(found)), key=found.complexity.__getitem__)
    return Gradients(terms, found.subset(simplest_first), np.argsort(simplest_first)[places], multiples)


def _holding_a_state(terms: TermSet, states: int) -> TermSet:
    """The others are constants as far as the motion can tell."""
    moving = {variable(index) for index in range(states)}
    for node in walk(terms.expressions):
        if not moving.isdisjoint(node.operands):
            moving.add(node)
    kept = [index for index, expression in enumerate(terms.expressions) if expression in moving]
    if not kept:
        raise ValueError("no term of the library depends on a position or a momentum, so H would be constant")
    return terms if len(kept) == len(terms) else terms.subset(kept)


def _slopes(terms: TermSet, index: int) -> list[Expression]:
    try:
        return differentiate(terms.expressions, index)
    except ValueError:
        for name, expression in zip(terms.names, terms.expressions, strict=True):
            try:
                differentiate([expression], index)
            except ValueError as error:
                raise ValueError(f"the term {name!r} cannot be part of a Hamiltonian: {error}") from None
        raise
