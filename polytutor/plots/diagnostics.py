"""What a fit leaves unexplained: its residuals, partial residuals and Q-Q plot."""

from collections.abc import Mapping
from itertools import product as combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.special import ndtri

from polytutor.algebra.design.values import listed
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
from polytutor.plots.style import BLUE, GREY, labelled_axes, line_style, literal
from polytutor.regression.inputs import check_length, check_same_index, name_of
from polytutor.regression.result import Fit

# The half width of the strip over which one category's dots are spread.
STRIP = 0.25


def residuals(fit: Fit, ax: Axes | None = None, *, against: str | ArrayLike | None = None) -> Axes:
    """The residuals against the fitted values, any column of the data, or a value for each row."""
    kind = "residual" if fit.weights is None else "weighted residual"
    kind = kind if (fit.family, fit.link) == ("gaussian", "identity") else "deviance residual"
    label, column = _column(fit, against)
    shown = counted_rows(fit) & column.notna().to_numpy()
    if not shown.any():
        raise InputError(
            f"{label} is missing in every row of the fit, so there is nothing to draw."
        )
    column, y = column[shown], fit.deviance_residuals[shown]
    ax = labelled_axes(ax, label, kind)
    ax.axhline(0, color=GREY, linestyle="--", linewidth=1)
    is_measured = column.dtype.kind in "fiuM"
    draw_dots(ax, column.to_numpy() if is_measured else _strips(ax, column, label), y, BLUE)
    text = f"The {kind}s against {label}, with a line at zero."
    return describe_fit(ax, fit, f"{text} They run from {y.min():.3g} to {y.max():.3g}.")


def _column(fit: Fit, against: str | ArrayLike | None) -> tuple[str, pd.Series]:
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


def _strips(ax: Axes, column: pd.Series, label: str) -> np.ndarray:
    """A place along the axis for each row, near the tick of its category."""
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype)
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
    first, counted = fit.curve(variable, at), counted_rows(fit)
    variable, predictors = first.variable, counted_predictors(fit)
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
        draw_dots(ax, x, y, style["color"] if group else GREY, index)
        grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
        eta = curve.predict_link(grid)
        label = ", ".join(f"{name} = {value_text(value)}" for name, value in group.items())
        ax.plot(grid, eta, label=literal(label or "fitted curve"), zorder=3, **style)
        if len(groups) <= FEW_GROUPS:
            limits = eta - 2 * eta.standard_error, eta + 2 * eta.standard_error
            label = "± 2 standard errors" if index == len(groups) - 1 else "_nolegend_"
            draw_band(ax, grid, limits, style["color"], label)
    draw_legend(ax, len(groups), {k: v for k, v in first.held.items() if k not in by})
    each = f", for each {' and '.join(by)}" if by else ""
    text = f"The fitted curve of {response} against {variable}{each}, with the other terms held"
    return describe_fit(ax, fit, f"{text} fixed, and each row's residual drawn around it.")


def normal_quantiles(fit: Fit, ax: Axes | None = None) -> Axes:
    """A Q-Q plot of the standardized residuals, with a line through their quartiles, as in R."""
    values = fit.standardized_residuals
    y = np.sort(values[counted_rows(fit) & ~np.isnan(values)])
    if len(y) < 2:
        raise InputError("The fit passes through every point, so it has no residuals to draw.")
    shift = 3 / 8 if len(y) <= 10 else 1 / 2  # R's ppoints
    x = ndtri((np.arange(1, len(y) + 1) - shift) / (len(y) + 1 - 2 * shift))
    ax = labelled_axes(ax, "quantile of a normal distribution", "standardized residual")
    quartiles = zip(ndtri([0.25, 0.75]), np.quantile(y, [0.25, 0.75]), strict=True)
    ax.axline(*quartiles, color=GREY, linestyle="--", linewidth=1)
    draw_dots(ax, x, y, BLUE)
    return describe_fit(
        ax,
        fit,
        f"Normal Q-Q plot. The standardized residuals run from {y[0]:.3g} to {y[-1]:.3g}, "
        f"where normal ones would run from about {x[0]:.3g} to {x[-1]:.3g}.",
    )
