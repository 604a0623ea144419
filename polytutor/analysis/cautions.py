"""Signs in the residuals that a fit's answer should not be taken at face value."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from polytutor.analysis.preparing import Prepared
from polytutor.regression.display import cell
from polytutor.regression.distributions import f_tail, two_sided_p
from polytutor.regression.formula import FormulaFit

# Several signs are looked for, so each must be strong before it is mentioned.
SURPRISING = 0.002
FEW_ROWS = 15
MOST_NAMED = 3


def cautions(data: Prepared, fit: FormulaFit) -> Iterator[str]:
    """A sentence or two for each sign that is found."""
    if fit.n < FEW_ROWS:
        yield f"With only {fit.n} rows, the curve's shape is little more than a guess."
    if fit.r_squared > 1 - 1e-12:
        yield f"The fit is perfect. Was {data.y} worked out from {data.x}?"
        return
    # The fit also leaves out rows with blank text, which have no residual.
    has_residual = np.isfinite(fit.residuals)
    rows, residuals = data.rows[has_residual], fit.pearson_residuals[has_residual]
    yield from _odd_rows(data, fit)
    if fit.family == "gaussian":
        fitted = fit.fitted[has_residual]
        if _is_related(pd.Series(abs(residuals)).rank(), pd.Series(fitted).rank()):
            yield (
                f"The spread of {fit.response} changes with its mean, so take the limits as "
                "rough. If it is a count, pass family='quasipoisson'; if a positive amount, "
                "family='gamma'."
            )
        if fitted.min() < 0 <= np.nanmin(fit.y):
            yield f"Some fitted means are negative, though no {fit.response} is."
    others = [name for name in rows if name not in (data.y, data.subject, *fit._predictors)]
    if telling := [name for name in others if _is_related(pd.Series(residuals), rows[name])]:
        names = ", ".join(map(repr, telling[:MOST_NAMED]))
        yield (
            f"The residuals depend on {names}, which the model leaves out, so a difference below "
            "may be partly due to that. To hold a column equal, add it to formula=."
        )
        for name in [name for name in telling if _could_name_subjects(rows[name], data)][:1]:
            yield (
                f"If {name!r} names subjects that were measured repeatedly, these limits are too "
                f"narrow. Pass subject={name!r}."
            )
    if data.subject is None and _runs_in_streaks(rows[data.x], residuals):
        yield (
            f"Neighbors in {data.x} have like residuals, as in a time series, or when the curve "
            "misses a feature. The limits are then too narrow. Look at the residual plot."
        )


def _odd_rows(data: Prepared, fit: FormulaFit) -> Iterator[str]:
    """Rows that are far from the curve, or that lie so far out in x as to decide it."""
    x, df = data.rows[data.x].to_numpy(), fit.df_resid
    distinct = np.unique(x)
    low, high = np.quantile(distinct, [0.25, 0.75])
    is_odd = (abs(x - np.median(distinct)) > 5 * (high - low)) & (fit.leverage > 0.8)
    if fit.family == "gaussian" and df > 1:
        # Each residual is measured against the scatter of the other rows (externally studentized).
        squares = np.nan_to_num(fit.standardized_residuals) ** 2
        t = np.sqrt(squares * (df - 1) / np.maximum(df - squares, 1e-12))
        is_odd |= (two_sided_p(t, df - 1) < SURPRISING / fit.n) & (fit.cooks_distance > 0.1)
    if is_odd.any():
        pairs = data.rows.loc[is_odd, [data.x, data.y]].to_numpy().tolist()[:MOST_NAMED]
        shown = "; ".join(f"{data.x} = {cell(x)}, {data.y} = {cell(y)}" for x, y in pairs)
        yield (
            f"Far from the rest, and pulling on the answer: {shown}. Check for a mistyped value, "
            "a total, or a code for no value, which read_table takes as in missing=-999."
        )


def _is_related(values: pd.Series, column: pd.Series) -> bool:
    """An F test of the values against a column: as categories if those repeat, or else a line."""
    values, column = values[column.notna().to_numpy()], column.dropna()
    levels, n = column.nunique(), len(column)
    if levels < 2 or n < 6 or values.std() == 0:
        return False
    if 2 * levels <= n:
        terms = levels - 1
        share = values.groupby(pd.factorize(column)[0]).transform("mean").var() / values.var()
    elif column.dtype.kind in "if" and np.isfinite(column).all():
        terms, share = 1, np.corrcoef(values, column)[0, 1] ** 2
    else:
        return False
    df = n - terms - 1
    return bool(f_tail(share / terms / max((1 - share) / df, 1e-300), terms, df) < SURPRISING)


def _could_name_subjects(column: pd.Series, data: Prepared) -> bool:
    """Whether the column has several labels, each of which comes back at different x."""
    is_label = column.dtype.kind != "f" or (column.dropna() % 1 == 0).all()
    pairs = pd.DataFrame({"label": column, "x": data.rows[data.x]})
    is_repeated = 4 <= column.nunique() <= len(column) / 2 and pairs.duplicated().mean() < 0.1
    return data.subject is None and is_label and is_repeated


def _runs_in_streaks(x: pd.Series, residuals: np.ndarray) -> bool:
    ordered = residuals[np.argsort(x.to_numpy(), kind="stable")]
    follows = ordered[1:] @ ordered[:-1] / (ordered @ ordered)
    return bool(x.is_unique and follows > max(0.3, 3 / np.sqrt(len(ordered))))
