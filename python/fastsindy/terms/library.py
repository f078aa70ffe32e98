"""What every library provides, and the ways to combine libraries."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence

from fastsindy.parameters import Configurable
from fastsindy.terms.graph import ONE, Expression, variable
from fastsindy.terms.naming import Term, power_name
from fastsindy.terms.parser import parse
from fastsindy.terms.term_set import MAX_TERMS, TermSet

_MOST_PRODUCTS = 100_000  # before repeated ones are dropped
_MOST_CACHED = 64
_cache: dict[Hashable, TermSet] = {}


class Library(Configurable, ABC):
    """A rule for candidate terms. Combine libraries with `+` and `*`, and aim one with `on`."""

    def terms(self, variables: tuple[str, ...]) -> TermSet:
        """The terms over the states, velocities and inputs that have these names."""
        key = (self._key(), variables)
        known = _cache.get(key)
        if known is None:
            arguments = [Term(name, variable(index)) for index, name in enumerate(variables)]
            terms = self._distinct_terms(arguments, variable(len(variables)))
            if not terms:
                raise ValueError(f"{self!r} has no terms over {len(variables)} variable(s)")
            known = TermSet(variables, *zip(*terms, strict=True))
            if len(_cache) >= _MOST_CACHED:
                _cache.clear()  # in one step, so that threads need no lock
            _cache[key] = known
        return known

    def on(self, *expressions: str) -> "Library":
        """This library over the given variables or expressions only."""
        return RestrictedLibrary(self, expressions)

    def __add__(self, other: "Library") -> "Library":
        return ConcatLibrary(self, other) if isinstance(other, Library) else NotImplemented

    def __mul__(self, other: "Library") -> "Library":
        return TensoredLibrary(self, other) if isinstance(other, Library) else NotImplemented

    @abstractmethod
    def _key(self) -> Hashable:
        """Checks the settings, and returns a value that is equal only for libraries with the same terms."""

    @abstractmethod
    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        """The terms over these arguments. Passes their number to `_check_size` before building any."""

    def _check_size(self, count: int, limit: int = MAX_TERMS) -> None:
        if count > limit:
            raise ValueError(
                f"{repr(self)[:200]} has too many terms over these variables: the limit is {MAX_TERMS:,}; "
                "lower the degree, or restrict the library with .on(...)"
            )

    def _distinct_terms(self, arguments: Sequence[Term], time: Expression) -> list[Term]:
        first: dict[Expression, Term] = {}
        for term in self._build(arguments, time):
            first.setdefault(term.expression, term)
            self._check_size(len(first))
        return list(first.values())


def parsed_terms(texts: Iterable[str], arguments: Sequence[Term], time: Expression) -> list[Term]:
    """The terms that the texts spell, each named as written."""
    scope = {"t": time} | dict(arguments)
    return [Term(text, parse(text, scope)) for text in texts]


def checked_texts(texts: Sequence[str]) -> tuple[str, ...]:
    """The strings, which may also come as one list."""
    if isinstance(texts, str):
        return (texts,)
    if isinstance(texts, list | tuple) and len(texts) == 1 and isinstance(texts[0], list | tuple):
        texts = texts[0]
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"expressions must be strings such as 'sin(x)', but are {texts!r}")
    return tuple(texts)


def _part_key(part: object, name: str) -> Hashable:
    if not isinstance(part, Library):
        raise ValueError(f"{name} must be a library, but is {part!r}")
    return part._key()


class _Pair(Library):
    def __init__(self, left: Library, right: Library) -> None:
        self.left = left
        self.right = right

    def _key(self) -> Hashable:
        return type(self), _part_key(self.left, "left"), _part_key(self.right, "right")


class ConcatLibrary(_Pair):
    """`left + right`: the terms of one, then those of the other."""

    def __repr__(self) -> str:
        return f"({self.left!r} + {self.right!r})"

    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        return self.left._distinct_terms(arguments, time) + self.right._distinct_terms(arguments, time)


class TensoredLibrary(_Pair):
    """`left * right`: each term of one times each term of the other."""

    def __repr__(self) -> str:
        return f"({self.left!r} * {self.right!r})"

    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        left, right = self.left._distinct_terms(arguments, time), self.right._distinct_terms(arguments, time)
        self._check_size(len(left) * len(right), _MOST_PRODUCTS)
        named = {argument.expression: argument for argument in arguments}
        for first in left:
            for second in right:
                expression = first.expression * second.expression
                if expression.op == "product" and all(
                    f in named and power > 0 for f, power in expression.parts
                ):
                    powers = [(named[factor], power) for factor, power in expression.parts]
                else:
                    powers = [(term, 1) for term in (first, second) if term.expression is not ONE]
                alone = len(powers) == 1 and powers[0][1] == 1
                yield Term(powers[0][0].name if alone else power_name(powers), expression)


class RestrictedLibrary(Library):
    """`library.on(*expressions)`."""

    def __init__(self, library: Library, expressions: Sequence[str]) -> None:
        self.library = library
        self.expressions = expressions

    def __repr__(self) -> str:
        return f"{self.library!r}.on({', '.join(map(repr, self.expressions))})"

    def _key(self) -> Hashable:
        return RestrictedLibrary, _part_key(self.library, "library"), checked_texts(self.expressions)

    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        return self.library._build(parsed_terms(checked_texts(self.expressions), arguments, time), time)
