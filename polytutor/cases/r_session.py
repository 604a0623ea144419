"""Fits, printed as an R session would print them.

The rounding follows R's `format`, `format.pval` and `printCoefmat`. A summary is the part from
"Coefficients:" down, without the count of iterations.
"""

import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.regression.summary import stars

Numbers = Sequence[float] | NDArray[Any]

_LEGEND = "---\nSignif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


def session(*lines: str) -> str:
    """Commands and their output, one after another."""
    return "\n".join(lines)


def lm(name: str, fit: Any, data: str) -> str:
    """The command that makes a least-squares fit."""
    return f"> {name} <- lm({fit.formula}, data = {data})"


def summary(name: str, fit: Any) -> str:
    """`summary` of an `lm`."""
    return session(
        _coefficients(name, fit, "t"),
        f"Residual standard error: {_number(fit.sigma)} on {fit.df_resid} degrees of freedom",
        f"Multiple R-squared:  {fit.r_squared:5.4g},\t"
        f"Adjusted R-squared:  {fit.adjusted_r_squared:5.4g}",
    )


def glm_summary(name: str, fit: Any) -> str:
    """`summary` of a Poisson `glm`."""
    null, residual = formatted([fit.null_deviance, fit.deviance], 5)
    null_df, df = formatted([fit.df_resid + fit.df_model, fit.df_resid], 7)
    return session(
        _coefficients(name, fit, "z"),
        f"    Null deviance: {null}  on {null_df}  degrees of freedom",
        f"Residual deviance: {residual}  on {df}  degrees of freedom",
        f"AIC: {_number(fit.aic, 5)}",
    )


def anova(fits: Mapping[str, Any], f: Numbers, p: Numbers) -> str:
    """`anova` of nested least-squares fits, given each one's test against the one before."""
    rss, df = (np.array([getattr(fit, of) for fit in fits.values()]) for of in ("rss", "df_resid"))
    columns = {
        "Res.Df": formatted(df, 5),
        "RSS": formatted(_zapped(rss), 5),
        "Df": ["", *formatted(-np.diff(df), 5)],
        "Sum of Sq": ["", *formatted(_zapped(-np.diff(rss)), 5)],
        "F": ["", *formatted(np.round(f[1:], 4), 5)],
        "Pr(>F)": ["", *_p_values(p[1:], 4)],
        "": _stars([1, *p[1:]]),
    }
    models = [f"Model {i}: {fit.formula}" for i, fit in enumerate(fits.values(), start=1)]
    rows = [str(i) for i in range(1, len(fits) + 1)]
    return session(f"> anova({', '.join(fits)})", *models, _table(rows, columns), _LEGEND)


def frame(command: str, columns: Mapping[str, Numbers], rows: Sequence[Any] = ()) -> str:
    """A command whose result is a data frame or a matrix of numbers."""
    texts = {name: formatted(values, 7) for name, values in columns.items()}
    rows = rows or range(1, len(next(iter(texts.values()))) + 1)
    return session(f"> {command}", _table([*map(str, rows)], texts))


def vector(command: str, values: Sequence[float]) -> str:
    """A command whose result is a few numbers."""
    return session(f"> {command}", " ".join(["[1]", *formatted(values, 7)]))


def formatted(values: Numbers, digits: int) -> list[str]:
    """Numbers in one layout, with the fewest decimals that give each of them `digits` digits.

    >>> formatted([1.5, -20.25, 0.001234], 3), formatted([1e-9, 2.5e-4], 3)
    (['  1.50000', '-20.25000', '  0.00123'], ['1.0e-09', '2.5e-04'])
    """
    decimals = needed = 0
    for value in values:
        mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
        after_point = len(mantissa.rstrip("0")[2:])
        needed, decimals = max(needed, after_point), max(decimals, after_point - int(exponent))
    layouts = [[f"{v + 0:{spec}}" for v in values] for spec in (f".{decimals}f", f".{needed}e")]
    narrower = min(layouts, key=lambda texts: max(map(len, texts)))
    return [text.rjust(max(map(len, narrower))) for text in narrower]


def _number(value: float, digits: int = 4) -> str:
    return formatted([float(f"{value:.{digits}g}")], digits)[0]


def _zapped(values: NDArray[Any]) -> NDArray[Any]:
    """Rounded to about five digits of the largest, as by R's `zapsmall`."""
    return values.round(max(0, round(5 - math.log10(abs(values).max()))))


def _coefficients(name: str, fit: Any, statistic: str) -> str:
    both = np.concatenate([fit.coefficients, fit.standard_errors])
    decimals = max(1, 3 - math.floor(math.log10(abs(both).min())))
    texts, count = formatted(both.round(decimals), 4), len(fit.names)
    columns = {
        "Estimate": texts[:count],
        "Std. Error": texts[count:],
        f"{statistic} value": formatted(fit.t_values.round(3), 4),
        f"Pr(>|{statistic}|)": _p_values(fit.p_values, 3),
        "": _stars(fit.p_values),
    }
    return session(f"> summary({name})", "Coefficients:", _table(fit.names, columns), _LEGEND, "")


def _p_values(values: Numbers, digits: int) -> list[str]:
    """Those from 0.0001 up share one layout, the smaller ones another, and the least a bound."""
    p, texts = np.array(values), np.full(len(values), "", dtype=object)
    tiny = p < sys.float_info.epsilon
    for group in (p >= 1e-4, (p < 1e-4) & ~tiny):
        if group.any():
            texts[group] = formatted(p[group], digits)
    width = max(map(len, texts))
    bound_digits = max(1, digits - 2)
    if not tiny.all() and bound_digits > 1 and bound_digits + 6 > width:
        bound_digits = max(1, width - 7)
    gap = "" if bound_digits == 1 and width <= 6 else " "
    texts[tiny] = f"<{gap}{formatted([sys.float_info.epsilon], bound_digits)[0]}"
    return texts.tolist()


def _stars(p_values: Sequence[float]) -> list[str]:
    return [stars(p).ljust(3) for p in p_values]


def _table(rows: Sequence[str], columns: Mapping[str, Sequence[str]]) -> str:
    lines = [name.ljust(max(map(len, rows))) for name in ["", *rows]]
    for heading, cells in columns.items():
        width = max(map(len, [heading, *cells]))
        lines = [f"{a} {b:>{width}}" for a, b in zip(lines, [heading, *cells], strict=True)]
    return "\n".join(line.rstrip() for line in lines)
