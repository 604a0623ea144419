"""`fit`: a polynomial in one variable, and the several ways to write its curve."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.inputs import read_degree, read_number
from polytutor.algebra.orthogonal import Floats, NewtonBasis, OrthogonalPolynomials, newton_basis
from polytutor.errors import InputError
from polytutor.notation import decimals
from polytutor.regression.coefficients import Coefficients, as_typed, converted, exactly, polished
from polytutor.regression.families import Curved, Family, family_named
from polytutor.regression.far_rows import LagrangeBasis, is_separated, solve_with_moving_basis
from polytutor.regression.glm import Separated, solve
from polytutor.regression.inputs import Observations, name_of, numbers, read_columns
from polytutor.regression.least_squares import Solution
from polytutor.regression.rational import ShiftedPower
from polytutor.regression.refinement import refine
from polytutor.regression.result import Fit, Points

if TYPE_CHECKING:
    from polytutor.algebra.polynomial import Polynomial

# Raw terms this many times the curve's size need more digits than floats have.
MOST_CANCELLATION = 1e4

Basis = NewtonBasis | LagrangeBasis
Typed = tuple[NDArray[Any], Observations]


def fit(
    x: Any,
    y: Any,
    degree: int = 1,
    *,
    weights: Any = None,
    family: str = "gaussian",
    offset: Any = None,
    exact: bool = False,
) -> "CurveFit":
    """The polynomial in x that fits y best.

    >>> parabola = fit([1, 2, 3, 4, 5], [2.55, 3.0, 3.35, 3.6, 3.75], degree=2, exact=True)
    >>> parabola.coefficients
    array([ 2.  ,  0.6 , -0.05])
    >>> parabola.predict([3, 6]).extrapolated
    array([False,  True])
    """
    degree, distribution = read_degree(degree, lowest=0), family_named(family)
    xs, data = read_columns(x, y, weights, offset)
    typed = None
    if exact:
        typed = as_typed(x, xs), Observations(
            as_typed(y, data.y),
            None if data.weights is None else as_typed(weights, data.weights),
            None if data.offset is None else as_typed(offset, data.offset),
        )  # fmt: skip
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
    reported = _about(0.0, solution, basis, x, data, family, typed)
    return CurveFit(data, family, response, solution, reported, x, variable, basis, typed)


def solve_curve(
    x: Floats, data: Observations, degree: int, family: Family
) -> tuple[Basis, Solution]:
    """The best polynomial of this degree, and the basis it is in."""
    basis, weighted_rows = newton_basis(x, degree, data.root_weights)
    try:
        return basis, solve(weighted_rows, data, family)
    except Separated:
        kept = data.counted
        if not isinstance(family, Curved) or is_separated(
            x[kept], family.pull(data.y[kept]), degree
        ):
            raise
    choose = partial(LagrangeBasis.on, x, degree)
    return solve_with_moving_basis(choose, lambda basis: basis(x), data, family)


def _about(
    center: float,
    solution: Solution,
    basis: Basis,
    x: Floats,
    data: Observations,
    family: Family,
    typed: Typed | None,
) -> Coefficients:
    """The coefficients of the powers of x − center."""
    values, observations = typed or (x, data)
    columns = [[ShiftedPower("x", values, power, center)] for power in range(basis.degree + 1)]
    conversion = basis.in_powers(center)
    if typed:
        return exactly(solution, conversion, columns, observations, family)
    if isinstance(basis, LagrangeBasis):
        return converted(solution, conversion)
    again = partial(refine, solution, basis, x, data, center)
    ties = int(np.count_nonzero(x == x[len(x) // 2]))
    return polished(solution, conversion, columns, data, family, again, ties)


@dataclass(frozen=True, eq=False, repr=False)
class CurveFit(Fit):
    """A fitted polynomial, written in powers of x − `center`, or orthogonally if that is None."""

    _x: Floats
    variable: str
    basis: Basis
    typed: Typed | None
    center: float | None = 0.0

    @property
    def x(self) -> Floats:
        return self._x.copy()

    @property
    def degree(self) -> int:
        return self.basis.degree

    @property
    def predictors(self) -> dict[str, NDArray[Any]]:
        return {self.variable: self.x}

    @property
    def names(self) -> list[str]:
        powers = range(1, self.degree + 1)
        if self.center is None:
            return ["(Intercept)", *(f"poly({self.variable}, {self.degree}){k}" for k in powers)]
        base = self.variable
        if self.center:
            base = f"({base} {'-' if self.center > 0 else '+'} {abs(self.center):.10g})"
        return ["(Intercept)", *(base if k == 1 else f"{base}^{k}" for k in powers)]

    @property
    def formula(self) -> str:
        terms = [name if name == self.variable else f"I({name})" for name in self.names[1:]]
        if self.center is None and terms:
            terms = [f"poly({self.variable}, {self.degree})"]
        elif self.center and terms:
            terms[0] = f"I{self.names[1]}"
        offset = "" if self.data.offset is None else " + offset"
        return f"{self.response} ~ {' + '.join(terms) or 1}{offset}"

    def centered_at(self, center: float) -> "CurveFit":
        """The same fit in powers of x − center; `predict` and the rest still take x."""
        center = float(read_number(center, "center"))
        reported = _about(
            center, self.solution, self.basis, self._x, self.data, self.family, self.typed
        )
        return replace(self, reported=reported, center=center)

    def orthogonal(self) -> "CurveFit":
        """The same fit in the columns of R's `poly(x, degree)`."""
        columns = OrthogonalPolynomials.on(self._x, self.degree)(self._x)
        # The columns are orthonormal and sum to 0, so a curve's coefficients are projections.
        rows = self._observed_rows()
        conversion = np.vstack([rows.mean(axis=1), (rows @ columns).T])
        solution = replace(self.solution, scale=self.sigma)
        return replace(self, reported=converted(solution, conversion), center=None)

    @cached_property
    def polynomial(self) -> "Polynomial":
        """The curve in raw powers of x; for a GLM, the linear predictor. It has no offset."""
        from polytutor.algebra.polynomial import Polynomial

        raw = self.reported if self.center == 0 else self.centered_at(0).reported
        if raw.fractions is not None:
            return Polynomial(raw.fractions)
        terms = np.polyval(abs(raw.values[::-1]), abs(self._x).max())
        if terms <= MOST_CANCELLATION * abs(self._eta).max():
            return Polynomial(raw.values.tolist())
        # Multiplied out in fractions, a curve in calendar years keeps all its digits.
        working = [Fraction(coefficient) for coefficient in self.solution.coefficients]
        return Polynomial(self.basis.in_powers(read=decimals.exact) @ working)

    def _observed_rows(self) -> Floats:
        return self.basis(self._x)

    @cached_property
    def _observed_range(self) -> tuple[float, float]:
        counted = self._x[self.data.counted]
        return counted.min(), counted.max()

    def _points(self, new: Any) -> Points:
        x, single = self._read_new(new)
        low, high = self._observed_range
        return Points(self.basis(x), 0.0, (x < low) | (x > high), single, {self.variable: x})

    def _slopes(self, new: Any, variable: str | None) -> tuple[Floats, float]:
        if variable not in (None, self.variable):
            raise InputError(f"This fit has only the variable {self.variable}, not {variable!r}.")
        return self.basis.slopes(self._read_new(new)[0]), 0.0

    def _read_new(self, new: Any) -> tuple[Floats, bool]:
        if isinstance(new, Mapping) or hasattr(new, "columns"):
            columns = list(new)
            if self.variable not in columns and (len(columns) != 1 or self.variable != "x"):
                raise InputError(f"The new data has no column {self.variable!r}, only {columns}.")
            new = new[self.variable if self.variable in columns else columns[0]]
        elif hasattr(new, "iloc") and self.variable in new.index:  # one row of a table
            new = new[self.variable]
        return numbers(new, "The new x"), not np.iterable(new)
