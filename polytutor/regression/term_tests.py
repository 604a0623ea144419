"""`fit.drop1()`: whether the fit is worse without each of its terms."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.design.structure import droppable_terms
from polytutor.algebra.orthogonal import Floats
from polytutor.regression.display import Report, Reported, cells_of_test, figure
from polytutor.regression.distributions import f_tail
from polytutor.regression.solvers import solve_design
from polytutor.regression.statistics import criterion, root_deviance

if TYPE_CHECKING:
    import pandas as pd

    from polytutor.regression.result import Fit


@dataclass(frozen=True, eq=False, repr=False)
class TermTests(Reported):
    """R's `drop1`, with one value for each of the `terms`.

    `df` counts the term's columns, and `deviance` and `aic` are those of the fit without it.
    """

    terms: list[str]
    df: NDArray[np.int_]
    deviance: Floats
    aic: Floats
    _fit: "Fit"

    @property
    def f(self) -> Floats:
        """Each term's F; for binomial and Poisson fits, chi-squared per degree of freedom."""
        fit = self._fit
        scale = fit.deviance / (fit.df_resid or math.nan) if fit._family.estimates_dispersion else 1
        with np.errstate(divide="ignore", invalid="ignore"):
            f = np.maximum(self.deviance - fit.deviance, 0) / self.df / scale
        # Where the fit is perfect without the term, a test would take rounding errors for signal.
        is_perfect = [fit._is_only_rounding(root) for root in np.sqrt(self.deviance)]
        return np.where(is_perfect, np.nan, f)

    @property
    def p(self) -> Floats:
        """The p-value of each term."""
        return f_tail(self.f, self.df, self._fit._test_df)

    def table(self) -> "pd.DataFrame":
        """A row for each term."""
        import pandas as pd

        columns = {name: getattr(self, name) for name in ("df", "deviance", "aic", "f", "p")}
        return pd.DataFrame(columns, index=self.terms)

    def _report(self) -> Report:
        fit = self._fit
        columns = (self.terms, self.df, self.deviance, self.aic, self.f, self.p)
        rows = [["(nothing)", "", figure(fit.deviance), figure(fit.aic), "", ""]] + [
            [term, str(df), figure(deviance), figure(aic), *cells_of_test(f, p)]
            for term, df, deviance, aic, f, p in zip(*columns, strict=True)
        ]
        misfit, test = fit._family.headings
        notes = fit._notes
        if len(self.terms) < len(fit._design.terms.products):
            notes.append("A term that is part of an interaction is not tested by itself.")
        header = ["Without", "Df", misfit, "AIC", *test]
        return Report.of([f"Each term of {fit.formula}"], header, rows, notes)


def drop_each_term(fit: "Fit") -> TermTests:
    """Refit without each term that no interaction contains."""
    data, family, design = fit._data, fit._family, fit._design
    terms = droppable_terms(design)
    dfs, deviances, aics = [], [], []
    for smaller in map(design.without, terms):
        eta = np.zeros(len(data.y))
        if smaller.names:
            basis, solution = solve_design(smaller, data, family)
            eta = solution.coefficients @ basis.rows(smaller)
        root = root_deviance(data, family, data.with_offset(eta))
        log_likelihood = family.log_likelihood(data[data.counted], root)
        dfs.append(len(design.names) - len(smaller.names))
        deviances.append(root * root)
        aics.append(criterion(family, log_likelihood, len(smaller.names), 2))
    labels = [":".join(term) for term in terms]
    return TermTests(labels, np.array(dfs), np.array(deviances), np.array(aics), fit)
