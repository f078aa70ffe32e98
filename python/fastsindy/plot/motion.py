"""Pictures of how a model moves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fastsindy.models.base import Model
from fastsindy.models.hamiltonian import HamiltonianSINDy
from fastsindy.plot.canvas import MOST_CURVES, add_legend, axes_for, literal
from fastsindy.plot.curves import (
    TIME_BINS,
    against_later,
    broken,
    columns_of,
    extremes,
    last_rows_of_diverged,
    simulated,
    view,
)
from fastsindy.refine.track import evenly_from
from fastsindy.refine.validation import Validation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DOTS = 5000
_MOST_CORNERS = 50_000  # of a line in the phase plane


def simulation(
    model: Model,
    x: Any,
    t: Any = None,
    u: Any = None,
    *,
    x0: Any = None,
    states: Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """The data as dots against time, and a simulation of each unbroken stretch from its first row as lines.

    The data is given as for `validate`. `x0` replaces the first start. `states` defaults to the first ten.
    """
    (data, path), names = simulated(model, x, t, u, x0), model._native().state_names
    columns = list(range(min(data.x.shape[1], MOST_CURVES))) if states is None else columns_of(states, names)
    ax, dots = axes_for(ax), evenly_from(len(data.x), _MOST_DOTS)
    for j in columns:
        corners = broken(path, extremes(path.states[:, j]), path.times, path.states[:, j])
        (line,) = ax.plot(*corners, lw=1.2, zorder=3, label=literal(names[j]))
        ax.plot(data.times[dots], data.states[dots, j], ".", color=line.get_color(), **_dot_style(len(dots)))
    if len(ends := last_rows_of_diverged(path)):
        ax.vlines(path.times[ends], 0, 1, "k", ":", label="diverged", transform=ax.get_xaxis_transform())
    ax.set(xlabel="t", ylabel="data (dots) and simulation (lines)")
    ax.set_ylim(view(data.states[:, columns], path.states[:, columns]))
    add_legend(ax, len(columns))
    return ax


def phase_portrait(
    model: Model,
    x: Any,
    t: Any = None,
    u: Any = None,
    *,
    x0: Any = None,
    states: Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """The data and the simulation of `simulation` in the plane of two `states`.

    They default to the first position and its velocity or momentum, or else to the first two states.
    The flow of an unforced model with two states lies behind them. A lone state is set against itself later.
    """
    (data, path), names = simulated(model, x, t, u, x0), model._native().state_names
    in_halves = len(names) > data.x.shape[1] or isinstance(model, HamiltonianSINDy)
    usual = [0, len(names) // 2 if in_halves else min(1, len(names) - 1)]
    pair = usual if states is None else columns_of(states, names)
    if len(pair) != 2:
        raise ValueError(f"states must name two of {', '.join(names)}, but is {states!r}")
    points, curve, labels = data.states[:, pair], path.states[:, pair], [literal(names[j]) for j in pair]
    parts, is_map = int(path.lengths[0] - 1) // int(data.lengths[0] - 1), data.steps is None
    if pair[0] == pair[1]:
        lag = 1 if is_map else min(data.memory(), int(data.lengths.max()) // 10 + 1)
        points, curve = against_later(data, pair[0], lag), against_later(path, pair[0], lag * parts)
        labels[1] += f", {lag} sample(s) later"

    ax, dots = axes_for(ax, 5.2, 4.6), evenly_from(len(points), _MOST_DOTS)
    ax.plot(*points[dots].T, ".", color="C0", zorder=3, label="data", **_dot_style(len(dots)))
    label = "simulation (diverged)" if len(last_rows_of_diverged(path)) else "simulation"
    if is_map:
        ax.plot(*curve[dots].T, ".", color="C1", markersize=2, zorder=4, label=label)
    else:
        rows = np.arange(0, len(curve), 1 + data.memory() // 20)[:_MOST_CORNERS]
        ax.plot(*broken(path, rows, *curve.T), color="C1", lw=0.9, label=label)
    views = [view(points[:, j], curve[:, j]) for j in range(2)]
    if len(names) == 2 and pair[0] != pair[1] and not is_map:
        _draw_flow(ax, model, pair, views)
    ax.set(xlabel=labels[0], ylabel=labels[1], xlim=views[0], ylim=views[1])
    add_legend(ax, 2)
    return ax


def validation(result: Validation, *, ax: "Axes | None" = None) -> "Axes":
    """Each state's error against the horizon, from `validate`, and the share of runs that have diverged."""
    if not isinstance(result, Validation):
        raise TypeError(f"result must be what model.validate(...) returns, but is {type(result).__name__}")
    ax, rows = axes_for(ax), evenly_from(len(result.horizons), TIME_BINS)
    horizons, marker = result.horizons[rows], "." if len(rows) < 30 else ""
    ax.axhline(1, color="0.6", lw=0.8)
    for name, errors in zip(result.states, result.relative_errors[rows].T, strict=True):
        ax.plot(horizons, np.maximum(errors, np.finfo(float).eps), marker=marker, label=literal(name))
    if result.diverged:
        shares = np.where(result.diverged_by > 0, result.diverged_by / result.runs, np.nan)[rows]
        ax.plot(horizons, shares, "k:", marker=marker, label="share of runs diverged")
    ax.set(xlabel="horizon", ylabel="RMS error, as a share of the spread", yscale="log")
    add_legend(ax, len(result.states))
    return ax


def _dot_style(count: int) -> dict[str, Any]:
    return {
        "markersize": 9 if count < 200 else 4,
        "alpha": 0.8 if count < 200 else 0.45,
        "markeredgewidth": 0,
    }


def _draw_flow(ax: "Axes", model: Model, pair: list[int], views: list[tuple[float, float]]) -> None:
    dynamics = model._native()
    if dynamics.input_names or dynamics.uses_time:
        return
    axes = [np.linspace(*limits, 40) for limits in views]
    points = np.stack(np.meshgrid(*axes), axis=-1)[..., pair]
    rates = dynamics.motion.predict((points.reshape(-1, 2),), 1)[0][:, pair].T.reshape(2, 40, 40)
    across, up = np.ma.masked_invalid(rates)
    ax.streamplot(axes[0], axes[1], across, up, color="0.82", linewidth=0.6, density=0.8, zorder=0)
