"""Figures of fitted models: the curve with its band, residuals, and error against degree."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from polytutor.algebra.inputs import read_interval
from polytutor.errors import InputError
from polytutor.plots.style import (
    BLACK,
    BLUE,
    GREY,
    describe,
    dot_style,
    labelled_axes,
    line_style,
    literal,
    shade_extrapolation,
)
from polytutor.regression.result import Fit
from polytutor.regression.selection import Comparison
from polytutor.regression.validation import CrossValidation

CURVE_POINTS = 601
MARKERS = "os^vDPX"
MOST_GROUPS = 12
BELOW_LEGEND = 0.72  # the share of the height that errors against degree take up


def fitted_curve(
    fit: Fit,
    ax: Axes | None = None,
    *,
    interval: Any = None,
    level: float = 0.95,
    confidence: bool = True,
    simultaneous: bool = False,
    prediction: bool = False,
    variable: str | None = None,
    by: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Axes:
    """The data, and the curve with the chosen bands over `interval`, shaded beyond the data.

    With several predictors, `variable` goes along the axis and each value of `by` gets a curve.
    The other predictors are held at their median or their commonest category.
    """
    predictors, counted = fit.predictors, fit.data.weight_per_row > 0
    variable, by = _choose_variables(predictors, variable, by)
    x, (y, response) = predictors[variable], _at_zero_offset(fit)
    observed = float(x[counted].min()), float(x[counted].max())
    low, high = observed if interval is None else map(float, read_interval(interval))
    held = {name: _typical(v) for name, v in predictors.items() if name not in (variable, by)}
    has_bands = fit.df_resid > 0 or not fit.family.estimates_dispersion
    bands = {"confidence": confidence, "simultaneous": simultaneous, "prediction": prediction}
    bands = {kind: wanted and has_bands for kind, wanted in bands.items()}

    ax = labelled_axes(ax, xlabel or variable, ylabel or response)
    groups = [None] if by is None else list(np.unique(predictors[by][counted]))
    for index, group in enumerate(groups):
        rows = counted if by is None else counted & (predictors[by] == group)
        style = line_style(index)
        _scatter(ax, x[rows], y[rows], GREY if by is None else style["color"], index)
        left, right = (x[rows].min(), x[rows].max()) if interval is None else (low, high)
        grid = np.linspace(left, right, CURVE_POINTS)
        fixed = held if by is None else {**held, by: group}
        new = {variable: grid, **{name: [value] * len(grid) for name, value in fixed.items()}}
        label = "fitted mean" if by is None else literal(f"{by} = {_text(group)}")
        ax.plot(grid, fit.predict(new, offset=0), label=label, zorder=3, **style)
        for kind in filter(bands.get, bands):
            limits = getattr(fit, f"{kind}_interval")(new, level, offset=0)
            label = f"{100 * level:g}% {kind} band" if index == len(groups) - 1 else "_nolegend_"
            _band(ax, grid, limits, kind, style["color"], label)
    shade_extrapolation(ax, observed, (low, high))
    if interval is not None:
        ax.set_xlim(low, high)
    holding = ", ".join(f"{name} = {_text(value)}" for name, value in held.items())
    _legend(ax, title=literal(f"at {holding}") if held else None)

    curves = "a fitted curve" if by is None else f"a fitted curve for each {by}"
    drawn = " and ".join(filter(bands.get, bands))
    beyond = low < observed[0] or high > observed[1]
    return describe(
        ax,
        f"Scatter plot of {ylabel or response} against {xlabel or variable}, with {curves} from "
        f"{low:g} to {high:g}{f' and its {100 * level:g}% {drawn} limits' if drawn else ''}."
        + (f" Outside the data, {observed[0]:g} to {observed[1]:g}, it is shaded." * beyond),
    )


def residuals(fit: Fit, ax: Axes | None = None, *, against: str | None = None) -> Axes:
    """The residuals against the fitted values, or against the predictor named."""
    kind = "residual" if fit.data.weights is None else "weighted residual"
    kind = kind if fit.family.name == "gaussian" else "deviance residual"
    label = f"fitted {fit.response}" if against is None else against
    x = fit.fitted if against is None else _column(fit.predictors, against)
    x, y = x[fit.data.counted], fit.deviance_residuals[fit.data.counted]
    ax = labelled_axes(ax, label, kind)
    ax.axhline(0, color=GREY, linestyle="--", linewidth=1)
    _scatter(ax, x, y, BLUE)
    return describe(
        ax,
        f"The {kind}s against {label}, with a line at zero. "
        f"They run from {y.min():.3g} to {y.max():.3g}.",
    )


def error_by_degree(cv: CrossValidation, ax: Axes | None = None) -> Axes:
    """Training error, and validation error with a bar of one standard error, against degree."""
    order = np.argsort(cv.degrees)
    degrees, mse, training = np.array(cv.degrees)[order], cv.mse[order], cv.training_mse[order]
    ax = labelled_axes(ax, "degree", "mean squared error")
    bars: dict[str, Any] = {"yerr": cv.standard_errors[order], "capsize": 3, "elinewidth": 1}
    ax.errorbar(degrees, mse, marker="o", label="validation, ± 1 SE", **bars, **line_style(0))
    ax.plot(degrees, training, marker="s", label="training", **line_style(1))
    _ring(ax, cv.best_degree, cv.mse[cv.degrees.index(cv.best_degree)], "least validation error")
    # One wild degree would otherwise flatten all the others.
    if training.min() > 0 and mse.max() > 20 * mse.min():
        ax.set_yscale("log")
        ax.set_ylim(bottom=training.min() / 2)
        ax.set_ylabel("mean squared error (log scale)")
    ax.set_xticks(degrees)
    # The legend gets a strip of its own, because matplotlib does not keep it off error bars.
    ax.autoscale_view()
    top = (ax.transAxes + ax.transData.inverted()).transform((0, 1 / BELOW_LEGEND))[1]
    ax.set_ylim(top=top)
    ax.legend(loc="upper center", fontsize="small")
    return describe(
        ax,
        f"Mean squared error against degree, from {degrees[0]} to {degrees[-1]}. Training error "
        f"goes from {training[0]:.3g} to {training[-1]:.3g}. Validation error is least at degree "
        f"{cv.best_degree}, and ends at {mse[-1]:.3g}.",
    )


def criteria_by_degree(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """AIC and BIC against degree, with the least of each ringed."""
    ax = labelled_axes(ax, "degree", "criterion (lower is better)")
    for index, (name, values) in enumerate({"AIC": comparison.aic, "BIC": comparison.bic}.items()):
        ax.plot(comparison.degrees, values, marker=MARKERS[index], label=name, **line_style(index))
    _ring(ax, comparison.best_by_aic, comparison.aic.min(), "least")
    _ring(ax, comparison.best_by_bic, comparison.bic.min(), "_nolegend_")
    ax.set_xticks(comparison.degrees)
    _legend(ax)
    return describe(
        ax,
        f"AIC and BIC against degree. AIC is least at degree {comparison.best_by_aic}, "
        f"and BIC at degree {comparison.best_by_bic}.",
    )


def _choose_variables(
    predictors: dict[str, NDArray[Any]], variable: str | None, by: str | None
) -> tuple[str, str | None]:
    """The variables for the axis and the groups: the first number and the first category."""
    numeric = [name for name, values in predictors.items() if values.dtype.kind == "f"]
    two_valued = [name for name in numeric if len(np.unique(predictors[name])) == 2]
    numeric.sort(key=lambda name: name in two_valued)
    categories = [name for name in predictors if name not in numeric] + two_valued
    variable = variable or next((name for name in numeric if name != by), None)
    if variable not in numeric:
        raise InputError(f"A curve needs a numeric predictor to draw, and this fit has {numeric}.")
    if by is None:
        few = (name for name in categories if len(np.unique(predictors[name])) <= MOST_GROUPS)
        return variable, next((name for name in few if name != variable), None)
    if by == variable or len(np.unique(_column(predictors, by))) > MOST_GROUPS:
        raise InputError(f"by={by!r} must name another predictor, of {MOST_GROUPS} values at most.")
    return variable, by


def _column(predictors: dict[str, NDArray[Any]], name: str) -> NDArray[Any]:
    if name not in predictors:
        raise InputError(f"This fit has no predictor {name!r}, only {', '.join(predictors)}.")
    return predictors[name]


def _at_zero_offset(fit: Fit) -> tuple[NDArray[Any], str]:
    """The response made comparable with a curve that has no offset, and its label."""
    if fit.family.link == "logit":
        return fit.y, f"{fit.response} (probability)"
    if fit.data.offset is None:
        return fit.y, fit.response
    if fit.family.link == "log":
        return fit.y / np.exp(fit.data.offset), f"{fit.response} per unit of exposure"
    return fit.y - fit.data.offset, f"{fit.response} less the offset"


def _typical(values: NDArray[Any]) -> Any:
    """The median or the commonest category: either way, a value that was observed."""
    if values.dtype.kind == "f":
        return np.quantile(values, 0.5, method="lower")
    categories, counts = np.unique(values, return_counts=True)
    return categories[counts.argmax()]


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _scatter(ax: Axes, x: NDArray[Any], y: NDArray[Any], color: str, index: int = 0) -> None:
    """The data as dots, with a marker for each group."""
    ax.scatter(
        x,
        y,
        color=color,
        marker=MARKERS[index % len(MARKERS)],
        linewidths=0,
        rasterized=len(x) > 5000,
        **dot_style(len(x)),
    )


def _band(ax: Axes, grid: NDArray[Any], limits: Any, kind: str, color: str, label: str) -> None:
    if kind == "confidence":
        ax.fill_between(grid, *limits, color=color, alpha=0.22, linewidth=0, label=label)
        return
    dashes = "--" if kind == "simultaneous" else ":"
    ax.plot(grid, limits.lower, color=color, linestyle=dashes, linewidth=1.2, label=label)
    ax.plot(grid, limits.upper, color=color, linestyle=dashes, linewidth=1.2)


def _ring(ax: Axes, x: float, y: float, label: str) -> None:
    ax.plot([x], [y], "o", markersize=13, fillstyle="none", color=BLACK, label=label, zorder=4)


def _legend(ax: Axes, title: str | None = None) -> None:
    # Finding the emptiest corner takes seconds among very many points.
    crowded = any(len(np.asarray(dots.get_offsets())) > 50_000 for dots in ax.collections)
    place: Any = "upper right" if crowded else "best"
    ax.legend(loc=place, fontsize="small", title=title, title_fontsize="small")
