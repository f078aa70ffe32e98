"""Monomials."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

from fastsindy.parameters import flag, whole_number
from fastsindy.terms.graph import Expression, product
from fastsindy.terms.library import Library
from fastsindy.terms.naming import Term, power_name


class PolynomialLibrary(Library):
    """Monomials up to `degree`, in scikit-learn's order: 1, x0, x1, x0^2, x0 x1, x1^2, ...

    Without `include_interaction` there are only powers of one variable; with `interaction_only` there are
    only products of distinct variables. `include_bias` adds the constant.
    """

    def __init__(
        self,
        degree: int = 2,
        include_interaction: bool = True,
        interaction_only: bool = False,
        include_bias: bool = True,
    ) -> None:
        self.degree = degree
        self.include_interaction = include_interaction
        self.interaction_only = interaction_only
        self.include_bias = include_bias

    def _key(self) -> Hashable:
        mixed = flag(self.include_interaction, "include_interaction")
        only_mixed = flag(self.interaction_only, "interaction_only")
        if only_mixed and not mixed:
            raise ValueError("interaction_only=True needs include_interaction=True")
        return (
            type(self),
            whole_number(self.degree, "degree", 0),
            mixed,
            only_mixed,
            flag(self.include_bias, "include_bias"),
        )

    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        width = len(arguments)
        highest = min(int(self.degree), width) if self.interaction_only or not width else int(self.degree)
        total, count = int(self.include_bias), 1
        for degree in range(1, highest + 1):
            choices = width - degree + 1 if self.interaction_only else width + degree - 1
            count = count * choices // degree if self.include_interaction else width
            total += count
            self._check_size(total)
        for degree in range(0 if self.include_bias else 1, highest + 1):
            for exponents in self._exponents(width, degree):
                powers = [(arguments[index], power) for index, power in exponents.items()]
                yield Term(power_name(powers), product((term.expression, power) for term, power in powers))

    def _exponents(self, width: int, degree: int) -> Iterator[dict[int, int]]:
        if degree and (width == 1 or not self.include_interaction):
            return ({index: degree} for index in range(width))
        choose = itertools.combinations if self.interaction_only else itertools.combinations_with_replacement
        return map(Counter, choose(range(width), degree))
