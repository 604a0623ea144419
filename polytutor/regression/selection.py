"""`compare_degrees`: nested F tests, AIC and BIC, and forward and backward selection."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.curve import CurveFit, fit_checked
from polytutor.regression.display import Report, Reported, figure, p_figure, plots
from polytutor.regression.distributions import f_tail
from polytutor.regression.families import Gaussian, family_named
from polytutor.regression.inputs import name_of, read_columns, read_degrees, read_level

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Reported):
    """One value per degree, lowest first. A test compares a degree with the one listed before."""

    fits: dict[int, CurveFit]

    @property
    def degrees(self) -> list[int]:
        return list(self.fits)

    @property
    def df_resid(self) -> Floats:
        return self._each("df_resid")

    @property
    def rss(self) -> Floats:
        return self._each("rss")

    @property
    def deviance(self) -> Floats:
        return self._each("deviance")

    @property
    def r_squared(self) -> Floats:
        return self._each("r_squared")

    @property
    def aic(self) -> Floats:
        return self._criterion("aic")

    @property
    def bic(self) -> Floats:
        return self._criterion("bic")

    @property
    def f(self) -> Floats:
        """F as in R's `anova` of all the fits, which takes the variance from the largest."""
        return self._f(self._each("sigma")[-1])

    @property
    def p(self) -> Floats:
        return self._p(self.f, self.df_resid[-1:].repeat(len(self.fits)))

    @property
    def pairwise_f(self) -> Floats:
        """F as in R's `anova` of two neighbours, which takes the variance from the larger."""
        return self._f(self._each("sigma"))

    @property
    def pairwise_p(self) -> Floats:
        return self._p(self.pairwise_f, self.df_resid)

    @property
    def best_by_aic(self) -> int:
        return self.degrees[self.aic.argmin()]

    @property
    def best_by_bic(self) -> int:
        return self.degrees[self.bic.argmin()]

    def forward_by_f(self, level: float = 0.05) -> int:
        """Go up from the lowest degree while the next one has a `pairwise_p` below `level`."""
        return self._forward(self.pairwise_p[1:] < read_level(level))

    def backward_by_f(self, level: float = 0.05) -> int:
        """Go down from the highest degree until one has a `pairwise_p` below `level`."""
        return self._backward(self.pairwise_p[1:] < read_level(level))

    def forward_by_aic(self) -> int:
        """Go up from the lowest degree while that lowers the AIC."""
        return self._forward(_falls(self.aic))

    def backward_by_aic(self) -> int:
        """Go down from the highest degree until that would raise the AIC."""
        return self._backward(_falls(self.aic))

    def forward_by_bic(self) -> int:
        return self._forward(_falls(self.bic))

    def backward_by_bic(self) -> int:
        return self._backward(_falls(self.bic))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """AIC and BIC against degree."""
        return plots().criteria_by_degree(self, ax)

    def _each(self, attribute: str) -> Floats:
        return np.array([getattr(fit, attribute) for fit in self.fits.values()])

    @property
    def _already_perfect(self) -> NDArray[np.bool_]:
        """Where a lower degree leaves only rounding errors, which tests would take for signal."""
        return np.logical_or.accumulate(np.append(False, self._each("is_perfect")[:-1]))

    def _criterion(self, name: str) -> Floats:
        return np.where(self._already_perfect, math.inf, self._each(name))

    def _f(self, sigma: Any) -> Floats:
        misfit = self._each("root_deviance")
        before = np.append(np.nan, misfit[:-1])
        terms = np.diff(self.degrees, prepend=np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            f = np.maximum(before - misfit, 0) / sigma * (before + misfit) / sigma / terms
        return np.where(self._already_perfect, np.nan, f)

    def _p(self, f: Floats, df_resid: Floats) -> Floats:
        known = not self.fits[self.degrees[0]].family.estimates_dispersion
        tests = zip(f, np.diff(self.degrees, prepend=np.nan), df_resid, strict=True)
        return np.array([f_tail(f, terms, math.inf if known else df) for f, terms, df in tests])

    def _forward(self, better: NDArray[np.bool_]) -> int:
        return self.degrees[np.append(better, False).argmin()]

    def _backward(self, better: NDArray[np.bool_]) -> int:
        return self.degrees[np.flatnonzero(np.append(True, better))[-1]]

    def _report(self) -> Report:
        family = self.fits[self.degrees[0]].family
        misfit = "RSS" if isinstance(family, Gaussian) else "Deviance"
        test = ["F", "Pr(>F)"] if family.estimates_dispersion else ["Chisq / Df", "Pr(>Chi)"]
        columns = (self.degrees, self.df_resid, self.deviance, self.f, self.p, self.aic, self.bic)
        rows = [
            [str(degree), str(df), figure(deviance)]
            + (["", ""] if math.isnan(f) else [figure(f, 5), p_figure(p)])
            + [figure(aic), figure(bic)]
            for degree, df, deviance, f, p, aic, bic in zip(*columns, strict=True)
        ]
        notes = [
            f"Least AIC: degree {self.best_by_aic}. Least BIC: degree {self.best_by_bic}.",
            f"Testing neighbours at 5%: forward stops at degree {self.forward_by_f()}, "
            f"backward at degree {self.backward_by_f()}.",
        ]
        header = ["Degree", "Res.Df", misfit, *test, "AIC", "BIC"]
        return Report.of(["Each degree against the one before"], header, rows, notes)


def _falls(criterion: Floats) -> NDArray[np.bool_]:
    return criterion[1:] < criterion[:-1]


def compare_degrees(
    x: Any,
    y: Any,
    degrees: Any = range(6),
    *,
    weights: Any = None,
    family: str = "gaussian",
    offset: Any = None,
) -> Comparison:
    """Fit each degree, and compare them by tests and by information criteria.

    >>> compare_degrees(range(7), [9.2, 3.9, 1.1, 0.1, 0.8, 4.1, 8.9], range(4)).best_by_bic
    2
    """
    degrees, distribution = sorted(set(read_degrees(degrees))), family_named(family)
    xs, data = read_columns(x, y, weights, offset)
    names = name_of(x, "x"), name_of(y, "y")
    # The highest first, so that too few values are reported for the degree that needs the most.
    fits = [fit_checked(xs, data, degree, distribution, *names) for degree in reversed(degrees)]
    if fits[0].df_resid == 0 and distribution.estimates_dispersion:
        raise InputError(
            f"Degree {degrees[-1]} passes through all {data.count} points, which leaves nothing "
            f"to measure error by. Compare degrees up to {data.count - 2}."
        )
    return Comparison({fit.degree: fit for fit in reversed(fits)})
