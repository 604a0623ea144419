"""Evaluating a polynomial: exactly at one point, and accurately on an array of floats."""

from collections.abc import Sequence
from fractions import Fraction
from math import comb
from typing import Any

import numpy as np

from polytutor.errors import InputError
from polytutor.notation.decimals import exact

# So few points are worked exactly and rounded once, which leaves 2.55 and not 2.5500000000000003.
FEW_POINTS = 32
# A sum this many times smaller than its terms has lost three digits, and is worked again.
MAX_CANCELLATION = 1000


def horner(coefficients: Sequence[Any], x: Any) -> Any:
    """The polynomial's value at x, in the arithmetic of the arguments.

    If the last coefficient is an array, it is overwritten.
    """
    total = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total *= x  # On arrays this makes no temporary ones, which halves the time.
        total += coefficient
    return total


def shifted(coefficients: Sequence[Any], center: Any) -> list[Any]:
    """The coefficients of the same curve in powers of x - center.

    >>> shifted([0, 0, 1], 10)
    [100, 20, 1]
    """
    count = len(coefficients)
    powers = [center**k for k in range(count)]
    return [
        sum(comb(j, k) * powers[j - k] * coefficients[j] for j in range(k, count))
        for k in range(count)
    ]


def evaluate_floats(coefficients: Sequence[Fraction], x: np.ndarray) -> np.ndarray:
    """The polynomial at each x, to about 12 digits even where its terms cancel."""
    try:
        with np.errstate(over="raise"):
            return _evaluate_about(0.0, coefficients, x.ravel()).reshape(x.shape)
    except (OverflowError, FloatingPointError):
        raise InputError(
            f"The polynomial is too large for floats on x from {x.min():g} to {x.max():g}. "
            "Pass one number at a time for exact values."
        ) from None


def changes_in_floats(
    coefficients: Sequence[Fraction], start: np.ndarray, end: np.ndarray
) -> np.ndarray:
    """The polynomial at each end less at each start, without losing digits to what they share."""
    if start.size <= FEW_POINTS:
        pairs = zip(start.flat, end.flat, strict=True)
        few = [horner(coefficients, exact(b)) - horner(coefficients, exact(a)) for a, b in pairs]
        return np.array(few, dtype=float).reshape(start.shape)
    shared = horner(coefficients, Fraction(start.mean()))
    lowered = [coefficients[0] - shared, *coefficients[1:]]
    return evaluate_floats(lowered, end) - evaluate_floats(lowered, start)


def _evaluate_about(center: float, coefficients: Sequence[Fraction], x: np.ndarray) -> np.ndarray:
    if x.size <= FEW_POINTS:
        return np.array([float(horner(coefficients, exact(point))) for point in x.tolist()])
    centered = np.array(shifted(coefficients, Fraction(center)) if center else coefficients, float)
    z = x - center if center else x
    values = horner([*centered[:-1], np.full_like(z, centered[-1])], z)
    margins = list(np.abs(centered) / MAX_CANCELLATION)
    # The terms are largest at the farthest point, so a value above that bound needs no check.
    widest = horner(margins, max(z.max(), -z.min()))
    small = np.flatnonzero((values < widest) & (values > -widest))
    doubtful = small[horner(margins, np.abs(z[small])) > np.abs(values[small])]
    # Terms cannot cancel at the center itself, so each round at least halves the doubtful points.
    is_left = x[doubtful] < center
    for side in (doubtful[is_left], doubtful[~is_left]):
        if side.size:
            points = x[side]
            median = np.partition(points, side.size // 2)[side.size // 2]
            values[side] = _evaluate_about(float(median), coefficients, points)
    return values
