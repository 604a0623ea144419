"""What a fit says about new data: predictions, intervals, changes and slopes."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.design import Design
from polytutor.algebra.design.frame import Table
from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.display import Report, plots
from polytutor.regression.distributions import scheffe_quantile, two_sided_quantile
from polytutor.regression.equation import equation
from polytutor.regression.estimates import OUTSIDE, Estimate, Estimated, Interval, estimates
from polytutor.regression.inputs import check_length, numbers_and_gaps
from polytutor.regression.links import IDENTITY, Link
from polytutor.regression.observations import Mask, refuse_rows
from polytutor.regression.partial_curve import PartialCurve, partial_curve
from polytutor.regression.statistics import Statistics
from polytutor.regression.term_tests import TermTests, drop_each_term

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Values of the one predictor; or a table, one of its rows, or a list of rows.
NewData: TypeAlias = "ArrayLike | Table | Sequence[Mapping[str, ArrayLike]]"
OnePoint: TypeAlias = float | Mapping[str, float | str]


@dataclass(frozen=True, eq=False)
class Points:
    """New data in the working basis: a column of `rows` for each point, NaN if it is incomplete."""

    rows: Floats
    offset: Floats | float
    outside: Mask
    single: bool
    values: dict[str, NDArray[Any]]  # of each predictor, as given
    why_outside: str = OUTSIDE


class Fit(Statistics):
    """A fitted model.

    Its methods take `new` data as x values, a DataFrame, one of its rows, or a dict of columns or
    of single values. Without any, they use the rows of the data. An `offset`, one for all the
    points or one for each, replaces the model's own. `level` is the confidence, from 0 to 1.

    One point gives a float and several give an array. Both have a `.standard_error`, and
    `.extrapolated`, which is true beyond the data. A point with a missing value gives NaN.
    """

    _design: Design  # the model's terms and columns
    _table: Table  # what the model was fitted to, with any columns that it does not use

    @property
    @abstractmethod
    def _predictors(self) -> dict[str, NDArray[Any]]:
        """The variables of the terms in the complete rows: floats, or else categories."""

    @abstractmethod
    def _points(self, new: NewData) -> Points:
        """The new data, checked and in the working basis."""

    @abstractmethod
    def _slopes(self, new: NewData, variable: str | None) -> tuple[Floats, Floats | float]:
        """The derivatives of the working basis and of the offset at the new data."""

    @overload
    def predict(self, new: OnePoint, *, offset: ArrayLike | None = ...) -> Estimate: ...
    @overload
    def predict(
        self, new: "NewData | None" = ..., *, offset: ArrayLike | None = ...
    ) -> Estimated: ...
    def predict(
        self, new: "NewData | None" = None, *, offset: ArrayLike | None = None
    ) -> Estimated:
        """The fitted means, with `.standard_error` and `.extrapolated`."""
        points = self._locate(new, offset)
        return self._estimates(*self._means(points, self._family.link), points)

    def __call__(self, new: NewData) -> Estimated:
        """`predict`, so that a fit can stand wherever a function of x can."""
        return self.predict(new)

    def predict_link(
        self, new: "NewData | None" = None, *, offset: ArrayLike | None = None
    ) -> Estimated:
        """The linear predictor: log odds under a logit link, and log means under a log link."""
        points = self._locate(new, offset)
        return self._estimates(*self._means(points, IDENTITY), points)

    def confidence_interval(
        self, new: "NewData | None" = None, level: float = 0.95, *, offset: ArrayLike | None = None
    ) -> Interval:
        """Limits for the mean, one point at a time; a GLM's are made on the link scale."""
        reach = two_sided_quantile(level, self._interval_df())
        return self._interval(f"{100 * level:g}% confidence", self._locate(new, offset), reach)

    def simultaneous_interval(
        self, new: "NewData | None" = None, level: float = 0.95, *, offset: ArrayLike | None = None
    ) -> Interval:
        """Limits that hold the whole curve of means at once (Working–Hotelling, or Scheffé)."""
        reach = scheffe_quantile(level, len(self.names), self._interval_df())
        return self._interval(f"{100 * level:g}% simultaneous", self._locate(new, offset), reach)

    def prediction_interval(
        self,
        new: "NewData | None" = None,
        level: float = 0.95,
        *,
        weights: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Interval:
        """Limits for one new observation, whose weight is 1 unless `weights` gives another."""
        if not self._family.is_least_squares:
            raise InputError(
                "A prediction interval assumes normal errors and the identity link, but this fit "
                f"has the {self._family.title}. Use confidence_interval for limits on the mean."
            )
        points = self._locate(new, offset)
        if weights is None:
            weights = self._per_row(self._data.weight_per_row) if new is None else 1.0
        weights = _per_point(weights, "weights", points)
        refuse_rows(weights <= 0, "weights is not positive", "Give a positive weight for")
        reach = two_sided_quantile(level, self._interval_df())
        noise = self.sigma / np.sqrt(weights)
        return self._interval(f"{100 * level:g}% prediction", points, reach, noise)

    @overload
    def change(self, start: OnePoint, end: OnePoint) -> Estimate: ...
    @overload
    def change(self, start: NewData, end: NewData) -> Estimated: ...
    def change(self, start: NewData, end: NewData) -> Estimated:
        """The fitted mean at `end` minus that at `start`, with its `.standard_error`."""
        return self._change(start, end, self._family.link)

    def link_change(self, start: NewData, end: NewData) -> Estimated:
        """The change in the linear predictor: a log odds ratio, or the log of a ratio of means."""
        return self._change(start, end, IDENTITY)

    def slope(self, at: NewData, variable: str | None = None) -> Estimated:
        """The slope of the fitted mean in `variable`, which a model with only one need not name."""
        points, link = self._points(at), self._family.link
        rows, offset_slope = self._slopes(at, variable)
        eta = self._solution.coefficients @ points.rows + points.offset
        link_slope = self._solution.coefficients @ rows + offset_slope
        steepness = link.slope(eta)
        gradient = steepness * (rows + link.relative_bend(eta) * link_slope * points.rows)
        return self._estimates(steepness * link_slope, gradient, points)

    def curve(
        self, variable: str | None = None, at: Mapping[str, float | str] | None = None
    ) -> PartialCurve:
        """The fitted mean as a function of one variable, with its slope and turning points.

        The others are held at the values in `at`, or else at their median or commonest category.
        """
        return partial_curve(self, self._numeric_variable(variable, "curve"), at)

    def equation(self) -> Report:
        """The model written out in the data's own names, with a line for each group."""
        return equation(self)

    def drop1(self) -> TermTests:
        """A test of each term that no interaction contains, by refitting without it."""
        return drop_each_term(self)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        interval: tuple[float, float] | None = None,
        level: float = 0.95,
        confidence: bool | None = None,
        simultaneous: bool = False,
        prediction: bool = False,
        variable: str | None = None,
        by: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
    ) -> "Axes":
        """The data, and the curve with the chosen bands, shaded beyond the data.

        Args:
            interval: The x to draw over; by default, each group's own range.
            level, confidence, simultaneous, prediction: The bands. Unless it is set, `confidence`
                is true for up to six curves.
            variable, by: The predictor along the axis, and the one with a curve for each value.
                The others are held at their median or their commonest category.
            xlabel, ylabel: By default, the columns' names.
        """
        bands = {"confidence": confidence, "simultaneous": simultaneous, "prediction": prediction}
        return plots().fitted_curve(self, ax, interval, level, bands, variable, by, xlabel, ylabel)

    def plot_residuals(
        self, ax: "Axes | None" = None, *, against: "str | ArrayLike | None" = None
    ) -> "Axes":
        """The residuals against the fitted values, or `against` a column's name or values."""
        return plots().residuals(self, ax, against=against)

    def plot_partial_residuals(
        self, variable: str | None = None, ax: "Axes | None" = None
    ) -> "Axes":
        """One variable's curve with the residuals around it, and the other terms taken out."""
        return plots().partial_residuals(self, variable, ax)

    def plot_qq(self, ax: "Axes | None" = None) -> "Axes":
        """The sorted residuals against the quantiles of a normal distribution."""
        return plots().normal_quantiles(self, ax)

    def _numeric_variable(self, variable: str | None, purpose: str) -> str:
        numeric = [name for name, values in self._predictors.items() if values.dtype == float]
        if variable is None and len(numeric) == 1:
            return numeric[0]
        if not numeric:
            raise InputError(f"A {purpose} needs a numeric predictor, and this fit has none.")
        if variable not in numeric:
            raise InputError(f"Name the variable of the {purpose}: one of {numeric}.")
        return variable

    def _locate(self, new: "NewData | None", offset: ArrayLike | None) -> Points:
        if new is None:
            rows = self._per_row(self._observed_rows())
            values = {name: self._per_row(v) for name, v in self._predictors.items()}
            own_offset = 0.0 if self.offset is None else self.offset
            points = Points(rows, own_offset, np.zeros(rows.shape[1], bool), False, values)
        else:
            points = self._points(new)
        if offset is None:
            return points
        return replace(points, offset=_per_point(offset, "offset", points))

    def _means(self, points: Points, link: Link) -> tuple[Floats, Floats]:
        """The means, and their gradients in the working coefficients."""
        eta = self._solution.coefficients @ points.rows + points.offset
        if link is IDENTITY:
            return eta, points.rows
        return link.mean(eta), link.slope(eta) * points.rows

    def _errors(self, gradient: Floats) -> Floats:
        spread = self._solution.upper.T @ gradient
        return self.sigma * np.sqrt(np.einsum("ij,ij->j", spread, spread))

    def _estimates(self, values: Floats, gradient: Floats, points: Points) -> Any:
        errors = self._errors(gradient)
        return estimates(values, errors, points.outside, points.why_outside, points.single)

    def _interval(
        self, kind: str, points: Points, reach: float, noise: Floats | float = 0.0
    ) -> Interval:
        eta, gradient = self._means(points, IDENTITY)
        limits = self._family.link.limits(eta, reach * np.hypot(self._errors(gradient), noise))
        lower, upper = (limit.item() if points.single else limit for limit in limits)
        estimate = self._estimates(*self._means(points, self._family.link), points)
        return Interval(
            f"{kind} interval for {self.response}", points.values, estimate, lower, upper
        )

    def _change(self, start: NewData, end: NewData, link: Link) -> Any:
        first, last = self._points(start), self._points(end)
        if 1 not in (len(first.outside), len(last.outside)):
            check_length(last.outside, "end", len(first.outside), "start")
        if all(np.all(first.values[name] == last.values[name]) for name in first.values):
            self._refuse_unused_difference(start, end)
        (before, from_gradient), (after, to_gradient) = (
            self._means(points, link) for points in (first, last)
        )
        both = replace(
            last, outside=first.outside | last.outside, single=first.single & last.single
        )
        return self._estimates(after - before, to_gradient - from_gradient, both)

    def _refuse_unused_difference(self, start: Any, end: Any) -> None:
        """A change of 0 with no error would look like a finding, but is only an assumption."""
        if not (hasattr(start, "keys") and hasattr(end, "keys")):
            return
        shared = (name for name in start.keys() if name in end and isinstance(name, str))  # noqa: SIM118
        for name in shared:
            before, after = (np.asarray(side[name]).astype(str) for side in (start, end))
            if name not in self._design.predictors and (before != after).any():
                raise InputError(
                    f"start and end differ in `{name}`, which `{self.formula}` does not use, and "
                    "in nothing that it does. So it cannot estimate the difference. "
                    f"Add `{name}` to the formula."
                )


def _per_point(values: ArrayLike, name: str, points: Points) -> Floats:
    """One number for all the points, or one for each."""
    column, _ = numbers_and_gaps(values, name)
    if len(column) != 1:
        check_length(column, name, len(points.outside), "the new data")
    return column
