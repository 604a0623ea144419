"""The coefficients that a user reads, from those of the working basis.

Rounding spoils a coefficient whose term is tiny beside y, such as one that is truly zero. Least
squares bounds that error, and if it may reach the twelfth digit the fit is done again: by
iterative refinement (`refinement.py`), or in exact arithmetic (`rational.py`).
"""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats, NewtonBasis
from polytutor.errors import InputError
from polytutor.notation.decimals import exact
from polytutor.regression.families import Family
from polytutor.regression.far_rows import LagrangeBasis
from polytutor.regression.inputs import flat
from polytutor.regression.least_squares import Solution, length, scale_from
from polytutor.regression.observations import Observations, Positions
from polytutor.regression.rational import (
    ExactSolution,
    ShiftedPower,
    TooLong,
    solve_exactly,
    square_root,
)
from polytutor.regression.refinement import refine

if TYPE_CHECKING:
    from polytutor.algebra.polynomial import Polynomial

EPSILON = float(np.finfo(float).eps)
# The share of a coefficient that rounding may take. A long fit is slower to redo, and allows more.
TOLERANCE_SHORT, TOLERANCE_LONG = 5e-13, 5e-12
# Adding up thousands of residuals gathers about this many rounding errors of one.
LONG_SUM_ERROR = 100
# Exact arithmetic is used unasked up to these sizes, and is tried first on the fewest rows.
EXACT_FIRST_ROWS, EXACT_ROWS, EXACT_COLUMNS = 200, 2000, 20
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
    values, root = conversion @ solution.coefficients, conversion @ solution.upper
    sizes = [math.hypot(*row) for row in root.tolist()]
    if not (all(1e-300 < size < 1e300 for size in sizes) and all(map(math.isfinite, values))):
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
    values, observations = typed or (x, data)
    columns = [[ShiftedPower("x", values, power, center)] for power in range(basis.degree + 1)]
    conversion = basis.in_powers(center)
    if typed:
        return exactly(solution, conversion, columns, observations, family)
    if isinstance(basis, LagrangeBasis):
        return converted(solution, conversion)
    refined = partial(refine, solution, basis, x, data, center)
    ties = int(np.count_nonzero(x == x[len(x) // 2]))
    return accurately(solution, conversion, columns, data, family, refined, ties)


def accurately(
    solution: Solution,
    conversion: Floats,
    columns: Sequence[Sequence[ShiftedPower]],
    data: Observations,
    family: Family,
    refined: Callable[[], tuple[Floats, Solution, Observations]] | None = None,
    ties: int = 1,
) -> Coefficients:
    """The converted coefficients, worked out again if rounding may have spoiled one.

    `refined` is `refine` with its arguments, if it applies. About `ties` rows share each x.
    """
    found = converted(solution, conversion)
    if not family.is_least_squares or _is_accurate(found, solution, conversion, data, ties):
        return found
    rows, most_rows, is_narrow = len(data.y), EXACT_ROWS, len(columns) <= EXACT_COLUMNS
    if refined and not (is_narrow and rows <= EXACT_FIRST_ROWS):
        values, second, residuals = refined()
        found = replace(found, values=values, scale=second.scale)
        if _is_accurate(found, second, conversion, residuals, ties):
            return found
        # If y is exactly a polynomial, all that is left to gain is 0 in place of 1e-30.
        if second.scale > 1e-8 * solution.scale:
            most_rows = EXACT_ROWS_AFTER_REFINING
    if is_narrow and (rows <= most_rows or _has_huge_outliers(data.y)):
        with contextlib.suppress(TooLong):
            result = solve_exactly(columns, data.y, data.weights, data.offset, Fraction, EXACT_WORK)
            return _rounded(found, result, data.count)
    return found


def _is_accurate(
    found: Coefficients, solution: Solution, conversion: Floats, data: Observations, ties: int
) -> bool:
    """Whether an estimate of each coefficient's rounding error is within the tolerance.

    Rounding acts like noise in y, which does more harm when rows with one x share their errors.
    The conversion then adds an error in proportion to the terms that it sums.
    """
    # The largest y, since the rows that decide a high power are often just those.
    target = data.target
    noise = max(target.item(target.argmax()), -target.item(target.argmin())) * math.sqrt(ties)
    allowed = TOLERANCE_SHORT
    if len(target) > EXACT_ROWS:
        noise, allowed = noise + LONG_SUM_ERROR * solution.scale, TOLERANCE_LONG
    noise *= max(1, len(conversion) / 4)
    summed = abs(conversion) @ abs(solution.coefficients)
    each = zip(found.values.tolist(), found.unit_errors.tolist(), summed.tolist(), strict=True)
    return all(EPSILON * (noise * unit + terms) <= allowed * abs(b) for b, unit, terms in each)


def _has_huge_outliers(y: Floats) -> bool:
    """Whether a few y are so huge that even refinement may lose the ordinary ones."""
    sample = sorted(abs(y[:: len(y) // 16]).tolist())
    upper_quartile = sample[3 * len(sample) // 4]
    return 0 < 1e9 * upper_quartile < length(y) / math.sqrt(len(y))


def exactly(
    solution: Solution,
    conversion: Floats,
    columns: Sequence[Sequence[ShiftedPower]],
    typed: Observations,
    family: Family,
) -> Coefficients:
    """The coefficients for the data as typed, in which 0.1 is one tenth."""
    if not family.is_least_squares:
        raise InputError(
            f"exact=True is for least squares: a {family.name} fit has no answer in fractions."
        )
    result = solve_exactly(columns, typed.y, typed.weights, typed.offset, exact)
    rough = converted(solution, conversion)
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
