"""A fit's summary, laid out as R lays out `summary(lm(...))` and `summary(glm(...))`."""

import math
from typing import TYPE_CHECKING

from polytutor.regression.display import Report, figure, p_figure
from polytutor.regression.distributions import f_tail
from polytutor.regression.families import Binomial

if TYPE_CHECKING:
    from polytutor.regression.statistics import Statistics

STARS = {0.001: "***", 0.01: "**", 0.05: "*", 0.1: "."}
# Counts are called overdispersed when the excess is both large enough to matter, and significant.
NOTABLE_DISPERSION, OVERDISPERSION_LEVEL = 1.2, 0.01


def brief(fit: "Statistics") -> Report:
    """The model and its coefficients."""
    rows = [[name, figure(value)] for name, value in zip(fit.names, fit.coefficients, strict=True)]
    return Report.of([_title(fit)], ["", "Estimate"], rows, fit._notes)


def summary(fit: "Statistics") -> Report:
    """The coefficients with their tests, and how well the model fits."""
    letter = "t" if fit._family.estimates_dispersion else "z"
    header = ["", "Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)", ""]
    columns = (fit.names, fit.coefficients, fit.standard_errors, fit.t_values, fit.p_values)
    rows = [
        [name, figure(value), figure(error, 6), figure(t, 4), p_figure(p), stars(p)]
        for name, value, error, t, p in zip(*columns, strict=True)
    ]
    least_squares = fit._family.is_least_squares
    notes = [
        "Signif. codes: " + ", ".join(f"{mark} p < {limit}" for limit, mark in STARS.items()),
        *(_least_squares_notes(fit) if least_squares else _glm_notes(fit)),
        *_cautions(fit),
    ]
    quartiles = zip(("Min", "1Q", "Median", "3Q", "Max"), fit.residual_quantiles, strict=True)
    spread = ", ".join(f"{name} {figure(value, 4)}" for name, value in quartiles)
    kind = "Residuals" if fit._data.weights is None else "Weighted residuals"
    titles = [_title(fit), f"{kind if least_squares else 'Deviance residuals'}: {spread}"]
    return Report.of(titles, header, rows, notes)


def _title(fit: "Statistics") -> str:
    method = fit._family.title
    if fit._family.is_least_squares:
        method = "least squares" if fit._data.weights is None else "weighted least squares"
    return f"{fit.formula}  ({method}, {fit.n:,} rows)"


def stars(p: float) -> str:
    """The mark that R prints beside a p-value."""
    return next((mark for limit, mark in STARS.items() if p < limit), "")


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
        f"AIC: {'none for this family' if math.isnan(fit.aic) else figure(fit.aic, 6)}",
    ]


def _cautions(fit: "Statistics") -> list[str]:
    cautions = fit._notes
    if fit.n < len(fit._data.y):
        cautions.append(
            f"Left out with weight 0: {fit._data.rows_text(fit._data.weight_per_row == 0)}."
        )
    if fit._family.estimates_dispersion and fit.df_resid == 0:
        cautions.append("The fit passes through every point, so nothing is left to measure error.")
    elif fit._is_perfect:
        cautions.append("The fit is essentially perfect, so its tests mean little.")
    if _is_overdispersed(fit):
        cautions.append(
            f"The counts are overdispersed: they vary {fit.pearson_dispersion:.3g} times as much "
            f"as the {fit.family} family allows, so these standard errors and p-values are too "
            f'small. Look for a missing term, or use family="quasi{fit.family}".'
        )
    return cautions


def _is_overdispersed(fit: "Statistics") -> bool:
    y = fit._data.y
    # A yes-or-no outcome has only the variance that its mean gives it.
    is_yes_or_no = isinstance(fit._family, Binomial) and bool(((y == 0) | (y == 1)).all())
    if fit._family.estimates_dispersion or is_yes_or_no:
        return False
    ratio = fit.pearson_dispersion
    p = f_tail(ratio, fit.df_resid, math.inf)
    return bool(ratio > NOTABLE_DISPERSION and p < OVERDISPERSION_LEVEL)
