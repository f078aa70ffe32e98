"""Terms from Python functions."""

import copy
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from fastsindy.parameters import flag
from fastsindy.terms.calculus import substitute
from fastsindy.terms.graph import ONE, Expression, variable
from fastsindy.terms.library import Library
from fastsindy.terms.naming import Term, spelled
from fastsindy.terms.tracing import Function, count_arguments, trace

_PLACEHOLDERS = 0xE000  # Unicode's private use area: characters that stand for arguments in a name


class _Template(NamedTuple):
    """One function over variables 0, 1, ..., apart from the Python objects that it came from."""

    arguments: int
    expression: Expression
    name: str | None  # with placeholders, if the user's function_names gave it


class CustomLibrary(Library):
    """Applies each function to every choice of its arguments: `CustomLibrary([np.exp, np.minimum])`.

    Functions are traced into the term graph at each fit. One that cannot be traced is called on blocks of
    rows instead, so a row's value must depend on that row alone; such a model cannot be saved, exported or
    differentiated. `function_names` holds, for each function, a function from the variables' names to the
    term's name. Without `interaction_only` a variable may be repeated. `include_bias` adds the constant.
    """

    def __init__(
        self,
        library_functions: Sequence[Function],
        function_names: Sequence[Callable[..., str]] | None = None,
        interaction_only: bool = True,
        include_bias: bool = False,
    ) -> None:
        self.library_functions = library_functions
        self.function_names = function_names
        self.interaction_only = interaction_only
        self.include_bias = include_bias

    def __getstate__(self) -> dict[str, Any]:
        """Lambdas do not pickle, so their traces go in their place."""
        return vars(self) | {"library_functions": self._templates(), "function_names": None}

    def __deepcopy__(self, memo: dict[int, Any]) -> "CustomLibrary":
        return type(self)(**copy.deepcopy(self.get_params(), memo))

    def _templates(self) -> tuple[_Template, ...]:
        functions, namers = self.library_functions, self.function_names
        if not isinstance(functions, list | tuple):
            raise ValueError(f"library_functions must be a list of functions, but is {functions!r}")
        if namers is None:
            return tuple(_template(function, None) for function in functions)
        if (
            not isinstance(namers, list | tuple)
            or len(namers) != len(functions)
            or not all(map(callable, namers))
        ):
            raise ValueError(
                "function_names must hold one function, from names to a name, for each library function"
            )
        return tuple(map(_template, functions, namers))

    def _key(self) -> Hashable:
        flags = flag(self.interaction_only, "interaction_only"), flag(self.include_bias, "include_bias")
        return type(self), self._templates(), flags

    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        templates = self._templates()
        repeats = not self.interaction_only
        self._check_size(sum(math.comb(len(arguments) + repeats * (n - 1), n) for n, _, _ in templates))
        if self.include_bias:
            yield Term("1", ONE)
        choose = itertools.combinations_with_replacement if repeats else itertools.combinations
        for position, template in enumerate(templates):
            for chosen in choose(arguments, template.arguments):
                replacements = {variable(index): term.expression for index, term in enumerate(chosen)}
                names = [term.name for term in chosen]
                if template.name is not None:
                    name = template.name.translate(dict(enumerate(names, _PLACEHOLDERS)))
                else:
                    name = spelled(template.expression, chosen) or f"f{position}({','.join(names)})"
                yield Term(name, substitute([template.expression], replacements)[0])


def _template(function: Function | _Template, namer: Callable[..., str] | None) -> _Template:
    if not isinstance(function, _Template):
        arguments = count_arguments(function)
        function = _Template(arguments, trace(function, arguments), None)
    if namer is None:
        return function
    return function._replace(name=str(namer(*(chr(_PLACEHOLDERS + i) for i in range(function.arguments)))))
