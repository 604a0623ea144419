"""`compare`: fits to the same rows, side by side, with R's `anova` tests, AIC and BIC."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.display import Report, Reported, cells_of_test, figure
from polytutor.regression.distributions import f_tail
from polytutor.regression.observations import Mask
from polytutor.regression.result import Fit

if TYPE_CHECKING:
    import pandas as pd

# A column lies in a larger model when that model leaves no more than this share of its length.
NESTING_TOLERANCE = 1e-6


def compare(*fits: Fit) -> "Comparison":
    """Test each fit against the one before, and give the AIC and BIC of each.

    The fits must have the same rows, response and family. Where neither of two neighbours
    contains the other there is no test, and AIC and BIC compare them.

    >>> from polytutor import fit
    >>> x, y = range(7), [9.2, 3.9, 1.1, 0.1, 0.8, 4.1, 8.9]
    >>> compare(fit(x, y, 1), fit(x, y, 2), fit(x, y, 3)).p.round(3)
    array([  nan, 0.   , 0.681])
    """
    if len(fits) == 1 and isinstance(fits[0], list | tuple):
        fits = tuple(fits[0])
    if len(fits) < 2 or not all(isinstance(each, Fit) for each in fits):
        raise InputError("compare takes two or more fits, made by pt.fit or pt.fit_formula.")
    for number, other in enumerate(fits[1:], 2):
        _check_comparable(fits[0], other, number)
    if any(each._test_df == 0 for each in fits):
        raise InputError(
            f"One of the fits passes through all {fits[0].n} points, which leaves nothing to "
            "measure error by. Compare models with fewer coefficients."
        )
    return Comparison(fits)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Reported):
    """One value for each fit. A test compares a fit with the one before, so the first is NaN."""

    _fits: tuple[Fit, ...]

    @property
    def df_resid(self) -> Floats:
        """The residual degrees of freedom."""
        return self._each("df_resid")

    @property
    def rss(self) -> Floats:
        """The weighted sums of squared residuals."""
        return self._each("rss")

    @property
    def deviance(self) -> Floats:
        """The residual deviances."""
        return self._each("deviance")

    @property
    def r_squared(self) -> Floats:
        """The share of the null deviance that each fit explains."""
        return self._each("r_squared")

    @property
    def aic(self) -> Floats:
        """R's `AIC`; infinite for a fit that adds terms to a perfect one."""
        return np.where(self._already_perfect, math.inf, self._each("aic"))

    @property
    def bic(self) -> Floats:
        """R's `BIC`; infinite for a fit that adds terms to a perfect one."""
        return np.where(self._already_perfect, math.inf, self._each("bic"))

    @property
    def f(self) -> Floats:
        """F as in R's `anova`, which takes the dispersion from the largest fit.

        For binomial and Poisson fits it is the likelihood-ratio chi-squared per degree of freedom.
        """
        return self._f(self._largest.sigma)

    @property
    def p(self) -> Floats:
        """The p-value of each test."""
        return f_tail(self.f, self._terms_added, self._largest._test_df)

    def table(self) -> "pd.DataFrame":
        """A row for each fit, labelled by its formula."""
        import pandas as pd

        names = ("df_resid", "deviance", "f", "p", "aic", "bic")
        return pd.DataFrame({name: getattr(self, name) for name in names}, self._each("formula"))

    def _each(self, attribute: str) -> NDArray[Any]:
        return np.array([getattr(fit, attribute) for fit in self._fits])

    @property
    def _largest(self) -> Fit:
        return self._fits[self.df_resid.argmin()]

    @property
    def _already_perfect(self) -> Mask:
        """Where a smaller fit leaves only rounding errors, which tests would take for signal."""
        perfect = self.df_resid[self._each("_is_perfect")]
        return self.df_resid < perfect.max(initial=0)

    @cached_property
    def _nested(self) -> list[bool]:
        """For each fit after the first, whether it or the one before contains the other."""
        pairs = (sorted(pair, key=lambda fit: fit.df_resid) for pair in pairwise(self._fits))
        return [_contains(larger, smaller) for larger, smaller in pairs]

    @property
    def _terms_added(self) -> Floats:
        """The degrees of freedom of each test, or NaN where there is none."""
        added = abs(np.diff(self.df_resid))
        return np.append(np.nan, np.where(self._nested & (added > 0), added, np.nan))

    def _f(self, sigma: Any) -> Floats:
        root = self._each("_root_deviance")
        before = np.append(np.nan, root[:-1])
        # The fall in deviance is factored so that its squares cannot overflow.
        fall = np.maximum((before - root) * -np.sign(np.diff(self.df_resid, prepend=0)), 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            f = fall / sigma * (before + root) / sigma / self._terms_added
        return np.where(self._already_perfect, np.nan, f)

    def _rows(self, heading: str, labels: list[Any]) -> tuple[list[str], list[list[str]]]:
        """The header and the rows of the report."""
        misfit, test = self._fits[0]._family.headings
        columns = (labels, self.df_resid, self.deviance, self.f, self.p, self.aic, self.bic)
        return [heading, "Res.Df", misfit, *test, "AIC", "BIC"], [
            [str(label), str(df), figure(deviance), *cells_of_test(f, p), figure(aic), figure(bic)]
            for label, df, deviance, f, p, aic, bic in zip(*columns, strict=True)
        ]

    def _report(self) -> Report:
        links_differ = len(set(self._each("link"))) > 1
        titles = ["Each model against the one before"] + [
            f"Model {number}: {fit.formula}" + (f" ({fit.link} link)" if links_differ else "")
            for number, fit in enumerate(self._fits, 1)
        ]
        notes = [
            f"Models {number} and {number + 1} are "
            f"{'the same model' if nested else 'not nested'}, so there is no test between them."
            for number, nested in enumerate(self._nested, 1)
            if math.isnan(self._terms_added[number])
        ]
        if not np.isnan(self.aic).any():
            least = self.aic.argmin() + 1, self.bic.argmin() + 1
            notes.append("Least AIC: model {}. Least BIC: model {}.".format(*least))
        notes += dict.fromkeys(note for fit in self._fits for note in fit._notes)
        numbers = list(range(1, len(self._fits) + 1))
        return Report.of(titles, *self._rows("Model", numbers), notes)


def _check_comparable(first: Fit, other: Fit, number: int) -> None:
    """Refuse the fit in place `number` unless its likelihood is of the same data as the first."""
    ours, theirs = first._data, other._data
    if _have_different_rows(first, other):
        causes = "".join(
            f" Model {place}: {note}"
            for place, data in ((1, ours), (number, theirs))
            for note in data.notes
        )
        raise InputError(
            f"Models 1 and {number} were fitted to different rows ({first.n:,} and {other.n:,}), "
            f"so they cannot be compared.{causes} Fit all of them to the same rows, such as "
            "data.dropna(subset=[...]) with every column that any of them uses."
        )
    if not np.array_equal(ours.y, theirs.y):
        raise InputError(
            f"Models 1 and {number} were fitted to different rows, or to different responses "
            f"({first.response} and {other.response}). Fit both to the same response and rows, "
            "in the same order."
        )
    if not np.array_equal(ours.weight_per_row, theirs.weight_per_row):
        raise InputError(f"Models 1 and {number} have different weights. Give both the same.")
    if first._family.with_link(other._family.link) != other._family:
        raise InputError(
            f"Model 1 has the {first._family.title}, and model {number} the "
            f"{other._family.title}. Deviances are comparable only within one family."
        )


def _have_different_rows(first: Fit, other: Fit) -> bool:
    """Whether the rows differ in number, in their places in the table, or in their labels."""
    if len(first._data.y) != len(other._data.y):
        return True
    if len(first.y) == len(other.y) and not np.array_equal(first.omitted_rows, other.omitted_rows):
        return True
    ours, theirs = _row_labels(first), _row_labels(other)
    return ours is not None and theirs is not None and not ours.equals(theirs)


def _row_labels(fit: Fit) -> "pd.Index | None":
    """The pandas index of the complete rows, unless the table may have been numbered afresh."""
    index = getattr(fit._table, "index", None)
    if index is None or np.array_equal(index, np.arange(len(index))):
        return None
    return index.delete(fit.omitted_rows)


def _contains(larger: Fit, smaller: Fit) -> bool:
    """Whether the larger model can fit every linear predictor that the smaller one can."""
    if larger.link != smaller.link:
        return False
    zeros, root_weights = np.zeros(len(larger._data.y)), larger._root_working_weights()
    offset_gap = smaller._data.with_offset(zeros) - larger._data.with_offset(zeros)
    offset_gap[abs(offset_gap) <= 1e-12 * abs(larger._data.with_offset(zeros))] = 0
    basis = larger._orthonormal_rows() * root_weights
    left = wanted = np.vstack([smaller._orthonormal_rows(), offset_gap]) * root_weights
    for _ in range(2):  # The second projection removes the rounding errors of the first.
        left = left - (left @ basis.T) @ basis
    lengths = [np.linalg.norm(rows, axis=1) for rows in (left, wanted)]
    return bool((lengths[0] <= NESTING_TOLERANCE * lengths[1]).all())
