"""Settings in scikit-learn's style, without scikit-learn, and the checks on their values."""

import functools
import inspect
import math
import numbers
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from typing_extensions import Self


class Configurable:
    """Keeps each constructor argument, unchanged, in an attribute of its name. Values are checked on use."""

    @classmethod
    @functools.cache
    def _defaults(cls) -> dict[str, Any]:
        parameters = inspect.signature(cls).parameters.values()
        return {each.name: each.default for each in parameters if each.kind is not each.VAR_POSITIONAL}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments; with `deep`, those of its parts too, as `part__name`."""
        settings = {name: getattr(self, name) for name in self._defaults()}
        if deep:
            for name, part in list(settings.items()):
                if isinstance(part, Configurable):
                    settings.update({f"{name}__{key}": value for key, value in part.get_params().items()})
        return settings

    def set_params(self, **settings: Any) -> "Self":
        """Changes arguments by the names that `get_params` gives."""
        for key in sorted(settings, key=lambda key: key.count("__")):
            name, _, inner = key.partition("__")
            if name not in self._defaults():
                known = ", ".join(self._defaults())
                raise ValueError(f"{type(self).__name__} has no parameter {name!r}; it has: {known}")
            if not inner:
                setattr(self, name, settings[key])
            elif isinstance(part := getattr(self, name), Configurable):
                part.set_params(**{inner: settings[key]})
            else:
                raise ValueError(f"cannot set {key}: {name} is {part!r}, so give an object for it first")
        return self

    def _frozen(self) -> "Self":
        """A copy that later `set_params` calls do not reach. It takes a fraction of copy.copy's time."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __repr__(self) -> str:
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params(deep=False).items()
            if repr(value) != repr(self._defaults()[name])
        )
        return f"{type(self).__name__}({', '.join(changed)})"


def whole_number(value: object, name: str, least: int, most: float = math.inf) -> int:
    """`value` as an int, or a ValueError that names the argument."""
    if type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool)):
        number = int(value)
        if least <= number <= most:
            return number
    allowed = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
    raise ValueError(f"{name} must be a whole number {allowed}, but is {value!r}")


def one_of(value: object, name: str, choices: tuple[str, ...]) -> str:
    """`value` if it is one of the `choices`, or a ValueError that names the argument."""
    if isinstance(value, str) and value in choices:
        return value
    raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, but is {value!r}")


def real_number(value: object, name: str, *, positive: bool = False) -> float:
    """`value` as a finite float that is not negative, or a ValueError that names the argument."""
    if type(value) is float or (isinstance(value, numbers.Real) and not isinstance(value, bool)):
        number = float(value)
        if 0 < number < math.inf or (number == 0 and not positive):
            return number
    raise ValueError(
        f"{name} must be a finite number {'above 0' if positive else 'of at least 0'}, but is {value!r}"
    )


def flag(value: object, name: str) -> bool:
    """`value` as a bool, or a ValueError that names the argument."""
    if value is True or value is False:
        return value
    if isinstance(value, numbers.Integral | np.bool_) and value in (0, 1):
        return bool(value)
    raise ValueError(f"{name} must be True or False, but is {value!r}")
