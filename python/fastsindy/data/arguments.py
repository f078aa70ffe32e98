"""Each argument of `fit` as an array for each trajectory, checked against x."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastsindy._native import core
from fastsindy.data.arrays import as_floats, as_table, column_names, describe_non_finite, in_order
from fastsindy.data.passes import alone, scan
from fastsindy.data.segment import Segment
from fastsindy.data.stored import Stored, as_stored, layers_of
from fastsindy.data.time import read_grid, read_stored_grids
from fastsindy.data.trajectories import is_scalar

_Names = tuple[str, ...] | None


def transposition_hint(table: Any) -> str:
    if table.shape[1] <= len(table):
        return ""
    return f"; x has shape {table.shape}, and its rows must be snapshots, so it may be transposed"


class Arguments:
    """Lists of plain float arrays are vouched for by the core at once. Others are read item by item."""

    __slots__ = ("_several", "_states", "_threads", "rows", "state_columns", "stored", "tables")

    def __init__(self, x: Any, several: bool, states: Sequence[str] | None, threads: int) -> None:
        self._several, self._threads = several, threads
        self.stored = False  # whether any array so far is `Stored`
        self.tables = layers_of(x, "x") if several else [x]
        self.state_columns: _Names = None
        self._states: Sequence[str] | None = None
        self.rows = core.plain_rows(self.tables) or self._convert_states(states)

    def grids(self, times: list[Any]) -> Sequence[Sequence[Any]]:
        """The times (None where even), first times and mean steps."""
        if plain := core.plain_grids(times, self.rows, self._threads):
            return plain
        grids: list[Any] = []
        for index, (t, rows) in enumerate(zip(times, self.rows, strict=True)):
            shared = index > 0 and t is times[index - 1] and rows == self.rows[index - 1]
            try:
                grids.append(
                    grids[-1] if shared else read_grid(t, rows, self._label("t", index), self._threads)
                )
            except ValueError as error:
                raise ValueError(f"{error}{transposition_hint(self.tables[index])}") from None
        if unread := [index for index, grid in enumerate(grids) if isinstance(grid, Stored)]:
            vectors, names = [grids[i] for i in unread], [self._label("t", i) for i in unread]
            for index, grid in zip(unread, read_stored_grids(vectors, names, self._threads), strict=True):
                grids[index] = grid
                self.stored |= grid.times is not None
        return list(zip(*grids, strict=True))

    def inputs(self, items: list[Any], known: Sequence[str] | None) -> tuple[list[Any], _Names]:
        """The tables, and the names that data frames gave them."""
        if core.plain_rows(items) == self.rows:
            return items, None
        names = _common_columns(items, "u")
        tables = self._beside_x(items, "u", _order_for(names, known))
        self._require_width(tables, "u", tables[0], "u[0]")
        return tables, names

    def targets(self, items: list[Any], name: str) -> list[Any]:
        if core.plain_rows(items) != self.rows or items[0].shape[1] != self.tables[0].shape[1]:
            items = self._beside_x(items, name, self._states)
            self._require_width(items, name, self.tables[0], "x")
        return items

    def weights(self, items: list[Any]) -> list[Any]:
        """A weight for each row; a single number weighs a whole trajectory."""
        columns: list[Any] = []
        distinct: list[Any] = []
        for index, item in enumerate(items):
            name = self._label("sample_weight", index)
            if is_scalar(item):
                distinct.append(as_floats(item, name).reshape(1))
                columns.append(np.broadcast_to(distinct[-1][0], self.rows[index]))
                continue
            table = self._table_beside_x(item, index, name, None)
            if table.shape[1] != 1:
                raise ValueError(
                    f"{name} must hold one weight for each row of x, but has shape {table.shape}"
                )
            columns.append(table.as_column() if isinstance(table, Stored) else table[:, 0])
            distinct.append(columns[-1])
        for index, fault in scan(alone(distinct), _bad_weight, self._threads):
            raise ValueError(f"{self._label('sample_weight', index)} {fault}")
        return columns

    def _convert_states(self, known: Sequence[str] | None) -> list[int]:
        if not self.tables:
            raise ValueError("x holds no trajectories")
        self.state_columns = _common_columns(self.tables, "x")
        self._states = _order_for(self.state_columns, known)
        self.tables = [self._table(x, self._label("x", i), self._states) for i, x in enumerate(self.tables)]
        rows = list(map(len, self.tables))
        if 0 in rows:
            raise ValueError(f"{self._label('x', rows.index(0))} has no rows")
        self._require_width(self.tables, "x", self.tables[0], "x[0]")
        return rows

    def _label(self, name: str, index: int) -> str:
        return f"{name}[{index}]" if self._several else name

    def _table(self, value: Any, name: str, columns: Sequence[str] | None) -> Any:
        value = in_order(value, columns)
        stored = as_stored(value, name)
        if stored is None:
            return as_table(value, name)
        self.stored = True
        return stored

    def _beside_x(self, items: list[Any], name: str, columns: Sequence[str] | None) -> list[Any]:
        return [self._table_beside_x(item, i, self._label(name, i), columns) for i, item in enumerate(items)]

    def _table_beside_x(self, value: Any, index: int, name: str, columns: Sequence[str] | None) -> Any:
        if callable(value):
            raise ValueError(f"{name} must hold samples, one row for each row of x, but is a function")
        table, rows = self._table(value, name, columns), self.rows[index]
        if len(table) != rows:
            own_hint = f"; {name} may be transposed" if table.shape[1] == rows else ""
            hint = own_hint or transposition_hint(self.tables[index])
            raise ValueError(f"{name} has {len(table)} rows, but x has {rows}{hint}")
        return table

    def _require_width(self, tables: list[Any], name: str, model: Any, model_name: str) -> None:
        width = model.shape[1]
        for index, table in enumerate(tables):
            if table.shape[1] != width:
                raise ValueError(
                    f"{self._label(name, index)} has {table.shape[1]} columns, but {model_name} has {width}"
                )


def _common_columns(items: Sequence[Any], name: str) -> _Names:
    first = None
    for item in items:
        if own := column_names(item):
            first = first or own
            if len(own) > 1 and sorted(own) != sorted(first):
                raise ValueError(f"the data frames in {name} have different columns: {first} and {own}")
    return first


def _order_for(names: _Names, known: Sequence[str] | None) -> Sequence[str] | None:
    return known if known and sorted(known) == sorted(names or ()) else names


def _bad_weight(index: int, weights: Segment, threads: int) -> tuple[int, str] | None:
    if fault := describe_non_finite(weights.x, weights.offset, threads):
        return index, f"holds {fault}"
    if weights.x.min() < 0:
        row = int(np.argmax(weights.x < 0))
        return index, f"must not be negative, but is {weights.x[row]} in row {weights.offset + row}"
    return None
