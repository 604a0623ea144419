"""The two plots that case papers show, which read as well in black and white."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from polytutor.plots.style import COLORS, GREY, describe, dot_style, labelled_axes, line_style

SIZE = (6.4, 3.2)
MARKERS = "o^"


def curves(
    points: tuple[Any, Any] | Mapping[str, tuple[Any, Any]],
    labels: tuple[str, str],
    lines: Mapping[str, Callable[[Any], ArrayLike]],
    alt: str,
    top: float | None = None,
    right: float | None = None,
) -> Axes:
    """Data, or a group of data for each curve, with the curves drawn across them or up to `right`.

    `top` cuts off the vertical axis.
    """
    groups = points if isinstance(points, Mapping) else {"": points}
    ax = labelled_axes(Figure(SIZE, layout="constrained").subplots(), *labels)
    ax.spines[["top", "right"]].set_visible(False)
    for index, (name, (x, y)) in enumerate(groups.items()):
        color, label = (COLORS[index], f"{name}, observed") if name else (GREY, None)
        dots = dot_style(len(x))
        ax.scatter(x, y, color=color, marker=MARKERS[index], linewidth=0, label=label, **dots)
    xs = np.concatenate([x for x, _ in groups.values()])
    grid = np.linspace(xs.min(), right or xs.max(), 600)
    for index, (name, line) in enumerate(lines.items()):
        ax.plot(grid, line(grid), label=name, **line_style(index))
    if top is not None:
        ax.set_ylim(0, top)
    if len(lines) > 1:
        ax.legend()
    return describe(ax, alt)


def histograms(panels: Mapping[str, ArrayLike], alt: str) -> Axes:
    """Some histograms side by side, each over its label."""
    axes = Figure(SIZE, layout="constrained").subplots(1, len(panels))
    for ax, (label, values) in zip(axes, panels.items(), strict=True):
        labelled_axes(ax, label, "Count").hist(values, bins=30, color=GREY)
        ax.spines[["top", "right"]].set_visible(False)
    return describe(axes[0], alt)
