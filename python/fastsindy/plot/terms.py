"""Pictures of which terms a model holds."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fastsindy.models.base import Model
from fastsindy.optimizers.problem import Problem
from fastsindy.parameters import whole_number
from fastsindy.plot.canvas import add_legend, axes_for, literal
from fastsindy.report.assessment import shares_of_terms
from fastsindy.types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_WRITTEN_COLUMNS = 10
_MOST_TICKS = 60


def coefficients(model: Model, *, max_terms: int = 40, ax: "Axes | None" = None) -> "Axes":
    """The terms in use against the equations, coloured by their share of the signal, which has no unit.

    Of more than `max_terms`, those with the largest shares are shown.
    """
    problem, solution = model._problem(model._fitted(), 1), model._solution()
    strengths = np.sign(solution.coefficients) * shares_of_terms(problem, solution)
    colours = _Scale("share of the signal, with its sign", "RdBu_r", -1, "{:.3g}")
    return _grid(solution.coefficients, strengths, problem, colours, max_terms, ax)


def inclusion(model: Model, *, max_terms: int = 40, ax: "Axes | None" = None) -> "Axes":
    """After an `Ensemble` fit: the share of members that use each term, for the `max_terms` most used."""
    shares = np.atleast_2d(model.inclusion_probabilities())
    colours = _Scale("share of members that use the term", "Greens", 0, "{:.0%}")
    return _grid(shares, shares, model._problem(model._fitted(), 1), colours, max_terms, ax)


def selection_path(model: Model, *, ax: "Axes | None" = None) -> "Axes":
    """Each equation's error against its number of terms, with a ring at the number that the model has."""
    paths, sizes = model.selection_path(), np.count_nonzero(np.atleast_2d(model.coefficients()), axis=1)
    ax = axes_for(ax)
    for (name, path), size in zip(paths.items(), sizes, strict=True):
        counts = np.array([len(candidate.terms) for candidate in path])
        errors = np.maximum([candidate.error for candidate in path], np.finfo(float).eps)
        (line,) = ax.plot(counts, errors, ".-", label=literal(name))
        chosen = counts == size
        ax.plot(counts[chosen], errors[chosen], "o", markersize=11, fillstyle="none", color=line.get_color())
    ax.set(xlabel="number of terms", ylabel="residual, as a share of the target", yscale="log")
    ax.locator_params(axis="x", integer=True)
    add_legend(ax, len(paths))
    return ax


class _Scale(NamedTuple):
    label: str
    colours: str
    low: float  # the high end is 1
    text: str  # the format of a value


def _grid(
    values: Array, strengths: Array, problem: Problem, scale: _Scale, max_terms: int, ax: "Axes | None"
) -> "Axes":
    """A cell for each of the (equations, terms) values that is not 0, coloured by its strength."""
    terms, equations = problem.term_names, problem.equation_names
    used = np.flatnonzero(values.any(axis=0))
    ranking = np.argsort(-np.abs(strengths[:, used]).max(axis=0), kind="stable")
    shown = np.sort(used[ranking[: whole_number(max_terms, "max_terms", 1)]])
    written = len(equations) <= _MOST_WRITTEN_COLUMNS and len(shown) <= _MOST_TICKS
    ax = axes_for(ax, min(3.2 + 0.8 * len(equations), 11), min(max(1 + 0.25 * len(shown), 3), 15))
    if len(shown) == 0:
        ax.text(0.5, 0.5, "no terms", ha="center", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
        return ax
    values, strengths = values[:, shown].T, strengths[:, shown].T
    cells = np.ma.masked_where(values == 0, strengths)
    image = ax.imshow(cells, scale.colours, vmin=scale.low, vmax=1, aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=scale.label)
    for row, column in np.argwhere(values).tolist() if written else []:
        ink = "white" if abs(strengths[row, column]) > 0.6 else "black"
        ax.text(
            column,
            row,
            scale.text.format(values[row, column]),
            ha="center",
            va="center",
            color=ink,
            size="small",
        )
    sides = [(ax.xaxis, equations), (ax.yaxis, [terms[i] for i in shown])]
    for (axis, names), points in zip(sides, 72 * np.array(ax.bbox.size) / ax.figure.dpi, strict=True):
        ticks = range(0, len(names), -(-len(names) // _MOST_TICKS))
        axis.set_ticks(ticks, [literal(names[i]) for i in ticks], size=min(10, points / len(ticks)))
    if not written or max(map(len, equations)) > 8:
        ax.tick_params(axis="x", labelrotation=90)
    ax.set(
        xlabel="equation", ylabel="term" if len(shown) == len(used) else f"{len(shown)} of {len(used)} terms"
    )
    return ax
