"""`fit.curve()`: one variable's curve, with the other variables held at fixed values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.design.factors import texts_of
from polytutor.algebra.design.structure import degree_in
from polytutor.algebra.orthogonal import Floats, newton_basis
from polytutor.errors import InputError
from polytutor.notation.terms import names_in
from polytutor.regression.categories import two_valued_columns
from polytutor.regression.coefficients import polynomial_of
from polytutor.regression.display import Report, Reported, cell, plots
from polytutor.regression.estimates import Estimate, Estimated, Interval, estimates
from polytutor.regression.inputs import flat
from polytutor.regression.observations import Mask

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from polytutor.algebra.polynomial import Polynomial
    from polytutor.regression.result import Fit

# A curve that is no polynomial is searched for turning points on a grid of this many points.
SEARCH_POINTS = 2001
# Differences that stand for derivatives are taken over this share of the variable's range.
SLOPE_STEP, BEND_STEP = 1e-6, 3e-4


def partial_curve(fit: "Fit", variable: str, at: Mapping[str, Any] | None) -> "PartialCurve":
    """The curve, with a typical value for each other column that `at` leaves out."""
    at = {} if at is None else dict(at)
    columns = {**fit._design.predictors, **fit._predictors}
    others = [name for name in columns if name != variable]
    for name, value in at.items():
        if name not in others:
            raise InputError(f"at= can hold {others or 'nothing'} in this fit, not {name!r}.")
        if np.ndim(value):
            raise InputError(f"at= needs one value for {name!r}. Make a curve for each.")
    held = {
        name: at[name] if name in at else typical(columns[name][fit._data.counted])
        for name in others
    }
    curve = PartialCurve(variable, held, fit)
    curve.predict(fit._predictors[variable][0])  # refuses a level that the model lacks
    return curve


@dataclass(frozen=True, eq=False, repr=False)
class PartialCurve(Reported):
    """The fitted mean as a function of one `variable`, with the others at the values in `held`."""

    variable: str
    held: dict[str, float | str]
    _fit: "Fit"

    def predict(self, x: ArrayLike) -> Estimated:
        """The fitted means, with `.standard_error` and `.extrapolated`."""
        return self._fit.predict(self._at(x))

    def __call__(self, x: ArrayLike) -> Estimated:
        """`predict`, so that the curve can stand wherever a function of x can."""
        return self.predict(x)

    def predict_link(self, x: ArrayLike) -> Estimated:
        """The linear predictor."""
        return self._fit.predict_link(self._at(x))

    def confidence_interval(self, x: ArrayLike, level: float = 0.95) -> Interval:
        """Limits for the mean, one point at a time."""
        return self._fit.confidence_interval(self._at(x), level)

    def slope(self, x: ArrayLike) -> Estimated:
        """The slope of the fitted mean, with its `.standard_error`."""
        return self._fit.slope(self._at(x), self.variable)

    def change(self, start: ArrayLike, end: ArrayLike) -> Estimated:
        """The fitted mean at `end` minus that at `start`, with its `.standard_error`."""
        return self._fit.change(self._at(start), self._at(end))

    @cached_property
    def polynomial(self) -> "Polynomial":
        """The curve in raw powers of x; for a GLM, the linear predictor."""
        if self._degree == math.inf:
            raise InputError(
                f"`{self._fit.formula}` is not a polynomial in {self.variable}. "
                "Use the curve's predict, change, slope and turning_points."
            )
        # The curve is the polynomial through its own values at Chebyshev's points.
        x, degree = self._fit._predictors[self.variable], int(self._degree)
        nodes = x.min() + np.ptp(x) * (1 + np.cos(np.linspace(0, np.pi, degree + 1))) / 2
        basis, rows = newton_basis(nodes, degree)
        eta = self._eta(nodes)
        coefficients = np.linalg.solve(rows.T, eta).astype(float)
        # A group may lack the highest powers, and rounding must not give it any.
        coefficients[abs(coefficients) * abs(rows).max(axis=1) < 1e-13 * abs(eta).max()] = 0
        return polynomial_of(basis, coefficients)

    def turning_points(self) -> tuple[Estimate, ...]:
        """Each x where the curve turns, with its `.standard_error` and `.extrapolated`.

        All of a polynomial's are given. Any other curve is searched within the data.
        """
        if self._degree == math.inf:
            return tuple(map(self._turning_point, self._search_for_turns()))
        return tuple(self._turning_point(float(x)) for x in self.polynomial.turning_points())

    @property
    def partial_residuals(self) -> Floats:
        """The curve at each row's x plus that row's residual, on the link scale.

        It is NaN in the rows of any other group whose curve has a shape of its own.
        """
        fit, rows = self._fit, self._own_rows
        working_residuals = fit._residuals()[rows] / fit._family.link.slope(fit._eta[rows])
        values = np.full(len(rows), np.nan)
        values[rows] = self._eta(fit._predictors[self.variable][rows]) + working_residuals
        return fit._per_row(values)

    @property
    def shaped_by(self) -> list[str]:
        """The categories that interact with the variable, and so change the curve's shape."""
        design, predictors = self._fit._design, self._fit._predictors
        variables = design.terms.variables
        terms = (names_in(*(variables[label] for label in term)) for term in design.terms.products)
        partners = {name for names in terms if self.variable in names for name in names}
        two_valued = [column.name for column in two_valued_columns(design).values()]
        return [
            name
            for name in self.held
            if name in partners and (predictors[name].dtype != float or name in two_valued)
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The curve with its band and partial residuals, on the link scale."""
        return plots().partial_residuals(self._fit, self.variable, ax, at=self.held)

    def _at(self, x: ArrayLike) -> dict[str, Any]:
        return {self.variable: flat(x, self.variable) if np.ndim(x) else x, **self.held}

    def _eta(self, x: ArrayLike) -> Floats:
        return np.asarray(self.predict_link(x))

    @cached_property
    def _degree(self) -> float:
        design = self._fit._design
        is_in_offset = self.variable in names_in(*design.terms.offsets)
        return math.inf if is_in_offset else degree_in(design, self.variable)

    @cached_property
    def _own_rows(self) -> Mask:
        rows = self._fit._data.weight_per_row > 0
        for name in self.shaped_by:
            values, value = self._fit._predictors[name], self.held[name]
            rows &= (values == value) | (values == str(value))
        if not rows.any():
            raise InputError(f"No row of the data has {self.held}, so this curve has no rows.")
        return rows

    def _search_for_turns(self) -> list[float]:
        from scipy.optimize import brentq

        design = self._fit._design
        if self.variable in names_in(*(design.terms.variables[label] for label in design.factors)):
            raise InputError(
                f"The curve jumps from step to step of {self.variable}, so it has no turning "
                "points. Compare the steps with change."
            )
        x = self._fit._predictors[self.variable][self._own_rows]
        grid, step = np.linspace(x.min(), x.max(), SEARCH_POINTS), SLOPE_STEP * np.ptp(x)
        eta = self._eta(grid)
        rises = np.diff(eta)
        signs = np.sign(rises) * (abs(rises) > 1e-13 * abs(eta).max())

        def rise_at(point: float) -> float:
            return np.diff(self._eta(np.clip([point - step, point + step], grid[0], grid[-1])))[0]

        moving = np.flatnonzero(signs)
        turns = np.flatnonzero(np.diff(signs[moving]))
        brackets = zip(grid[moving[turns]], grid[moving[turns + 1] + 1], strict=True)
        return [
            brentq(rise_at, left, right, xtol=1e-6 * step)
            for left, right in brackets
            if rise_at(left) * rise_at(right) <= 0
        ]

    def _turning_point(self, x: float) -> Estimate:
        """By the delta method, its error is that of the slope there, over the curve's bend."""
        seen = self._fit._predictors[self.variable]
        # A positive variable may be under a logarithm, which bends sharply near 0.
        may_be_logged = self._degree == math.inf and seen.min() > 0
        scale = min(np.ptp(seen), x) if may_be_logged else np.ptp(seen)
        steps = BEND_STEP * scale * np.array([1, 2])
        rises = self._fit.link_change(self._at(x - steps), self._at(x + steps))
        bends = self._eta(x - steps) - 2 * self._eta(x) + self._eta(x + steps)
        with np.errstate(divide="ignore", invalid="ignore"):
            fine, coarse = rises.standard_error * steps / 2 / abs(bends)
            error = (4 * fine - coarse) / 3  # Richardson's extrapolation to a step of 0
        there = self._fit._points(self._at(x))
        return estimates(np.array(x), error, there.outside, there.why_outside, single=True)

    def _report(self) -> Report:
        titles = [f"Fitted {self._fit.response} against {self.variable}"]
        if self.held:
            titles.append("at " + ", ".join(f"{k} = {cell(v)}" for k, v in self.held.items()))
        x = np.quantile(self._fit._predictors[self.variable][self._own_rows], np.linspace(0, 1, 5))
        rows = [
            [
                *map(cell, (at, mean, mean.standard_error)),
                "extrapolated" if mean.extrapolated else "",
            ]
            for at, mean in zip(x, map(self.predict, x), strict=True)
        ]
        header = [self.variable, "Estimate", "Std. Error", ""]
        return Report.of(titles, header, rows, self._fit._notes)


def typical(column: Any) -> Any:
    """The median or the commonest category: either way, a value that was observed."""
    values: NDArray[Any] = column if isinstance(column, np.ndarray) else texts_of(column)
    if values.dtype.kind == "f":
        return float(np.quantile(values, 0.5, method="lower"))
    categories, counts = np.unique(values, return_counts=True)
    return categories.tolist()[counts.argmax()]
