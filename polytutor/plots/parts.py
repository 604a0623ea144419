"""What the figures of a fit share: its rows as dots, a legend of groups, and the rows left out."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from polytutor.plots.style import GREY, MARKERS, describe, dot_style, literal
from polytutor.regression.observations import Mask
from polytutor.regression.result import Fit

CURVE_POINTS = 601
MOST_GROUPS = 40
# With more curves than this, bands would hide them, and so would a legend inside the axes.
FEW_GROUPS = 6
LEGEND_ROWS = 15


def counted_rows(fit: Fit) -> Mask:
    """The rows that were fitted: complete, and of a weight above 0."""
    return ~np.isnan(fit.y) if fit.weights is None else fit.weights > 0


def counted_predictors(fit: Fit) -> dict[str, NDArray[Any]]:
    """Each predictor's values in the `counted_rows`: floats, or else categories."""
    return {name: values[fit._data.counted] for name, values in fit._predictors.items()}


def value_text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def draw_dots(ax: Axes, x: NDArray[Any], y: NDArray[Any], color: str, index: int = 0) -> None:
    """The data as dots, with a marker for each group."""
    marker, many = MARKERS[index % len(MARKERS)], len(x) > 5000
    ax.scatter(x, y, color=color, marker=marker, linewidths=0, rasterized=many, **dot_style(len(x)))


def draw_band(ax: Axes, grid: NDArray[Any], limits: Any, color: str, label: str) -> None:
    ax.fill_between(grid, *limits, color=color, alpha=0.22, linewidth=0, label=label)


def draw_legend(ax: Axes, groups: int, held: dict[str, Any]) -> None:
    """The legend, titled with the values at which other predictors are held."""
    holding = ", ".join(f"{name} = {value_text(value)}" for name, value in held.items())
    options: dict[str, Any] = {"loc": "best", "fontsize": "small"}
    if groups > FEW_GROUPS:
        options = {"loc": "upper left", "bbox_to_anchor": (1, 1), "fontsize": "x-small"}
        options |= {"ncols": -(-groups // LEGEND_ROWS), "frameon": False}
    elif any(len(np.asarray(dots.get_offsets())) > 50_000 for dots in ax.collections):
        options["loc"] = "upper right"  # Finding the emptiest corner would take seconds.
    ax.legend(title=literal(f"at {holding}") if held else None, title_fontsize="small", **options)


def describe_fit(ax: Axes, fit: Fit, text: str) -> Axes:
    """Give the plot its alt text, and say under it how many rows the fit left out."""
    if count := len(fit.omitted_rows):
        note = f"{count:,} of {len(fit.y):,} rows left out for missing values"
        below: dict[str, Any] = {"xycoords": ax.xaxis.label, "textcoords": "offset points"}
        ax.annotate(
            note, (0.5, 0), (0, -3), ha="center", va="top", color=GREY, size="small", **below
        )
    return describe(ax, " ".join([text, *fit._notes]))
