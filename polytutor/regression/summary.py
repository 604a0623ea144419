"""A fit's summary, laid out as R lays out `summary(lm(...))` and `summary(glm(...))`."""

from typing import TYPE_CHECKING

import numpy as np

from polytutor.regression.display import Report, figure, p_figure
from polytutor.regression.families import Gaussian
from polytutor.regression.inputs import rows_text

if TYPE_CHECKING:
    from polytutor.regression.statistics import Statistics

STARS = {0.001: "***", 0.01: "**", 0.05: "*", 0.1: "."}


def brief(fit: "Statistics") -> Report:
    """The model and its coefficients."""
    rows = [[name, figure(value)] for name, value in zip(fit.names, fit.coefficients, strict=True)]
    return Report.of([_title(fit)], ["", "Estimate"], rows)


def summary(fit: "Statistics") -> Report:
    """The coefficients with their tests, and how well the model fits."""
    letter = "t" if fit.family.estimates_dispersion else "z"
    header = ["", "Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)", ""]
    columns = (fit.names, fit.coefficients, fit.standard_errors, fit.t_values, fit.p_values)
    rows = [
        [name, figure(value), figure(error, 6), figure(t, 4), p_figure(p), _stars(p)]
        for name, value, error, t, p in zip(*columns, strict=True)
    ]
    least_squares = isinstance(fit.family, Gaussian)
    notes = [
        "Signif. codes: " + ", ".join(f"{stars} p < {limit}" for limit, stars in STARS.items()),
        *(_least_squares_notes(fit) if least_squares else _glm_notes(fit)),
        *_cautions(fit),
    ]
    quartiles = zip(("Min", "1Q", "Median", "3Q", "Max"), fit.residual_quantiles, strict=True)
    spread = ", ".join(f"{name} {figure(value, 4)}" for name, value in quartiles)
    kind = "Residuals" if fit.data.weights is None else "Weighted residuals"
    titles = [_title(fit), f"{kind if least_squares else 'Deviance residuals'}: {spread}"]
    return Report.of(titles, header, rows, notes)


def _title(fit: "Statistics") -> str:
    method = f"{fit.family.name} family, {fit.family.link} link"
    if isinstance(fit.family, Gaussian):
        method = "least squares" if fit.data.weights is None else "weighted least squares"
    return f"{fit.formula}  ({method}, {fit.n:,} rows)"


def _stars(p: float) -> str:
    return next((stars for limit, stars in STARS.items() if p < limit), "")


def _least_squares_notes(fit: "Statistics") -> list[str]:
    notes = [
        f"Residual standard error: {figure(fit.sigma, 4)} on {fit.df_resid} degrees of freedom",
        f"Multiple R-squared: {figure(fit.r_squared, 4)}, "
        f"Adjusted R-squared: {figure(fit.adjusted_r_squared, 4)}",
    ]
    if fit.df_model:
        notes.append(
            f"F-statistic: {figure(fit.f_statistic, 4)} on {fit.df_model} and {fit.df_resid} DF, "
            f"p-value: {p_figure(fit.f_p_value)}"
        )
    return notes


def _glm_notes(fit: "Statistics") -> list[str]:
    return [
        f"Dispersion parameter taken to be {figure(fit.dispersion)}",
        f"Null deviance: {figure(fit.null_deviance, 6)} on {fit.df_resid + fit.df_model} "
        "degrees of freedom",
        f"Residual deviance: {figure(fit.deviance, 6)} on {fit.df_resid} degrees of freedom",
        f"AIC: {figure(fit.aic, 6)}",
    ]


def _cautions(fit: "Statistics") -> list[str]:
    cautions = []
    if fit.n < len(fit.y):
        cautions.append(
            f"Left out with weight 0: {rows_text(np.flatnonzero(fit.data.weights == 0))}."
        )
    if fit.family.estimates_dispersion and fit.df_resid == 0:
        cautions.append("The fit passes through every point, so nothing is left to measure error.")
    elif fit.is_perfect:
        cautions.append("The fit is essentially perfect, so its tests mean little.")
    return cautions
