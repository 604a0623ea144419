"""Figures for choosing among models: validation errors, and information criteria."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from polytutor.plots.style import BLACK, BLUE, MARKERS, describe, labelled_axes, line_style, literal
from polytutor.regression.formula_validation import FormulaValidation
from polytutor.regression.selection import DegreeComparison
from polytutor.regression.validation import CrossValidation

BELOW_LEGEND = 0.72  # the share of the height that errors against degree take up
# Past this ratio of the largest error to the least, one wild model would flatten all the others.
LOG_SCALE_RATIO = 20


def error_by_degree(cv: CrossValidation, ax: Axes | None = None) -> Axes:
    """Training error, and validation error with a bar of one standard error, against degree."""
    order = np.argsort(cv.degrees)
    degrees, mse, training = np.array(cv.degrees)[order], cv.mse[order], cv.training_mse[order]
    ax = labelled_axes(ax, "degree", "mean squared error")
    bars: dict[str, Any] = {"yerr": cv.standard_errors[order], "capsize": 3, "elinewidth": 1}
    ax.errorbar(degrees, mse, marker="o", label="validation, ± 1 SE", **bars, **line_style(0))
    ax.plot(degrees, training, marker="s", label="training", **line_style(1))
    _ring(ax, cv.best_degree, cv.mse[cv.degrees.index(cv.best_degree)], "least validation error")
    if training.min() > 0 and mse.max() > LOG_SCALE_RATIO * mse.min():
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


def criteria_by_degree(comparison: DegreeComparison, ax: Axes | None = None) -> Axes:
    """AIC and BIC against degree, with the least of each ringed."""
    ax = labelled_axes(ax, "degree", "criterion (lower is better)")
    for index, (name, values) in enumerate({"AIC": comparison.aic, "BIC": comparison.bic}.items()):
        ax.plot(comparison.degrees, values, marker=MARKERS[index], label=name, **line_style(index))
    _ring(ax, comparison.best_by_aic, comparison.aic.min(), "least")
    _ring(ax, comparison.best_by_bic, comparison.bic.min(), "_nolegend_")
    ax.set_xticks(comparison.degrees)
    ax.legend(fontsize="small")
    return describe(
        ax,
        f"AIC and BIC against degree. AIC is least at degree {comparison.best_by_aic}, "
        f"and BIC at degree {comparison.best_by_bic}.",
    )


def error_by_formula(cv: FormulaValidation, ax: Axes | None = None) -> Axes:
    """Each formula's validation error, with a bar of one standard error."""
    ax = labelled_axes(ax, "validation mean squared error, ± 1 SE", "")
    places, fitted = np.arange(len(cv.formulas)), np.isfinite(cv.mse)
    mse, errors = cv.mse[fitted], cv.standard_errors[fitted]
    ax.errorbar(mse, places[fitted], xerr=errors, fmt="o", color=BLUE, capsize=3, elinewidth=1)
    best = cv.formulas.index(cv.best_formula)
    _ring(ax, cv.mse[best], best, "least")
    if mse.max() > LOG_SCALE_RATIO * mse.min() > 0:
        ax.set_xscale("log")
    labels = [f"{text} (no fit)" if text in cv.failures else text for text in cv.formulas]
    ax.set_yticks(places, [literal(label) for label in labels], fontsize="small")
    ax.set_ylim(len(places) - 0.5, -0.5)
    return describe(
        ax,
        f"The validation error of {len(places)} formulas. It is least, at {mse.min():.3g}, for "
        f"{cv.best_formula}. The simplest within one standard error is {cv.one_se_formula}.",
    )


def _ring(ax: Axes, x: float, y: float, label: str) -> None:
    ax.plot([x], [y], "o", markersize=13, fillstyle="none", color=BLACK, label=label, zorder=4)
