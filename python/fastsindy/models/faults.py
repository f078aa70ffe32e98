"""Why a column of [Θ | Y] is not finite, though the data is."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fastsindy._native import core
from fastsindy.data.passes import scan
from fastsindy.data.recording import Recording
from fastsindy.data.segment import Segment
from fastsindy.terms.term_set import TermSet


def explain_non_finite(
    column: int, terms: TermSet, segments: Sequence[Segment], recording: Recording, threads: int
) -> str:
    """A message that names the term and, if a search of the recording's `segments` finds it, the row."""
    if column >= len(terms):
        return f"the derivative of column {column - len(terms)} of x overflows: rescale x or t"
    name, search = terms.names[column], partial(_first_non_finite, terms.subset([column]))
    for index, row, value in scan(segments, search, threads, margin=3):
        place = f"in row {row} of {recording.label('x', segments[index])}"
        if np.isnan(value):
            return f"the term {name!r} is undefined {place}, which lies outside its domain"
        return f"the term {name!r} overflows or has a pole {place}: rescale the data, or drop the term"
    return f"the term {name!r} overflows or is undefined on this data: rescale the data, or drop the term"


def _first_non_finite(
    term: TermSet, index: int, segment: Segment, threads: int
) -> tuple[int, int, float] | None:
    """The first row where a term is not finite, and its value; velocities are plain differences here."""
    inputs = 0 if segment.u is None else segment.u.shape[1]
    order = (len(term.variables) - inputs) // segment.x.shape[1]
    if order == 2 and len(segment.x) < 3:
        return None
    plain = segment._replace(target=segment.x, weight=None)
    try:
        rows = core.pointwise_rows(term.program, [plain], order, order - 1, 2 * order - 2)
        core.reduce_by_reflections(rows, 1, 1, None)
    except core.NonFiniteEntry as entry:
        row, _, value = entry.args
        return (index, segment.first_row + segment.begin + row, value) if row >= 0 else None
    return None
