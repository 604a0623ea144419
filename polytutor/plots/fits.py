"""The figures of a fit: its curve and bands, its residuals, partial residuals and Q-Q plot."""

from collections.abc import Mapping
from itertools import product as combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.design.values import listed
from polytutor.algebra.inputs import read_interval
from polytutor.errors import InputError
from polytutor.plots.style import (
    BLUE,
    GREY,
    MARKERS,
    describe,
    dot_style,
    labelled_axes,
    line_style,
    literal,
    shade_extrapolation,
)
from polytutor.regression.inputs import check_length, check_same_index, name_of
from polytutor.regression.observations import Mask
from polytutor.regression.partial_curve import typical
from polytutor.regression.result import Fit

if TYPE_CHECKING:
    import pandas as pd

BAND_DASHES = {"simultaneous": "--", "prediction": ":"}
# The half width of the strip over which one category's dots are spread.
STRIP = 0.25
CURVE_POINTS = 601
MOST_GROUPS = 40
# With more curves than this, bands would hide them, and so would a legend inside the axes.
FEW_GROUPS = 6
LEGEND_ROWS = 15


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
    counted, predictors = _counted_rows(fit), _counted_predictors(fit)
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
        _draw_dots(ax, x[rows], y[rows], GREY if by is None else style["color"], index)
        grid = np.linspace(*(_span(x[rows]) if interval is None else (low, high)), CURVE_POINTS)
        new = {variable: grid, **held} | ({} if by is None else {by: group})
        means = np.asarray(fit.predict(new, offset=offset))
        if by is not None and interval is not None:  # Beyond its own group, a curve is faint.
            ax.plot(grid, means, alpha=0.3, zorder=3, **style)
            means = np.where((grid < x[rows].min()) | (grid > x[rows].max()), np.nan, means)
        label = "fitted mean" if by is None else literal(f"{by} = {_value_text(group)}")
        ax.plot(grid, means, label=label, zorder=3, **style)
        for kind in bands:
            limits = getattr(fit, f"{kind}_interval")(new, level, offset=offset)
            label = f"{100 * level:g}% {kind} band" if index == len(groups) - 1 else "_nolegend_"
            _draw_limits(ax, grid, limits, kind, style["color"], label)
    shade_extrapolation(ax, observed, (low, high))
    if interval is not None:
        ax.set_xlim(low, high)
    _draw_legend(ax, len(groups), held | ({"offset": offset} if offset else {}))

    text = f"Scatter plot of {ylabel or response} against {xlabel or variable}, with a fitted curve"
    text += "" if by is None else f" for each {by}"
    text += f" from {low:g} to {high:g}"
    text += f" and its {100 * level:g}% {' and '.join(bands)} limits." if bands else "."
    if low < observed[0] or high > observed[1]:
        text += f" Outside the data, {observed[0]:g} to {observed[1]:g}, it is shaded."
    return _describe_fit(ax, fit, text)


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
        return typical(fit.offset[_counted_rows(fit)]), fit.y, label
    if fit.link == "log":
        return 0, fit.y / np.exp(fit.offset), f"{label} per unit of exposure"
    return 0, fit.y - fit.offset, f"{label} less the offset"


def _draw_limits(
    ax: Axes, grid: NDArray[Any], limits: Any, kind: str, color: str, label: str
) -> None:
    if kind == "confidence":
        _draw_band(ax, grid, limits, color, label)
        return
    style: dict[str, Any] = {"color": color, "linestyle": BAND_DASHES[kind], "linewidth": 1.2}
    ax.plot(grid, limits.lower, label=label, **style)
    ax.plot(grid, limits.upper, **style)


def residuals(fit: Fit, ax: Axes | None = None, *, against: str | ArrayLike | None = None) -> Axes:
    """The residuals against the fitted values, any column of the data, or a value for each row."""
    kind = "residual" if fit.weights is None else "weighted residual"
    kind = kind if (fit.family, fit.link) == ("gaussian", "identity") else "deviance residual"
    label, column = _column(fit, against)
    shown = _counted_rows(fit) & column.notna().to_numpy()
    if not shown.any():
        raise InputError(
            f"{label} is missing in every row of the fit, so there is nothing to draw."
        )
    column, y = column[shown], fit.deviance_residuals[shown]
    ax = labelled_axes(ax, label, kind)
    ax.axhline(0, color=GREY, linestyle="--", linewidth=1)
    is_measured = column.dtype.kind in "fiuM"
    _draw_dots(ax, column.to_numpy() if is_measured else _strips(ax, column, label), y, BLUE)
    text = f"The {kind}s against {label}, with a line at zero."
    return _describe_fit(ax, fit, f"{text} They run from {y.min():.3g} to {y.max():.3g}.")


def _column(fit: Fit, against: str | ArrayLike | None) -> tuple[str, "pd.Series"]:
    import pandas as pd

    if against is None:
        return f"fitted {fit.response}", pd.Series(fit.fitted)
    label = against if isinstance(against, str) else name_of(against, "the values given")
    if isinstance(against, str) and against not in fit._table:
        raise InputError(
            f"The fit's data has no column {against!r}, only {listed(fit._table)}. "
            "To use another, pass its values: against=data[name]."
        )
    values: Any = fit._table[against] if isinstance(against, str) else against
    column = pd.Series(values).infer_objects()
    check_length(column, label, len(fit.y), "the fit's data")
    check_same_index({"The fit's data": fit._table, label: values})
    return label, column


def _strips(ax: Axes, column: "pd.Series", label: str) -> np.ndarray:
    """A place along the axis for each row, near the tick of its category."""
    is_ordered = column.dtype == "category"
    codes, levels = (column if is_ordered else column.astype(str)).factorize(sort=True)
    if len(levels) > MOST_GROUPS:
        raise InputError(f"{label} has {len(levels)} categories, and {MOST_GROUPS} can be drawn.")
    names = [literal(level) for level in levels]
    is_crowded = len(names) * (max(map(len, names)) + 2) > 60
    ax.set_xticks(range(len(names)), names, rotation=90 if is_crowded else 0)
    return codes + np.random.RandomState(0).uniform(-STRIP, STRIP, len(codes))


def partial_residuals(
    fit: Fit,
    variable: str | None = None,
    ax: Axes | None = None,
    *,
    at: Mapping[str, Any] | None = None,
) -> Axes:
    """One variable's curve on the link scale, with each row's residual added to it.

    The other variables are held as in `fit.curve`. A category that interacts with the variable,
    and that `at` does not fix, gets a curve for each level.
    """
    first, counted = fit.curve(variable, at), _counted_rows(fit)
    variable, predictors = first.variable, _counted_predictors(fit)
    by = [name for name in first.shaped_by if name not in (at or {})]
    levels = (np.unique(predictors[name]).tolist() for name in by)
    groups = [dict(zip(by, chosen, strict=True)) for chosen in combinations(*levels)]
    if len(groups) > MOST_GROUPS:
        raise InputError(
            f"The curve differs among {len(groups)} groups, and {MOST_GROUPS} can be drawn. "
            f"Draw one with fit.curve({variable!r}, at={{...}}).plot()."
        )
    response = fit.response if fit.link == "identity" else f"{fit.link}({fit.response})"
    ax = labelled_axes(ax, variable, f"{response}: curve + residual")
    for index, group in enumerate(groups):
        if not np.all([predictors[k] == v for k, v in group.items()], axis=0).any():
            continue
        curve, style = fit.curve(variable, first.held | group), line_style(index)
        y = curve.partial_residuals[counted]
        x, y = predictors[variable][~np.isnan(y)], y[~np.isnan(y)]
        _draw_dots(ax, x, y, style["color"] if group else GREY, index)
        grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
        eta = curve.predict_link(grid)
        label = ", ".join(f"{name} = {_value_text(value)}" for name, value in group.items())
        ax.plot(grid, eta, label=literal(label or "fitted curve"), zorder=3, **style)
        if len(groups) <= FEW_GROUPS:
            limits = eta - 2 * eta.standard_error, eta + 2 * eta.standard_error
            label = "± 2 standard errors" if index == len(groups) - 1 else "_nolegend_"
            _draw_band(ax, grid, limits, style["color"], label)
    _draw_legend(ax, len(groups), {k: v for k, v in first.held.items() if k not in by})
    each = f", for each {' and '.join(by)}" if by else ""
    text = f"The fitted curve of {response} against {variable}{each}, with the other terms held"
    return _describe_fit(ax, fit, f"{text} fixed, and each row's residual drawn around it.")


def normal_quantiles(fit: Fit, ax: Axes | None = None) -> Axes:
    """A Q-Q plot of the standardized residuals, with a line through their quartiles, as in R."""
    from scipy.special import ndtri

    values = fit.standardized_residuals
    y = np.sort(values[_counted_rows(fit) & ~np.isnan(values)])
    if len(y) < 2:
        raise InputError("The fit passes through every point, so it has no residuals to draw.")
    shift = 3 / 8 if len(y) <= 10 else 1 / 2  # R's ppoints
    x = ndtri((np.arange(1, len(y) + 1) - shift) / (len(y) + 1 - 2 * shift))
    ax = labelled_axes(ax, "quantile of a normal distribution", "standardized residual")
    quartiles = zip(ndtri([0.25, 0.75]), np.quantile(y, [0.25, 0.75]), strict=True)
    ax.axline(*quartiles, color=GREY, linestyle="--", linewidth=1)
    _draw_dots(ax, x, y, BLUE)
    return _describe_fit(
        ax,
        fit,
        f"Normal Q-Q plot. The standardized residuals run from {y[0]:.3g} to {y[-1]:.3g}, "
        f"where normal ones would run from about {x[0]:.3g} to {x[-1]:.3g}.",
    )


def _counted_rows(fit: Fit) -> Mask:
    """The rows that were fitted: complete, and of a weight above 0."""
    return ~np.isnan(fit.y) if fit.weights is None else fit.weights > 0


def _counted_predictors(fit: Fit) -> dict[str, NDArray[Any]]:
    """Each predictor's values in the `_counted_rows`: floats, or else categories."""
    return {name: values[fit._data.counted] for name, values in fit._predictors.items()}


def _value_text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _draw_dots(ax: Axes, x: NDArray[Any], y: NDArray[Any], color: str, index: int = 0) -> None:
    """The data as dots, with a marker for each group."""
    marker, many = MARKERS[index % len(MARKERS)], len(x) > 5000
    ax.scatter(x, y, color=color, marker=marker, linewidths=0, rasterized=many, **dot_style(len(x)))


def _draw_band(ax: Axes, grid: NDArray[Any], limits: Any, color: str, label: str) -> None:
    ax.fill_between(grid, *limits, color=color, alpha=0.22, linewidth=0, label=label)


def _draw_legend(ax: Axes, groups: int, held: dict[str, Any]) -> None:
    """The legend, titled with the values at which other predictors are held."""
    holding = ", ".join(f"{name} = {_value_text(value)}" for name, value in held.items())
    options: dict[str, Any] = {"loc": "best", "fontsize": "small"}
    if groups > FEW_GROUPS:
        options = {"loc": "upper left", "bbox_to_anchor": (1, 1), "fontsize": "x-small"}
        options |= {"ncols": -(-groups // LEGEND_ROWS), "frameon": False}
    elif any(len(np.asarray(dots.get_offsets())) > 50_000 for dots in ax.collections):
        options["loc"] = "upper right"  # Finding the emptiest corner would take seconds.
    ax.legend(title=literal(f"at {holding}") if held else None, title_fontsize="small", **options)


def _describe_fit(ax: Axes, fit: Fit, text: str) -> Axes:
    """Give the plot its alt text, and say under it how many rows the fit left out."""
    if count := len(fit.omitted_rows):
        note = f"{count:,} of {len(fit.y):,} rows left out for missing values"
        below: dict[str, Any] = {"xycoords": ax.xaxis.label, "textcoords": "offset points"}
        ax.annotate(
            note, (0.5, 0), (0, -3), ha="center", va="top", color=GREY, size="small", **below
        )
    return describe(ax, " ".join([text, *fit._notes]))
