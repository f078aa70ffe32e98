"""What the pictures share. Matplotlib is imported when the first one is drawn."""

from typing import TYPE_CHECKING, cast

from fastsindy.extras import import_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CURVES = 10  # as many as Matplotlib has colours
_LONGEST_LABEL = 32


def axes_for(ax: "Axes | None", width: float = 6.4, height: float = 4.0) -> "Axes":
    """The given axes, or those of a new figure of this many inches."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot")
        return cast("Axes", pyplot.subplots(figsize=(width, height), layout="constrained")[1])
    if not hasattr(ax, "plot"):
        raise TypeError(f"ax must be one Matplotlib Axes, but is {type(ax).__name__}")
    return ax


def literal(name: str) -> str:
    """A label that shows as typed: Matplotlib reads $ as mathematics, and hides a legend's leading _."""
    name = name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
    return " " * name.startswith("_") + name.replace("$", r"\$")


def add_legend(ax: "Axes", curves: int) -> None:
    """Above the axes, where it hides nothing, unless there are more curves than colours."""
    if curves <= MOST_CURVES:
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, frameon=False, fontsize="small")
