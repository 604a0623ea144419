"""`fit_formula`: R's `lm` and `glm`, on the columns that a formula makes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.design import Design
from polytutor.algebra.design.factors import texts_of
from polytutor.algebra.design.frame import Frame, Rows, Table
from polytutor.algebra.design.structure import degree_in, lost_powers
from polytutor.algebra.design.values import Undefined
from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.notation.terms import names_in
from polytutor.regression.categories import ObservedRanges, category_columns
from polytutor.regression.curve import CurveFit, fit_checked
from polytutor.regression.estimates import OUTSIDE, OUTSIDE_GROUP
from polytutor.regression.families import read_family
from polytutor.regression.inputs import flat, read_formulas
from polytutor.regression.observations import Omitted, padded, refuse_rows
from polytutor.regression.result import Fit, NewData, Points
from polytutor.regression.solvers import DesignBasis, coefficients_of, solve_design

if TYPE_CHECKING:
    from polytutor.algebra.polynomial import Polynomial

# A slope is a central difference over this share of the variable's spread, good to about 1e-10.
STEP = 1e-5


def fit_formula(
    formula: str,
    data: Table,
    *,
    weights: str | ArrayLike | None = None,
    family: str = "gaussian",
    link: str | None = None,
    power: float | None = None,
    offset: str | ArrayLike | None = None,
    exact: bool = False,
) -> "FormulaFit":
    """The model of an R formula, fitted to a table. Rows with a missing value are left out.

    Args:
        formula: Such as "y ~ poly(x, 2) * group". A heading with spaces goes in backticks.
        data: A DataFrame, or a dict of columns.
        weights: The name of a column, or a weight for each row.
        family, link, power, exact: As in `pt.fit`.
        offset: A column's name or an expression such as "log(exposure)", which is worked out on
            new data too. Or a number for each row, and then new data is predicted at offset 0.

    >>> fit = fit_formula("y ~ x + I(x^2)", {"x": [0, 1, 2, 3], "y": [1, 2, 5, 10]})
    >>> fit.names, fit.coefficients
    (['(Intercept)', 'x', 'I(x^2)'], array([1., 0., 1.]))
    """
    distribution = read_family(family, link, power)
    [(model, rows)] = read_formulas([formula], data, distribution, weights, offset)
    basis, solution = solve_design(model, rows, distribution)
    reported = coefficients_of(model, basis, solution, rows, distribution, exact)
    table = dict(data) if isinstance(data, Mapping) else data[:]
    response = str(model.response_name)
    return FormulaFit(rows, distribution, response, solution, reported, model, basis, table)


@dataclass(frozen=True, eq=False, repr=False)
class FormulaFit(Fit):
    """A fitted formula, with R's coefficients in R's order. `Fit` says how to give it new data."""

    _design: Design
    _basis: DesignBasis
    _table: Table

    @property
    def names(self) -> list[str]:
        """The name of each coefficient, as R has it."""
        return list(self._design.names)

    @property
    def formula(self) -> str:
        """The model, in R's notation."""
        return self._design.formula

    @property
    def polynomial(self) -> "Polynomial":
        """The curve in raw powers, if the model is one polynomial in one variable."""
        return self._as_polynomial_fit.polynomial

    def centered_at(self, center: float) -> CurveFit:
        """The same fit in powers of x − center, if it is one polynomial in one variable."""
        return self._as_polynomial_fit.centered_at(center)

    def orthogonal(self) -> CurveFit:
        """The same fit in the columns of `poly()`, if it is one polynomial in one variable."""
        return self._as_polynomial_fit.orthogonal()

    @cached_property
    def _as_polynomial_fit(self) -> CurveFit:
        degree, data = len(self.names) - 1, self._data
        if len(self._predictors) == 1:
            ((name, x),) = self._predictors.items()
            if x.dtype == float and degree_in(self._design, name) == degree:
                typed = None if self._reported.fractions is None else (x, data)
                return fit_checked(x, data, degree, self._family, name, self.response, typed)
        raise InputError(
            f"`{self.formula}` is not one polynomial in one variable, with all its lower powers. "
            "For one variable's curve with the others held, use fit.curve(name, at={...})."
        )

    @property
    def _notes(self) -> list[str]:
        return [*lost_powers(self._design), *super()._notes]

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        """The columns that the terms and the offsets use."""
        return _plain_columns(self._design.frame, list(self._design.predictors))

    @cached_property
    def _predictors(self) -> dict[str, NDArray[Any]]:
        used = names_in(*self._design.terms.variables.values())
        categories = category_columns(self._design)
        return {
            name: values.astype(object) if name in categories else values
            for name, values in self._columns.items()
            if name in used
        }

    @cached_property
    def _ranges(self) -> ObservedRanges:
        return ObservedRanges(self._design, self._data.counted)

    def _observed_rows(self) -> Floats:
        return self._basis.rows(self._design)

    def _as_table(self, new: Any) -> Any:
        """A table or dict, from one of those, from rows of a table or from bare values."""
        if isinstance(new, Mapping) or hasattr(new, "columns"):
            return new
        if isinstance(new, list) and new and all(isinstance(row, Mapping) for row in new):
            return {name: [row.get(name) for row in new] for name in new[0]}
        names = list(self._predictors)
        if hasattr(new, "iloc") and set(names) <= set(new.index):
            return dict(new)
        if len(names) != 1:
            raise InputError(
                f"The new data must be a DataFrame or a dict, with the columns {names}."
            )
        return {names[0]: flat(new, "The new data") if np.ndim(new) > 1 else new}

    def _locate(self, new: "NewData | None", offset: ArrayLike | None) -> Points:
        if new is not None and offset is not None:
            # The formula's offset is about to be replaced, so any values will do for its columns.
            only_in_offset = self._columns.keys() - self._predictors.keys()
            stand_ins = {name: self._columns[name][0] for name in only_in_offset}
            new = dict(self._as_table(new)) | stand_ins
        return super()._locate(new, offset)

    def _points(self, new: NewData) -> Points:
        table = self._as_table(new)
        frame, needed = Frame(table), list(self._columns)
        single = isinstance(table, Mapping) and not any(map(np.ndim, table.values()))
        try:
            return self._points_complete_in(needed, frame, single)
        except Undefined:
            # A row left out for its missing response may hold a level that no fitted row has.
            response = names_in(*self._design.terms.nodes[:1])
            needed += [name for name in response if name in frame.names]
        return self._points_complete_in(needed, frame, single)

    def _points_complete_in(self, needed: list[str], frame: Frame, single: bool) -> Points:
        omitted = Omitted.of({name: frame.cells(name).missing for name in needed})
        rows, offset = np.empty((len(self.names), 0)), np.empty(0)
        outside = np.zeros(frame.rows, dtype=bool)
        complete = frame if omitted is None else Rows(frame, omitted.kept)
        if complete.rows:
            there = self._design.at(complete)
            rows, offset = self._basis.rows(there), there.offset
            outside[slice(None) if omitted is None else omitted.kept] = self._ranges.outside(there)
        if omitted is not None:
            rows, offset = padded(rows, omitted), padded(offset, omitted)
        why = OUTSIDE_GROUP if self._ranges.has_groups else OUTSIDE
        return Points(
            rows, offset, outside, single, _plain_columns(frame, list(self._columns)), why
        )

    def _slopes(self, new: NewData, variable: str | None) -> tuple[Floats, Floats]:
        variable = self._numeric_variable(variable, "slope")
        middle = self._points(new)
        x, seen = middle.values[variable], np.unique(self._columns[variable])
        spread = np.median(abs(seen - np.median(seen))) or 1.0
        # A positive variable may be under a logarithm, which bends sharply near 0.
        step = STEP * np.where((seen[0] > 0) & (x > 0), np.minimum(spread, x), spread)
        step = (x + np.maximum(step, 4 * np.finfo(float).eps * abs(x))) - x
        left, right = (self._points({**middle.values, variable: x + k * step}) for k in (-1, 1))
        rise, bend = right.rows - left.rows, right.rows - 2 * middle.rows + left.rows
        refuse_rows(
            (abs(bend) > 1e-2 * abs(rise) + 1e-8 * (1 + abs(middle.rows))).any(axis=0),
            f"The curve has a jump or a corner, and so no slope, at the {variable}",
            "Move a little to one side of",
        )
        return rise / (2 * step), (right.offset - left.offset) / (2 * step)


def _plain_columns(frame: Frame, names: list[str]) -> dict[str, NDArray[Any]]:
    """The columns as arrays of numbers or of text, with NaN where they are missing."""
    columns = {}
    for name in names:
        values, missing = frame.cells(name)
        array = values if isinstance(values, np.ndarray) else texts_of(values)
        columns[name] = padded(array[~missing], Omitted.of({name: missing}))
    return columns
