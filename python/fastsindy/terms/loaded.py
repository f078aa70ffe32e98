"""The library of a loaded model whose own was made of Python functions."""

from collections.abc import Hashable, Iterable, Sequence

from fastsindy.terms.graph import Expression, variable
from fastsindy.terms.library import Library
from fastsindy.terms.naming import Term
from fastsindy.terms.term_set import TermSet


class LoadedLibrary(Library):
    """Fixed terms, for the variables that they were made over."""

    def __init__(self, term_set: TermSet) -> None:
        self.term_set = term_set

    def _key(self) -> Hashable:
        return LoadedLibrary, self.term_set

    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        variables = self.term_set.variables
        if list(arguments) != [Term(name, variable(index)) for index, name in enumerate(variables)]:
            raise ValueError(
                f"this library was loaded with a model, and holds terms in {', '.join(variables)} only: "
                "give those as feature_names, or set a new feature_library"
            )
        return map(Term, self.term_set.names, self.term_set.expressions)
