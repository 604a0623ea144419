"""A fitted model's curve, with its data and its bands."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from polytutor.algebra.inputs import read_interval
from polytutor.errors import InputError
from polytutor.plots.parts import (
    CURVE_POINTS,
    FEW_GROUPS,
    MOST_GROUPS,
    counted_predictors,
    counted_rows,
    describe_fit,
    draw_band,
    draw_dots,
    draw_legend,
    value_text,
)
from polytutor.plots.style import GREY, labelled_axes, line_style, literal, shade_extrapolation
from polytutor.regression.partial_curve import typical
from polytutor.regression.result import Fit

BAND_DASHES = {"simultaneous": "--", "prediction": ":"}


def fitted_curve(
    fit: Fit,
    ax: Axes | None,
    interval: tuple[float, float] | None,
    level: float,
    wanted: dict[str, bool | None],
    variable: str | None,
    by: str | None,
    xlabel: str | None,
    ylabel: str | None,
) -> Axes:
    """What `Fit.plot` draws; `wanted` says of each kind of band whether to draw it."""
    counted, predictors = counted_rows(fit), counted_predictors(fit)
    variable, by = _choose_variables(predictors, variable, by)
    offset, all_y, response = _at_one_offset(fit)
    x, y, observed = predictors[variable], all_y[counted], _span(predictors[variable])
    low, high = observed if interval is None else map(float, read_interval(interval))
    held = {name: typical(v) for name, v in predictors.items() if name not in (variable, by)}
    groups = [None] if by is None else np.unique(predictors[by]).tolist()
    if wanted["confidence"] is None:
        wanted = wanted | {"confidence": len(groups) <= FEW_GROUPS}
    bands = [] if np.isnan(fit.sigma) else list(filter(wanted.get, wanted))

    ax = labelled_axes(ax, xlabel or variable, ylabel or response)
    for index, group in enumerate(groups):
        rows = slice(None) if by is None else predictors[by] == group
        style = line_style(index)
        draw_dots(ax, x[rows], y[rows], GREY if by is None else style["color"], index)
        grid = np.linspace(*(_span(x[rows]) if interval is None else (low, high)), CURVE_POINTS)
        new = {variable: grid, **held} | ({} if by is None else {by: group})
        means = np.asarray(fit.predict(new, offset=offset))
        if by is not None and interval is not None:  # Beyond its own group, a curve is faint.
            ax.plot(grid, means, alpha=0.3, zorder=3, **style)
            means = np.where((grid < x[rows].min()) | (grid > x[rows].max()), np.nan, means)
        label = "fitted mean" if by is None else literal(f"{by} = {value_text(group)}")
        ax.plot(grid, means, label=label, zorder=3, **style)
        for kind in bands:
            limits = getattr(fit, f"{kind}_interval")(new, level, offset=offset)
            label = f"{100 * level:g}% {kind} band" if index == len(groups) - 1 else "_nolegend_"
            _draw_limits(ax, grid, limits, kind, style["color"], label)
    shade_extrapolation(ax, observed, (low, high))
    if interval is not None:
        ax.set_xlim(low, high)
    draw_legend(ax, len(groups), held | ({"offset": offset} if offset else {}))

    text = f"Scatter plot of {ylabel or response} against {xlabel or variable}, with a fitted curve"
    text += "" if by is None else f" for each {by}"
    text += f" from {low:g} to {high:g}"
    text += f" and its {100 * level:g}% {' and '.join(bands)} limits." if bands else "."
    if low < observed[0] or high > observed[1]:
        text += f" Outside the data, {observed[0]:g} to {observed[1]:g}, it is shaded."
    return describe_fit(ax, fit, text)


def _span(values: NDArray[Any]) -> tuple[float, float]:
    return float(values.min()), float(values.max())


def _choose_variables(
    predictors: dict[str, NDArray[Any]], variable: str | None, by: str | None
) -> tuple[str, str | None]:
    """The variables for the axis and the groups: the first number and the first category."""
    sizes = {name: len(np.unique(values)) for name, values in predictors.items()}
    numeric = [name for name, values in predictors.items() if values.dtype.kind == "f"]
    two_valued = [name for name in numeric if sizes[name] == 2]
    numeric.sort(key=lambda name: name in two_valued)
    categories = [name for name in predictors if name not in numeric] + two_valued
    variable = variable or next((name for name in numeric if name != by), None)
    if variable not in numeric:
        raise InputError(f"A curve needs a numeric predictor to draw, and this fit has {numeric}.")
    if by is None:
        few = (name for name in categories if sizes[name] <= MOST_GROUPS)
        return variable, next((name for name in few if name != variable), None)
    if by not in predictors:
        raise InputError(f"This fit has no predictor {by!r}, only {', '.join(predictors)}.")
    if by == variable or sizes[by] > MOST_GROUPS:
        raise InputError(f"by={by!r} must name another predictor, of {MOST_GROUPS} values at most.")
    return variable, by


def _at_one_offset(fit: Fit) -> tuple[float, NDArray[Any], str]:
    """The offset at which to draw the curve, the response to draw beside it, and its label.

    Where the offset cannot be taken out of the response, it is held at its median.
    """
    is_share = "binomial" in fit.family
    label = f"{fit.response} (probability)" if is_share else fit.response
    if fit.offset is None:
        return 0, fit.y, label
    if is_share or fit.link == "inverse":
        return typical(fit.offset[counted_rows(fit)]), fit.y, label
    if fit.link == "log":
        return 0, fit.y / np.exp(fit.offset), f"{label} per unit of exposure"
    return 0, fit.y - fit.offset, f"{label} less the offset"


def _draw_limits(
    ax: Axes, grid: NDArray[Any], limits: Any, kind: str, color: str, label: str
) -> None:
    if kind == "confidence":
        draw_band(ax, grid, limits, color, label)
        return
    style: dict[str, Any] = {"color": color, "linestyle": BAND_DASHES[kind], "linewidth": 1.2}
    ax.plot(grid, limits.lower, label=label, **style)
    ax.plot(grid, limits.upper, **style)
