"""`fit_formula`: R's `lm` and `glm`, on the columns that a formula makes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.design import Design, design
from polytutor.algebra.design.factors import texts_of
from polytutor.algebra.orthogonal import (
    Aliased,
    Floats,
    TooFewValues,
    newton_basis,
    orthonormaliser,
)
from polytutor.errors import InputError
from polytutor.notation.terms import names_in
from polytutor.regression.coefficients import exactly, polished
from polytutor.regression.curve import CurveFit, fit_checked
from polytutor.regression.families import Binomial, Curved, Family, family_named
from polytutor.regression.far_rows import solve_with_moving_basis
from polytutor.regression.glm import Separated, solve
from polytutor.regression.groups import variables_of
from polytutor.regression.inputs import (
    Observations,
    check_length,
    check_same_index,
    check_weights,
    flat,
    numbers,
    refuse_rows,
)
from polytutor.regression.least_squares import Solution
from polytutor.regression.rational import ShiftedPower
from polytutor.regression.result import Fit, Points
from polytutor.regression.substitution import (
    OneCurve,
    Substitution,
    sole_variable,
    substitute,
    too_few_values,
)

if TYPE_CHECKING:
    from polytutor.algebra.polynomial import Polynomial

# A slope is a central difference over this share of the variable's spread, good to about 1e-10.
STEP = 1e-5


def fit_formula(
    formula: str, data: Any, *, weights: Any = None, family: str = "gaussian", exact: bool = False
) -> "FormulaFit":
    """The model of an R formula, fitted to a table; `weights` is a column, or the name of one.

    >>> fit = fit_formula("y ~ x + I(x^2)", {"x": [0, 1, 2, 3], "y": [1, 2, 5, 10]})
    >>> fit.names, fit.coefficients
    (['(Intercept)', 'x', 'I(x^2)'], array([1., 0., 1.]))
    """
    distribution = family_named(family)
    model = design(formula, data)
    if isinstance(data, Mapping):
        check_same_index(dict(data))
    observations = _observations(model, _read_weights(weights, data, model), distribution)
    response = str(model.response_name)
    distribution.check(observations, f"`{response}`")
    _check_size(model, observations.count)

    if label := sole_variable(model):
        x, degree = variables_of(model)[label], len(model.names) - 1
        typed = (x, observations) if exact else None
        try:
            curve = fit_checked(x, observations, degree, distribution, typed=typed)
        except TooFewValues as few:
            raise too_few_values(model.names[-1], label, few) from None
        solved = curve.solution, curve.reported, model, OneCurve(label, curve.basis)
        return FormulaFit(observations, distribution, response, *solved)
    try:
        substitution, solution = _solve(model, observations, distribution)
    except Aliased as aliased:
        raise InputError(_aliasing(model, aliased.index, observations)) from None
    columns = [[ShiftedPower(*power) for power in product] for product in model.products]
    work_out = exactly if exact else polished
    reported = work_out(solution, substitution.conversion, columns, observations, distribution)
    return FormulaFit(observations, distribution, response, solution, reported, model, substitution)


def _solve(model: Design, data: Observations, family: Family) -> tuple[Substitution, Solution]:
    root_weights = data.root_weights
    substitution = substitute(model, root_weights)
    rows = substitution.rows(model)
    if root_weights is not None:
        rows *= root_weights
    try:
        return substitution, solve(rows, data, family)
    except Separated as separated:
        if not isinstance(family, Curved):
            raise
        # If the other rows alone decide every coefficient, these are not separated but far out.
        weights = data.weight_per_row.copy()
        weights[separated.rows] = 0
        try:
            _solve(model, replace(data, weights=weights), family)
        except ValueError:
            raise separated from None
    return solve_with_moving_basis(
        partial(substitute, model), lambda s: s.rows(model), data, family
    )


def _read_weights(weights: Any, data: Any, model: Design) -> Floats | None:
    if weights is None:
        return None
    if isinstance(weights, str):
        if weights not in model.frame.names:
            raise InputError(f"weights={weights!r} names no column of the data.")
        weights = data[weights]
    column = numbers(weights, "weights")
    check_length(column, "weights", model.frame.rows, "data")
    check_same_index({"data": data, "weights": weights})
    check_weights(column)
    return column


def _observations(model: Design, weights: Floats | None, family: Family) -> Observations:
    y, name = model.response, model.response_name
    if y is None:
        raise InputError(f"`{model.formula}` has no response. Put one before the ~, as in y ~ x.")
    if (model.response_levels or y.ndim > 1) and not isinstance(family, Binomial):
        holds = "several columns" if y.ndim > 1 else f"the text {model.response_levels}"
        raise InputError(f'The response `{name}` holds {holds}, which needs family="binomial".')
    if y.ndim > 1:
        if y.shape[1] != 2:
            raise InputError(f"`{name}` must be two columns: cbind(successes, failures).")
        refuse_rows((y < 0).any(axis=1), f"`{name}` has a negative count", "Correct")
        trials = y.sum(axis=1)
        y = y[:, 0] / np.where(trials > 0, trials, 1)
        weights = trials if weights is None else trials * weights
        check_weights(weights)
    return Observations(
        numbers(y, f"`{name}`"), weights, model.offset if model.terms.offsets else None
    )


def _check_size(model: Design, rows: int) -> None:
    if not model.names:
        raise InputError(f"`{model.formula}` has no terms, so there is nothing to fit.")
    if rows < len(model.names):
        raise InputError(
            f"`{model.formula}` has {len(model.names)} coefficients, but there are only {rows} "
            "rows to fit them: too few distinct values. Use fewer terms or a lower degree."
        )


def _aliasing(model: Design, index: int, data: Observations) -> str:
    name = model.names[index]
    if not model.matrix[data.counted, index].any():
        return (
            f"The column `{name}` is aliased: it is 0 in every row, as when a category or an "
            "interval has no data. Merge categories, move the knots or leave out the term."
        )
    hint = " Raw powers, with raw = TRUE, may still fit." * ("poly(" in name and "raw" not in name)
    return (
        f"The column `{name}` is aliased: it is a combination of the columns before it, or too "
        "nearly so, and the data cannot tell their effects apart. Leave out one of the terms "
        f"that repeat each other, or lower the degree if there are too few distinct values.{hint}"
    )


@dataclass(frozen=True, eq=False, repr=False)
class FormulaFit(Fit):
    """A fitted formula, whose coefficients are R's, in R's order."""

    design: Design
    substitution: Substitution | OneCurve

    @property
    def names(self) -> list[str]:
        return list(self.design.names)

    @property
    def formula(self) -> str:
        return self.design.formula

    @property
    def predictors(self) -> dict[str, NDArray[Any]]:
        """The columns that the terms use: floats, or else categories."""
        variables = self.design.terms.variables
        factors = [variables[label] for label in self.design.levels if "factor(" in label]
        used, categories = names_in(*variables.values()), names_in(*factors)
        return {
            name: values.astype(object if name in categories else values.dtype)
            for name, values in self._columns.items()
            if name in used
        }

    @cached_property
    def curve(self) -> CurveFit:
        """The same fit as `pt.fit` gives it, if the model is a polynomial in one variable."""
        ranges, degree = self._ranges, len(self.names) - 1
        if len(self.predictors) == len(ranges) == 1:
            ((name, x),) = self.predictors.items()
            if x.dtype == float and self._is_polynomial(name, x):
                typed = None if self.reported.fractions is None else (x, self.data)
                return fit_checked(x, self.data, degree, self.family, name, self.response, typed)
        raise InputError(
            f"`{self.formula}` is not one polynomial in one variable, with all its lower powers. "
            "Use predict, change and slope, or pt.fit on the rows of one group."
        )

    @property
    def polynomial(self) -> "Polynomial":
        return self.curve.polynomial

    def centered_at(self, center: float) -> CurveFit:
        return self.curve.centered_at(center)

    def orthogonal(self) -> CurveFit:
        return self.curve.orthogonal()

    def _is_polynomial(self, name: str, x: Floats) -> bool:
        # Between the data too: on few enough points, any curve is a polynomial.
        grid = np.quantile(np.unique(x), np.linspace(0, 1, 8 * len(self.names)))
        _, powers = newton_basis(grid, len(self.names) - 1)
        powers = orthonormaliser(powers).T @ powers
        rows = self._points(self._with_any_offset({name: grid})).rows
        missed = abs(rows - rows @ powers.T @ powers).max(axis=1)
        return bool((missed <= 1e-9 * abs(rows).max(axis=1)).all())

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        return _plain_columns(self.design)

    @cached_property
    def _ranges(self) -> dict[str, tuple[float, float]]:
        counted = {name: self._columns[name][self.data.counted] for name in self.design.ranges}
        return {name: (values.min(), values.max()) for name, values in counted.items()}

    def _observed_rows(self) -> Floats:
        return self.substitution.rows(self.design)

    def _as_table(self, new: Any) -> Any:
        """A table or dict, from one of those, from rows of a table or from bare values."""
        if isinstance(new, Mapping) or hasattr(new, "columns"):
            return new
        if isinstance(new, list) and new and all(isinstance(row, Mapping) for row in new):
            return {name: [row.get(name) for row in new] for name in new[0]}
        names = list(self.predictors)
        if hasattr(new, "iloc") and set(names) <= set(new.index):
            return dict(new)
        if len(names) != 1:
            raise InputError(
                f"The new data must be a DataFrame or a dict, with the columns {names}."
            )
        return {names[0]: flat(new, "The new data") if np.ndim(new) > 1 else new}

    def _with_any_offset(self, new: Any) -> dict[Any, Any]:
        """The new data, with stand-ins for the columns that only the offset needs."""
        unused = self._columns.keys() - self.predictors.keys()
        return {name: self._columns[name][0] for name in unused} | dict(self._as_table(new))

    def _locate(self, new: Any, offset: Any) -> Points:
        replaced = new is not None and offset is not None
        return super()._locate(self._with_any_offset(new) if replaced else new, offset)

    def _points(self, new: Any) -> Points:
        table = self._as_table(new)
        there = self.design.at(table)
        outside = np.zeros(there.frame.rows, dtype=bool)
        columns = _plain_columns(there)
        for name, (low, high) in self._ranges.items():
            if columns[name].dtype == float:
                outside |= (columns[name] < low) | (columns[name] > high)
        single = isinstance(table, Mapping) and not any(map(np.ndim, table.values()))
        return Points(self.substitution.rows(there), there.offset, outside, single, columns)

    def _slopes(self, new: Any, variable: str | None) -> tuple[Floats, Floats]:
        numeric = [name for name, values in self.predictors.items() if values.dtype == float]
        variable = numeric[0] if variable is None and len(numeric) == 1 else variable
        if variable not in numeric:
            raise InputError(f"Name the variable of the slope: one of {numeric}.")
        columns = _plain_columns(self.design.at(self._as_table(new)))
        x, seen = columns[variable], np.unique(self._columns[variable])
        spread = np.median(abs(seen - np.median(seen))) or 1.0
        # A positive variable may be under a logarithm, which bends sharply near 0.
        step = STEP * np.where((seen[0] > 0) & (x > 0), np.minimum(spread, x), spread)
        step = (x + np.maximum(step, 4 * np.spacing(abs(x)))) - x
        left, middle, right = (
            self._points({**columns, variable: x + k * step}) for k in (-1, 0, 1)
        )
        rise, bend = right.rows - left.rows, right.rows - 2 * middle.rows + left.rows
        refuse_rows(
            (abs(bend) > 1e-2 * abs(rise) + 1e-8 * (1 + abs(middle.rows))).any(axis=0),
            f"The curve has a jump or a corner, and so no slope, at the {variable}",
            "Move a little to one side of",
        )
        return rise / (2 * step), (right.offset - left.offset) / (2 * step)


def _plain_columns(model: Design) -> dict[str, NDArray[Any]]:
    return {
        name: values if isinstance(values, np.ndarray) else texts_of(values)
        for name, values in model.predictors.items()
    }
