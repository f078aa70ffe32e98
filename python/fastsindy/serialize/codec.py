"""Our objects as plain JSON data, and back. Only the package's own listed classes are ever constructed."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from fastsindy.parameters import Configurable
from fastsindy.terms.term_set import TermSet


class Unsavable(ValueError):
    """A value has no form as data: a function, or an object of the user's own class."""


def own_subclasses(base: type) -> Iterator[type]:
    subclasses: list[type] = base.__subclasses__()
    for subclass in subclasses:
        if subclass.__module__.startswith("fastsindy."):
            yield subclass
            yield from own_subclasses(subclass)


class Codec:
    """JSON's own values stand for themselves. Any other is an object whose one key names its type."""

    def __init__(self, classes: Iterator[type]) -> None:
        self._classes = {cls.__name__: cls for cls in classes}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | str):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": repr(value)}
        if isinstance(value, TermSet):
            return {"terms": value.to_json()}
        if self._classes.get(type(value).__name__) is type(value):
            return {type(value).__name__: {name: self.encode(item) for name, item in _fields(value).items()}}
        if isinstance(value, tuple):
            return {"tuple": [self.encode(item) for item in value]}
        if isinstance(value, list | set | frozenset | range):
            return [self.encode(item) for item in value]
        if isinstance(value, Mapping):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if hasattr(value, "__array__"):
            array = np.asarray(value)
            if array.dtype.kind == "f" and array.size and np.isfinite(array).all():
                return {"array": array.astype(np.float64).tolist()}
            return self.encode(array.tolist())
        raise Unsavable(f"{value!r} cannot be saved as data; pickle can store it")

    def decode(self, data: Any) -> Any:
        if isinstance(data, list):
            return [self.decode(item) for item in data]
        if not isinstance(data, dict):
            return data
        ((kind, content),) = data.items()
        if kind == "float":
            return float(content)
        if kind == "terms":
            return TermSet.from_json(content)
        if kind == "tuple":
            return tuple(self.decode(item) for item in content)
        if kind == "dict":
            return {self.decode(key): self.decode(item) for key, item in content}
        if kind == "array":
            return np.array(content, np.float64)
        cls, fields = self._classes[kind], {name: self.decode(item) for name, item in content.items()}
        if not issubclass(cls, Configurable):  # whose settings are checked on use
            hints = get_type_hints(cls)
            for name, value in fields.items():
                if not _conforms(value, hints[name]):
                    raise ValueError(f"{kind}.{name} has the wrong type")
        return cls(**fields)


def _conforms(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return any(_conforms(value, choice) for choice in arguments)
    if origin in (tuple, Sequence):
        return isinstance(value, tuple | list) and all(_conforms(item, arguments[0]) for item in value)
    if origin in (int, float):
        return isinstance(value, int | origin) and (isinstance(value, float) or abs(value) < 2**62)
    return origin is Any or isinstance(value, origin)


def _fields(value: Any) -> dict[str, Any]:
    """The constructor's arguments."""
    if isinstance(value, Configurable):
        return value.get_params(deep=False)
    if isinstance(value, tuple):
        return dict(value._asdict())  # type: ignore[attr-defined]
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
