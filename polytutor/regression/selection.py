"""`compare_degrees`: nested F tests, AIC and BIC, and forward and backward selection."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.comparison import Comparison
from polytutor.regression.curve import CurveFit, fit_checked
from polytutor.regression.display import Report, plots
from polytutor.regression.distributions import f_tail
from polytutor.regression.families import read_family
from polytutor.regression.inputs import name_of, read_columns, read_degrees, read_level
from polytutor.regression.observations import Mask

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def compare_degrees(
    x: ArrayLike,
    y: ArrayLike,
    degrees: Iterable[int] = range(6),
    *,
    weights: ArrayLike | None = None,
    family: str = "gaussian",
    link: str | None = None,
    power: float | None = None,
    offset: ArrayLike | None = None,
) -> "DegreeComparison":
    """Fit each of the `degrees`, and compare them by tests and by information criteria.

    The other arguments are those of `pt.fit`.

    >>> compare_degrees(range(7), [9.2, 3.9, 1.1, 0.1, 0.8, 4.1, 8.9], range(4)).best_by_bic
    2
    """
    degrees, distribution = sorted(set(read_degrees(degrees))), read_family(family, link, power)
    xs, data = read_columns(x, y, weights, offset)
    names = name_of(x, "x"), name_of(y, "y")
    # The highest first, so that too few values are reported for the degree that needs the most.
    fits = [fit_checked(xs, data, degree, distribution, *names) for degree in reversed(degrees)]
    if fits[0]._test_df == 0:
        raise InputError(
            f"Degree {degrees[-1]} passes through all {data.count} points, which leaves nothing "
            f"to measure error by. Compare degrees up to {data.count - 2}."
        )
    return DegreeComparison(tuple(reversed(fits)))


@dataclass(frozen=True, eq=False, repr=False)
class DegreeComparison(Comparison):
    """One value per degree, lowest first. A test compares a degree with the one listed before."""

    _fits: tuple[CurveFit, ...]

    @property
    def fits(self) -> dict[int, CurveFit]:
        """The fit of each degree."""
        return {fit.degree: fit for fit in self._fits}

    @property
    def degrees(self) -> list[int]:
        """The degrees compared."""
        return list(self.fits)

    @property
    def pairwise_f(self) -> Floats:
        """F as in R's `anova` of two neighbours, which takes the variance from the larger."""
        return self._f(self._each("sigma"))

    @property
    def pairwise_p(self) -> Floats:
        """The p-value of each `pairwise_f`."""
        tests = zip(self.pairwise_f, self._terms_added, self._each("_test_df"), strict=True)
        return np.array([f_tail(*test) for test in tests])

    @property
    def best_by_aic(self) -> int:
        """The degree with the least AIC."""
        return self.degrees[self._usable(self.aic).argmin()]

    @property
    def best_by_bic(self) -> int:
        """The degree with the least BIC."""
        return self.degrees[self._usable(self.bic).argmin()]

    def forward_by_f(self, level: float = 0.05) -> int:
        """Go up from the lowest degree while the next one has a `pairwise_p` below `level`."""
        return self._forward(self.pairwise_p[1:] < read_level(level))

    def backward_by_f(self, level: float = 0.05) -> int:
        """Go down from the highest degree until one has a `pairwise_p` below `level`."""
        return self._backward(self.pairwise_p[1:] < read_level(level))

    def forward_by_aic(self) -> int:
        """Go up from the lowest degree while that lowers the AIC."""
        return self._forward(self._falls(self.aic))

    def backward_by_aic(self) -> int:
        """Go down from the highest degree until that would raise the AIC."""
        return self._backward(self._falls(self.aic))

    def forward_by_bic(self) -> int:
        """Go up from the lowest degree while that lowers the BIC."""
        return self._forward(self._falls(self.bic))

    def backward_by_bic(self) -> int:
        """Go down from the highest degree until that would raise the BIC."""
        return self._backward(self._falls(self.bic))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """AIC and BIC against degree."""
        return plots().criteria_by_degree(self, ax)

    @cached_property
    def _nested(self) -> list[bool]:
        return [True] * (len(self._fits) - 1)

    def _usable(self, criterion: Floats) -> Floats:
        if np.isnan(criterion).any():
            raise InputError(
                f"A {self._fits[0].family} fit has no likelihood here, and so no AIC or BIC. "
                "Choose by forward_by_f or backward_by_f, or by pt.cross_validate."
            )
        return criterion

    def _falls(self, criterion: Floats) -> Mask:
        return self._usable(criterion)[1:] < criterion[:-1]

    def _forward(self, better: Mask) -> int:
        return self.degrees[np.append(better, False).argmin()]

    def _backward(self, better: Mask) -> int:
        return self.degrees[np.flatnonzero(np.append(True, better))[-1]]

    def _report(self) -> Report:
        notes = [
            f"Testing neighbours at 5%: forward stops at degree {self.forward_by_f()}, "
            f"backward at degree {self.backward_by_f()}.",
            *self._fits[0]._notes,
        ]
        if not np.isnan(self.aic).any():
            least = f"Least AIC: degree {self.best_by_aic}. Least BIC: degree {self.best_by_bic}."
            notes.insert(0, least)
        titles = ["Each degree against the one before"]
        return Report.of(titles, *self._rows("Degree", self.degrees), notes)
