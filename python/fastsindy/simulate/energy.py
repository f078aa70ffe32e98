"""A fitted Hamiltonian, in the form that `predict` evaluates."""

from fastsindy.simulate.dynamics import Dynamics
from fastsindy.terms.term_set import TermSet
from fastsindy.types import Array


class Energy(Dynamics):
    """H as the one equation over all the states."""

    def __init__(self, terms: TermSet, coefficients: Array, states: int) -> None:
        super().__init__(terms, coefficients)
        self.state_names, self.input_names = terms.variables[:states], terms.variables[states:]
