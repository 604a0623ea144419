"""The coefficients that a user reads, from those of the working basis."""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.notation.decimals import exact
from polytutor.regression.families import Family, Gaussian
from polytutor.regression.inputs import Observations, flat
from polytutor.regression.least_squares import Solution, length, scale_from
from polytutor.regression.rational import (
    ExactSolution,
    ShiftedPower,
    TooLong,
    solve_exactly,
    square_root,
)

EPSILON = float(np.finfo(float).eps)
# A fit whose rounding errors may pass this fraction of a coefficient is redone: exactly, if small.
# A long fit, for which that takes longer, is allowed more.
DOUBTFUL_SMALL, DOUBTFUL_LONG = 5e-13, 5e-12
# Adding up thousands of residuals gathers about this many rounding errors of one.
LONG_SUM_ERROR = 100
SMALL_ROWS = 2000
SMALL_COLUMNS = 20
SMALL_WORK = 2e10
# A doubt that refining leaves is rare, and so worth exact arithmetic on more rows.
REFINED_ROWS = 20_000

# Better coefficients, from a second fit: its solution, and the residuals that it was fitted to.
Refine = Callable[[], tuple[Floats, Solution, Observations]]


@dataclass(frozen=True, eq=False)
class Coefficients:
    """One way to write a fitted model; the covariance is `(scale * root) @ its transpose`."""

    values: Floats
    unit_errors: Floats  # the standard errors at a scale of 1
    root: Floats
    scale: float
    fractions: tuple[Fraction, ...] | None = None


def converted(solution: Solution, conversion: Floats) -> Coefficients:
    """The coefficients `conversion @ working coefficients`."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = conversion @ solution.coefficients
        root = conversion @ solution.upper
        unit_errors = np.hypot.reduce(abs(root), axis=1)
    sizes = unit_errors.tolist()
    if not (all(1e-300 < size < 1e300 for size in sizes) and np.isfinite(values).all()):
        raise InputError(
            "The coefficients of these powers are too large or too small for a computer's "
            "numbers. Rescale or center the predictor, or use a lower degree."
        )
    return Coefficients(values, unit_errors, root, solution.scale)


def polished(
    solution: Solution,
    conversion: Floats,
    columns: Sequence[Sequence[ShiftedPower]],
    data: Observations,
    family: Family,
    refine: Refine | None = None,
    ties: int = 1,
) -> Coefficients:
    """The converted coefficients, worked out again if rounding may have spoiled one.

    Rounding spoils a coefficient whose term is tiny beside y, such as one that is truly zero.
    It does more harm when about `ties` rows share each x, and so share their rounding errors.
    """
    is_narrow, rows = len(columns) <= SMALL_COLUMNS, len(data.y)

    def is_sure(found: Coefficients, last: Solution, fitted_to: Observations) -> bool:
        # The largest y, since the rows that decide a high power are often just those.
        noise = float(abs(fitted_to.target).max()) * math.sqrt(ties)
        allowed = DOUBTFUL_SMALL
        if rows > SMALL_ROWS:
            noise, allowed = noise + LONG_SUM_ERROR * last.scale, DOUBTFUL_LONG
        errors = noise * max(1, len(columns) / 4) * found.unit_errors
        errors += abs(conversion) @ abs(last.coefficients)
        return bool((errors <= allowed / EPSILON * abs(found.values)).all())

    found = converted(solution, conversion)
    if not isinstance(family, Gaussian) or is_sure(found, solution, data):
        return found
    if refine and not (is_narrow and rows <= SMALL_ROWS):
        values, second, residuals = refine()
        found = replace(found, values=values, scale=second.scale)
        if is_sure(found, second, residuals):
            return found
    if is_narrow and (rows <= (REFINED_ROWS if refine else SMALL_ROWS) or _is_swamped(data.y)):
        with contextlib.suppress(TooLong):
            result = solve_exactly(columns, data.y, data.weights, data.offset, Fraction, SMALL_WORK)
            return _rounded(found, result, data.count)
    return found


def _is_swamped(y: Floats) -> bool:
    """Whether a few huge values leave the ordinary ones under seven digits of any sum."""
    ordinary = sorted(map(abs, y[:: len(y) // 16].tolist()))[12]
    return 0 < 1e9 * ordinary < length(y) / math.sqrt(len(y))


def exactly(
    solution: Solution,
    conversion: Floats,
    columns: Sequence[Sequence[ShiftedPower]],
    typed: Observations,
    family: Family,
) -> Coefficients:
    """The coefficients for the data as typed, in which 0.1 is one tenth."""
    if not isinstance(family, Gaussian):
        raise InputError(
            f"exact=True is for least squares: a {family.name} fit has no answer in fractions."
        )
    result = solve_exactly(columns, typed.y, typed.weights, typed.offset, exact)
    rough = converted(solution, conversion)
    return replace(_rounded(rough, result, typed.count), fractions=result.coefficients)


def as_typed(values: Any, floats: Floats) -> NDArray[Any]:
    """The column with its fractions, decimals and long integers kept whole."""
    array = flat(values, "A column")
    if len(array) != len(floats):  # An iterator can be read only once.
        return floats
    return np.array([exact(int(v) if isinstance(v, np.bool_) else v) for v in array], dtype=object)


def _rounded(rough: Coefficients, result: ExactSolution, rows: int) -> Coefficients:
    errors = np.array([square_root(variance) for variance in result.unit_variances])
    scale = scale_from(square_root(result.rss), rows - len(errors))
    return Coefficients(np.array(result.coefficients, dtype=float), errors, rough.root, scale)
