"""The differences between fitted means that answer the user's question, and their limits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polytutor.analysis.preparing import Prepared
from polytutor.regression.distributions import two_sided_quantile
from polytutor.regression.formula import FormulaFit, fit_formula

LEVEL = 0.95
MOST_REFITS = 30


class Contrast(NamedTuple):
    """The mean of `group` at `x`, less that of `from_group` at `from_x`."""

    from_group: str
    from_x: float
    group: str
    x: float


def along_x(data: Prepared) -> Iterator[Contrast]:
    """For each group, the change from its lowest x to its highest."""
    for name, (low, high) in _ranges(data).items():
        yield Contrast(name, low, name, high)


def between_groups(data: Prepared, fit: FormulaFit) -> Iterator[Contrast]:
    """Each group against the first that it overlaps, only at an x that both have covered.

    Where the gap changes with x, it is given at both ends of the overlap as well as in the middle.
    """
    ranges = _ranges(data)
    is_constant = fit.link == "identity" and data.group not in fit.curve(data.x).shaped_by
    for place, (name, (low, high)) in enumerate(ranges.items()):
        for other, (other_low, other_high) in list(ranges.items())[:place]:
            start, end = max(low, other_low), min(high, other_high)
            if start <= end:
                middle = float(f"{(start + end) / 2:.12g}")
                for x in sorted({middle} if is_constant else {start, middle, end}):
                    yield Contrast(other, x, name, x)
                break


def measured(data: Prepared, fit: FormulaFit, contrasts: list[Contrast]) -> pd.DataFrame:
    """A row for each contrast, with its two means, their `difference`, and its limits."""
    table = pd.DataFrame(contrasts, columns=list(Contrast._fields))
    held = fit.curve(data.x).held

    def points(groups: pd.Series, x: pd.Series) -> dict[str, Any]:
        group = {} if data.group is None else {data.group: groups.to_numpy()}
        return held | group | {data.x: x.to_numpy()}

    start, end = points(table["from_group"], table["from_x"]), points(table["group"], table["x"])
    change = fit.change(start, end)
    if data.subject is None:
        errors = change.standard_error
        df = np.inf if fit.family in ("binomial", "poisson") else fit.df_resid
    else:
        refits = np.array([refit.change(start, end) for refit in _without_each_subject(data, fit)])
        errors, df = np.sqrt((len(refits) - 1) * refits.var(axis=0)), len(refits) - 1
    margin, difference = two_sided_quantile(LEVEL, df) * errors, np.asarray(change)
    return table.assign(
        from_mean=np.asarray(fit.predict(start)),
        mean=np.asarray(fit.predict(end)),
        difference=difference,
        lower=difference - margin,
        upper=difference + margin,
    )


def _without_each_subject(data: Prepared, fit: FormulaFit) -> Iterator[FormulaFit]:
    """The refits of the jackknife, whose spread counts subjects as the evidence, and not rows."""
    blocks = pd.factorize(data.rows[data.subject])[0] % MOST_REFITS
    for block in np.unique(blocks):
        yield fit_formula(fit.formula, data.rows[blocks != block], family=fit.family)


def _ranges(data: Prepared) -> dict[str, tuple[float, float]]:
    groups = data.by_group().items()
    return {name: (rows[data.x].min(), rows[data.x].max()) for name, rows in groups}
