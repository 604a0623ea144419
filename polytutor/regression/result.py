"""What a fit says about new data: predictions, intervals, changes and slopes."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.display import plots
from polytutor.regression.distributions import scheffe_quantile, two_sided_quantile
from polytutor.regression.estimates import Interval, estimates
from polytutor.regression.families import FAMILIES, Family, Gaussian
from polytutor.regression.inputs import check_length, numbers, refuse_rows
from polytutor.regression.statistics import Statistics

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LINK_SCALE = FAMILIES["gaussian"]


@dataclass(frozen=True, eq=False)
class Points:
    """New data in the working basis: a column of `rows` for each point."""

    rows: Floats
    offset: Floats | float
    outside: NDArray[np.bool_]
    single: bool
    values: dict[str, NDArray[Any]]  # of each predictor, as given


class Fit(Statistics):
    """A fitted model. `new` is x values after `fit`, and a table or dict after `fit_formula`."""

    @property
    @abstractmethod
    def predictors(self) -> dict[str, NDArray[Any]]:
        """The observed values of each variable that the model uses."""

    @abstractmethod
    def _points(self, new: Any) -> Points:
        """The new data, checked and in the working basis."""

    @abstractmethod
    def _slopes(self, new: Any, variable: str | None) -> tuple[Floats, Floats | float]:
        """The derivatives of the working basis and of the offset at the new data."""

    def predict(self, new: Any = None, *, offset: Any = None) -> Any:
        """The fitted means, with `.standard_error` and `.extrapolated`."""
        points = self._locate(new, offset)
        return self._estimates(*self._means(points, self.family), points)

    def __call__(self, new: Any) -> Any:
        """`predict`, so that a fit can stand wherever a function of x can."""
        return self.predict(new)

    def predict_link(self, new: Any = None, *, offset: Any = None) -> Any:
        """The linear predictor: log odds for a binomial fit, and log means under a log link."""
        points = self._locate(new, offset)
        return self._estimates(*self._means(points, LINK_SCALE), points)

    def confidence_interval(
        self, new: Any = None, level: float = 0.95, *, offset: Any = None
    ) -> Interval:
        """Limits for the mean, one point at a time; a GLM's are made on the link scale."""
        reach = two_sided_quantile(level, self._interval_df())
        return self._interval(f"{100 * level:g}% confidence", self._locate(new, offset), reach)

    def simultaneous_interval(
        self, new: Any = None, level: float = 0.95, *, offset: Any = None
    ) -> Interval:
        """Limits that hold the whole curve of means at once (Working–Hotelling, or Scheffé)."""
        reach = scheffe_quantile(level, len(self.names), self._interval_df())
        return self._interval(f"{100 * level:g}% simultaneous", self._locate(new, offset), reach)

    def prediction_interval(
        self, new: Any = None, level: float = 0.95, *, weights: Any = None, offset: Any = None
    ) -> Interval:
        """Limits for one new observation, whose weight is 1 unless given."""
        if not isinstance(self.family, Gaussian):
            raise InputError(
                f"A prediction interval assumes normal errors, which a {self.family.name} fit "
                "does not have. Use confidence_interval for limits on the mean."
            )
        points = self._locate(new, offset)
        if weights is None:
            weights = self.data.weight_per_row if new is None else 1.0
        weights = _per_point(weights, "weights", points)
        refuse_rows(weights <= 0, "weights is not positive", "Give a positive weight for")
        reach = two_sided_quantile(level, self._interval_df())
        noise = self.sigma / np.sqrt(weights)
        return self._interval(f"{100 * level:g}% prediction", points, reach, noise)

    def change(self, start: Any, end: Any) -> Any:
        """The fitted mean at `end` minus that at `start`, with its `.standard_error`."""
        return self._change(start, end, self.family)

    def link_change(self, start: Any, end: Any) -> Any:
        """The change in the linear predictor: a log odds ratio, or the log of a ratio of means."""
        return self._change(start, end, LINK_SCALE)

    def slope(self, at: Any, variable: str | None = None) -> Any:
        """The slope of the fitted mean, with its `.standard_error`."""
        points = self._points(at)
        rows, offset_slope = self._slopes(at, variable)
        eta = self.solution.coefficients @ points.rows + points.offset
        link_slope = self.solution.coefficients @ rows + offset_slope
        steepness, bend = self.family.mean_slope(eta), self.family.mean_bend(eta)
        gradient = steepness * rows + bend * link_slope * points.rows
        return self._estimates(steepness * link_slope, gradient, points)

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """The data, the curve and its band; for the options see `plots.fits.fitted_curve`."""
        return plots().fitted_curve(self, ax, **options)

    def plot_residuals(self, ax: "Axes | None" = None, *, against: str | None = None) -> "Axes":
        """The residuals against the fitted values, or against the predictor named."""
        return plots().residuals(self, ax, against=against)

    def _locate(self, new: Any, offset: Any) -> Points:
        if new is None:
            own_offset = 0.0 if self.data.offset is None else self.data.offset
            inside = np.zeros(len(self.data.y), dtype=bool)
            points = Points(self._observed_rows(), own_offset, inside, False, self.predictors)
        else:
            points = self._points(new)
        if offset is None:
            return points
        return replace(points, offset=_per_point(offset, "offset", points))

    def _means(self, points: Points, family: Family) -> tuple[Floats, Floats]:
        """The means, and their gradients in the working coefficients."""
        eta = self.solution.coefficients @ points.rows + points.offset
        if isinstance(family, Gaussian):
            return eta, points.rows
        return family.mean(eta), family.mean_slope(eta) * points.rows

    def _errors(self, gradient: Floats) -> Floats:
        spread = self.solution.upper.T @ gradient
        return self.sigma * np.sqrt(np.einsum("ij,ij->j", spread, spread))

    def _estimates(self, values: Floats, gradient: Floats, points: Points) -> Any:
        return estimates(values, self._errors(gradient), points.outside, points.single)

    def _interval(
        self, kind: str, points: Points, reach: float, noise: Floats | float = 0.0
    ) -> Interval:
        eta, gradient = self._means(points, LINK_SCALE)
        margin = reach * np.hypot(self._errors(gradient), noise)
        limits = self.family.mean(eta - margin), self.family.mean(eta + margin)
        lower, upper = (limit.item() if points.single else limit for limit in limits)
        estimate = self._estimates(*self._means(points, self.family), points)
        return Interval(
            f"{kind} interval for {self.response}", points.values, estimate, lower, upper
        )

    def _change(self, start: Any, end: Any, family: Family) -> Any:
        first, last = self._points(start), self._points(end)
        if 1 not in (len(first.outside), len(last.outside)):
            check_length(last.outside, "end", len(first.outside), "start")
        (before, from_gradient), (after, to_gradient) = (
            self._means(points, family) for points in (first, last)
        )
        errors, outside = self._errors(to_gradient - from_gradient), first.outside | last.outside
        return estimates(after - before, errors, outside, first.single and last.single)


def _per_point(values: Any, name: str, points: Points) -> Floats:
    """One number for all the points, or one for each."""
    column = numbers(values, name)
    if len(column) != 1:
        check_length(column, name, len(points.outside), "the new data")
    return column
