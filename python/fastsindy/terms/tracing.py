"""Records what a Python function does to its arguments, as an expression."""

import inspect
import math
import numbers
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from fastsindy.terms.functions import FUNCTIONS
from fastsindy.terms.graph import Expression, call, constant, rebuilt, variable
from fastsindy.types import Array

Function = Callable[..., Any]

_COMPOSED: dict[np.ufunc, Function] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.negative: operator.neg,
    np.positive: lambda a: a,
    np.square: lambda a: a * a,
    np.reciprocal: lambda a: 1 / a,
    np.float_power: operator.pow,
    np.fabs: lambda a: call("abs", a),
    np.exp2: lambda a: call("pow", 2, a),
    np.log2: lambda a: call("log", a) / math.log(2),
    np.log10: lambda a: call("log", a) / math.log(10),
    np.hypot: lambda a, b: call("sqrt", a * a + b * b),
    np.cbrt: lambda a: call("sign", a) * call("abs", a) ** (1 / 3),
    np.deg2rad: lambda a: a * (math.pi / 180),
    np.radians: lambda a: a * (math.pi / 180),
    np.heaviside: lambda a, middle: call("max", call("sign", a), 0) + middle * (1 - call("sign", a) ** 2),
}
_ROWS_TO_CHECK = 8
_NAMES = {function: name for name, function in FUNCTIONS.items()}


def _recorded(value: object) -> Expression:
    if isinstance(value, _Tracer):
        return value.expression
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, numbers.Real):
        return constant(float(value))
    raise TypeError(f"it uses a value of type {type(value).__name__}")


class _Tracer(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands for a column. Whatever would depend on its values raises, so a trace holds for all of them."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> "_Tracer":
        target: _Tracer | None = options.pop("out", (None,))[0]
        if method != "__call__" or options or (ufunc not in _NAMES and ufunc not in _COMPOSED):
            raise TypeError(f"it uses {ufunc.__name__}")
        operands = map(_recorded, inputs)
        result = call(_NAMES[ufunc], *operands) if ufunc in _NAMES else _COMPOSED[ufunc](*operands)
        if target is None:
            return _Tracer(result)
        target.expression = result
        return target

    def __array_function__(self, function: Function, types: object, arguments: Any, options: Any) -> Any:
        if function is np.clip and not options:
            value, low, high = arguments
            value = value if low is None else np.maximum(value, low)
            return value if high is None else np.minimum(value, high)
        if function in (np.ones_like, np.zeros_like):
            return _Tracer(constant(function is np.ones_like))
        raise TypeError(f"it uses {function.__name__}")

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("it needs the values of its argument")

    __bool__ = __float__ = __array__ = _refuse


@dataclass
class Untraced:
    """A function that the core calls back, with an (arguments, rows) array, a block of rows at a time."""

    function: Function
    reason: str = field(compare=False)
    checked: bool = field(default=False, compare=False)  # whether its rows have proved independent

    def __hash__(self) -> int:
        return id(getattr(self.function, "__func__", self.function))

    def __call__(self, columns: Array) -> Array:
        values = self._apply(columns)
        if not self.checked and len(values) >= _ROWS_TO_CHECK:
            part = slice(len(values) // 4, len(values) // 2)
            if not np.allclose(
                self._apply(columns[:, part]), values[part], rtol=1e-6, atol=0, equal_nan=True
            ):
                raise ValueError(
                    f"the library function {self.label!r} gives a row a value that depends on other rows, "
                    "but it sees one block at a time: compute that column first, and pass it as an input u"
                )
            self.checked = True
        return values

    def _apply(self, columns: Array) -> Array:
        with np.errstate(all="ignore"):  # the fit names the term and the row of a value that is not finite
            try:
                values = self.function(*columns.copy())
            except (TypeError, ValueError):  # written for single numbers, with `if` or the math module
                values = [self.function(*row) for row in columns.T]
        values = np.asarray(values)
        if values.dtype.kind not in "biuf" or values.shape not in ((), columns.shape[1:]):
            raise ValueError(
                f"the library function {self.label!r} must return one real number a row, but for "
                f"{columns.shape[1]} rows returned {values.dtype} of shape {values.shape}"
            )
        return np.where(np.isnan(columns).any(axis=0), np.nan, values)

    @property
    def label(self) -> str:
        return str(getattr(self.function, "__name__", type(self.function).__name__))

    def refusal(self, action: str) -> ValueError:
        return ValueError(
            f"the library function {self.label!r} could not be traced ({self.reason}), so it cannot be "
            f"{action}; write it with arithmetic and NumPy's elementary functions, without branches"
        )


def count_arguments(function: Function) -> int:
    """How many variables the function takes: its positional parameters that have no default."""
    if isinstance(function, np.ufunc):
        return function.nin
    if not callable(function):
        raise ValueError(f"library_functions must hold functions, but one is {function!r}")
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # a built-in function without a signature
        return 1
    positional = (p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD))
    return max(sum(p.default is p.empty for p in positional), 1)


def trace(function: Function, arguments: int) -> Expression:
    """The function of variables 0 to `arguments` - 1: its trace, or else a callback."""
    variables = [variable(index) for index in range(arguments)]
    try:
        return _recorded(function(*map(_Tracer, variables)))
    except Exception as error:  # it may still work on arrays, and fails again there if it does not
        return rebuilt("callback", Untraced(function, str(error)), variables)
