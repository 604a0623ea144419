"""`fit`: a polynomial in one variable, and the several ways to write its curve."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.design import Design, backticked, design
from polytutor.algebra.design.frame import Table
from polytutor.algebra.inputs import read_degree, read_number
from polytutor.algebra.orthogonal import Floats, OrthogonalPolynomials
from polytutor.errors import InputError
from polytutor.notation.terms import deparse
from polytutor.notation.tree import Name
from polytutor.regression.coefficients import (
    Basis,
    Typed,
    as_typed,
    converted,
    of_powers,
    polynomial_of,
)
from polytutor.regression.families import Family, read_family
from polytutor.regression.inputs import name_of, numbers_and_gaps, read_columns
from polytutor.regression.observations import Observations
from polytutor.regression.result import Fit, NewData, Points
from polytutor.regression.solvers import solve_curve

if TYPE_CHECKING:
    from polytutor.algebra.polynomial import Polynomial

# Raw terms this many times the curve's size need more digits than floats have.
MOST_CANCELLATION = 1e4


def fit(
    x: ArrayLike,
    y: ArrayLike,
    degree: int = 1,
    *,
    weights: ArrayLike | None = None,
    family: str = "gaussian",
    link: str | None = None,
    power: float | None = None,
    offset: ArrayLike | None = None,
    exact: bool = False,
) -> "CurveFit":
    """The polynomial in x that fits y best. Rows with a missing value are left out.

    Args:
        x, y: A list, array or Series each. The name of a Series labels the results.
        degree: The highest power, from 0 to 50.
        weights: A weight for each row; weight 2 means half the variance.
        family: "gaussian" for least squares, or "binomial", "poisson", "gamma", "quasibinomial",
            "quasipoisson", "inverse_gaussian" or "tweedie".
        link: "identity", "log", "inverse", "logit", "probit" or "cloglog". By default it is
            identity for gaussian, logit for the binomial families, and log for the rest.
        power: For "tweedie", the power of the mean that the variance is in proportion to.
        offset: A known part of each row's linear predictor, such as the log of its exposure.
        exact: Do least squares in fractions, reading 0.1 as one tenth.

    >>> parabola = fit([1, 2, 3, 4, 5], [2.55, 3.0, 3.35, 3.6, 3.75], degree=2, exact=True)
    >>> parabola.coefficients
    array([ 2.  ,  0.6 , -0.05])
    >>> parabola.predict([3, 6]).extrapolated
    array([False,  True])
    """
    degree, distribution = read_degree(degree, lowest=0), read_family(family, link, power)
    xs, data = read_columns(x, y, weights, offset)
    typed = None
    if exact:
        kept = data.positions
        typed_data = Observations(
            as_typed(y, data.y, kept),
            None if data.weights is None else as_typed(weights, data.weights, kept),
            None if data.offset is None else as_typed(offset, data.offset, kept),
        )
        typed = as_typed(x, xs, kept), typed_data
    return fit_checked(xs, data, degree, distribution, name_of(x, "x"), name_of(y, "y"), typed)


def fit_checked(
    x: Floats,
    data: Observations,
    degree: int,
    family: Family,
    variable: str = "x",
    response: str = "y",
    typed: Typed | None = None,
) -> "CurveFit":
    """`fit`, for columns that have been read already."""
    family.check(data, response)
    basis, solution = solve_curve(x, data, degree, family)
    reported = of_powers(0.0, solution, basis, x, data, family, typed)
    return CurveFit(data, family, response, solution, reported, x, variable, basis, typed)


@dataclass(frozen=True, eq=False, repr=False)
class CurveFit(Fit):
    """A fitted polynomial in one variable. `Fit` says how its methods take new data."""

    _x: Floats
    _variable: str
    _basis: Basis
    _typed: Typed | None
    _center: float | None = 0.0  # of the reported powers; None for orthogonal polynomials

    @property
    def x(self) -> Floats:
        """The observed x."""
        return self._per_row(self._x)

    @property
    def degree(self) -> int:
        """The highest power."""
        return self._basis.degree

    @property
    def names(self) -> list[str]:
        """The name of each coefficient."""
        powers = range(1, self.degree + 1)
        if self._center is None:
            return ["(Intercept)", *(f"poly({self._variable}, {self.degree}){k}" for k in powers)]
        base = f"({self._centered(self._variable, 10)})" if self._center else self._variable
        return ["(Intercept)", *(base if k == 1 else f"{base}^{k}" for k in powers)]

    @property
    def formula(self) -> str:
        """The model, in R's notation."""
        offset = "" if self._data.offset is None else " + offset"
        response, variable = (deparse(Name(name)) for name in (self.response, self._variable))
        return f"{response} ~ {self._terms(variable, 10)}{offset}"

    def centered_at(self, center: float) -> "CurveFit":
        """The same fit in powers of x − center; `predict` and the rest still take x."""
        center = float(read_number(center, "center"))
        reported = of_powers(
            center, self._solution, self._basis, self._x, self._data, self._family, self._typed
        )
        return replace(self, _reported=reported, _center=center)

    def orthogonal(self) -> "CurveFit":
        """The same fit in the columns of R's `poly(x, degree)`."""
        columns = OrthogonalPolynomials.on(self._x, self.degree)(self._x)
        # The columns are orthonormal and sum to 0, so a curve's coefficients are projections.
        rows = self._observed_rows()
        conversion = np.vstack([rows.mean(axis=1), (rows @ columns).T])
        solution = replace(self._solution, scale=self.sigma)
        return replace(self, _reported=converted(solution, conversion), _center=None)

    @cached_property
    def polynomial(self) -> "Polynomial":
        """The curve in raw powers of x; for a GLM, the linear predictor. It has no offset."""
        from polytutor.algebra.polynomial import Polynomial

        raw = self._reported if self._center == 0 else self.centered_at(0)._reported
        if raw.fractions is not None:
            return Polynomial(raw.fractions)
        terms = np.polyval(abs(raw.values[::-1]), abs(self._x).max())
        if terms <= MOST_CANCELLATION * abs(self._eta).max():
            return Polynomial(raw.values.tolist())
        return polynomial_of(self._basis, self._solution.coefficients)

    def _centered(self, variable: str, digits: int) -> str:
        center = self._center or 0.0
        return f"{variable} {'-' if center > 0 else '+'} {abs(center):.{digits}g}"

    def _terms(self, variable: str, digits: int) -> str:
        if self.degree == 0:
            return "1"
        if self._center is None:
            return f"poly({variable}, {self.degree})"
        base = f"({self._centered(variable, digits)})" if self._center else variable
        higher = (f"I({base}^{k})" for k in range(2, self.degree + 1))
        return " + ".join([f"I{base}" if self._center else base, *higher])

    @cached_property
    def _table(self) -> Table:  # type: ignore[override]
        return {self.response: self.y, self._variable: self.x}

    @cached_property
    def _design(self) -> Design:  # type: ignore[override]
        return design(f"~ {self._terms(backticked(self._variable), 15)}", self._predictors)

    @property
    def _predictors(self) -> dict[str, NDArray[Any]]:
        return {self._variable: self._x}

    def _observed_rows(self) -> Floats:
        return self._basis(self._x)

    @cached_property
    def _observed_range(self) -> tuple[float, float]:
        counted = self._x[self._data.counted]
        return counted.min(), counted.max()

    def _points(self, new: NewData) -> Points:
        x, single = self._read_new(new)
        rows, (low, high) = self._basis(x), self._observed_range
        rows[0, np.isnan(x)] = np.nan
        return Points(rows, 0.0, (x < low) | (x > high), single, {self._variable: x})

    def _slopes(self, new: NewData, variable: str | None) -> tuple[Floats, float]:
        self._numeric_variable(variable, "slope")
        return self._basis.slopes(self._read_new(new)[0]), 0.0

    def _read_new(self, new: Any) -> tuple[Floats, bool]:
        variable = self._variable
        if isinstance(new, Mapping) or hasattr(new, "columns"):
            columns = list(new)
            if variable not in columns and (len(columns) != 1 or variable != "x"):
                raise InputError(f"The new data has no column {variable!r}, only {columns}.")
            new = new[variable if variable in columns else columns[0]]
        elif hasattr(new, "iloc") and variable in new.index:  # one row of a table
            new = new[variable]
        return numbers_and_gaps(new, "The new x")[0], not np.iterable(new)
