"""One argument as an array that the core can read in place, or an error that names it."""

from collections.abc import Iterator, Sequence, ValuesView
from typing import Any

import numpy as np

from fastsindy._native import core
from fastsindy.types import Floats

_READ_IN_PLACE = (np.dtype(np.float64), np.dtype(np.float32))


def as_numbers(value: Any, name: str) -> np.ndarray[Any, Any]:
    """A real array of any dtype. Nothing is dropped on the way: not a mask, and not an imaginary part."""
    if type(value) is not np.ndarray:
        if hasattr(type(value), "iloc"):
            value = value.values  # pandas takes several times as long over np.asarray
        if hasattr(value, "toarray"):
            raise ValueError(f"{name} is a sparse matrix, but dense data is needed: pass {name}.toarray()")
        if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
            raise ValueError(
                f"{name} has masked values: pass {name}.astype(float).filled(np.nan), with nan_policy='omit'"
            )
        try:
            value = np.asarray(value)
        except ValueError as error:
            raise ValueError(f"{name} is not a rectangular array: its rows differ in length") from error
    array: np.ndarray[Any, Any] = value
    kind = array.dtype.kind
    if kind == "c":
        raise ValueError(f"{name} is complex: give the real and imaginary parts as separate columns")
    if kind in "mM":
        raise ValueError(
            f"{name} holds dates or durations, whose unit is ambiguous: give numbers, "
            f"such as ({name} - {name}[0]) / np.timedelta64(1, 's')"
        )
    if kind == "O":
        return _objects_as_floats(array, name)
    if kind not in "biuf":
        raise ValueError(f"{name} must hold numbers, but has dtype {array.dtype}")
    return array


def _objects_as_floats(objects: np.ndarray[Any, Any], name: str) -> Floats:
    """Data frames of mixed or nullable columns arrive as objects, with pandas.NA for what is missing."""
    if objects.ndim == 0 and isinstance(objects.item(), Iterator | ValuesView):
        raise ValueError(
            f"{name} is a {type(objects.item()).__name__}, but an array or a list is needed: pass "
            f"list({name}) for trajectories, or np.array(list({name})) for rows"
        )
    kinds = set(map(type, objects.flat))
    if any(kind.__name__ == "NAType" for kind in kinds):
        missing = np.frompyfunc(lambda item: type(item).__name__ == "NAType", 1, 1)(objects)
        objects = np.where(np.asarray(missing, bool), np.nan, objects)
    message = f"{name} must hold real numbers, but holds {', '.join(sorted(kind.__name__ for kind in kinds))}"
    if objects.ndim == 0 or any(issubclass(kind, str | bytes | np.complexfloating) for kind in kinds):
        raise ValueError(message)
    try:
        return objects.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(message) from error


def as_floats(value: Any, name: str) -> Floats:
    """Float64 and float32 arrays as they are, and anything else converted to float64."""
    if type(value) is np.ndarray and value.dtype in _READ_IN_PLACE:
        return value
    array = as_numbers(value, name)
    return array if array.dtype in _READ_IN_PLACE else array.astype(np.float64)


def column_names(value: Any) -> tuple[str, ...] | None:
    """The names of a data frame's columns or of a series, if they are text."""
    if type(value) is np.ndarray:
        return None
    names = getattr(value, "columns", None)
    if names is None:
        names = [getattr(value, "name", None) if hasattr(value, "to_frame") else None]
    names = names.tolist() if hasattr(names, "tolist") else names
    return tuple(map(str, names)) if all(isinstance(name, str) for name in names) else None


def in_order(value: Any, columns: Sequence[str] | None) -> Any:
    """A data frame that has just the given `columns`, in another order, is put into theirs."""
    if columns and (own := column_names(value)) and own != tuple(columns) and sorted(own) == sorted(columns):
        return value[list(columns)]
    return value


def as_table(value: Any, name: str, columns: Sequence[str] | None = None) -> Floats:
    """A (rows, columns) array; a 1-D one is a single column. A data frame is put `in_order` first."""
    array = as_floats(in_order(value, columns), name)
    if array.ndim == 1:
        return array[:, None]
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(f"{name} must have the shape (snapshots, columns), but has {array.shape}")
    return array


def require_finite(array: Floats, name: str, first_row: int = 0, advice: str = "") -> None:
    """Raises at the first row of a 1-D or 2-D array that holds a NaN or an infinity."""
    if fault := describe_non_finite(array, first_row, 1):
        raise ValueError(f"{name} holds {fault}{advice}")


def describe_non_finite(array: Floats, first_row: int, threads: int) -> str:
    """Such as "NaN in row 7", for the first such row, or else nothing."""
    rows = core.non_finite_rows(array, 1, threads)
    if not len(rows):
        return ""
    return f"{'NaN' if np.isnan(array[rows[0]]).any() else 'infinity'} in row {first_row + rows[0]}"
