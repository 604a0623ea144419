"""The coefficients that a user reads, from those of the working basis.

Rounding spoils a coefficient whose term is tiny beside y, such as one that is truly zero. Least
squares estimates that error. If it may reach the twelfth digit, the powers of one variable are
refined (`least_squares.py`), and whatever is still in doubt is solved exactly (`rational.py`).
"""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.design.values import Power, Product
from polytutor.algebra.orthogonal import Floats, NewtonBasis
from polytutor.errors import InputError
from polytutor.notation.decimals import exact
from polytutor.regression.families import Family
from polytutor.regression.far_rows import LagrangeBasis
from polytutor.regression.inputs import flat
from polytutor.regression.least_squares import Solution, length, refine, scale_from
from polytutor.regression.observations import Observations, Positions
from polytutor.regression.rational import ExactSolution, TooLong, solve_exactly, square_root

if TYPE_CHECKING:
    from polytutor.algebra.polynomial import Polynomial

EPSILON = float(np.finfo(float).eps)
# The share of a coefficient that rounding may take. A long fit is slower to redo, and allows more.
TOLERANCE_SHORT, TOLERANCE_LONG = 5e-13, 5e-12
# Adding up thousands of residuals gathers about this many rounding errors of one.
LONG_SUM_ERROR = 100
# Exact arithmetic is used unasked up to these sizes.
EXACT_ROWS, EXACT_COLUMNS = 2000, 20
# Few fits are still in doubt after refinement, so for those it is worth waiting longer.
EXACT_ROWS_AFTER_REFINING = 20_000
EXACT_WORK = 2e10

Basis = NewtonBasis | LagrangeBasis
# x and the observations as the user typed them, in which 0.1 is one tenth.
Typed = tuple[NDArray[Any], Observations]


@dataclass(frozen=True, eq=False)
class Coefficients:
    """One way to write a fitted model; the covariance is `(scale * root) @ its transpose`."""

    values: Floats
    unit_errors: Floats  # the standard errors at a scale of 1
    root: Floats
    scale: float
    fractions: tuple[Fraction, ...] | None = None


@np.errstate(over="ignore", invalid="ignore")
def converted(solution: Solution, conversion: Floats) -> Coefficients:
    """The coefficients `conversion @ working coefficients`."""
    values, root = conversion.dot(solution.coefficients), conversion.dot(solution.upper)
    sizes = [math.hypot(*row) for row in root.tolist()]
    if not (min(sizes) > 1e-300 and sum(sizes) < 1e300 and math.isfinite(sum(values.tolist()))):
        raise InputError(
            "The coefficients of these powers are too large or too small for a computer's "
            "numbers. Rescale or center the predictor, or use a lower degree."
        )
    return Coefficients(values, np.array(sizes), root, solution.scale)


def of_powers(
    center: float,
    solution: Solution,
    basis: Basis,
    x: Floats,
    data: Observations,
    family: Family,
    typed: Typed | None,
) -> Coefficients:
    """The coefficients of the powers of x − center; in fractions too, given the data as typed."""
    conversion = basis.in_powers(center)
    found = converted(solution, conversion)
    if typed:
        return _in_fractions(found, _powers(typed[0], basis.degree), center, typed[1], family)
    if not (family.is_least_squares and isinstance(basis, NewtonBasis)):
        return found
    ties = int(np.count_nonzero(x == x[len(x) // 2]))
    if _is_accurate(found, solution, conversion, data, ties):
        return found
    values, second, residuals = refine(solution, basis, x, data, center)
    found = replace(found, values=values, scale=second.scale)
    if _is_accurate(found, second, conversion, residuals, ties):
        return found
    # If y is exactly a polynomial, all that is left to gain is 0 in place of 1e-30.
    most_rows = EXACT_ROWS_AFTER_REFINING if second.scale > 1e-8 * solution.scale else EXACT_ROWS
    return _exact_if_quick(found, _powers(x, basis.degree), center, data, most_rows)


def of_products(
    columns: Sequence[Product],
    conversion: Floats,
    solution: Solution,
    data: Observations,
    family: Family,
    in_fractions: bool,
) -> Coefficients:
    """The coefficients of a formula's columns, to which `conversion` takes the working ones."""
    found = converted(solution, conversion)
    if in_fractions:
        return _in_fractions(found, columns, 0.0, data, family)
    if not family.is_least_squares or _is_accurate(found, solution, conversion, data, ties=1):
        return found
    return _exact_if_quick(found, columns, 0.0, data, EXACT_ROWS)


def _powers(x: NDArray[Any], degree: int) -> list[Product]:
    return [(Power("x", x, exponent),) for exponent in range(degree + 1)]


def _is_accurate(
    found: Coefficients, solution: Solution, conversion: Floats, data: Observations, ties: int
) -> bool:
    """Whether an estimate of each coefficient's rounding error is within the tolerance.

    Rounding acts like noise in y, which does more harm when about `ties` rows share each x, and so
    their errors. The conversion then adds an error in proportion to the terms that it sums.
    """
    # The largest y, since the rows that decide a high power are often just those.
    target = data.target
    noise = max(target.item(target.argmax()), -target.item(target.argmin())) * math.sqrt(ties)
    allowed = TOLERANCE_SHORT
    if len(target) > EXACT_ROWS:
        noise, allowed = noise + LONG_SUM_ERROR * solution.scale, TOLERANCE_LONG
    noise *= max(1, len(conversion) / 4)
    summed = abs(conversion).dot(abs(solution.coefficients))
    each = zip(found.values.tolist(), found.unit_errors.tolist(), summed.tolist(), strict=True)
    return all(EPSILON * (noise * unit + terms) <= allowed * abs(b) for b, unit, terms in each)


def _exact_if_quick(
    rough: Coefficients,
    columns: Sequence[Product],
    center: float,
    data: Observations,
    most_rows: int,
) -> Coefficients:
    """The exact coefficients of the floats, or else the rough ones if that would take long."""
    if len(columns) <= EXACT_COLUMNS and (len(data.y) <= most_rows or _has_huge_outliers(data.y)):
        with contextlib.suppress(TooLong):
            result = solve_exactly(columns, center, data, Fraction, EXACT_WORK)
            return _rounded(rough, result, data.count)
    return rough


def _has_huge_outliers(y: Floats) -> bool:
    """Whether a few y are so huge that even refinement may lose the ordinary ones."""
    sample = sorted(abs(y[:: len(y) // 16]).tolist())
    upper_quartile = sample[3 * len(sample) // 4]
    return 0 < 1e9 * upper_quartile < length(y) / math.sqrt(len(y))


def _in_fractions(
    rough: Coefficients,
    columns: Sequence[Product],
    center: float,
    typed: Observations,
    family: Family,
) -> Coefficients:
    """The coefficients for the data as typed, in which 0.1 is one tenth."""
    if not family.is_least_squares:
        raise InputError(
            f"exact=True is for least squares: a {family.name} fit has no answer in fractions."
        )
    result = solve_exactly(columns, center, typed, exact)
    return replace(_rounded(rough, result, typed.count), fractions=result.coefficients)


def polynomial_of(basis: Basis, coefficients: Floats) -> "Polynomial":
    """The curve multiplied out in fractions, so that one in calendar years keeps its digits."""
    from polytutor.algebra.polynomial import Polynomial

    return Polynomial(basis.in_powers(read=exact) @ [Fraction(c) for c in coefficients])


def as_typed(values: Any, floats: Floats, kept: Positions | None) -> NDArray[Any]:
    """The kept rows of a column, with its fractions, decimals and long integers kept whole."""
    array = flat(values, "A column")
    if not len(array):  # An iterator can be read only once.
        return floats
    array = array if kept is None else array[kept]
    return np.array([exact(int(v) if isinstance(v, np.bool_) else v) for v in array], dtype=object)


def _rounded(rough: Coefficients, result: ExactSolution, rows: int) -> Coefficients:
    errors = np.array([square_root(variance) for variance in result.unit_variances])
    scale = scale_from(square_root(result.rss), rows - len(errors))
    return Coefficients(np.array(result.coefficients, dtype=float), errors, rough.root, scale)
