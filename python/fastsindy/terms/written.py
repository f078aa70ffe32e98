"""Terms written out as text."""

from collections.abc import Hashable, Iterable, Sequence

from fastsindy.terms.graph import Expression
from fastsindy.terms.library import Library, checked_texts, parsed_terms
from fastsindy.terms.naming import Term


class TermLibrary(Library):
    """The given expressions, named as written: `TermLibrary("sin(q)", "sign(q_t)", "cos(2*t)")`.

    They may use the variables' names, `t` for time, `pi`, arithmetic, powers and the elementary functions.
    The keyword `expressions` takes them as one sequence, which is how scikit-learn copies and tunes them.
    """

    def __init__(self, *texts: str, expressions: Sequence[str] = ()) -> None:
        self.expressions = (*checked_texts(texts), *checked_texts(expressions)) if texts else expressions

    def __repr__(self) -> str:
        return f"TermLibrary({', '.join(map(repr, self.expressions))})"

    def _key(self) -> Hashable:
        return type(self), checked_texts(self.expressions)

    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        texts = checked_texts(self.expressions)
        self._check_size(len(set(texts)))
        return parsed_terms(texts, arguments, time)
