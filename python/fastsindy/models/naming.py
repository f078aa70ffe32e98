"""The names of a model's variables."""

import functools
import re
from collections import Counter
from typing import Any

from fastsindy.data.recording import Recording
from fastsindy.models.fit import Variables


def name_variables(recording: Recording, feature_names: Any, order: int) -> Variables:
    """From `feature_names`, else from a data frame's columns, else x0, x1, ... and u0, u1, ..."""
    n_states, n_inputs = recording.n_states, recording.n_inputs
    states, inputs = _numbered("x", n_states), _numbered("u", n_inputs)
    if feature_names is None and not recording.state_columns and not recording.input_columns:
        return Variables(states, inputs, order)
    states, inputs = (
        _if_names(recording.state_columns) or states,
        _if_names(recording.input_columns) or inputs,
    )
    if feature_names is not None:
        names = _texts(feature_names)
        if len(names) not in (n_states, n_states + n_inputs):
            raise ValueError(
                f"feature_names has {len(names)} names, but x has {n_states} states"
                + (f" and u has {n_inputs} inputs" if n_inputs else "")
            )
        states, inputs = names[:n_states], names[n_states:] or inputs
        for given, columns in ((states, recording.state_columns), (inputs, recording.input_columns)):
            if columns and given != columns and sorted(given) == sorted(columns):
                raise ValueError(
                    f"feature_names would rename the data frame's columns {list(columns)} as {list(given)}: "
                    "to reorder them, index the frame instead"
                )
    variables = Variables(states, inputs, order)
    for name, count in Counter(variables.names).items():
        if count > 1:
            raise ValueError(f"{count} variables are named {name!r}: give distinct feature_names")
    return variables


def require_same_variables(recording: Recording, variables: Variables) -> None:
    """Raises unless new data has the states and inputs that a model was fitted on."""
    if recording.n_states != len(variables.states):
        raise ValueError(
            f"x has {recording.n_states} columns, but the model's states are {', '.join(variables.states)}"
        )
    if recording.n_inputs != len(variables.inputs):
        found = f"has {recording.n_inputs} columns" if recording.n_inputs else "is missing"
        raise ValueError(f"u {found}, but the model's inputs are: {', '.join(variables.inputs) or 'none'}")


@functools.lru_cache(maxsize=16)
def _numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{index}" for index in range(count))


def _is_name(text: str) -> bool:
    """In an equation, a blank or a number could not be told from a coefficient."""
    return not re.fullmatch(r"[-+.\d\s]*", text)


def _if_names(columns: tuple[str, ...] | None) -> tuple[str, ...] | None:
    return columns if columns and all(map(_is_name, columns)) else None


def _texts(feature_names: Any) -> tuple[str, ...]:
    ordered = hasattr(feature_names, "__iter__") and not isinstance(feature_names, str | set | frozenset)
    names = tuple(feature_names) if ordered else (feature_names,)
    if not all(isinstance(name, str) and _is_name(name) for name in names):
        raise ValueError(
            f"feature_names must be a list of names such as ['x', 'y'], but is {feature_names!r}"
        )
    return tuple(map(str, names))
