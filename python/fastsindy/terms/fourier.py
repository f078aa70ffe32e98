"""Sines and cosines."""

from collections.abc import Hashable, Iterable, Sequence

from fastsindy.parameters import flag, whole_number
from fastsindy.terms.graph import Expression, call
from fastsindy.terms.library import Library
from fastsindy.terms.naming import Term, power_name


class FourierLibrary(Library):
    """For each frequency k from 1 to `n_frequencies`, for each variable x: sin(k x), then cos(k x)."""

    def __init__(self, n_frequencies: int = 1, include_sin: bool = True, include_cos: bool = True) -> None:
        self.n_frequencies = n_frequencies
        self.include_sin = include_sin
        self.include_cos = include_cos

    def _waves(self) -> tuple[str, ...]:
        sines, cosines = flag(self.include_sin, "include_sin"), flag(self.include_cos, "include_cos")
        waves = ("sin",) * sines + ("cos",) * cosines
        if not waves:
            raise ValueError("include_sin and include_cos are both False, which leaves no terms")
        return waves

    def _key(self) -> Hashable:
        return type(self), whole_number(self.n_frequencies, "n_frequencies", 1), self._waves()

    def _build(self, arguments: Sequence[Term], time: Expression) -> Iterable[Term]:
        waves = self._waves()
        self._check_size(int(self.n_frequencies) * len(waves) * max(len(arguments), 1))
        return (
            Term(f"{wave}({k} {power_name([(argument, 1)])})", call(wave, k * argument.expression))
            for k in range(1, self.n_frequencies + 1)
            for argument in arguments
            for wave in waves
        )
