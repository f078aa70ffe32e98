"""A model's right-hand sides with their derivatives by the states and by the coefficients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastsindy._native import core
from fastsindy.refine.track import Track
from fastsindy.simulate.dynamics import with_explicit_signs
from fastsindy.terms.calculus import differentiate, substitute
from fastsindy.terms.compiler import compile_program
from fastsindy.terms.graph import ZERO, Expression, call, split_constant, variable, walk
from fastsindy.types import Array

_RAMP = 1e-4  # the width that a jump is given, as a share of its argument's size
_MOST_STEPS = 1000  # for each sample; sticking on such a ramp takes a few hundred


class Motion(NamedTuple):
    """The field gives each right-hand side, and then a derivative for each of `slopes` and of `effects`."""

    field: "core.VectorField"
    tolerance: float  # of one step, as a share of each state's spread
    most_steps: int  # for each sample, on average
    slopes: Sequence[tuple[int, int]] = ()  # (right-hand side, state)
    effects: Sequence[tuple[int, int]] = ()  # (right-hand side, coefficient)
    coefficients: int = 0


class Share(NamedTuple):
    """A coefficient times the expression is part of a fitted equation. Of None, the coefficient is 1."""

    equation: int
    coefficient: int | None
    expression: Expression


class Family:
    """The motions that the same shares give with any values of the coefficients."""

    def __init__(self, shares: Sequence[Share], track: Track) -> None:
        states = len(track.spreads)
        positions = states - track.x.shape[1]
        expressions = [share.expression for share in shares]
        if track.steps is not None:
            expressions = _with_ramps(expressions, track)
        parts = [Share(i, None, variable(positions + i)) for i in range(positions)]
        parts += [Share(positions + i, k, e) for (i, k, _), e in zip(shares, expressions, strict=True)]

        slopes: dict[tuple[int, int], int] = {}
        entries = list(parts)
        for j in range(states):
            derivatives = differentiate([part.expression for part in parts], j, across_jumps=True)
            for (i, k, _), derivative in zip(parts, derivatives, strict=True):
                if derivative is not ZERO:
                    entries.append(Share(states + slopes.setdefault((i, j), len(slopes)), k, derivative))
        effects: dict[tuple[int, int], int] = {}
        for i, k, expression in parts:
            if k is not None:
                equation = states + len(slopes) + effects.setdefault((i, k), len(effects))
                entries.append(Share(equation, None, expression))

        outputs: dict[Expression, int] = {}
        weights, bases = zip(*(split_constant(entry.expression) for entry in entries), strict=True)
        columns = [outputs.setdefault(base, len(outputs)) for base in bases]
        self._program = compile_program(list(outputs), states + track.inputs.shape[1] + 1)
        self._shape = states + len(slopes) + len(effects), len(outputs)
        self._places = np.array([entry.equation for entry in entries]), np.array(columns)
        self._weights = np.array(weights)
        self._owners = np.array([-1 if entry.coefficient is None else entry.coefficient for entry in entries])
        self._slopes, self._effects = list(slopes), list(effects)

    def at(self, coefficients: Array, tolerance: float) -> Motion:
        weights = np.zeros(self._shape)
        np.add.at(weights, self._places, self._weights * np.append(coefficients, 1.0)[self._owners])
        field = core.VectorField(self._program, weights)
        return Motion(field, tolerance, _MOST_STEPS, self._slopes, self._effects, len(coefficients))


def _with_ramps(expressions: list[Expression], track: Track) -> list[Expression]:
    """With a steep tanh for each sign, through which the sensitivities feel a jump come sooner or later."""
    expressions = with_explicit_signs(expressions)
    rows = track.sample()
    values = np.column_stack([track.states[rows], track.inputs[rows], track.times[rows]])
    states = {variable(index) for index in range(len(track.spreads))}
    while signs := [n for n in walk(expressions) if n.op == "sign" and not states.isdisjoint(walk([n]))]:
        arguments = [sign.operands[0] for sign in signs]
        sampled = compile_program(arguments, values.shape[1]).evaluate(values)
        sizes = np.abs(np.nan_to_num(sampled)).mean(axis=0)
        ramps = [
            call("tanh", s / (_RAMP * size or 1.0)) for s, size in zip(arguments, sizes.tolist(), strict=True)
        ]
        expressions = substitute(expressions, dict(zip(signs, ramps, strict=True)))
    return expressions
